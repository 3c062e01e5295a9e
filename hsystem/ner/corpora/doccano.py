"""doccano's JSON Lines, from sequence-labelling projects and from relation projects."""

from collections.abc import Iterator

from hsystem.core.errors import InputError
from hsystem.ner.annotations import AnnotatedNote
from hsystem.ner.corpora.collector import Collector, Mark
from hsystem.ner.corpora.records import Record, as_record, json_lines, read_records
from hsystem.ner.corpora.source import Source

SPAN_KEYS = ("entities", "label", "labels")
_PARTS = ("start_offset", "end_offset", "label")


def read(source: Source, collector: Collector) -> None:
    for record in read_records(source):
        collector.add(AnnotatedNote(record.get("text", str), (), record.id()), _marks(record))
        collector.counts["relations left out"] += len(record.optional("relations", list) or [])


def _marks(record: Record) -> Iterator[Mark]:
    key = next((key for key in SPAN_KEYS if key in record.fields), "label")
    for number, item in enumerate(record.get(key, list), 1):
        where = f'{record.where}, item {number} of "{key}"'
        if isinstance(item, list) and len(item) == len(_PARTS):
            item = dict(zip(_PARTS, item, strict=True))
        elif not isinstance(item, dict):
            raise InputError(f"{where}: this is not a span: write it as [start, end, label]")
        span = as_record(item, where)
        yield Mark(where, [(span.get("start_offset", int), span.get("end_offset", int))], span.get("label", str))


def render(notes: list[AnnotatedNote]) -> bytes:
    return json_lines(
        {
            **({"id": note.id} if note.id else {}),
            "text": note.text,
            "label": [[span.start, span.end, span.label] for span in note.spans],
        }
        for note in notes
    )
