"""An Excel workbook, written a row at a time, in which text stays text."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import date, datetime, time
from math import isfinite
from typing import Any, BinaryIO

from rich.cells import cell_len

from hsystem.core.errors import InputError
from hsystem.core.tables.cells import cell_text

EXCEL_ROWS, EXCEL_CHARACTERS = 1_048_575, 32_767
RESULTS, DICTIONARY, QUOTATIONS = "hsystem", "hsystem dictionary", "hsystem evidence"  # The titles of sheets.

_NARROWEST, _WIDEST = 12, 50  # Of a column that is as wide as its heading, in characters.
_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


class Worksheet:
    """When it is full, any but the table of results goes on in a further sheet."""

    def __init__(self, book: Any, title: str, header: Iterable[str], widths: Mapping[str, int] | None = None) -> None:
        self._book, self._title, self._header, self._widths, self._rows = book, title, list(header), widths or {}, 0
        self._begin()

    def append(self, row: Iterable[object]) -> None:
        if self._rows and not self._rows % EXCEL_ROWS:
            if self._title == RESULTS:
                raise InputError(f"Excel holds {EXCEL_ROWS:,} rows at most: write CSV or Parquet")
            self._begin()
        self._sheet.append([*map(self._held, row)])
        self._rows += 1

    def _begin(self) -> None:
        from openpyxl.utils import get_column_letter

        self._sheet = self._book.create_sheet(self._title)  # A title that is taken gets a number.
        self._sheet.freeze_panes = "B2"
        for place, name in enumerate(self._header, 1):
            fitting = min(max(cell_len(name) + 2, _NARROWEST), _WIDEST)
            self._sheet.column_dimensions[get_column_letter(place)].width = self._widths.get(name, fitting)
        self._sheet.append([*map(self._held, self._header)])

    def _held(self, cell: object) -> object:
        # Excel keeps 15 digits, fewer than an identity card's number has, and no time zone.
        if cell is None or (isinstance(cell, int) and abs(cell) < 1e15) or (isinstance(cell, float) and isfinite(cell)):
            return cell
        if isinstance(cell, date | time) and not (isinstance(cell, datetime | time) and cell.tzinfo):
            return cell
        from openpyxl.cell import WriteOnlyCell

        text = _NOT_XML.sub(lambda odd: f"_x{ord(odd[0]):04X}_", cell_text(cell))
        if len(text) > EXCEL_CHARACTERS:
            raise InputError(f"a cell is longer than Excel's {EXCEL_CHARACTERS:,} characters: write CSV or Parquet")
        written = WriteOnlyCell(self._sheet, text)
        written.data_type = "s"
        return written


@contextmanager
def open_workbook(file: BinaryIO) -> Iterator[Any]:
    import openpyxl

    book = openpyxl.Workbook(write_only=True)
    try:
        yield book
    except BaseException:
        for sheet in book.worksheets:
            sheet.close()
        raise
    book.save(file)
