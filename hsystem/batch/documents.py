"""One patient's documents as a row holds them, and their times as a spreadsheet writes them."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime, time
from typing import Any, NotRequired, TypedDict

from hsystem.core.errors import InputError
from hsystem.core.record import Document
from hsystem.core.results import FilePart
from hsystem.core.tables.cells import is_missing, plain_text, year_first
from hsystem.findings.values.periods import read_date

DOCUMENTS = "documents"

_OBJECTS = re.compile(r"\s*\[\s*\{")
_COMPACT = re.compile(r"^([0-9]{4})([0-9]{2})([0-9]{2})[ T]?([0-9]{2})([0-9]{2})(?:[0-9]{2})?$")


class DocumentFields(TypedDict):
    """A document as JSON."""

    text: str
    time: NotRequired[str]
    name: NotRequired[str]
    unread: NotRequired[list[dict[str, Any]]]


def holds_documents(cell: object) -> bool:
    if isinstance(cell, str):
        return bool(_OBJECTS.match(cell))
    return isinstance(cell, list) and any(isinstance(one, Mapping | Document) for one in cell)


def listed_documents(cell: object) -> list[DocumentFields]:
    """The cell is a list, or in CSV and Excel a list as JSON."""
    if isinstance(cell, str):
        with suppress(ValueError, RecursionError):
            cell = json.loads(cell, strict=False)
    if not isinstance(cell, list):
        raise InputError('"documents" must be a list such as [{"text": "...", "time": "2026-03-01T14:20"}]')
    return [_listed(one, f"document {number}") for number, one in enumerate(cell, 1)]


def as_document(listed: DocumentFields) -> Document:
    unread = [FilePart(**part) for part in listed.get("unread", ())]
    return Document(listed["text"], listed.get("time"), listed.get("name"), unread)


def time_text(cell: object) -> str:
    """A cell's time as text for `read_time`, or "" if it gives none."""
    if isinstance(cell, datetime) and cell.time() == time() and not cell.tzinfo:
        cell = cell.date()  # Excel and pandas hold a bare date as its midnight.
    text = cell.isoformat() if isinstance(cell, date) else plain_text(cell)
    return "" if is_missing(text) else _COMPACT.sub(r"\1-\2-\3T\4:\5", text)


def read_time(text: str, place: str, day_first: bool | None = None) -> str:
    """As ISO 8601. Without `day_first`, a date such as 01/03/2026 is refused."""
    if (read := read_date(text if day_first is None else year_first(text, day_first))) is None:
        raise InputError(f"the time of {place} cannot be read for sure: write it as 2026-03-01T14:20, year first")
    return read.isoformat()


def _listed(given: object, place: str) -> DocumentFields:
    unread = given.unread if isinstance(given, Document) else ()
    if isinstance(given, Document):
        given = {"text": given.text, "time": given.time, "name": given.name}
    fields = {str(key).strip().lower(): value for key, value in given.items()} if isinstance(given, Mapping) else {}
    if not isinstance(text := fields.get("text"), str):
        raise InputError(f'{place} needs a "text" that is a string')
    if "time" not in fields and fields.keys() - {"text", "name"}:
        raise InputError(f'{place} has no "time", but another key that may be its time: add "time", even if null')
    listed = DocumentFields(text=text)
    if written := time_text(fields.get("time")):
        listed["time"] = read_time(written, place)
    if name := plain_text(fields.get("name")):
        listed["name"] = name
    if unread:
        listed["unread"] = [part.model_dump() for part in unread]
    return listed
