"""One quick reading of an archive before any planning: its size, its columns, and which of them hold the note."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from itertools import islice
from pathlib import Path

from hsystem.batch.documents import DOCUMENTS, holds_documents
from hsystem.batch.sources import Given, Source
from hsystem.core.errors import InputError
from hsystem.core.folding import fold
from hsystem.core.tables import column_key, is_blank, shown
from hsystem.kg.graph import KnowledgeGraph
from hsystem.kg.lexicon import tokenise

TEXT_NAMES = (
    "text",
    "note_text",
    "admission_note",
    "note",
    "notes",
    "content",
    "入院记录",
    "病历",
    "病历文本",
    "文本",
    "正文",
)
ID_NAMES = ("id", "note_id", "case_id", "住院号", "病案号", "编号", "hadm_id", "patient_id", "mrn")
TIME_NAMES = ("time", "datetime", "note_time", "charttime", "记录时间", "书写时间", "时间")
PROSE_BYTES = 150  # 50 Chinese characters. A cell longer than this is taken for part of a note.

_WORDS = re.compile("[A-Za-z]{4}|[\u3400-\u9fff]{2}")
_BLANK_LINES = re.compile(r"\n\s*\n")


@dataclass(slots=True)
class Column:
    types: set[type] = field(default_factory=set)
    longest: int = 0
    is_prose: bool = False
    has_words: bool = False
    has_documents: bool = False

    def add(self, cell: object) -> None:
        if cell is not None:
            self.types.add(str if isinstance(cell, int) and abs(cell) > 2**53 else type(cell))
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
    def __init__(self, source: Source) -> None:
        self.source, self.count = source, 0
        self.columns: dict[str, Column] = {}
        digest = hashlib.sha256()
        for row in source.rows():
            self.count += 1
            digest.update(_mark(row))
            for name, cell in row.cells.items():
                (self.columns.get(name) or self.columns.setdefault(name, Column())).add(cell)
        if not self.count:
            raise InputError(
                f"{source.name} has no {'.txt or other note files' if source.kind == 'folder' else 'rows'}"
            )
        self.digest = digest.hexdigest()

    def rows(self) -> Iterator[Given]:
        """The same rows again. If they have changed, results would stand beside the wrong patients."""
        digest = hashlib.sha256()
        for row in islice(self.source.rows(), self.count):
            digest.update(_mark(row))
            yield row
        if digest.hexdigest() != self.digest:
            raise InputError(f"{self.source.name} changed while it was read: run again with --overwrite")

    def id_column(self, name: str | None) -> str | None:
        if name:
            return self._named(name)
        if self.source.kind == "table":
            return self._find(*ID_NAMES)
        return next((column for column in self.columns if column.lower() == "id"), None)

    def documents_column(self) -> str | None:
        """Beside a note, a column of this name may be anything, such as a count."""
        name = self._find(DOCUMENTS)
        return name if name and (self.columns[name].has_documents or not self._find(*TEXT_NAMES)) else None

    def time_columns(self, names: Sequence[str]) -> list[str]:
        return list(map(self._named, names)) or [*filter(None, [self._find(*TIME_NAMES)])]

    def text_columns(self, names: Sequence[str], graph: KnowledgeGraph) -> list[str]:
        if self.source.kind in ("folder", "fhir"):
            if names:
                raise InputError(f"{self.source.name} is not a table, and has no column of text to name")
            return []
        if names:
            return list(dict.fromkeys(map(self._named, names)))
        if text := self._find("text"):
            return [text]
        whole = [name for name in self.columns if column_key(name) in TEXT_NAMES]
        sections = [name for name, column in self.columns.items() if column.has_words and _is_heading(name, graph)]
        chosen = [name for name in self.columns if name in whole + (sections if len(sections) > 1 else [])]
        if not chosen and self.source.kind == "json":
            return ["text"]  # Each row then says that it lacks one.
        if not chosen and self.documents_column():
            return []
        ask = "name each column of the note with --text-column"
        if not chosen:
            raise InputError(f'{self.source.name} has no column "text": {ask}')
        # To leave out a drug history unnoticed would give a wrong plan.
        read = [*chosen, self.documents_column()]
        if unread := [name for name, column in self.columns.items() if column.is_prose and name not in read]:
            raise InputError(f"{self.source.name}: column '{shown(unread[0])}' may be part of the note: {ask}")
        return chosen

    def _find(self, *names: str) -> str | None:
        columns = {column_key(column): column for column in self.columns}
        columns |= {column.lower(): column for column in self.columns}
        return next((columns[key] for key in map(column_key, names) if key in columns), None)

    def _named(self, name: str) -> str:
        if (column := name if name in self.columns else self._find(name)) is None:
            raise InputError(f"{self.source.name} has no column '{shown(name)}'")
        return column


def note_text(row: Given, columns: Sequence[str]) -> object:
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


def _mark(row: Given) -> bytes:
    state: object = row.attached
    if isinstance(row.attached, Path):
        stat = row.attached.stat() if row.attached.is_file() else None
        state = stat and (stat.st_size, stat.st_mtime_ns)
    return repr((row.number, row.cells, row.error, state)).encode(errors="replace")
