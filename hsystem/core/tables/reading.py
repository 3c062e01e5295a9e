"""A table's header and rows, wherever the file has them."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from hsystem.core.errors import InputError
from hsystem.core.tables.cells import Cells, is_blank
from hsystem.core.tables.names import bare, column_key, find_column
from hsystem.core.tables.sheets import Separated, Sheet, is_parquet, sheets

_HEAD_ROWS = 60
_FIGURE = re.compile(r"[-+]?[0-9][0-9 .,:/-]*")


class Row(NamedTuple):
    number: int  # As a spreadsheet shows it. In Parquet, the first row is 1.
    cells: dict[str, object]  # Text from CSV, and typed values from Excel and Parquet. None if empty.
    stray: int | None = None  # The first column that has a cell but no header.


class _Reading(NamedTuple):
    """One way to read the file: a sheet or a separator, the first rows that it gives, and which is the header."""

    sheet: Sheet
    head: list[Cells]
    header: int


class Table:
    def __init__(self, path: Path, wanted: Iterable[str] = (), encoding: str | None = None) -> None:
        """`wanted` are names of which the header probably has one. They settle the sheet and the header's row."""
        self.path, self.is_parquet = path, is_parquet(path)
        keys = set(map(bare, wanted)) - {""}
        heads = [(sheet, _head(sheet)) for sheet in sheets(path, encoding)]
        found = [(sheet, head, 0 if self.is_parquet and head else _header_at(head, keys)) for sheet, head in heads]
        readings = [_Reading(sheet, head, header) for sheet, head, header in found if header is not None]
        if not readings:
            if heads and not heads[0][1]:
                next(heads[0][0](), None)  # It may say why.
            raise InputError(f"{path} has no header: its first row must name the columns")
        best = max(readings, key=lambda reading: _merit(reading, keys))
        headers = [[*map(column_key, each.head[each.header])] for each in readings]
        self._alike = headers.count(headers[readings.index(best)])
        self.sheet, head, self.header_index = _unspaced(best)
        self.places = self._places(head[self.header_index], head[self.header_index + 1 :])
        self.columns = list(self.places.values())  # As written, less the spaces around.

    def check_alone(self) -> None:
        """Refuses a workbook whose table runs over several sheets, since only one of them would be read."""
        if self._alike > 1 and not isinstance(self.sheet, Separated):
            raise InputError(f"{self.path} has {self._alike} sheets with the same columns: save them as one, or apart")

    def find(self, *names: str) -> str | None:
        """The column for the first of these names that the table has, whatever its letter case and spacing."""
        return find_column(self.columns, *names)

    def rows(self, *, strict: bool = True) -> Iterator[Row]:
        """The rows that are not empty, read as they are asked for. If `strict`, a cell with no header is refused."""
        for number, cells, stray in self.values(strict=strict):
            named = zip(self.columns, cells, strict=True)
            yield Row(number, {name: None if cell == "" else cell for name, cell in named}, stray)

    def values(self, *, strict: bool = True) -> Iterator[tuple[int, Cells, int | None]]:
        """`rows`, with the cells in the order of `columns`, and an empty one as it was read."""
        width = len(self.places) if max(self.places, default=0) < len(self.places) else None
        for number, cells in islice(enumerate(self.sheet(), 0 if self.is_parquet else 1), self.header_index + 1, None):
            if len(cells) == width and not is_blank(cells[0]):  # Nearly every row, of perhaps millions.
                yield number, cells, None
            elif used := _filled(cells):
                stray = min((place + 1 for place in used - self.places.keys()), default=None)
                if stray and strict:
                    raise InputError(f"{self.path}, row {number}, column {stray}: the cell has no header above it")
                yield number, [cells[place] if place < len(cells) else "" for place in self.places], stray

    def _places(self, header: Cells, below: list[Cells]) -> dict[int, str]:
        places: dict[int, str] = {}
        keys: set[str] = set()
        last = max(_filled(header), default=-1)
        for place in sorted(_filled(header).union(*map(_filled, below))):
            if place <= last:
                places[place] = f"column {place + 1}" if is_blank(header[place]) else str(header[place]).strip()
                if (key := column_key(places[place])) in keys:
                    at = f"{self.path}, row {self.header_index + 1}, column {place + 1}"
                    raise InputError(f"{at}: an earlier column has the same name")
                keys.add(key)
        return places


def _head(sheet: Sheet) -> list[Cells]:
    rows: list[Cells] = []
    with suppress(InputError):  # The separator may be wrong. If it is right, `rows` meets the fault again.
        rows.extend(islice(sheet(), _HEAD_ROWS))
    return rows


def _header_at(head: Sequence[Cells], wanted: Collection[str]) -> int | None:
    """Among a table's first rows, the one below any title, export details or names of groups of columns."""
    rows = [(index, row) for index, row in enumerate(head) if _filled(row)]
    rows = [(index, row) for index, row in rows if not _is_comment(row)] or rows
    widest = max((len(_filled(row)) for _, row in rows), default=0)
    wide = [(index, row) for index, row in rows if 2 * len(_filled(row)) > widest]
    for index, row in (*wide, *rows):
        if _names_any(row, wanted):
            return index
    for place, (index, row) in enumerate(wide):
        below = wide[place + 1][1] if place + 1 < len(wide) else ()
        # The first column, of row names, often has no name.
        if _figures(below) or _filled(below) - {0} <= _filled(row):
            return index if _figures(row) < len(_filled(row)) else None
    return None


def _filled(row: Cells) -> set[int]:
    return {place for place, cell in enumerate(row) if not is_blank(cell)}


def _names_any(row: Cells, wanted: Collection[str]) -> bool:
    return any(isinstance(cell, str) and len(cell) < 200 and bare(cell) in wanted for cell in row)


def _is_comment(row: Cells) -> bool:
    return str(row[0]).startswith("# ") and len(_filled(row)) <= 2


def _figures(row: Cells) -> int:
    return sum(bool(_FIGURE.fullmatch(str(cell).strip())) for cell in row)


def _merit(reading: _Reading, wanted: set[str]) -> tuple[int, ...]:
    """The best reading has a wanted name, then several columns, then the most rows as wide as its header."""
    header = reading.head[reading.header]
    merit = _names_any(header, wanted), len(_filled(header)) > 1
    if not isinstance(reading.sheet, Separated) or not merit[1]:
        return (*merit, 0, 0) if isinstance(reading.sheet, Separated) else (*merit, len(reading.head) > 2)
    widths = Counter(len(row) for row in reading.head[reading.header :] if row)
    return *merit, widths[len(header)], len(header)


def _unspaced(reading: _Reading) -> _Reading:
    """A cell keeps its leading spaces, unless the header shows them to be layout."""
    if isinstance(reading.sheet, Separated):
        head = _head(exact := replace(reading.sheet, spaced=False))
        if (
            list(map(len, head)) == list(map(len, reading.head))
            and head[reading.header] == reading.head[reading.header]
        ):
            return _Reading(exact, head, reading.header)
    return reading
