"""A table with a row for each document, as one with a row for each patient."""

import json
import re
import sqlite3
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime
from itertools import groupby, islice
from operator import itemgetter
from typing import Any, NamedTuple

from hsystem.batch.archives import Archive, ArchiveRow
from hsystem.batch.documents import DOCUMENTS, DocumentFields, read_time, time_text
from hsystem.batch.requests import RowReader
from hsystem.batch.survey import Survey
from hsystem.core.errors import InputError
from hsystem.core.limits import RECORD_DOCUMENTS
from hsystem.core.tables import column_key, is_blank, is_missing, shown
from hsystem.core.tables.cells import plain_text, shows_day_first

_ROUNDED = re.compile(r"[0-9](?:[.,][0-9]+)?E\+[0-9]+", re.IGNORECASE)  # As Excel shows a long number.
_DATE = re.compile("[0-9]{1,4}[-/.年][0-9A-Za-z]{1,3}[-/.月][0-9]|(?:19|20)[0-9]{2}[01][0-9][0-3][0-9]")


class _StoredRow(NamedTuple):
    number: int
    cells: dict[str, Any]
    documents: list[DocumentFields]
    time: str
    error: str | None


class Patients:
    """The rows are sorted on disk, in a database that has no name and so cannot be left behind."""

    def __init__(self, survey: Survey, reader: RowReader, patient: str, times: Sequence[str]) -> None:
        self._survey, self._reader, self._patient, self._times = survey, reader, patient, times
        self._own = [name for name in survey.columns if name not in reader.note_columns]
        documents = f"hsystem.{DOCUMENTS}" if DOCUMENTS in map(column_key, self._own) else DOCUMENTS
        self.reader = RowReader(reader.kind, patient, (), documents)
        self.archive = Archive(survey.archive.name, survey.archive.kind, self._rows)
        self._day_first: set[bool | None] = set()  # What `shows_day_first` says of each date.
        self._store = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._store.close)
        with _sorting(), self._store:
            self._store.execute("CREATE TABLE rows (number INTEGER PRIMARY KEY, patient TEXT, row TEXT)")
            self._store.executemany("INSERT INTO rows VALUES (?, ?, ?)", map(self._stored, survey.rows()))
            self._store.execute("CREATE INDEX patients ON rows (patient)")
            rows, named, patients = self._store.execute(
                "SELECT COUNT(*), COUNT(patient), COUNT(DISTINCT patient) FROM rows"
            ).fetchone()
        if rows > named == patients:  # Merged cells name a patient only once, and the other rows would be lost.
            raise InputError(f"{survey.archive.name}: column '{shown(patient)}' must name the patient in every row")

    def _stored(self, given: ArchiveRow) -> tuple[int, str | None, str]:
        cell, place = given.cells.get(self._patient), self._reader.place(given.number)
        patient = None if is_missing(cell) else json.dumps(plain_text(cell))
        time = " ".join(filter(None, (time_text(given.cells.get(name)) for name in self._times)))
        self._day_first.add(shows_day_first(time))
        documents, error = list[DocumentFields](), given.error
        try:
            note = self._reader.note(given)
            documents = [DocumentFields(text=note, name=place)] if isinstance(note, str) else note
        except InputError as fault:
            error = error or str(fault)
        if patient is None:
            error = given.error or "the row names no patient"
        elif _ROUNDED.fullmatch(str(cell).strip()):  # Several patients may have come to share it.
            error = "a spreadsheet has rounded the patient's number: save the column as text"
        cells = {name: given.cells.get(name) for name in self._own}
        return given.number, patient, json.dumps(_StoredRow(given.number, cells, documents, time, error), default=str)

    def _rows(self) -> Iterator[ArchiveRow]:
        """In the order in which the patients first appear. A row that names none stands alone."""
        query = """SELECT first, row FROM (
            SELECT COALESCE((SELECT MIN(number) FROM rows WHERE patient = own.patient), number) AS first, number, row
            FROM rows AS own) ORDER BY first, number"""
        with _sorting():
            for first, stored in groupby(self._store.execute(query), itemgetter(0)):
                rows = [_StoredRow(*json.loads(row)) for _, row in islice(stored, RECORD_DOCUMENTS + 1)]
                cells = {name: self._cell(name, [row.cells[name] for row in rows]) for name in self._own}
                try:
                    yield ArchiveRow(first, cells | {str(self.reader.documents_column): self._documents(rows)})
                except InputError as error:
                    yield ArchiveRow(first, cells, str(error))

    def _documents(self, rows: list[_StoredRow]) -> list[DocumentFields]:
        if len(rows) > RECORD_DOCUMENTS:
            raise InputError(f"the patient has over {RECORD_DOCUMENTS} rows: group by the admission, or give fewer")
        orders = self._day_first - {None}
        day_first = orders.pop() if len(orders) == 1 else None
        documents: list[DocumentFields] = []
        for row in rows:
            place = self._reader.place(row.number)
            if row.error:
                raise InputError(row.error if len(rows) == 1 else f"in {place}, {row.error}")
            for document in row.documents:
                if row.time:
                    document.setdefault("time", read_time(row.time, place, day_first))
                documents.append(document)
        return documents

    def _cell(self, name: str, cells: list[Any]) -> object:
        """The one value that a patient's rows give, or else every row's, joined."""
        given = [cell for cell in cells if not is_blank(cell)]
        if name == self._patient or all(cell == given[0] for cell in given):
            return _restored(given[0], self._survey.columns[name].types) if given else None
        if not self._times and all(_DATE.match(str(cell).strip()) for cell in given):
            raise InputError(
                f"{self.archive.name}: column '{shown(name)}' may say when each row was written: name it with "
                "--time-column, or remove it"
            )
        return ";".join("" if cell is None else str(cell) for cell in cells)


def _restored(cell: Any, types: set[type]) -> object:
    """A date again, where the database held it as JSON text."""
    if all(issubclass(kind, date) for kind in types):
        return datetime.fromisoformat(cell) if ":" in cell else date.fromisoformat(cell)
    return cell


@contextmanager
def _sorting() -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise InputError(f"the rows cannot be grouped ({error}): set TMPDIR to a folder with room for them") from None
