"""Seeded rewrites of annotated notes, so that the tagger learns contexts and not only the words it was shown."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from random import Random

from hsystem.core.folding import fold, is_han
from hsystem.core.spans import Assertion, Span
from hsystem.ner.annotations import AnnotatedNote

_SWAP, _TYPO, _NEW_DIGIT, _NEW_PUNCTUATION = 0.2, 0.03, 0.3, 0.25
_PUNCTUATION_HABITS = ({",": " "}, {"。": ","}, {"、": ","}, {":": ""}, {"\n": " "}, {"\n": ","}, {";": ","}, {"。": "\n"})
_LATER_DIGIT = re.compile(r"(?<=[0-9.])[0-9]")


class Augmenter:
    """`names` adds words that no note uses, by label: the graph's drugs and diseases, for instance."""

    def __init__(self, notes: Iterable[AnnotatedNote], names: Mapping[str, Sequence[str]], random: Random) -> None:
        self._random = random
        wordings = defaultdict(set)
        for note in notes:
            for span in note.spans:
                words = fold(note.text[span.start : span.end])
                wordings[_kind(words, span)].add(words)
        for label, label_names in names.items():
            for name in label_names:
                wordings[_kind(name, Span(0, len(name), label))].add(name)
        self._wordings = {kind: sorted(found) for kind, found in wordings.items()}

    def rewrite(self, note: AnnotatedNote) -> AnnotatedNote:
        habit = self._random.choice(_PUNCTUATION_HABITS) if self._random.random() < _NEW_PUNCTUATION else {}
        folded, text, spans, position = fold(note.text), "", [], 0
        for span in note.spans:
            between = folded[position : span.start].translate(str.maketrans(habit))
            text += self._vary_digits(between or (" " if position < span.start else ""))
            words = self._vary_mention(folded[span.start : span.end], span)
            if text[-1:].isalnum() and text[-1].isascii() and text[-1].isdigit() == words[0].isdigit():
                text += " "  # Two words or two numbers must not fuse.
            spans.append(replace(span, start=len(text), end=len(text) + len(words)))
            text, position = text + words, span.end
        return AnnotatedNote(text + folded[position:], tuple(spans))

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


def _kind(words: str, span: Span) -> tuple[object, ...]:
    """Mentions of one kind can stand in for each other. 中线居中 carries its own denial, so shifts keep their status."""
    denied = span.label == "SHIFT" and span.assertion is Assertion.ABSENT
    return span.label, any(map(is_han, words)), words[0].isdigit(), words[-1].isdigit(), denied and words
