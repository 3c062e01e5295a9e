"""Sections, from the headings that open them."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

from hsystem.notes.note import Note

_BEFORE_HEADING = re.compile(r'(?:^|[\n。.;,)\["、]|\s)\s{0,8}\Z')
_AFTER_HEADING = re.compile(r'["\] ]{0,3}[:\n\]]\s{0,40}')
# A blank line, or any "Name:" that opens a line, ends a section even when the name is unknown.
_BREAK = re.compile(r"\n {0,40}\n|\n[^\n:,.。0-9]{1,25}:")


class Section(NamedTuple):
    name: str
    start: int  # Of the heading.
    end: int
    first_sentence: int
    is_closed: bool = True  # By another heading. A short note may run on from "FH:" to its end.


class Sections:
    def __init__(self, note: Note, names: Iterable[tuple[int, int, str]]) -> None:
        """`names` are the places where a section's name occurs; only those set off as a heading count."""
        self._sections = [Section("", 0, 0, 0)]
        for start, end, name in names:
            after = _AFTER_HEADING.match(note.folded, end)
            if after and _BEFORE_HEADING.search(note.folded[max(start - 9, 0) : start]):
                self._sections.append(Section(name, start, after.end(), note.sentence_at(after.end())))
        self._sections[-1] = self._sections[-1]._replace(is_closed=False)
        self._starts = [section.start for section in self._sections]
        self._breaks = [match.start() for match in _BREAK.finditer(note.folded)]

    def at(self, position: int) -> Section:
        section = self._sections[bisect_right(self._starts, position) - 1]
        broken = bisect_right(self._breaks, position) > bisect_right(self._breaks, section.end - 1)
        return self._sections[0] if broken else section
