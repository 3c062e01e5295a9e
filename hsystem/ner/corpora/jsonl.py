"""This project's JSON Lines: `{"text": ..., "spans": [{"start": ..., "end": ..., "label": ...}]}`."""

from hsystem.core.errors import InputError
from hsystem.core.spans import Span
from hsystem.ner.annotations import AnnotatedNote
from hsystem.ner.corpora.collector import Collector, Mark, assertion_named
from hsystem.ner.corpora.records import Record, json_lines, read_records
from hsystem.ner.corpora.source import Source

_VERSION = 1


def read(source: Source, collector: Collector) -> None:
    for record in read_records(source):
        version = record.optional("format_version", int)
        if version not in (None, _VERSION):
            raise InputError(f'{record.where}: only "format_version" {_VERSION} is known: upgrade hsystem')
        note = AnnotatedNote(record.get("text", str), (), record.id())
        collector.add(note, map(_mark, record.children("spans")))


def _mark(span: Record) -> Mark:
    assertion = span.optional("assertion", str)
    return Mark(
        span.where,
        [(span.get("start", int), span.get("end", int))],
        span.get("label", str),
        span.optional("text", str),
        None if assertion is None else assertion_named(assertion, span.where),
    )


def render(notes: list[AnnotatedNote]) -> bytes:
    return json_lines(
        {
            "format_version": _VERSION,
            **({"id": note.id} if note.id else {}),
            "text": note.text,
            "spans": [_fields(span, note.text) for span in note.spans],
        }
        for note in notes
    )


def _fields(span: Span, text: str) -> dict[str, object]:
    fields = {"start": span.start, "end": span.end, "label": span.label, "text": text[span.start : span.end]}
    return fields | ({"assertion": span.assertion} if span.assertion else {})
