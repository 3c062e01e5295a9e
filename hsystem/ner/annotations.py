"""Notes with their mentions marked in place, as `annotations/GUIDE.md` describes."""

import json
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from hsystem.core.errors import InputError
from hsystem.core.resources import ANNOTATIONS
from hsystem.core.spans import Assertion, Span

_FIRST_LINE = "hsystem-annotations 1"
_MARK = re.compile(r"\[([^\[\]|\n]+)\|([A-Z][A-Z0-9_]*)(?:\|([a-z]+))?\]")


@dataclass(frozen=True, slots=True)
class AnnotatedNote:
    text: str
    spans: tuple[Span, ...]
    id: str = ""
    scope: str = ""
    style: str = ""
    findings: dict[str, object] = field(default_factory=dict)


def parse_marks(marked: str) -> tuple[str, tuple[Span, ...]]:
    """Split `无[呕吐|VOMITING|absent]` into the plain text and its spans."""
    spans, removed = [], 0
    for mark in _MARK.finditer(marked):
        start = mark.start() - removed
        spans.append(Span(start, start + len(mark[1]), mark[2], Assertion(mark[3] or "present")))
        removed += len(mark[0]) - len(mark[1])
    return _MARK.sub(r"\1", marked), tuple(spans)


def parse_annotations(text: str, path: Path) -> Iterator[AnnotatedNote]:
    first, *blocks = text.split("\n=== ")
    if first.strip() != _FIRST_LINE:
        raise InputError(f"{path}: the first line must be '{_FIRST_LINE}'")
    line = first.count("\n") + 2
    for block in blocks:
        try:
            header, findings, marked = block.split("\n", 2)
            name, scope, style = header.split()
            yield AnnotatedNote(*parse_marks(marked.strip()), name, scope, style, json.loads(findings))
        except ValueError:
            raise InputError(f"{path}, line {line}: the note's header, findings or a status is malformed") from None
        line += block.count("\n") + 1


def project_annotations() -> list[AnnotatedNote]:
    paths = sorted(ANNOTATIONS.glob("*/*.txt"))
    return [note for path in paths for note in parse_annotations(path.read_text(encoding="utf-8"), path)]


def is_held_out(note: AnnotatedNote) -> bool:
    """One note in twelve is never trained on. The choice follows the id or text, so it survives new notes."""
    return zlib.crc32((note.id or note.text).encode()) % 12 == 0
