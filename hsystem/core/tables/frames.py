"""A whole table in pandas, and its columns as numbers or dates. An error names column and row, never the value."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeAlias
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from hsystem.core.errors import InputError
from hsystem.core.limits import BATCH_ROW_CHARACTERS
from hsystem.core.tables.cells import ANSWERS, MISSING, WORDS, YEAR_LAST, Cells, cell_key, cell_text
from hsystem.core.tables.names import bare, shown
from hsystem.core.tables.reading import Table
from hsystem.core.tables.sheets import Separated, unreadable
from hsystem.core.tables.writing import write_table

Series: TypeAlias = "pd.Series[Any]"

_POINT = re.compile(r"[-+]?(?:(?:[0-9]+|[1-9][0-9]{0,2}(?:[, '][0-9]{3})+)(?:\.[0-9]*)?|\.[0-9]+)(?:e[-+]?[0-9]+)?")
_SWAP = str.maketrans(".,", ",.")
_UNDECODED = re.compile("[\ud800-\udfff]")
_ZONE = r":[0-9]{2}(?:\.[0-9]+)? ?(?:Z|UTC|[-+][0-9]{2}(?::?[0-9]{2})?)$"
_LONGEST_DATE = 100  # pandas takes quadratic time over a date in words.


class BadCells(InputError):
    """The cells of one column that share a fault. The message names the first."""

    def __init__(self, column: Series, wrong: Any, fault: str) -> None:
        self.column, self.wrong, self.fault = str(column.name), pd.Series(np.asarray(wrong), column.index), fault
        super().__init__(f"column {shown(self.column)}, row {self.wrong.idxmax()}: {fault}")

    def __reduce__(self) -> tuple[Any, ...]:
        """Only the message passes from a worker process to its parent."""
        return InputError, self.args


def bad_cells(column: Series, wrong: Any, fault: str) -> list[BadCells]:
    return [BadCells(column, wrong, fault)] if wrong.any() else []


def refuse(column: Series, wrong: Any, fault: str) -> None:
    if wrong.any():
        raise BadCells(column, wrong, fault)


def read_frame(path: Path | str, wanted: Iterable[str] = (), encoding: str | None = None) -> pd.DataFrame:
    """The cells of `Table`, indexed by row number. Those of a CSV are text: see `numbers` and `dates`."""
    table = Table(Path(path), wanted, encoding)
    table.check_alone()
    _check_cells(table.path, [(table.header_index + 1, table.columns)])
    frame = (_parquet if table.is_parquet else _text if isinstance(table.sheet, Separated) else _typed)(table)
    if frame.empty:
        raise InputError(f"{path} has no rows")
    return frame


def write_frame(frame: pd.DataFrame, target: Path) -> None:
    """`write_table`, without the index."""
    mixed = [name for name in frame if pd.api.types.infer_dtype(frame[name]).startswith("mixed")]
    types = pa.Schema.from_pandas(frame.astype(dict.fromkeys(mixed, "str")), preserve_index=False).types
    rows = frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)
    write_table(target, dict(zip(map(str, frame.columns), types, strict=True)), rows)


def is_total(label: object) -> bool:
    """The label of a row that sums up the others."""
    return bare(label) in WORDS["cells"]["total"]


def as_text(column: Series) -> Series:
    """An empty cell is the empty string."""
    try:
        return column.astype("str").fillna("")
    except UnicodeError:
        raise InputError(f"column {shown(column.name)} holds binary data: save it as text, in UTF-8") from None


def words(column: Series) -> Series:
    """Each cell's `cell_key`, and NaN where it is missing."""
    codes, distinct = pd.factorize(as_text(column))
    keys = pd.array([None if key in MISSING else key for key in map(cell_key, distinct.tolist())], dtype="str")
    return pd.Series(keys.take(codes), column.index, name=column.name)


def missing(column: Series) -> Series:
    return words(column).isna()


def flags_and_faults(column: Series, answers: Mapping[str, bool] = ANSWERS) -> tuple[Series, list[BadCells]]:
    """1 for yes, 0 for no, and NaN for a cell that is missing or bad."""
    values = (text := words(column)).map(answers).astype(float)
    return values, bad_cells(column, text.notna() & values.isna(), "the cell is neither yes nor no: write 1 or 0")


def flags(column: Series, answers: Mapping[str, bool] = ANSWERS) -> Series:
    return _unless_faulty(*flags_and_faults(column, answers))


def numbers_and_faults(column: Series) -> tuple[Series, list[BadCells]]:
    """NaN for a cell that is missing or bad. The column as a whole must show whether its comma is decimal."""
    with suppress(pa.ArrowException):
        values = pa.array(column, from_pandas=True)
        if not pa.types.is_temporal(values.type):
            plain = values.cast(pa.float64()).to_numpy(zero_copy_only=False)
            if not np.isinf(plain).any():
                return pd.Series(plain, column.index, name=column.name, copy=True), []
    codes, distinct = pd.factorize(as_text(column))
    cells = [normalize("NFKC", cell).strip().lower().replace("−", "-") for cell in distinct]
    point = np.array([_number(cell) for cell in cells])
    comma = np.array([_number(cell.translate(_SWAP)) for cell in cells])
    unread = np.isnan(point) & np.isnan(comma) & [cell not in MISSING for cell in cells]
    by_point, by_comma = (~np.isnan(point) & np.isnan(comma)).any(), (np.isnan(point) & ~np.isnan(comma)).any()
    doubt = (abs(point - comma) > 0) & ["," in cell or by_comma for cell in cells] & (by_point == by_comma)
    first, second = (comma, point) if by_comma else (point, comma)
    read = np.where(doubt, np.nan, np.where(np.isnan(first), second, first))
    return pd.Series(read[codes], column.index, name=column.name), [
        *bad_cells(column, unread[codes], "the cell is not a number: give a bare number, or leave the cell empty"),
        *bad_cells(column, doubt[codes], "the cell may have a decimal mark or thousands: write a decimal point only"),
    ]


