"""A console on which ids, labels and notes stay text."""

from rich.console import Console


def plain_console(stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)
