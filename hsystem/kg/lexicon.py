"""Find phrases in folded text, whatever their spacing, hyphens, number or British or American spelling."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from hsystem.core.folding import fold

T = TypeVar("T")

# A hyphen is a word only in (-), which means negative.
_TOKEN = re.compile(r"[a-z]+|[0-9]+|[^ -]|(?<=\()-")
_ENTRIES, _ANY_NUMBER = "", "_"  # As in 孕_周.


Token = tuple[str, int, int]  # Its key, start and end. A named tuple takes three times as long to make.


class Match(NamedTuple, Generic[T]):
    start: int
    end: int
    entries: list[T]


def _key(word: str) -> str:
    if len(word) < 5:
        return word
    word = word.replace("ae", "e").replace("oe", "e")
    return word[:-1] if word.endswith("s") and not word.endswith("ss") else word


def tokenise(folded: str) -> list[Token]:
    return [(_key(match[0]), match.start(), match.end()) for match in _TOKEN.finditer(folded)]


class Lexicon(Generic[T]):
    def __init__(self, phrases: Iterable[tuple[str, T]]) -> None:
        self._trie: dict[str, Any] = {}
        for phrase, entry in phrases:
            branch = self._trie
            for word in _TOKEN.findall(fold(phrase)):
                branch = branch.setdefault(_key(word), {})
            if entry not in (entries := branch.setdefault(_ENTRIES, [])):
                entries.append(entry)

    def find(self, tokens: Sequence[Token]) -> Iterator[Match[T]]:
        """The longest phrase at each place, left to right, with no overlaps."""
        resume = 0
        for first, (key, start, _) in enumerate(tokens):
            if first < resume or (branch := self._trie.get(key)) is None:
                continue
            position, match = first, None
            while branch is not None:
                if _ENTRIES in branch:
                    match, resume = Match(start, tokens[position][2], branch[_ENTRIES]), position + 1
                position += 1
                following = tokens[position][0] if position < len(tokens) else " "
                branch = branch.get(following) or (branch.get(_ANY_NUMBER) if following.isdigit() else None)
            if match:
                yield match
