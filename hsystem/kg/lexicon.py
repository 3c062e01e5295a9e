"""Find phrases in folded text, whatever their spacing, hyphens, number or British or American spelling."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, Generic, NamedTuple, TypeVar

from hsystem.core.folding import fold

T = TypeVar("T")

# A hyphen is a word only in (-), which means negative.
_TOKEN = re.compile(r"[a-z]+|[0-9]+|[^ -]|(?<=\()-")
_ENTRIES = ""


class Token(NamedTuple):
    key: str
    start: int
    end: int


class Match(NamedTuple, Generic[T]):
    start: int
    end: int
    entries: list[T]


@lru_cache(maxsize=20_000)
def _key(word: str) -> str:
    if len(word) < 5:
        return word
    word = word.replace("ae", "e").replace("oe", "e")
    return word[:-1] if word.endswith("s") and not word.endswith("ss") else word


def tokenise(folded: str) -> list[Token]:
    return [Token(_key(match[0]), *match.span()) for match in _TOKEN.finditer(folded)]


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
        for first, token in enumerate(tokens):
            if first < resume or (branch := self._trie.get(token.key)) is None:
                continue
            position, match = first, None
            while branch is not None:
                if _ENTRIES in branch:
                    match, resume = Match(token.start, tokens[position].end, branch[_ENTRIES]), position + 1
                position += 1
                branch = branch.get(tokens[position].key) if position < len(tokens) else None
            if match:
                yield match
