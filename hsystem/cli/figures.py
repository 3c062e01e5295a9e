"""The parts of a report, in the terminal."""

import re

from rich import box, table

from hsystem.cli.terminal import plain_console
from hsystem.formats.lines import printable
from hsystem.risk.evaluation.report import Block, Listing, ReportSection, ReportTable, cell_text


def show(*parts: Block | ReportSection, style: str | None = None) -> None:
    """Plots are left to the HTML page."""
    console = plain_console()
    for part in parts:
        if isinstance(part, ReportSection):
            show(part.title, style="bold")
            show(*part.blocks)
        elif isinstance(part, str):
            console.print(printable(part), style=style)
        elif isinstance(part, Listing):
            spaced = re.sub("[^ \n]+", lambda word: printable(word[0]), part.text)  # `printable` would close the gaps.
            console.print(spaced, style=style, soft_wrap=True)
        elif isinstance(part, ReportTable):
            columns = (table.Column(name, overflow="fold") for name in part.header)
            drawn = table.Table(*columns, box=box.SIMPLE_HEAD, collapse_padding=True, pad_edge=False)
            for row in part.rows:
                drawn.add_row(*(printable(cell_text(cell)) for cell in row))
            console.print(drawn)
