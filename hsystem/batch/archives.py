"""The rows of an archive: a folder, a table, JSON Lines or FHIR NDJSON. Each can be read again from its start."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby, islice
from pathlib import Path
from typing import Any, Literal, NamedTuple

from hsystem.core import jsonl
from hsystem.core.decoding import file_encoding, open_text
from hsystem.core.errors import InputError
from hsystem.core.tables import ColumnRoles, Table
from hsystem.notes.files import MARKUPS

ROLES = ColumnRoles("archive")
TABLES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".parquet")
_DOCUMENTS = (".docx", ".rtf", ".pdf", *MARKUPS)
_NOTES = (".txt", *_DOCUMENTS, ".doc")  # A .doc file cannot be read, but gets a row that says how to convert it.


class ArchiveRow(NamedTuple):
    number: int
    cells: Mapping[str, object]
    error: str | None = None
    attached: Path | Mapping[str, object] | None = None  # The note's file, or its FHIR resource.


@dataclass(frozen=True, slots=True)
class Archive:
    name: str
    kind: Literal["table", "json", "fhir", "folder"]
    rows: Callable[[], Iterator[ArchiveRow]]
    types: Mapping[str, Any] = field(default_factory=dict)  # Of the columns, if the file states them.


def open_archive(path: Path, text_columns: Sequence[str] = (), encoding: str | None = None) -> Archive:
    """A table's header is the row that holds one of `text_columns`, or else one of the usual names."""
    if path.is_dir() or path.suffix.lower() in _DOCUMENTS:
        return Archive(str(path), "folder", partial(_files, path))
    if path.exists() and not path.is_file():
        raise InputError(f"{path} cannot be read twice, as a batch needs: save it as a file first")
    if path.suffix.lower() not in TABLES:
        encoding = file_encoding(path, encoding)
        with open_text(path, encoding) as file:
            head = [(line or "").strip() for _, line in islice(jsonl.numbered_lines(file), 20)]
        if head[:1] == ["{"] or "".join("".join(head[:2]).split()).startswith("[{"):
            raise InputError(f"{path} is one JSON document: give JSON Lines, with one object on each line")
        if path.suffix.lower() in jsonl.SUFFIXES or any(line.startswith("{") for line in head):
            first = next((fields for _, fields, _ in islice(jsonl.json_rows(path, encoding), 20) if fields), {})
            if "resourceType" in first and not isinstance(first.get("text"), str):
                return Archive(str(path), "fhir", partial(_resources, path, encoding))
            return Archive(str(path), "json", partial(_json, path, encoding))
    table = Table(path, text_columns or ROLES.names("text", "documents", "id"), encoding)
    table.check_alone()
    return Archive(str(path), "table", partial(_table, table), _parquet_types(table) if table.is_parquet else {})


def note_files(path: Path) -> Iterator[Path]:
    """The notes under a folder, by name; or the one file given."""
    return filter(_is_note, _walk(path)) if path.is_dir() else iter([path])


def skipped_files(path: Path, output: Path) -> list[str]:
    """What else a folder holds, but for the batch's own output: files of other kinds, and links to folders."""
    others = (file for file in _walk(path) if not _is_note(file)) if path.is_dir() else ()
    return [file.relative_to(path).as_posix() for file in others if file.resolve() != output.resolve()]


def _is_note(file: Path) -> bool:
    return file.name.lower().endswith(_NOTES)


def _walk(path: Path) -> Iterator[Path]:
    """Without hidden files and Word's lock files."""

    def refuse(error: OSError) -> None:
        raise error

    for folder, folders, names in os.walk(path, onerror=refuse):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        links = (name for name in folders if Path(folder, name).is_symlink())  # They are not followed.
        yield from (Path(folder, name) for name in sorted([*names, *links]) if not name.startswith((".", "~$")))


def _files(path: Path) -> Iterator[ArchiveRow]:
    number = 0
    for _, neighbours in groupby(note_files(path), key=lambda file: file.parent):
        files = list(neighbours)
        taken = Counter(name for file in files for name in (file.stem, file.name))
        for file in files:
            name, number = file.relative_to(path if path.is_dir() else path.parent), number + 1
            identifier = name if taken[file.stem] > 1 else name.with_suffix("")  # a.txt may stand beside a.docx.
            yield ArchiveRow(number, {"id": identifier.as_posix(), "file": name.as_posix()}, attached=file)


def _table(table: Table) -> Iterator[ArchiveRow]:
    for row in table.rows(strict=False):  # A stray cell may be the rest of a note that was split at a comma.
        yield ArchiveRow(row.number, row.cells, f"column {row.stray} has a cell but no header" if row.stray else None)


def _parquet_types(table: Table) -> dict[str, Any]:
    from pyarrow.parquet import read_schema

    types = read_schema(table.path).types
    return {name: types[place] for place, name in table.places.items()}


def _json(path: Path, encoding: str) -> Iterator[ArchiveRow]:
    """A key keeps its first spelling, so that "Text" and "text" are one column."""
    spellings: dict[str, str] = {}
    for number, fields, error in jsonl.json_rows(path, encoding):
        cells = {spellings.setdefault(key.strip().lower(), key.strip()): cell for key, cell in fields.items()}
        yield ArchiveRow(number, cells, error)


def _resources(path: Path, encoding: str) -> Iterator[ArchiveRow]:
    for number, resource, error in jsonl.json_rows(path, encoding):
        subject = resource.get("subject")
        patient = subject.get("reference") if isinstance(subject, dict) else None
        yield ArchiveRow(number, {"id": resource.get("id"), "patient": patient}, error, resource)
