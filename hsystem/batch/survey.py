"""One quick reading of an archive before any planning: its size, its columns, and which of them hold the note."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from itertools import chain, islice
from pathlib import Path

from hsystem.batch.archives import ROLES, Archive, ArchiveRow
from hsystem.batch.documents import holds_documents
from hsystem.core.errors import InputError
from hsystem.core.folding import fold
from hsystem.core.tables import column_key, find_column, is_blank, shown
from hsystem.kg.graph import KnowledgeGraph
from hsystem.kg.lexicon import tokenise

PROSE_BYTES = 150  # 50 Chinese characters. A cell longer than this is taken for part of a note.

_WORDS = re.compile("[A-Za-z]{4}|[\u3400-\u9fff]{2}")
_BLANK_LINES = re.compile(r"\n\s*\n")


@dataclass(slots=True)
class ColumnSurvey:
    types: set[type] = field(default_factory=set)
    longest: int = 0
    is_prose: bool = False
    has_words: bool = False
    has_documents: bool = False

    def add(self, cell: object) -> None:
        if cell is not None:
            is_long_number = isinstance(cell, int) and abs(cell) > 2**53  # A float would round it.
            self.types.add(str if is_long_number else type(cell))
        if isinstance(cell, str | list | dict):
            self.longest = max(self.longest, len(text := str(cell)))
            self.is_prose = self.is_prose or len(text.encode(errors="replace")) > PROSE_BYTES
            self.has_words = self.has_words or bool(_WORDS.search(text))
            self.has_documents = self.has_documents or holds_documents(cell)

    @property
    def type(self) -> type:
        """The narrowest that holds every cell exactly."""
        if self.types == {int, float}:
            return float
        return next((kind for kind in (int, float, bool, datetime, date) if self.types == {kind}), str)


class Survey:
    def __init__(self, archive: Archive) -> None:
        self.archive, self.count = archive, 0
        columns, digest = defaultdict[str, ColumnSurvey](ColumnSurvey), hashlib.sha256()
        for row in archive.rows():
            self.count += 1
            digest.update(_fingerprint(row))
            for name, cell in row.cells.items():
                columns[name].add(cell)
        if not self.count:
            rows = ".txt or other note files" if archive.kind == "folder" else "rows"
            raise InputError(f"{archive.name} has no {rows}")
        self.columns, self.digest = dict(columns), digest.hexdigest()

    def rows(self) -> Iterator[ArchiveRow]:
        """The same rows again. If they have changed, results would stand beside the wrong patients."""
        digest = hashlib.sha256()
        for row in islice(self.archive.rows(), self.count):
            digest.update(_fingerprint(row))
            yield row
        if digest.hexdigest() != self.digest:
            raise InputError(f"{self.archive.name} changed while it was read: run again with --overwrite")

    def id_column(self, name: str | None) -> str | None:
        if name:
            return self._named(name)
        if self.archive.kind == "table":
            return ROLES.find("id", self.columns)
        return next((column for column in self.columns if column.lower() == "id"), None)

    def documents_column(self) -> str | None:
        """In a table that has a column of notes, "documents" counts only if it holds some: it may be a count."""
        name = ROLES.find("documents", self.columns)
        return name if name and (self.columns[name].has_documents or not ROLES.find("text", self.columns)) else None

    def time_columns(self, names: Sequence[str]) -> list[str]:
        return list(map(self._named, names)) or [*filter(None, [ROLES.find("time", self.columns)])]

    def text_columns(self, names: Sequence[str], graph: KnowledgeGraph) -> list[str]:
        if self.archive.kind in ("folder", "fhir"):
            if names:
                raise InputError(f"{self.archive.name} is not a table, and has no column of text to name")
            return []
        if names:
            return list(dict.fromkeys(map(self._named, names)))
        if text := find_column(self.columns, "text"):
            return [text]
        named = chain.from_iterable(ROLES.ranked("text", self.columns))
        whole = [name for name in named if column_key(name).replace("_", "").isalnum()]  # "Note #" is a number.
        sections = [name for name, column in self.columns.items() if column.has_words and _is_heading(name, graph)]
        chosen = [name for name in self.columns if name in whole + (sections if len(sections) > 1 else [])]
        if not chosen and self.archive.kind == "json":
            return ["text"]  # Each row then says that it lacks one.
        if not chosen and self.documents_column():
            return []
        ask = "name each column of the note with --text-column"
        if not chosen:
            raise InputError(f'{self.archive.name} has no column "text": {ask}')
        # To leave out a drug history unnoticed would give a wrong plan.
        read = [*chosen, self.documents_column()]
        if unread := [name for name, column in self.columns.items() if column.is_prose and name not in read]:
            raise InputError(f"{self.archive.name}: column '{shown(unread[0])}' may be part of the note: {ask}")
        return chosen

    def _named(self, name: str) -> str:
        if (column := name if name in self.columns else find_column(self.columns, name)) is None:
            raise InputError(f"{self.archive.name} has no column '{shown(name)}'")
        return column


def note_text(row: ArchiveRow, columns: Sequence[str]) -> object:
    """One column as it is, or several under their names as headings. A blank line would end a section early."""
    if len(columns) == 1:
        return row.cells.get(columns[0])
    parts = ((name.replace("_", " "), row.cells.get(name)) for name in columns)
    lines = ((name, _BLANK_LINES.sub("\n", str(cell).strip())) for name, cell in parts if not is_blank(cell))
    return "\n\n".join(f"{name}: {text}" for name, text in lines)


def _is_heading(name: str, graph: KnowledgeGraph) -> bool:
    words = fold(column_key(name).replace("_", " "))
    named = any(match.end - match.start == len(words) for match in graph.language.cues.headings.find(tokenise(words)))
    return named or words.endswith(("史", " history"))


def _fingerprint(row: ArchiveRow) -> bytes:
    """What shows that a row has changed. Of a file, its size and time stand for its content."""
    state: object = row.attached
    if isinstance(row.attached, Path):
        stat = row.attached.stat() if row.attached.is_file() else None
        state = stat and (stat.st_size, stat.st_mtime_ns)
    return repr((row.number, row.cells, row.error, state)).encode(errors="replace")