def numbers(column: Series) -> Series:
    return _unless_faulty(*numbers_and_faults(column))


def dates(column: Series, *, day_first: bool | None = None) -> Series:
    """NaT where missing; times with a zone become UTC. 01/02/2024 is refused unless another row shows the order."""
    if pd.api.types.is_datetime64_any_dtype(column):
        return pd.to_datetime(column, utc=True).dt.tz_localize(None)
    codes, distinct = pd.factorize(as_text(column))
    text = pd.Series(distinct, dtype="str").str.normalize("NFKC").str.strip().str.upper()
    given = ~text.str.lower().isin(MISSING)
    text = text.str.replace(
        r"^([0-9]{4}) ?[年/.] ?([0-9]{1,2}) ?[月/.] ?([0-9]{1,2}) ?日?[ T]?", r"\1-\2-\3 ", regex=True
    )
    text = text.str.replace("[时点]|分(?=[0-9])", ":", regex=True).str.rstrip(" :分秒")
    text = text.str.replace("^([0-9]{8})([0-9]{4}|[0-9]{6})$", r"\1T\2", regex=True)
    if (year_last := text.str.match(YEAR_LAST)).any():
        first, second, _ = text.str.extract(YEAR_LAST).astype(float).to_numpy().T
        if day_first is None and (first > 12).any() == (second > 12).any():
            doubt = year_last.to_numpy() & (first != second)
            refuse(column, doubt[codes], "the cell may have the day or the month first: write dates as 2024-12-31")
        order = r"\3-\2-\1" if day_first or (day_first is None and (first > 12).any()) else r"\3-\1-\2"
        text = text.str.replace(YEAR_LAST, order, regex=True)
    whole = text.str.match("[0-9]{4}-[0-9]{1,2}-[0-9]|(?:19|20)[0-9]{6}(?:$|[T ])")
    read = pd.to_datetime(text.where(whole), format="ISO8601", utc=True, errors="coerce").dt.as_unit("us")
    month = r"(?:[0-9]{1,2}[ -][A-Z]{3,9}|[A-Z]{3,9}\.? [0-9]{1,2}),?[ -][0-9]{4}"
    worded = text.str.match(f"{month}|[0-9]{{4}}-(?:0?[1-9]|1[0-2])-.* ?[AP]M$")
    if (worded := worded & read.isna() & (text.str.len() <= _LONGEST_DATE)).any():
        read[worded] = pd.to_datetime(text[worded], format="mixed", utc=True, errors="coerce").dt.as_unit("us")
    refuse(column, (given & read.isna()).to_numpy()[codes], "the cell is not a date: write it as 2024-12-31 08:30")
    if (zoned := text.str.contains(_ZONE)).any():
        refuse(column, (given & ~zoned).to_numpy()[codes], "the cell has no time zone, though others have")
    return pd.Series(read.dt.tz_localize(None).to_numpy()[codes], column.index, name=column.name)


def _unless_faulty(values: Series, faults: list[BadCells]) -> Series:
    if faults:
        raise faults[0]
    return values


def _number(cell: str) -> float:
    number = float(re.sub("[, ']", "", cell)) if _POINT.fullmatch(cell) else np.nan
    return number if np.isfinite(number) else np.nan


def _check_cells(path: Path, rows: Iterable[tuple[int, Cells]]) -> None:
    for number, cells in rows:
        if any(isinstance(cell, str) and _UNDECODED.search(cell) for cell in cells):
            raise InputError(f"{path}, row {number}: the text is in another encoding: save the file in UTF-8")
        if any(isinstance(cell, str) and len(cell) > BATCH_ROW_CHARACTERS for cell in cells):
            raise InputError(f"{path}, row {number}: a cell has over {BATCH_ROW_CHARACTERS:,} characters")


def _parquet(table: Table) -> pd.DataFrame:
    with unreadable(table.path, "Parquet file"):
        cells = parquet.read_table(table.path).select(list(table.places)).rename_columns(table.columns)
        frame: pd.DataFrame = cells.to_pandas(ignore_metadata=True, integer_object_nulls=True)
    for name in (field.name for field in cells.schema if pa.types.is_nested(field.type)):  # As JSON, as in a CSV.
        frame[name] = pd.Series([cell_text(cell) if cell else None for cell in cells[name].to_pylist()], dtype="str")
    return frame.set_axis(frame.index + 1).dropna(how="all")


def _typed(table: Table) -> pd.DataFrame:
    rows = {row.number: [*row.cells.values()] for row in table.rows()}
    _check_cells(table.path, rows.items())
    return pd.DataFrame([*rows.values()], [*rows], table.columns, dtype=object)


def _text(table: Table) -> pd.DataFrame:
    """A few hundred rows at a time go into Arrow, which holds millions in a tenth of Python's memory."""
    values, index, parts = table.values(), list[int](), []
    schema = pa.schema(dict.fromkeys(table.columns, pa.large_string()))
    while chunk := list(islice(values, 200)):
        row_numbers, rows, _ = zip(*chunk, strict=True)
        text = "".join(chain.from_iterable(rows))
        if len(text) > BATCH_ROW_CHARACTERS or (not text.isascii() and _UNDECODED.search(text)):
            _check_cells(table.path, zip(row_numbers, rows, strict=True))
        index += row_numbers
        parts.append(pa.record_batch([*zip(*rows, strict=True)], schema=schema))
    frame: pd.DataFrame = pa.Table.from_batches(parts, schema).combine_chunks().to_pandas()
    return frame.mask(frame == "").set_axis(np.array(index, int))
