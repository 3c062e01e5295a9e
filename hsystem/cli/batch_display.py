"""The progress and the summary of `hsystem batch`. Both go to standard error."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rich import progress
from rich.columns import Columns
from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from hsystem.batch.run import Progress
from hsystem.batch.summary import Summary
from hsystem.cli.terminal import plain_console
from hsystem.core.tables import shown
from hsystem.kg.sparql.tables import escape_controls

_LOG_SECONDS = 30
_FILES_NAMED = 20


@contextmanager
def showing_progress() -> Iterator[Progress]:
    """A bar on a terminal, and otherwise a line now and then."""
    console, due = plain_console(stderr=True), time.monotonic() + _LOG_SECONDS
    columns = progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn()
    with progress.Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=None)

        def show(done: int, total: int) -> None:
            nonlocal due
            if bar.tasks[0].total is None:  # Resumed rows must not count towards the speed.
                bar.reset(task, total=total, completed=done)
            bar.update(task, completed=done)
            if not console.is_terminal and time.monotonic() > due:
                console.print(f"{done:,} of {total:,} rows")
                due = time.monotonic() + _LOG_SECONDS

        yield show


def print_summary(summary: Summary, output: Path) -> None:
    console = plain_console(stderr=True)
    console.print(f"{summary.planned} planned, {summary.failed} failed: {output}", style="bold", soft_wrap=True)
    lines = {
        "Rows": f"{summary.rows:,}" + (f", of which {summary.resumed:,} were done before" if summary.resumed else ""),
        "Skipped, as no kind of note": _named(summary.skipped),
        "Notes with parts that were not read": ", ".join(f"{kind} {count:,}" for kind, count in summary.unread.items()),
        "Note read from": ", ".join(map(shown, summary.text_columns)),
        "Times read from": ", ".join(map(shown, summary.time_columns)),
        "Left out as note text, unless --keep-text": ", ".join(map(shown, summary.left_out)),
        "Scope": ", ".join(f"{scope} {count:,}" for scope, count in summary.scopes.items()),
        "Failed": "; ".join(f"{cause} ({count:,})" for cause, count in summary.failures.items()),
    }
    for name, text in lines.items():
        if text:
            console.print(escape_controls(f"{name}: {text}"))
    if summary.planned:
        _print_missing(console, summary)


def _named(files: list[str]) -> str:
    more = ["…"] * (len(files) > _FILES_NAMED)
    return f"{len(files):,} ({', '.join(files[:_FILES_NAMED] + more)})" if files else ""


def _print_missing(console: Console, summary: Summary) -> None:
    keys = summary.asked
    width = max(map(len, keys), default=0)
    cells = [Text(f"{key:{width}} {_share(summary.missing[key], summary.planned):>4}") for key in keys]
    console.print("\nMissing, of the findings that a plan may ask for", style="bold")
    console.print(Padding(Columns(cells, padding=(0, 3), column_first=True), (0, 0, 0, 2), expand=False))


def _share(count: int, total: int) -> str:
    """Only none is 0%, and only all is 100%."""
    share = f"{count / total:.0%}"
    return {"0%": "<1%", "100%": ">99%"}.get(share, share) if 0 < count < total else share
