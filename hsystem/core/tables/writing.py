"""A table as CSV, Excel or Parquet, in which text stays text."""

import codecs
import csv
import re
from collections.abc import Iterable, Mapping
from datetime import date, datetime
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO

from hsystem.core.outputs import whole_file
from hsystem.core.tables.cells import Cells, cell_text
from hsystem.core.tables.workbook import RESULTS, Worksheet, open_workbook

WRITTEN = (".csv", ".tsv", ".xlsx", ".parquet")

# Each name with its type in Parquet: str, float, int, bool, datetime, date or a pyarrow type.
Columns = Mapping[str, Any]

_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-][0-9.]+([eE][+-]?[0-9]+)?")


def write_table(
    target: Path, columns: Columns, rows: Iterable[Cells], suffix: str | None = None, *, private: bool = False
) -> None:
    """Whole or not at all, holding few rows in memory. The suffix chooses the format, and any other means CSV."""
    suffix = suffix or target.suffix.lower()
    with whole_file(target, private=private) as file:
        if suffix == ".parquet":
            _parquet(file, columns, rows)
        elif suffix == ".xlsx":
            with open_workbook(file) as book:
                sheet = Worksheet(book, RESULTS, columns)
                for row in rows:
                    sheet.append(row)
        else:
            text = codecs.getwriter("utf-8-sig")(file, "backslashreplace")  # Excel needs the mark to show Chinese.
            cells = (["" if cell is None else inert(cell_text(cell)) for cell in row] for row in chain([columns], rows))
            csv.writer(text, delimiter="\t" if suffix == ".tsv" else ",").writerows(cells)


def inert(cell: str) -> str:
    """Text that a spreadsheet would run as a formula, behind an apostrophe."""
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def _parquet(file: BinaryIO, columns: Columns, rows: Iterable[Cells]) -> None:
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    types = {str: pa.string(), float: pa.float64(), int: pa.int64(), bool: pa.bool_()}
    types |= {datetime: pa.timestamp("us"), date: pa.date32()}
    schema = pa.schema({name: types.get(kind, kind) for name, kind in columns.items()})

    def array(cells: Cells, kind: Any) -> Any:
        if kind in (pa.string(), pa.large_string()):
            cells = [None if cell is None else cell_text(cell).encode(errors="backslashreplace") for cell in cells]
        return pa.array(cells, kind)

    rows = iter(rows)
    with ParquetWriter(file, schema) as writer:
        while group := list(islice(rows, 5000)):
            arrays = map(array, zip(*group, strict=True), schema.types)
            writer.write_batch(pa.record_batch(list(arrays), schema=schema))
