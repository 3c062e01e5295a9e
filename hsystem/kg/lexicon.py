"""Find phrases in folded text, whatever their spacing, hyphens, number or British or American spelling."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any, Generic, NamedTuple, TypeVar

from hsystem.core.folding import fold, is_han

T = TypeVar("T")

# A hyphen is a word only in (-), which means negative.
_TOKEN = re.compile(r"[a-z]+|[0-9]+|[^ -]|(?<=\()-")
_ENTRIES, _ANY_NUMBER = "", "_"  # As in 孕_周.
_FIRST_HAN = "\u3400"
_SHORTEST_VARIED = 5  # Letters. A shorter word may be an abbreviation, whose every letter counts.


Token = tuple[str, int, int]  # Its key, start and end. A named tuple takes three times as long to make.
_Trie = dict[str, Any]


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
    """Indexing is slow, so it waits for the first search, and that of Chinese phrases for the first Chinese text."""

    def __init__(self, phrases: Iterable[tuple[str, T]]) -> None:
        self._phrases = list(phrases)
        self._all: _Trie = {}

    @cached_property
    def _without_chinese(self) -> _Trie:
        return _trie(one for one in self._phrases if one[0].isascii() or not any(map(is_han, one[0])))

    def _trie_for(self, tokens: Sequence[Token]) -> _Trie:
        if not self._all and tokens and max(tokens)[0] >= _FIRST_HAN:
            self._all = _trie(self._phrases)
        return self._all or self._without_chinese

    def find(self, tokens: Sequence[Token]) -> Iterator[Match[T]]:
        """The longest phrase at each place, left to right, with no overlaps."""
        trie, count, resume = self._trie_for(tokens), len(tokens), 0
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


def _trie(phrases: Iterable[tuple[str, object]]) -> _Trie:
    trie: _Trie = {}
    for phrase, entry in phrases:
        branch = trie
        for key in _keys(phrase):
            branch = branch.setdefault(key, {})
        if entry not in (entries := branch.setdefault(_ENTRIES, [])):
            entries.append(entry)
    return trie
