"""The view of a record that everything later reads, and the way back to the original."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate

from hsystem.core.spans import Span, moved
from hsystem.notes.layout.blocks import Block, PendingBlock, Range
from hsystem.notes.layout.digits import with_digits_restored
from hsystem.notes.layout.forms import read_forms
from hsystem.notes.layout.grids import read_tables
from hsystem.notes.layout.lines import with_titles
from hsystem.notes.layout.markup import without_markup
from hsystem.notes.layout.outline import NoteOutline
from hsystem.notes.layout.traced import Traced, as_lines
from hsystem.notes.layout.wrapping import unwrapped

_BREAK = re.compile("\n")
_WORDS_AND_BREAK = re.compile(r"(?s)(?=.*[\n\r]).*[^\W_]")
_FARTHEST = 200  # Characters of the original that a quotation may step over.


@dataclass(frozen=True)
class Layout:
    original: str = field(repr=False)
    text: str = field(repr=False)  # The view, folded.
    _cased: Traced = field(repr=False, compare=False)
    _pending_blocks: tuple[PendingBlock, ...] = field(repr=False, compare=False)
    _titles: frozenset[int] = field(repr=False, compare=False)

    def to_original(self, start: int, end: int) -> Range:
        """Never empty. Of distant pieces, such as a column's heading and its cell, it gives the last."""
        sources = [source for source in self._cased.sources(start, end) if source] or [self._nearest_source(start)]
        first, last = sources.pop()
        for before, after in reversed(sources):
            if before > first or first - after > _FARTHEST:
                break
            if after < first and _WORDS_AND_BREAK.match(self.original, after, first):
                break
            first = before
        return first, last

    def from_original(self, start: int, end: int) -> Range | None:
        """None if it is left out of the view. Of a heading that the view repeats, it gives the first copy."""
        places = [place for place in self._places[start:end] if place]
        return (min(places)[0], max(places)[1]) if places else None

    def context_at(self, position: int) -> list[Range]:
        """The section heading and the list's lead-in that govern a position of the view, in order."""
        return self._outline.context_at(position)

    def spans_in_original(self, spans: Iterable[Span]) -> list[Span]:
        """In order and without overlap, though the view may repeat a heading or reorder a table."""
        kept: list[Span] = []
        for span in sorted(moved(spans, self.to_original), key=lambda span: (span.start, span.end)):
            if not kept or span.start >= kept[-1].end:
                kept.append(span)
        return kept

    def spans_in_view(self, spans: Iterable[Span]) -> list[Span]:
        """In order, and without those that are left out of the view."""
        return sorted(moved(spans, self.from_original), key=lambda span: span.start)

    @cached_property
    def blocks(self) -> tuple[Block, ...]:
        """In the order of the original; a line comes before the blocks inside it."""
        return tuple(sorted(self._blocks(), key=lambda block: (block.original[0], -block.original[1])))

    def _blocks(self) -> Iterator[Block]:
        for kind, view, lead_in in self._outline.parts:
            start, end = self.to_original(*view)
            yield Block(kind, view, (start, end), self.original[start:end], lead_in)
        for kind, (start, end), ticked, row, column in self._pending_blocks:
            place = self.from_original(start, end)
            yield Block(kind, place, (start, end), self.original[start:end], None, ticked, row, column)

    @cached_property
    def _outline(self) -> NoteOutline:
        return NoteOutline(self.text, self._cased.text, self._titles)

    @cached_property
    def _places(self) -> list[Range | None]:
        """For each character of the original, where it first stands in the view."""
        places: list[Range | None] = [None] * len(self.original)
        for position, source in enumerate(self._cased.sources()):
            if source and not (known := places[source[0]]):
                places[source[0] : source[1]] = [(position, position + 1)] * (source[1] - source[0])
            elif source and known and known[1] == position:  # The second letter of a ligature.
                places[source[0]] = known[0], position + 1
        return places

    def _nearest_source(self, position: int) -> Range:
        nearby = [
            *reversed(self._cased.sources(max(position - _FARTHEST, 0), position)),
            *self._cased.sources(position, position + _FARTHEST),
        ]
        return next(filter(None, nearby), (0, 1))


def lay_out(text: str) -> Layout:
    pending_blocks: list[PendingBlock] = []
    plain = with_digits_restored(without_markup(Traced.of(text)))
    lines = with_titles(list(read_tables(plain.split(_BREAK), pending_blocks)))
    lines = read_forms(list(unwrapped(lines)), pending_blocks)
    view = as_lines(line.words for line in lines)
    starts = accumulate((len(line.words) + 1 for line in lines), initial=0)
    titles = frozenset(start for start, line in zip(starts, lines, strict=False) if line.is_title)
    return Layout(text, view.folded.replace("\t", " "), view, tuple(pending_blocks), titles)
