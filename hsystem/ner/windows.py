"""A note as words, and the short windows in which the network reads them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import ceil
from operator import itemgetter
from typing import NamedTuple

from tokenizers import Tokenizer

from hsystem.core.spans import Place

WINDOW_PIECES = 112
SPECIAL_PIECES = ("[PAD]", "[UNK]", "[CLS]", "[SEP]")  # Every vocabulary starts with these.
LINE_BREAK = "¶"
# The 2 of SpO2 stands alone, because the value often follows with no space.
WORD = r"[a-z]+|(?<=[aps]o)2|[0-9]+|\S"
_WORD_OR_BREAK = re.compile(rf"{WORD}|\n(?![^\S\n]*\n)")  # Empty lines make one break.
PADDING, UNKNOWN, OPENING, CLOSING = range(4)
_OVERLAP_WORDS, _SENTENCE_BEFORE_WORDS, _HEADING_WORDS = 10, 12, 14
MOST_WORDS = WINDOW_PIECES + _OVERLAP_WORDS + _SENTENCE_BEFORE_WORDS + 2 * _HEADING_WORDS


@dataclass(frozen=True, slots=True)
class Words:
    """One tag goes to each word: a run of letters, a run of digits, or any other single character."""

    folded: str
    pieces: list[int]
    first_piece: list[int]  # Ends with the number of pieces.
    offsets: list[tuple[int, int]]

    @classmethod
    def of(cls, folded: str, tokenizer: Tokenizer) -> "Words":
        """As the tokenizer would split it, but faster: most words are one piece, and are looked up."""
        pieces, first_piece, offsets = list[int](), list[int](), list[tuple[int, int]]()
        whole_word, word_pieces = tokenizer.token_to_id, tokenizer.model.tokenize
        for match in _WORD_OR_BREAK.finditer(folded):
            first_piece.append(len(pieces))
            offsets.append(match.span())
            word = LINE_BREAK if match[0] == "\n" else match[0]
            if (piece := whole_word(word)) is None:
                pieces += [token.id for token in word_pieces(word)]
            else:
                pieces.append(piece)
        return cls(folded, pieces, [*first_piece, len(pieces)], offsets)

    def within(self, start: int, end: int) -> range:
        """The words that these characters touch."""
        return range(
            bisect_right(self.offsets, start, key=itemgetter(1)), bisect_left(self.offsets, end, key=itemgetter(0))
        )

    def ends_sentence(self, word: int) -> bool:
        start, end = self.offsets[word]
        mark = self.folded[start:end]
        return mark in "。;\n" or (mark == "." and self.folded[end : end + 1].isspace())


class Window(NamedTuple):
    """The network reads `words`. Those that are `kept` take their tags from this reading; the rest are context."""

    words: list[int]
    kept: range
    continues: bool  # It starts inside a sentence.

    @property
    def rows(self) -> slice:
        """Where the kept words are among all."""
        first = self.words.index(self.kept.start)
        return slice(first, first + len(self.kept))


def windows(words: Words, context_at: Callable[[int], list[Place]], pieces: int = WINDOW_PIECES) -> Iterator[Window]:
    """Cut between sentences. Where a sentence is too long, overlap, so that no mention is seen only in halves.

    A window opens with its heading, its list's lead-in and the end of the sentence before, which can turn its meaning.
    """
    count, position, continues = len(words.offsets), 0, False
    while position < count:
        farthest = max(bisect_right(words.first_piece, words.first_piece[position] + pieces) - 1, position + 1)
        candidates = range(farthest, position + (farthest - position) // 3, -1)
        cut = count if farthest == count else _evenest_cut(words, position, candidates, pieces)
        start = max(position - _SENTENCE_BEFORE_WORDS, 0)
        end = cut or min(farthest + _OVERLAP_WORDS, count)
        governing = (words.within(*place)[-_HEADING_WORDS:] for place in context_at(words.offsets[position][0])[-2:])
        context = sorted({word for heading in governing for word in heading if word < start})
        yield Window([*context, *range(start, end)], range(position, cut or farthest), continues)
        position, continues = cut or farthest, cut is None


def _evenest_cut(words: Words, position: int, candidates: range, pieces: int) -> int | None:
    """Windows of like length let the threads finish together."""
    start = words.first_piece[position]
    left = len(words.pieces) - start
    share = left / ceil(left / pieces)
    ends = (word for word in candidates if words.ends_sentence(word - 1))
    # A cut short of its share may leave one window too many.
    return min(
        ends,
        key=lambda word: (words.first_piece[word] - start < share, abs(words.first_piece[word] - start - share)),
        default=None,
    )


def network_input(words: Words, window: Window) -> tuple[list[int], list[int]]:
    """The window's pieces, and where among them each word starts."""
    pieces, word_starts, first_piece = [OPENING], [], words.first_piece
    for word in window.words:
        word_starts.append(len(pieces))
        pieces += words.pieces[first_piece[word] : first_piece[word + 1]]
    return [*pieces, CLOSING], word_starts
