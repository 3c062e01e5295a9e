"""A draft of orders, for the terminal."""

from rich.console import Group, RenderableType
from rich.text import Text

from hsystem.formats.lines import ReportLine, columns
from hsystem.formats.orders import OrderSheet


def order_lines(sheet: OrderSheet) -> RenderableType:
    parts: list[RenderableType] = [
        ReportLine((sheet.words.phrase("orders_title"), "bold")),
        *map(ReportLine, sheet.headline()),
    ]
    for heading, lines in sheet.sections():
        rows = [
            (
                Text(mark, "red" if mark == "✗" else ""),
                Group(
                    ReportLine(text, (f" [{sources}]" * bool(sources), "dim")),
                    *[ReportLine((remarks, "yellow"))] * bool(remarks),
                ),
            )
            for mark, text, remarks, sources in lines
        ]
        parts += [Text(), Text(heading, "bold underline"), columns(rows)]
    signature, *small_print = sheet.footer()
    return Group(*parts, Text(), ReportLine(signature), *(ReportLine((text, "dim")) for text in small_print))
