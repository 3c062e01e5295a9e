"""Rows for people and for spreadsheets. What a literal holds is never obeyed."""

import csv
import io
import re
from collections.abc import Sequence

from pyoxigraph import BlankNode, Literal, NamedNode, Triple

from hsystem.core.tables import inert
from hsystem.kg.prefixes import prefixed

Term = NamedNode | BlankNode | Literal | Triple
Row = Sequence[Term | None]

_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def escape_controls(line: str) -> str:
    """What would steer a terminal, as escapes that JSON and Turtle read back."""
    return _CONTROL.sub(lambda control: f"\\u{ord(control[0]):04x}", line)


def as_table(names: Sequence[str], rows: Sequence[Row], width: int | None) -> str:
    """Aligned columns; or, if they would not fit in `width`, a paragraph for each row."""
    from rich.cells import cell_len

    cells = [[escape_controls(" ".join(_short(term).split())) for term in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(names, *cells, strict=True)]
    if width and cells and sum(widths) + 2 * (len(widths) - 1) > width:
        margin = max(map(len, names))
        pairs = (zip(names, row, strict=True) for row in cells)
        return "\n".join("".join(f"{name:{margin}}  {cell}\n" for name, cell in row if cell) for row in pairs)
    lines = (zip(line, widths, strict=True) for line in (names, ["-" * size for size in widths], *cells))
    return "".join("  ".join(cell + " " * (n - cell_len(cell)) for cell, n in line).rstrip() + "\n" for line in lines)


def as_csv(names: Sequence[str], rows: Sequence[Row]) -> str:
    output = io.StringIO()
    csv.writer(output).writerows([names, *([inert(_bare(term)) for term in row] for row in rows)])
    return output.getvalue()


def as_tsv(names: Sequence[str], rows: Sequence[Row]) -> str:
    cells = (["" if term is None else str(term).replace("\t", "\\t") for term in row] for row in rows)
    return "".join("\t".join(line) + "\n" for line in ([f"?{name}" for name in names], *cells))


def _bare(term: Term | None) -> str:
    if term is None:
        return ""
    return term.value if isinstance(term, NamedNode | Literal) else str(term)


def _short(term: Term | None) -> str:
    return (isinstance(term, NamedNode) and prefixed(term)) or _bare(term)
