"""Strict span scores: a mention counts when its start, end and label all match."""

from collections.abc import Callable, Iterable

from hsystem.core.spans import Span
from hsystem.ner.annotations import AnnotatedNote


def span_scores(tag: Callable[[str], list[Span]], notes: Iterable[AnnotatedNote]) -> dict[str, float]:
    right = found = marked = asserted_right = 0
    for note in notes:
        wanted = {(span.start, span.end, span.label): span.assertion for span in note.spans}
        marked += len(wanted)
        for span in tag(note.text):
            key = (span.start, span.end, span.label)
            found += 1
            right += key in wanted
            asserted_right += key in wanted and wanted[key] == span.assertion
    shares = {
        "precision": (right, found),
        "recall": (right, marked),
        "f1": (2 * right, found + marked),
        "assertion_accuracy": (asserted_right, right),
    }
    return {name: round(part / max(whole, 1), 4) for name, (part, whole) in shares.items()}
