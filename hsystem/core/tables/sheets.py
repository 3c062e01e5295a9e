"""The raw rows of a file: of each of its sheets, or split at each separator that it might have."""

import csv
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from hsystem.core.decoding import file_encoding, open_text
from hsystem.core.errors import InputError
from hsystem.core.tables.cells import Cells
from hsystem.core.tables.workbook import DICTIONARY, QUOTATIONS

Sheet = Callable[[], Iterator[Cells]]

_PADDED = re.compile("0{2,}")


@dataclass(frozen=True, slots=True)
class Separated:
    path: Path
    encoding: str
    separator: str
    spaced: bool = True  # A space follows each separator, and is no part of the cell.

    def __call__(self) -> Iterator[Cells]:
        csv.field_size_limit(2**31 - 1)  # The reader cannot go on past its limit, and one long cell is one bad row.
        number = 1
        with open_text(self.path, self.encoding, newline="") as lines:
            try:
                # Strict, or an unclosed quotation mark would swallow the rows below it.
                for row in csv.reader(lines, delimiter=self.separator, skipinitialspace=self.spaced, strict=True):
                    yield row
                    number += 1
            except csv.Error:
                raise InputError(f"{self.path}, row {number}: a cell's quotation marks do not pair") from None
            except UnicodeError:
                raise InputError(f"{self.path} is cut short, or not in the encoding {self.encoding}") from None


def is_parquet(path: Path) -> bool:
    return _signature(path) == b"PAR1" or path.suffix.lower() == ".parquet"


def sheets(path: Path, encoding: str | None) -> list[Sheet]:
    """The file's first bytes choose its reader, since a hospital's ".xls" is often text.

    openpyxl cannot open .xls, and calamine cannot see the format that shows an id as 007, so each has one file type.
    """
    if is_parquet(path):
        return [partial(_parquet, path)]
    if _signature(path) == b"\xd0\xcf\x11\xe0":
        from python_calamine import CalamineWorkbook, SheetVisibleEnum

        with unreadable(path, "workbook: save it again as .xlsx, with no password"), path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
            visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
            loaded = (book.get_sheet_by_name(name, load_merged_cells=False) for name in visible)
            tables = [sheet.to_python(skip_empty_area=False) for sheet in loaded]
        return [partial(_old_sheet, rows) for rows in tables]
    if _signature(path) == b"PK\x03\x04" or path.suffix.lower() in (".xlsx", ".xlsm"):
        with _workbook(path) as workbook:
            visible = [sheet.title for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
        return [partial(_sheet, path, title) for title in visible if not title.startswith((DICTIONARY, QUOTATIONS))]
    encoding = file_encoding(path, encoding)
    separators = "\t,;|" if path.suffix.lower() in (".tsv", ".txt") else ",;\t|"
    return [Separated(path, encoding, separator) for separator in separators]


@contextmanager
def unreadable(path: Path, what: str) -> Iterator[None]:
    """A damaged file makes its reader raise nearly anything, in words that may quote it."""
    try:
        yield
    except Exception:
        raise InputError(f"{path} is not a readable {what}") from None


def _signature(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4)


@contextmanager
def _workbook(path: Path) -> Iterator[Any]:
    from openpyxl import load_workbook

    with path.open("rb") as file, unreadable(path, "workbook: save it again as .xlsx, with no password"):
        with warnings.catch_warnings(action="ignore"):  # Of styles, which are not read.
            book = load_workbook(file, read_only=True, data_only=True)
        with closing(book):
            yield book


def _sheet(path: Path, title: str) -> Iterator[Cells]:
    from openpyxl.utils.escape import unescape

    def value(cell: Any) -> object:
        if isinstance(cell.value, int) and _PADDED.fullmatch(cell.number_format):
            return f"{cell.value:0{len(cell.number_format)}}"  # An id that Excel shows as 007.
        return unescape(cell.value) if isinstance(cell.value, str) else cell.value

    with _workbook(path) as book:
        book[title].reset_dimensions()  # Exporters state them wrongly, which would drop rows.
        for row in book[title].iter_rows():
            yield [value(cell) for cell in row]


def _old_sheet(rows: list[list[Any]]) -> Iterator[Cells]:
    return ([int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row] for row in rows)


def _parquet(path: Path) -> Iterator[Cells]:
    from pyarrow.parquet import ParquetFile

    with unreadable(path, "Parquet file"), ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
        yield file.schema_arrow.names
        for batch in file.iter_batches(batch_size=256, use_threads=False):
            yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)
