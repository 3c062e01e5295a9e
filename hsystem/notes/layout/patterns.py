"""Regular expressions that cost little on plain prose, which is most of what layout sees."""

import re
from collections.abc import Iterable
from typing import Any, cast

# Negated classes, since a range of Chinese characters adds a millisecond to compiling each pattern that holds it.
LETTER = r"[^\W\d_]"
HAN = r"[^\W\x00-\u03ff\u2070-\u24ff\uff00-\uffef]"
HAS_HAN = re.compile(HAN)


class _LazyPattern:
    def __init__(self, pattern: str) -> None:
        self.pattern = pattern

    def __getattr__(self, name: str) -> Any:
        setattr(self, name, method := getattr(re.compile(self.pattern), name))
        return method


class _CluedPattern(_LazyPattern):
    def __init__(self, pattern: str, clue: str) -> None:
        super().__init__(pattern)
        self._whole, self._clue = lazy(pattern), lazy(clue)

    def search(self, text: str) -> re.Match[str] | None:
        return self._clue.search(text) and self._whole.search(text)

    def finditer(self, text: str) -> Iterable[re.Match[str]]:
        return self._whole.finditer(text) if self._clue.search(text) else ()

    def findall(self, text: str) -> list[str]:
        return self._whole.findall(text) if self._clue.search(text) else []


def lazy(pattern: str, clue: str = "") -> re.Pattern[str]:
    """Compiled on first use, since most notes need few of layout's patterns.

    `clue` is a simpler pattern that a text must hold for `pattern` to be found in it. It is searched for first, so it
    should open with a class or, in each alternative, a literal: `re` skips to those much faster.
    """
    return cast("re.Pattern[str]", _CluedPattern(pattern, clue) if clue else _LazyPattern(pattern))


def any_of(words: Iterable[str]) -> str:
    """A pattern that prefers the longest word."""
    return "(?:" + "|".join(map(re.escape, sorted(words, key=lambda word: (-len(word), word)))) + ")"
