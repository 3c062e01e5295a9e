"""Notes with their mentions marked in place, as `annotations/GUIDE.md` describes."""

import json
import re
import zlib
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from hsystem.core.errors import InputError
from hsystem.core.resources import ANNOTATIONS
from hsystem.core.spans import ATTRIBUTE_OF, LINKS, Assertion, Link, Span

_FIRST_LINES = {"hsystem-annotations 1": 1, "hsystem-annotations 2": 2}
_MARK = re.compile(r"\[([^\[\]|\n]+)\|([A-Z][A-Z0-9_]*)(?:\|([a-z0-9#> ]+))?\]")
_SENTENCE_END = re.compile(r"[。\n]|\. ")
_PAIR_MEMBER = re.compile("(?<=[0-9])[a-z]$")


@dataclass(frozen=True, slots=True)
class AnnotatedNote:
    text: str
    spans: tuple[Span, ...]
    id: str = ""
    scope: str = ""
    style: str = ""
    findings: dict[str, object] = field(default_factory=dict)
    checked: bool = True  # If not, its spans are only the tagger's, saved with unfinished work.


def attributes_named(values: Iterable[object]) -> frozenset[str]:
    """Raises ValueError for an unknown value, or two of one attribute."""
    named = frozenset(map(str, values))
    if not named <= ATTRIBUTE_OF.keys() or len({ATTRIBUTE_OF[value] for value in named}) < len(named):
        raise ValueError
    return named


def parse_marks(marked: str, version: int = 2) -> tuple[str, tuple[Span, ...]]:
    """Split `无[呕吐|VOMITING|denied]` into the plain text and its spans. Raises ValueError for a malformed mark."""
    spans, pointers, named, removed = [], [], dict[str, Span](), 0
    for mark in _MARK.finditer(marked):
        start, label, words = mark.start() - removed, mark[2], (mark[3] or "").split()
        if version == 1:
            attributes = Assertion(mark[3] or "present").attributes(label)
        else:
            attributes = attributes_named(word for word in words if word[0] not in "#>")
        spans.append(Span(start, start + len(mark[1]), label, attributes))
        named |= {word[1:]: spans[-1] for word in words if word[0] == "#"}
        pointers.append([word[1:] for word in words if word[0] == ">"])
        removed += len(mark[0]) - len(mark[1])
    text = _MARK.sub(r"\1", marked)
    if version == 1:
        return text, tuple(spans)
    if not named.keys() >= {name for names in pointers for name in names}:
        raise ValueError
    linked = [
        replace(span, links=_links(span, [*map(named.__getitem__, names), *implied]))
        for span, names, implied in zip(spans, pointers, _implied_targets(text, spans), strict=True)
    ]
    return text, tuple(linked)


def _links(span: Span, targets: Sequence[Span]) -> tuple[Link, ...]:
    """Of each kind that the span can have, the first."""
    found = (
        next((Link(name, target.start) for target in targets if target.label in kind.targets), None)
        for name, kind in LINKS.items()
        if span.label in kind.sources
    )
    return tuple(filter(None, found))


def _implied_targets(text: str, spans: Sequence[Span]) -> Iterator[list[Span]]:
    """For each span, the links that need not be written: to the test before it, and to its sentence's only bleed."""
    ends, bleeds = [end.end() for end in _SENTENCE_END.finditer(text)], defaultdict(list)
    for span in spans:
        if span.label == "BLEED":
            bleeds[bisect_right(ends, span.start)].append(span)
    test: list[Span] = []
    for span in spans:
        test = [span] if span.label == "TEST" else test
        near = bleeds[bisect_right(ends, span.start)]
        yield test + (near if len(near) == 1 else [])


def parse_annotations(text: str, path: Path) -> Iterator[AnnotatedNote]:
    first, *blocks = text.split("\n=== ")
    if (version := _FIRST_LINES.get(first.strip())) is None:
        raise InputError(f"{path}: the first line must be '{max(_FIRST_LINES)}'")
    line = first.count("\n") + 2
    for block in blocks:
        try:
            header, findings, marked = block.split("\n", 2)
            name, scope, style = header.split()
            yield AnnotatedNote(*parse_marks(marked.strip(), version), name, scope, style, json.loads(findings))
        except ValueError:
            raise InputError(f"{path}, line {line}: the note's header, findings or a mark is malformed") from None
        line += block.count("\n") + 1


def project_annotations() -> list[AnnotatedNote]:
    return list(_parsed_once())


@cache
def _parsed_once() -> list[AnnotatedNote]:
    paths = sorted(ANNOTATIONS.glob("*/*.txt"))
    return [note for path in paths for note in parse_annotations(path.read_text(encoding="utf-8"), path)]


def is_held_out(note: AnnotatedNote) -> bool:
    """One note in twelve is never trained on, and a minimal pair counts as one note.

    The choice follows the id or text, so it survives new notes.
    """
    name = _PAIR_MEMBER.sub("", note.id) if note.style == "pair" else note.id
    return zlib.crc32((name or note.text).encode()) % 12 == 0
