"""What a mention would be without one slip of the keyboard, or with its clipped words written out."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from difflib import SequenceMatcher
from functools import cache, cached_property
from itertools import groupby, islice, product, takewhile
from operator import eq, itemgetter, ne

from hsystem.core.resources import ONTOLOGY

_WORD = re.compile(r"([a-z]+\.?)")
_RUN = re.compile(r"[a-z0-9]+|[^\W\x00-\x7f]+")
_SHORTEST_NAME, _LONGEST_SLIP = 4, 2  # In Chinese characters; in letters.
_SHORTEST_MISSPELT, _SHORTEST_BY_SOUND, _SHORTEST_CLIPPED, _SHORTEST_WITH_A_STOP = 6, 7, 4, 3
_LEAST_CLIPPED_OFF, _MOST_READINGS, _ALIKE = 2, 200, 0.7
# Spellings of one sound, with vowels last: they are what a writer most often gets wrong.
_SOUNDS = [
    (re.compile(spelling), sound)
    for spelling, sound in (("ph", "f"), ("^x|z|c(?=[eiy])", "s"), ("x", "ks"), ("ch|c|q", "k"), ("[aeiouy]+", "a"))
]
_DOUBLED = re.compile(r"(.)\1")


def words_in(folded: Iterable[str]) -> set[str]:
    return set(re.findall("[a-z]+", " ".join(folded)))


class Speller:
    def __init__(self, labels: Collection[str], other_words: Collection[str]) -> None:
        """`labels` are folded. A word of theirs, or one of `other_words`, is taken as it is written."""
        self._labels, self._words, self._other_words = set(labels), words_in(labels), other_words
        self._by_initial = _grouped(self._words, itemgetter(0))

    @cached_property
    def _by_sound(self) -> dict[str, list[str]]:
        return _grouped(self._words, _sound)

    @cached_property
    def _by_speech(self) -> dict[str, list[str]]:
        return _grouped(self._labels, lambda label: label.translate(_homophones()))

    @cached_property
    def _labels_by_initial(self) -> dict[str, list[tuple[str, list[str]]]]:
        """Each with its words."""
        groups = _grouped(self._labels, itemgetter(0)).items()
        return {initial: [(label, _RUN.findall(label)) for label in labels] for initial, labels in groups}

    def respellings(self, folded: str) -> Iterator[str]:
        if folded in self._other_words:
            return
        parts = _WORD.split(folded)
        choices = [self._meant(part) or [part] if at % 2 else [part] for at, part in enumerate(parts)]
        readings = map("".join, islice(product(*choices), _MOST_READINGS))
        yield from (reading for reading in readings if reading != folded)
        yield from self._by_homophone(folded)

    def mistyped_as(self, folded: str) -> Iterator[str]:
        """The labels that differ only by slips: by no whole word, nor by a prefix or suffix, which turn a meaning."""
        written = _RUN.findall(folded)
        is_unknown = not all(map(self._is_known, written))
        for label, meant in self._labels_by_initial.get(folded[0], ()):
            if len(meant) > 1 and _is_one_slip(folded, label) and min(map(len, meant)) > 1:  # Not "vitamin a" for K.
                if is_unknown:
                    yield label
            elif len(written) == len(meant) and all(map(self._slips_from, written, meant)):
                yield label

    def _slips_from(self, written: str, meant: str) -> bool:
        if written == meant or self._is_known(written) or written[0] != meant[0]:
            return written == meant
        if not written.isascii():
            return len(written) == len(meant) >= _SHORTEST_NAME and sum(map(ne, written, meant)) == 1
        if len(written) < _SHORTEST_BY_SOUND or len(set(written) ^ set(meant)) > 2 * _LONGEST_SLIP + 1:
            return False  # Too unlike to be worth aligning.
        changes = SequenceMatcher(None, written, meant).get_opcodes()
        return max(max(b - a, d - c) for change, a, b, c, d in changes if change != "equal") <= _LONGEST_SLIP

    def _is_known(self, word: str) -> bool:
        return word in self._words or word in self._other_words

    def _meant(self, written: str) -> list[str]:
        word = written.rstrip(".")
        if word == written and self._is_known(word):
            return []
        alike = self._by_initial.get(word[0], ())
        slips = [one for one in alike if _is_one_slip(word, one)] if len(word) >= _SHORTEST_MISSPELT else []
        if not slips and len(word) >= _SHORTEST_BY_SOUND:
            slips = [one for one in self._by_sound.get(_sound(word), ()) if abs(len(one) - len(word)) < 3]
            slips = [one for one in slips if SequenceMatcher(None, word, one).ratio() >= _ALIKE]
        if not slips and len(word) >= (_SHORTEST_CLIPPED if word == written else _SHORTEST_WITH_A_STOP):
            slips = [one for one in alike if one.startswith(word) and len(one) >= len(word) + _LEAST_CLIPPED_OFF]
        return sorted(slips)

    def _by_homophone(self, folded: str) -> Iterator[str]:
        """The changed character must complete a label: one of three characters, or else the whole mention."""
        if folded.isascii():
            return
        spoken, length = folded.translate(_homophones()), len(folded)
        places = [(start, end) for start in range(length) for end in range(start + 3, length + 1)]
        for start, end in places or [(0, 2)]:
            for label in self._by_speech.get(spoken[start:end], ()):
                if len(label) > 1 and sum(map(ne, label, folded[start:end])) == 1:
                    yield folded[:start] + label + folded[end:]


def _is_one_slip(written: str, word: str) -> bool:
    """A letter dropped, added or changed, or two swapped. Never the first, which people seldom mistype."""
    if written[0] != word[0] or abs(len(written) - len(word)) > 1:
        return False
    same = sum(takewhile(bool, map(eq, written, word)))
    a, b = written[same:], word[same:]
    return a[1:] in (b, b[1:]) or a == b[1:] or (a[:2] == b[1::-1] and a[2:] == b[2:])


def _grouped(words: Iterable[str], key: Callable[[str], str]) -> dict[str, list[str]]:
    return {shared: list(group) for shared, group in groupby(sorted(words, key=key), key)}


def _sound(word: str) -> str:
    for spelling, sound in _SOUNDS:
        word = spelling.sub(sound, word)
    return _DOUBLED.sub(r"\1", word)


@cache
def _homophones() -> dict[int, str]:
    """For `str.translate`: each character to the first of those that sound like it."""
    lines = (ONTOLOGY / "homophones.txt").read_text("utf-8").splitlines()
    groups = (line.split()[1] for line in lines if not line.startswith("#"))
    return {ord(character): group[0] for group in groups for character in group}
