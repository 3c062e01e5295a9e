"""Rows as requests, in chunks of about a tenth of a second's work."""

import json
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from hsystem.batch.archives import ArchiveRow
from hsystem.batch.documents import DocumentFields, holds_documents, listed_documents
from hsystem.batch.job import Chunk, RowRequest
from hsystem.batch.survey import note_text
from hsystem.core.errors import InputError
from hsystem.core.limits import DOCUMENT_BYTES
from hsystem.core.tables import is_blank
from hsystem.notes.files import MARKUPS

_CHUNK_NOTES, _CHUNK_CHARACTERS = 16, 24_000
_PLACES = {"table": "row", "json": "line", "fhir": "line", "folder": "file"}


@dataclass(frozen=True, slots=True)
class RowReader:
    kind: str
    id_column: str | None
    text_columns: Sequence[str]
    documents_column: str | None = None

    @property
    def note_columns(self) -> list[str]:
        return [*self.text_columns, *filter(None, [self.documents_column])]

    def place(self, number: int) -> str:
        return f"{_PLACES[self.kind]} {number}"

    def note(self, row: ArchiveRow) -> str | list[DocumentFields]:
        """Of a table or JSON Lines: the row's text, or its documents."""
        text, documents = note_text(row, self.text_columns), row.cells.get(self.documents_column or "")
        if self.documents_column and is_blank(text) and not is_blank(documents):
            return listed_documents(documents)
        if self.documents_column and holds_documents(documents):
            raise InputError('the row has both a note and "documents": make the note one of them')
        if isinstance(text, str) and text.strip():
            return text
        if self.kind == "json" and not isinstance(text, str):
            raise InputError(f'the row needs a "{self.text_columns[0]}" that is a string')
        raise InputError("the note is empty" if is_blank(text) else "the note's cell is not text")

    def chunks(self, rows: Iterable[ArchiveRow]) -> Iterator[Chunk]:
        chunk: Chunk = []
        for row in rows:
            chunk.append(json.dumps(self._request(row), default=str))
            if len(chunk) == _CHUNK_NOTES or sum(map(len, chunk)) > _CHUNK_CHARACTERS:
                yield chunk
                chunk = []
        if chunk:
            yield chunk

    def _request(self, row: ArchiveRow) -> RowRequest:
        number = None if row.error and not row.cells else row.number
        identifier = row.cells.get(self.id_column, number) if self.id_column else number
        request = RowRequest(id=identifier, place=self.place(row.number))
        if row.error:
            request["error"] = row.error
        elif isinstance(row.attached, Path):
            request.update(_file(row.attached, request))
        elif row.attached is not None:
            request["resource"] = row.attached
        else:
            try:
                note = self.note(row)
                request.update({"text": note} if isinstance(note, str) else {"documents": note})
            except InputError as error:
                request["error"] = str(error)
        return request


def _file(path: Path, request: RowRequest) -> RowRequest:
    """The worker gets the bytes, so that a cluster needs no view of the folder."""
    if not path.is_file():
        return request | {"error": "the file is a broken link, or a device"}
    try:
        with path.open("rb") as file:
            data = file.read(min(path.stat().st_size, DOCUMENT_BYTES) + 1)
        return request | {"file": b64encode(data).decode(), "markup": MARKUPS.get(path.suffix.lower())}
    except OSError as error:
        return request | {"error": f"the file cannot be read: {error.strerror}"}
