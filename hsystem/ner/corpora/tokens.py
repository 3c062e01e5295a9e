"""For formats that hold tokens and not offsets."""

from collections.abc import Iterator

from hsystem.core.spans import Span
from hsystem.ner.annotations import AnnotatedNote


def pieces(note: AnnotatedNote) -> Iterator[tuple[str, Span | None]]:
    """The note cut at the edges of its spans, so that no token can straddle one."""
    end = 0
    for span in note.spans:
        yield note.text[end : span.start], None
        yield note.text[span.start : span.end], span
        end = span.end
    yield note.text[end:], None
