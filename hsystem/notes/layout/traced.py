"""Text in which each character remembers where it came from."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from hsystem.core.folding import fold
from hsystem.notes.layout.blocks import Range
from hsystem.notes.layout.patterns import lazy

_WIDE = lazy(r"[^\x00-\u2e7f]+")
Edit = tuple[int, int, "Traced | str"]


@dataclass(slots=True)  # Never changed, but not frozen: that would triple the time to make one.
class Traced:
    text: str
    folded: str  # For matching. Tabs stay, since they part cells.
    # For each character: its position in the original, the range that it replaces, or None if layout added it.
    _sources: Sequence[int | Range | None]

    @classmethod
    def of(cls, original: str) -> "Traced":
        return cls(original, _folded(original), range(len(original)))

    def __len__(self) -> int:
        return len(self.text)

    def __getitem__(self, part: slice) -> "Traced":
        return Traced(self.text[part], self.folded[part], self._sources[part])

    def sources(self, start: int = 0, end: int | None = None) -> list[Range | None]:
        """For each character, its range in the original; None if layout added it."""
        return [(one, one + 1) if isinstance(one, int) else one for one in self._sources[start:end]]

    @property
    def original(self) -> Range | None:
        known = [source for source in self.sources() if source]
        return (min(known)[0], max(known)[1]) if known else None

    def strip(self, characters: str | None = None) -> "Traced":
        start, end = len(self.text) - len(self.text.lstrip(characters)), len(self.text.rstrip(characters))
        return self if end - start == len(self.text) else self[start:end]

    def replaced_by(self, text: str) -> "Traced":
        """Other characters that stand for these, as ">" does for "&gt;"."""
        return Traced(text, _folded(text), [self.original] * len(text))

    def split(self, separator: re.Pattern[str]) -> list["Traced"]:
        if not separator.search(self.text):
            return [self]
        edges = [0, *(edge for match in separator.finditer(self.text) for edge in match.span()), len(self.text)]
        return [self[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]

    def edited(self, edits: Iterable[Edit]) -> "Traced":
        """The edits are in order, and do not overlap."""
        parts: list[Traced | str] = []
        position = 0
        for start, end, new in edits:
            parts += self[position:start], new
            position = end
        return joined([*parts, self[position:]]) if parts else self

    def sub(self, pattern: re.Pattern[str], new: Callable[[re.Match[str]], str]) -> "Traced":
        if not pattern.search(self.text):
            return self
        matches = pattern.finditer(self.text)
        return self.edited(
            (*match.span(), self[match.start() : match.end()].replaced_by(new(match))) for match in matches
        )


_LINE_BREAK = Traced("\n", "\n", [None])


def joined(parts: Iterable[Traced | str], separator: str = "") -> Traced:
    """Empty parts are skipped."""
    pieces = [_added(part) if isinstance(part, str) else part for part in parts if part]
    if separator:
        gap = _added(separator)
        pieces = [one for piece in pieces for one in (gap, piece)][1:]
    return _concatenated(pieces)


def as_lines(lines: Iterable[Traced]) -> Traced:
    """With a line break between them. Empty ones are kept."""
    return _concatenated([one for line in lines for one in (_LINE_BREAK, line)][1:])


def _concatenated(pieces: Sequence[Traced]) -> Traced:
    if len(pieces) == 1:
        return pieces[0]
    sources: list[int | Range | None] = []
    for piece in pieces:
        sources += piece._sources
    return Traced("".join([piece.text for piece in pieces]), "".join([piece.folded for piece in pieces]), sources)


def _added(text: str) -> Traced:
    return Traced(text, _folded(text), [None] * len(text))


def _folded(text: str) -> str:
    return "\t".join(map(fold, text.split("\t"))) if "\t" in text else fold(text)


def width(text: str) -> int:
    """In columns of a fixed-width font, where a Chinese character takes two."""
    return len(text) if text.isascii() else 2 * len(text) - len(_WIDE.sub("", text))
