"""Lines of a terminal report."""

import re
from collections.abc import Sequence

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.table import Table
from rich.text import Text

from hsystem.core.results import DocumentRead, Evidence
from hsystem.reasoning.wording import Wording

STYLES = {"recommended": "bold green", "consider": "bold yellow", "avoid": "bold red"}
_LONGEST_QUOTE = 40
_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")
# What stays together: a Chinese character or a word, with its unit or the source that it numbers, and its punctuation.
_UNBROKEN = re.compile(
    r"(?:(?<=  )\[\d+\] |[†*] (?=\w)|← )?[（“]?"
    r"(?:[\u3400-\u9fff]|(?:[^ \u3400-\u9fff，。；、：（]|(?<=\d) (?=[a-zµIU]))+|（)"
    r"[，。；、：）\]]* *|[ ，。；、：]+"
)


class ReportLine:
    """Wraps between Chinese characters as well as at spaces, and never inside a dose."""

    def __init__(self, *parts: str | tuple[str, str]) -> None:
        self.parts, self._text = parts, Text.assemble(*parts)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        breaks, width = [], 0
        for piece in _UNBROKEN.finditer(self._text.plain):
            if width and width + cell_len(piece[0].rstrip()) > options.max_width:
                breaks.append(piece.start())
                width = 0
            width += cell_len(piece[0])
        for line in self._text.divide(breaks):
            line.rstrip()
            yield line


def columns(rows: Sequence[tuple[Text, RenderableType]], gap: int = 1) -> Table:
    """Labels, with their lines hanging beside them."""
    table = Table.grid(expand=True)
    table.add_column(width=max(label.cell_len for label, _ in rows) + gap, no_wrap=True)
    table.add_column(ratio=1)
    for row in rows:
        table.add_row(*row)
    return table


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)


def document_name(document: DocumentRead, words: Wording) -> str:
    return printable(document.name or words.phrase("document_number", number=document.document + 1))[:_LONGEST_QUOTE]


def quote(evidence: Sequence[Evidence]) -> str:
    """The latest words behind a finding, safe to print. A test's name stays with its value."""
    if not evidence:
        return ""
    together = len({(one.document, one.resource) for one in evidence[-2:]}) == 1 < len(evidence)
    together = together and evidence[-1].start - evidence[-2].end <= len(" was ")
    words = printable(" ".join(one.text for one in evidence[-2 if together else -1 :]))
    return f'"{words[:_LONGEST_QUOTE]}{"…" * (len(words) > _LONGEST_QUOTE)}"'
