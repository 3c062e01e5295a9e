"""A note as words, and the short windows in which the network reads them."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from tokenizers import Tokenizer

WINDOW_PIECES = 96
SPECIAL_PIECES = ("[PAD]", "[UNK]", "[CLS]", "[SEP]")  # Every vocabulary starts with these.
PADDING, UNKNOWN, OPENING, CLOSING = range(4)
_OVERLAP_WORDS = 10


@dataclass(frozen=True, slots=True)
class Words:
    """One tag goes to each word: a run of letters, a run of digits, or any other single character."""

    folded: str
    pieces: list[int]
    first_piece: list[int]  # Ends with the number of pieces.
    offsets: list[tuple[int, int]]

    @classmethod
    def of(cls, folded: str, tokenizer: Tokenizer) -> "Words":
        encoding = tokenizer.encode(folded)
        first_piece: list[int] = []
        offsets: list[tuple[int, int]] = []
        previous = None
        for piece, (word, (start, end)) in enumerate(zip(encoding.word_ids, encoding.offsets, strict=True)):
            if word == previous:
                offsets[-1] = (offsets[-1][0], end)
            else:
                first_piece.append(piece)
                offsets.append((start, end))
            previous = word
        return cls(folded, encoding.ids, [*first_piece, len(encoding.ids)], offsets)

    def ends_sentence(self, word: int) -> bool:
        start, end = self.offsets[word]
        mark = self.folded[start:end]
        return mark in "。;\n" or (mark == "." and self.folded[end : end + 1].isspace())


class Window(NamedTuple):
    """Words `start` to `end` are read; those from `keep_start` to `keep_end` take their tags from this reading."""

    start: int
    end: int
    keep_start: int
    keep_end: int


def windows(words: Words, pieces: int = WINDOW_PIECES) -> Iterator[Window]:
    """Cut between sentences. Where a sentence is too long, overlap, so that no mention is seen only in halves."""
    count, position, overlap = len(words.offsets), 0, 0
    while position < count:
        farthest = max(bisect_right(words.first_piece, words.first_piece[position] + pieces) - 1, position + 1)
        candidates = range(farthest, position + (farthest - position) // 3, -1)
        cut = next((word for word in candidates if word == count or words.ends_sentence(word - 1)), None)
        start, overlap = max(position - overlap, 0), 0 if cut else _OVERLAP_WORDS
        cut = cut or farthest
        yield Window(start, min(cut + overlap, count), position, cut)
        position = cut


def network_input(words: Words, window: Window) -> tuple[list[int], list[int]]:
    """The window's pieces, and where among them each word starts."""
    first, last = words.first_piece[window.start], words.first_piece[window.end]
    pieces = [OPENING, *words.pieces[first:last], CLOSING]
    return pieces, [piece - first + 1 for piece in words.first_piece[window.start : window.end]]
