"""Finds the tables in a text, whether tabs, bars, commas or aligned spaces part their cells."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import takewhile
from typing import NamedTuple

from hsystem.notes.layout.blocks import PendingBlock
from hsystem.notes.layout.lines import RULE, NoteLine
from hsystem.notes.layout.tables import Row, TableKind, belongs, is_known_heading, read_table, table_kind
from hsystem.notes.layout.traced import Traced, joined, width
from hsystem.notes.layout.values import is_quantity, is_time
from hsystem.notes.layout.words import ROLES, ColumnRole


class Separator(Enum):
    BARS = auto()
    TABS = auto()
    SPACES = auto()
    COMMAS = auto()  # These two only under a header in which every word is known.
    SPACE = auto()


_SEPARATORS = {
    Separator.BARS: re.compile(r"[|│┃｜](?<!\\.)"),
    Separator.TABS: re.compile("\t"),
    Separator.SPACES: re.compile(r"\s(?:\s+|(?<=\u3000))"),
    Separator.COMMAS: re.compile(","),
    Separator.SPACE: re.compile(r" (?![(（])"),
}
_SOFT_BREAK = re.compile("\v")
_BARS = "|│┃｜"
_PROSE = re.compile(r"[a-z]{3}\.$|。|^[^0-9]*[:：] ?\S")
_MOST_GROWTH = 6
_MOST_COLUMNS, _MOST_STACKED, _LONGEST_ALIGNED_ROW = 100, 8, 300


class Grid(NamedTuple):
    kind: TableKind
    header: Row
    rows: list[Row | Traced]  # A line that is not a row, such as a subheading, is kept whole.
    end: int


def read_tables(lines: Sequence[Traced], pending_blocks: list[PendingBlock]) -> Iterator[NoteLine]:
    number = 0
    while number < len(lines):
        line = lines[number]
        may_be_header = line.text and number + 1 < len(lines) and lines[number + 1].text
        if may_be_header and (grid := _grid(lines, number) or _stacked(lines, number)):
            yield from _written_out(grid, lines[number : grid.end], pending_blocks)
            number = grid.end
            continue
        if (text := line.text.strip()) and text[0] in _BARS and text[-1] in _BARS:
            if not RULE.fullmatch(text):
                yield NoteLine(joined(_cells(line, Separator.BARS), "\t"), is_whole=True)
        else:
            yield from map(NoteLine, line.split(_SOFT_BREAK))
        number += 1


def _written_out(grid: Grid, source: Sequence[Traced], pending_blocks: list[PendingBlock]) -> list[NoteLine]:
    """Headings are repeated for each cell, so a table that would grow past all reason stays as it is."""
    room = _MOST_GROWTH * sum(map(len, source))
    written = []
    for words in read_table(grid.kind, grid.header, grid.rows, pending_blocks):
        if (room := room - len(words)) < 0:
            return [NoteLine(line, is_whole=True) for line in source]
        written.append(NoteLine(words, is_whole=True))
    return written


def _cells(line: Traced, separator: Separator) -> Row:
    if separator is not Separator.TABS:
        line = line.strip()
    if separator is Separator.BARS and line.text[:1] in tuple(_BARS):
        line = line[1 : len(line) - (line.text[-1] in _BARS)]
    return [cell.strip() for cell in line.sub(_SOFT_BREAK, lambda _: "; ").split(_SEPARATORS[separator])]


def _header(line: Traced) -> tuple[Separator, Row] | None:
    text = line.text.strip()
    if len(text) > _LONGEST_ALIGNED_ROW and "\t" not in text and "|" not in text:
        return None
    separator = next((kind for kind, pattern in _SEPARATORS.items() if pattern.search(text)), None)
    if "\t" in line.text.rstrip() and separator is not Separator.BARS:
        separator = Separator.TABS
    if separator is None:
        return None
    needs_known_words = separator in (Separator.COMMAS, Separator.SPACE)
    if needs_known_words and not is_known_heading(_SEPARATORS[separator].split(line.folded.strip(), maxsplit=1)[0]):
        return None
    cells = _cells(line[: len(line.text.rstrip())], separator)
    if len(cells) > _MOST_COLUMNS or (needs_known_words and not all(is_known_heading(cell.folded) for cell in cells)):
        return None
    return separator, cells


def _grid(lines: Sequence[Traced], start: int) -> Grid | None:
    if not (found := _header(lines[start])) or RULE.fullmatch(lines[start].text):
        return None
    separator, header = found
    first = start + 1 + (start + 1 < len(lines) and bool(RULE.fullmatch(lines[start + 1].text)))
    if first >= len(lines) or len(cells := _cells(lines[first], separator)) < 2:
        return None
    if len(cells) == len(header) + 1 and all(is_time(cell.folded, True) for cell in header):
        header = [header[0][:0], *header]  # The empty corner was trimmed away.
    row = _row(lines[first], lines[start], header, separator)
    if not (kind := table_kind(header, row or cells)):
        return None
    rows: list[Row | Traced] = []
    top: Row = []
    end = first
    for number in range(first, len(lines)):
        line = lines[number]
        if RULE.fullmatch(line.text):
            end += number == end
        elif row := _row(line, lines[start], header, separator):
            if top and not belongs(kind, top, row):
                break
            rows += [other for other in lines[end:number] if other.text.strip() and not RULE.fullmatch(other.text)]
            rows.append(row)
            top, end = top or row, number + 1
        elif number > end + 1 or not _may_interrupt(line, separator):
            break
    return Grid(kind, header, rows, end) if rows else None


def _stacked(lines: Sequence[Traced], start: int) -> Grid | None:
    """Results copied from a page, with each cell on a line of its own."""
    if ROLES.get(lines[start].folded.strip()) is not ColumnRole.NAME:
        return None
    header = list(takewhile(lambda line: line.folded.strip() in ROLES, lines[start : start + _MOST_STACKED]))
    roles = [ROLES[line.folded.strip()] for line in header]
    if ColumnRole.RESULT not in roles:
        return None
    rows: list[Row | Traced] = []
    end = start + len(header)
    while len(row := [line.strip() for line in lines[end : end + len(header)]]) == len(header):
        has_ranges = all(
            is_quantity(cell.folded) for cell, role in zip(row, roles, strict=True) if role is ColumnRole.RANGE
        )
        if not (row[0].text[:1].isalpha() and is_quantity(row[roles.index(ColumnRole.RESULT)].folded) and has_ranges):
            break
        rows.append(row)
        end += len(header)
    return Grid(TableKind.RESULTS, [line.strip() for line in header], rows, end) if rows else None


def _may_interrupt(line: Traced, separator: Separator) -> bool:
    """A subheading, or a row with too few cells to be placed."""
    text = line.text.strip()
    return bool(text) and not text.endswith((":", "：")) and not _PROSE.search(text) and len(text) < 80


def _row(line: Traced, top: Traced, header: Row, separator: Separator) -> Row | None:
    """The line's cells, one for each heading."""
    cells = _cells(line, separator)
    while len(cells) > len(header) and not cells[-1]:
        cells.pop()
    if len(cells) > len(header) and cells[0].text in ("", "•", "-"):
        cells.pop(0)
    if len(cells) < 2 or not any(cells):
        return None
    if separator in (Separator.BARS, Separator.TABS):
        return cells + [line[:0]] * (len(header) - len(cells)) if len(cells) <= len(header) else None
    if len(line) > _LONGEST_ALIGNED_ROW or _PROSE.search(cells[0].text):
        return None
    if separator is Separator.SPACE and len(cells) > len(header):  # A name, or a date and time, of several words.
        extra = len(cells) - len(header) + 1
        name = joined(cells[:extra], " ")
        is_name = is_time(name.folded) or not any(is_quantity(cell.folded) for cell in cells[:extra])
        cells = [name, *cells[extra:]] if is_name else cells
    if len(cells) == len(header):
        is_plain = separator is Separator.SPACES or any(is_quantity(cell.folded) for cell in cells)
        return cells if is_plain else None
    return _aligned(line, cells, top, header) if separator is Separator.SPACES and len(cells) < len(header) else None


def _aligned(line: Traced, cells: Row, top: Traced, header: Row) -> Row | None:
    """With cells missing, each goes under the one heading that it overlaps."""
    columns = list(_extents(top, header))
    if not header[0]:
        columns[0] = range(columns[1].start - 1)
    row = [line[:0]] * len(header)
    for cell, extent in zip(cells, _extents(line, cells), strict=True):
        under = [
            index for index, column in enumerate(columns) if column.start < extent.stop and extent.start < column.stop
        ]
        if len(under) != 1 or row[under[0]]:
            return None
        row[under[0]] = cell
    return row


def _extents(line: Traced, cells: Row) -> Iterator[range]:
    position = 0
    for cell in cells:
        position = line.text.find(cell.text, position)
        start = width(line.text[:position])
        yield range(start, start + width(cell.text))
        position += len(cell)
