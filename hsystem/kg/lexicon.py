"""Find phrases in folded text, whatever their spacing, hyphens, number or British or American spelling."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, Generic, NamedTuple, TypeVar

from hsystem.core.folding import fold

T = TypeVar("T")

# A hyphen is a word only in (-), which means negative.
_TOKEN = re.compile(r"[a-z]+|[0-9]+|[^ -]|(?<=\()-")
_ENTRIES, _ANY_NUMBER = "", "_"  # As in 孕_周.
_SHORTEST_VARIED = 5  # Letters. A shorter word may be an abbreviation, whose every letter counts.


Token = tuple[str, int, int]  # Its key, start and end. A named tuple takes three times as long to make.


class Match(NamedTuple, Generic[T]):
    start: int
    end: int
    entries: list[T]


def _key(word: str) -> str:
    if len(word) < _SHORTEST_VARIED:
        return word
    word = word.replace("ae", "e").replace("oe", "e")
    return word[:-1] if word.endswith("s") and not word.endswith("ss") else word


@lru_cache(maxsize=16_384)  # Most of the graph's phrases are in several lexicons.
def _keys(phrase: str) -> tuple[str, ...]:
    return tuple(map(_key, _TOKEN.findall(fold(phrase))))


def tokenise(folded: str) -> list[Token]:
    return [
        (word if len(word := match[0]) < _SHORTEST_VARIED else _key(word), match.start(), match.end())
        for match in _TOKEN.finditer(folded)
    ]


class Lexicon(Generic[T]):
    def __init__(self, phrases: Iterable[tuple[str, T]]) -> None:
        self._trie: dict[str, Any] = {}
        for phrase, entry in phrases:
            branch = self._trie
            for key in _keys(phrase):
                branch = branch.setdefault(key, {})
            if entry not in (entries := branch.setdefault(_ENTRIES, [])):
                entries.append(entry)

    def find(self, tokens: Sequence[Token]) -> Iterator[Match[T]]:
        """The longest phrase at each place, left to right, with no overlaps."""
        trie, count, resume = self._trie, len(tokens), 0
        for first in [at for at, token in enumerate(tokens) if token[0] in trie]:
            if first < resume:
                continue
            branch, position, entries = trie[tokens[first][0]], first, None
            while branch is not None:
                position += 1
                if _ENTRIES in branch:
                    entries, resume = branch[_ENTRIES], position
                following = tokens[position][0] if position < count else " "
                branch = branch.get(following) or (branch.get(_ANY_NUMBER) if following.isdigit() else None)
            if entries:
                yield Match(tokens[first][1], tokens[resume - 1][2], entries)
