"""The headings and lists of a view, and the text that each governs."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from hsystem.notes.layout.blocks import BlockKind, Range
from hsystem.notes.layout.patterns import HAN, LETTER, any_of, lazy
from hsystem.notes.layout.words import FORMS

_NUMERAL = r"(?:[0-9]{1,2}(?:[.、](?![0-9])|\))|\([0-9]{1,2}\)|[①-⑳]|\(?[a-h]\))"
ITEM = lazy(rf"\s*+(?:[-*+#](?=\s)|-(?=[^\W\d])|[•·▪◦‣●○■◆➢►]|{_NUMERAL})\s*")
_CHAPTER = r"(?:[一二三四五六七八九十]{1,2}、|\([一二三四五六七八九十]{1,2}\))"
_WORD = rf"(?:{LETTER}|[/&'-]){{1,20}}+"
_NAME = rf"(?={LETTER}){_WORD}(?: {_WORD}| ?\([^()\n]{{1,30}}\)| [0-9]{{1,2}}:[0-9]{{2}}){{0,5}}"
# Matched in a line with a semicolon put before it, so that every label follows a stop.
_LABEL = lazy(rf'(?:。|;|\. ) {{0,40}}+({_CHAPTER}?(?:"?{_NAME}"? ?:|\[{_NAME}\]))', clue=r":|\]")
_ALONE = lazy(_NAME)
_CHAPTER_NUMERAL = lazy(_CHAPTER)
_SECTION_NAME = lazy(rf"(?:^|(?: |{HAN})){any_of(FORMS.sections)}:?$")
_DENIAL = lazy(rf"{any_of(FORMS.no)}(?![a-z])")
_AFTER_NUMERAL = r"(?:\.(?![0-9]++(?!小时|天))|[、)])"
_INLINE_NUMERAL = lazy(
    rf"(?:^|(?<=[\s:;,。]))\(?([0-9]{{1,2}}){_AFTER_NUMERAL} ?", clue=f"2(?<![1-9.]2){_AFTER_NUMERAL}"
)
_SENTENCE_END = lazy(r"。|\.(?= |$)")
_LONGEST_LEAD_IN, _LONGEST_HEADING = 120, 40


class ViewBlock(NamedTuple):
    kind: BlockKind
    place: Range
    lead_in: Range | None = None


@dataclass
class _Section:
    heading: Range | None = None
    is_titled: bool = False  # By Markdown, so that only the next heading ends it.
    body: set[BlockKind] = field(default_factory=set)

    def ends_before(self, kind: BlockKind | None, names_section: bool = False) -> bool:
        """Without markup, a section ends at a blank line (None) or where its lines change in kind."""
        if self.is_titled or not self.body:
            return names_section
        if kind is BlockKind.PARAGRAPH:
            return self.body == {BlockKind.LIST_ITEM}
        return kind is None or names_section or self.body != {BlockKind.FORM_FIELD}


class NoteOutline:
    def __init__(self, view: str, cased: str, titles: Collection[int]) -> None:
        """`cased` is the view before folding. `titles` are the starts of the lines that Markdown marks as headings."""
        self.parts: list[ViewBlock] = []
        self._view, self._cased = view, cased
        self._starts: list[int] = [0]
        self._contexts: list[list[Range]] = [[]]
        self._read(titles)

    def context_at(self, position: int) -> list[Range]:
        return list(self._contexts[max(bisect_right(self._starts, position) - 1, 0)])

    def _govern(self, start: int, *ranges: Range | None) -> None:
        merged: list[Range] = []
        for first, last in sorted(filter(None, ranges)):
            if merged and first < merged[-1][1]:
                merged[-1] = merged[-1][0], max(last, merged[-1][1])
            else:
                merged.append((first, last))
        self._starts.append(start)
        self._contexts.append(merged)

    def _lines(self) -> Iterator[tuple[int, int, str]]:
        position = 0
        for line in self._view.split("\n"):
            indent = len(line) - len(line.lstrip())
            yield position + indent, indent, line.strip()
            position += len(line) + 1

    def _read(self, titles: Collection[int]) -> None:
        section = _Section()
        label: Range | None = None  # In force at the end of the last line that was not a list's.
        lead_in: Range | None = None
        enclosing: list[tuple[int, Range]] = []  # List items, each with its indent.
        for start, indent, line in self._lines():
            end, item = start + len(line), ITEM.match(line)
            if not line:
                if section.ends_before(None):
                    section, label, lead_in = _Section(), None, None
            elif start in titles or self._is_heading(start + (item.end() if item else 0), end, bool(item)):
                self.parts.append(ViewBlock(BlockKind.HEADING, (start, end)))
                self._govern(start)
                section, label, lead_in, enclosing = _Section((start, end), start in titles), None, (start, end), []
            elif item:
                while enclosing and enclosing[-1][0] >= indent:
                    enclosing.pop()
                parent = enclosing[-1][1] if enclosing else lead_in
                self.parts.append(ViewBlock(BlockKind.LIST_ITEM, (start, end), parent))
                self._read_line(start, line, section.heading, label, lead_in, parent)
                if start + item.end() < end:
                    enclosing.append((indent, self._last_sentence(start + item.end(), end)))
                section.body.add(BlockKind.LIST_ITEM)
            else:
                opening = _LABEL.match(f";{line}")
                kind = BlockKind.FORM_FIELD if opening else BlockKind.PARAGRAPH
                if not indent and section.ends_before(kind, bool(opening and _SECTION_NAME.search(opening[1]))):
                    section = _Section()
                self.parts.append(ViewBlock(kind, (start, end)))
                label, enclosing = self._read_line(start, line, section.heading), []
                lead_in = None if line.endswith((".", "。")) else self._last_sentence(start, end)
                section.body.add(kind)
                if line.endswith(":") and not section.is_titled:
                    section = _Section(lead_in)

    def _is_heading(self, start: int, end: int, is_item: bool) -> bool:
        """A bare line must name a section, or stand out in capitals: "no headache" is as short as any heading."""
        line = self._view[start:end]
        chapter = _CHAPTER_NUMERAL.match(line)
        if not is_item and (_LABEL.fullmatch(f";{line}") or (chapter and _ALONE.fullmatch(line, chapter.end()))):
            return True
        if len(line) > _LONGEST_HEADING or not _ALONE.fullmatch(line.removesuffix(":")) or _DENIAL.match(line):
            return False
        if is_item:
            return line.removesuffix(":") in FORMS.sections
        following = self._cased[end : end + _LONGEST_HEADING].lstrip().partition("\n")[0]
        stands_out = line.isascii() and len(line) > 4 and self._cased[start:end].isupper() and not following.isupper()
        return stands_out or bool(_SECTION_NAME.search(line))

    def _last_sentence(self, start: int, end: int) -> Range:
        start = max(start, end - _LONGEST_LEAD_IN)
        start = max((stop.end() for stop in _SENTENCE_END.finditer(self._view, start, end - 1)), default=start)
        return start + self._view.startswith(" ", start, end - 1), end

    def _read_line(self, start: int, line: str, *above: Range | None) -> Range | None:
        """Labels and numbered lists inside a line. Returns the label in force at its end."""
        labels = {match.start(1) - 1: match.end() - 1 for match in _LABEL.finditer(f";{line}")}
        items = {item.start: item for item in _inline_items(line)}
        label = lead_in = None
        list_end = 0
        self._govern(start, *above)
        for position in sorted({*labels, *labels.values(), *items, *(item.end for item in items.values())}):
            if item := items.get(position):
                if item.is_first:
                    lead_end = start + position - (line[position - 1] == " ")
                    lead_in = self._last_sentence(start, lead_end) if position else None
                self.parts.append(ViewBlock(BlockKind.LIST_ITEM, (start + position, start + item.end), lead_in))
                self._govern(start + position, *above, label, lead_in)
                list_end = item.end
            elif position in labels and position >= list_end:
                label = start + position, start + labels[position]
                self._govern(start + position, *above)
            elif position >= list_end:
                self._govern(start + position, *above, label)
        return label


class _InlineItem(NamedTuple):
    start: int
    end: int
    is_first: bool


def _inline_items(line: str) -> Iterator[_InlineItem]:
    """Numerals that count up from 1. The last item ends with its sentence."""
    runs: list[list[re.Match[str]]] = []
    for numeral in _INLINE_NUMERAL.finditer(line):
        if int(numeral[1]) == 1:
            runs.append([numeral])
        elif runs and int(numeral[1]) == len(runs[-1]) + 1:
            runs[-1].append(numeral)
    runs = [run for run in runs if len(run) > 1]
    for number, run in enumerate(runs, 1):
        limit = runs[number][0].start() if number < len(runs) else len(line)
        stop = _SENTENCE_END.search(line, run[-1].end(), limit)
        ends = [*(numeral.start() for numeral in run[1:]), stop.end() if stop else limit]
        for numeral, end in zip(run, ends, strict=True):
            yield _InlineItem(numeral.start(), end, numeral is run[0])
