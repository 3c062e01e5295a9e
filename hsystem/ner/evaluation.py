"""Strict span scores: a mention counts when its start, end and label all match."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from hsystem.core.spans import Span
from hsystem.ner.annotations import AnnotatedNote


@dataclass(slots=True)
class Counts:
    right: int = 0
    found: int = 0
    marked: int = 0

    @property
    def precision(self) -> float:
        return self.right / max(self.found, 1)

    @property
    def recall(self) -> float:
        return self.right / max(self.marked, 1)

    @property
    def f1(self) -> float:
        return 2 * self.right / max(self.found + self.marked, 1)

    def summary(self) -> dict[str, float]:
        shares = {"precision": self.precision, "recall": self.recall, "f1": self.f1}
        return {name: round(share, 4) for name, share in shares.items()} | {"mentions": self.marked}


class Mistake(NamedTuple):
    note: int  # Its place among the notes.
    kind: Literal["missed", "spurious"]
    start: int
    end: int
    label: str


@dataclass(slots=True)
class Evaluation:
    total: Counts = field(default_factory=Counts)
    by_label: dict[str, Counts] = field(default_factory=lambda: defaultdict(Counts))
    mistakes: list[Mistake] = field(default_factory=list)


def labels_of(notes: Sequence[AnnotatedNote]) -> list[str]:
    return sorted({span.label for note in notes for span in note.spans})


def evaluate(tag: Callable[[str], list[Span]], notes: Sequence[AnnotatedNote]) -> Evaluation:
    """Only the labels that the notes mark are scored: a file may leave the others unmarked."""
    scored, evaluation = set(labels_of(notes)), Evaluation()
    for number, note in enumerate(notes):
        marked, found = (
            {(span.start, span.end, span.label) for span in spans if span.label in scored}
            for spans in (note.spans, tag(note.text))
        )
        for span in sorted(marked | found):
            for counts in (evaluation.total, evaluation.by_label[span[2]]):
                counts.right += span in marked and span in found
                counts.found += span in found
                counts.marked += span in marked
            if (span in marked) != (span in found):
                evaluation.mistakes.append(Mistake(number, "missed" if span in marked else "spurious", *span))
    return evaluation
