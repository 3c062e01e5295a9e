"""This project's JSON Lines: `{"text": ..., "spans": [{"start": ..., "end": ..., "label": ...}]}`."""

from hsystem.core.errors import InputError
from hsystem.core.spans import LINKS, Link, Span
from hsystem.ner.annotations import AnnotatedNote
from hsystem.ner.corpora.collector import Collector, Mark, read_attributes
from hsystem.ner.corpora.records import JsonObject, json_lines, read_records
from hsystem.ner.corpora.source import CorpusFile

_VERSION = 2


def read(source: CorpusFile, collector: Collector) -> None:
    for record in read_records(source):
        version = record.optional("format_version", int)
        if version not in (None, 1, _VERSION):
            raise InputError(f'{record.where}: "format_version" is newer than {_VERSION}: upgrade hsystem')
        note = AnnotatedNote(
            record.get("text", str), (), record.id(), checked=record.fields.get("checked") is not False
        )
        collector.add(note, map(_mark, record.children("spans")))


def _mark(span: JsonObject) -> Mark:
    label, links = span.get("label", str), JsonObject(span.where, span.optional("links", dict) or {})
    words, assertion = span.optional("attributes", list), span.optional("assertion", str)
    if words is None and assertion is not None:
        words = [assertion]
    if not links.fields.keys() <= LINKS.keys():
        raise InputError(f"{span.where}: a link's kind is unknown: use one of {', '.join(LINKS)}")
    return Mark(
        span.where,
        [(span.get("start", int), span.get("end", int))],
        label,
        span.optional("text", str),
        None if words is None else read_attributes(words, label, span.where),
        links=tuple(Link(kind, links.get(kind, int)) for kind in links.fields),
    )


def render(notes: list[AnnotatedNote]) -> bytes:
    return json_lines(
        {
            "format_version": _VERSION,
            **({"id": note.id} if note.id else {}),
            "text": note.text,
            "spans": [span_fields(span, note.text) for span in note.spans],
        }
        for note in notes
    )


def span_fields(span: Span, text: str) -> dict[str, object]:
    fields = {"start": span.start, "end": span.end, "label": span.label, "text": text[span.start : span.end]}
    if span.attributes is not None:
        fields |= {"assertion": span.assertion, "attributes": sorted(span.attributes)}
    return fields | ({"links": dict(span.links)} if span.links else {})
