"""Seeded rewrites of annotated notes, so that the tagger learns contexts and not only the words it was shown."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from random import Random

from hsystem.core.folding import fold, is_han
from hsystem.core.spans import Assertion, Span
from hsystem.ner.annotations import AnnotatedNote

_SWAP, _TYPO, _NEW_DIGIT, _NEW_PUNCTUATION, _STRANGE_CLAUSE, _STRANGE_WORD = 0.2, 0.03, 0.3, 0.25, 0.08, 0.04
_PUNCTUATION_HABITS = (
    {",": " "},
    {"。": ","},
    {"、": ","},
    {":": ""},
    {"\n": " "},
    {"\n": ","},
    {";": ","},
    {"。": "\n"},
)
_PAUSE = re.compile(r"[,。、]|[.;] ")
_LONG_WORD = re.compile(r"[a-z]{4,}|[\u3400-\u9fff]{2}")
_LATER_DIGIT = re.compile(r"(?<=[0-9.])[0-9]")


class Augmenter:
    """`names` adds mentions that no note uses, by label: the graph's drugs and diseases, for instance.

    Strange words are made from `pieces`, the vocabulary, and left unmarked. Real notes are full of words that no
    annotated note holds, and without these the tagger takes whatever it does not know for a mention.
    """

    def __init__(
        self, notes: Iterable[AnnotatedNote], names: Mapping[str, Sequence[str]], pieces: Iterable[str], random: Random
    ) -> None:
        self._random = random
        pieces = sorted(pieces)
        self._characters = [piece for piece in pieces if len(piece) == 1 and is_han(piece)]
        self._openings = [piece for piece in pieces if len(piece) > 2 and piece.isascii() and piece.isalpha()]
        self._endings = [piece[2:] for piece in pieces if piece.startswith("##") and piece[2:].isalpha()]
        wordings = defaultdict(set)
        for note in notes:
            for span in note.spans:
                words = fold(note.text[span.start : span.end])
                wordings[_kind(words, span)].add(words)
        for label in names.keys() & {kind[0] for kind in wordings}:
            for name in names[label]:
                wordings[_kind(name, Span(0, len(name), label))].add(name)
        self._wordings = {kind: sorted(found) for kind, found in wordings.items()}

    def rewrite(self, note: AnnotatedNote) -> AnnotatedNote:
        habit = self._random.choice(_PUNCTUATION_HABITS) if self._random.random() < _NEW_PUNCTUATION else {}
        folded, text, spans, position = fold(note.text), "", [], 0
        for span in note.spans:
            between = folded[position : span.start].translate(str.maketrans(habit))
            text += self._vary_digits(self._estrange(between) or (" " if position < span.start else ""))
            words = self._vary_mention(folded[span.start : span.end], span)
            if _fuse(text[-1:], words[0]):
                text += " "  # Two words or two numbers must not fuse.
            spans.append(replace(span, start=len(text), end=len(text) + len(words)))
            text, position = text + words, span.end
        return AnnotatedNote(text + self._estrange(folded[position:]), tuple(spans))

    def _estrange(self, text: str) -> str:
        chance, chinese = self._random.random, any(map(is_han, text))

        def word(match: re.Match[str]) -> str:
            return self._strange_word(is_han(match[0][0])) if chance() < _STRANGE_WORD else match[0]

        def clause(match: re.Match[str]) -> str:
            if chance() >= _STRANGE_CLAUSE:
                return match[0]
            words = (self._strange_word(chinese) for _ in range(self._random.randint(1, 3)))
            return match[0] + ("" if chinese else " ").join(words) + match[0]

        return _PAUSE.sub(clause, _LONG_WORD.sub(word, text))

    def _strange_word(self, chinese: bool) -> str:
        if chinese:
            return "".join(self._random.choices(self._characters, k=2))
        return self._random.choice(self._openings) + "".join(
            self._random.choices(self._endings, k=self._random.randint(0, 2))
        )

    def _vary_mention(self, words: str, span: Span) -> str:
        if len(words) > 1 and self._random.random() < _SWAP:
            words = self._random.choice(self._wordings[_kind(words, span)])
        if len(words) > 6 and words.isalpha() and self._random.random() < _TYPO:
            lost = self._random.randrange(1, len(words))
            words = words[:lost] + words[lost + 1 :]
        return self._vary_digits(words)

    def _vary_digits(self, text: str) -> str:
        """Leading digits stay, so that a value keeps its size."""
        if self._random.random() >= _NEW_DIGIT:
            return text
        return _LATER_DIGIT.sub(lambda _: str(self._random.randrange(10)), text)


def _fuse(last: str, first: str) -> bool:
    pair = last + first
    return len(pair) == 2 and pair.isascii() and (pair.isalpha() or pair.isdigit())


def _kind(words: str, span: Span) -> tuple[object, ...]:
    """Mentions of one kind can stand in for each other. 中线居中 carries its own denial, so it stays."""
    denied = span.label == "SHIFT" and span.assertion is Assertion.ABSENT
    return span.label, any(map(is_han, words)), words[0].isdigit(), words[-1].isdigit(), denied and words
