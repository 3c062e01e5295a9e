"""doccano's JSON Lines, from sequence-labelling projects and from relation projects."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace

from hsystem.core.errors import InputError
from hsystem.ner.annotations import AnnotatedNote
from hsystem.ner.corpora.collector import Collector, Mark
from hsystem.ner.corpora.records import JsonObject, as_record, json_lines, read_records
from hsystem.ner.corpora.source import CorpusFile

SPAN_KEYS = ("entities", "label", "labels")
_PARTS = ("start_offset", "end_offset", "label")
_CRLF_KEY = "crlf_length"  # Ours; doccano keeps it as metadata.
_GAP, _INSIDE_WORD = re.compile(r"[\s,;:，。；：、]"), re.compile("(?<=[A-Za-z])[A-Za-z]|(?<=[0-9])[0-9]")


def read(source: CorpusFile, collector: Collector) -> None:
    for record in read_records(source):
        text = record.get("data" if "data" in record.fields and "text" not in record.fields else "text", str)
        marks = list(_marks(record))
        if (shifted := _past_carriage_returns(marks, text)) != marks and _counts_crlf_once(
            record, text, marks, shifted
        ):
            collector.counts["notes whose offsets count CRLF as one character"] += 1
            marks = shifted
        collector.add(AnnotatedNote(text, (), record.id()), marks)
        collector.counts["relations left out"] += len(record.optional("relations", list) or [])


def _past_carriage_returns(marks: list[Mark], text: str) -> list[Mark]:
    breaks = [at - number for number, at in enumerate(_crlf_places(text))]
    return [
        replace(mark, fragments=[(a + bisect_left(breaks, a), b + bisect_left(breaks, b)) for a, b in mark.fragments])
        for mark in marks
    ]


def _counts_crlf_once(record: JsonObject, text: str, marks: list[Mark], shifted: list[Mark]) -> bool:
    """doccano's editor does, and a script that writes its format does not. The spans quote no text to tell which.

    So take the count that fits the words better. In a tie, a numeric id shows an export from doccano.
    """
    if record.fields.get(_CRLF_KEY) == 1:
        return True
    lead = _misfits(marks, text) - _misfits(shifted, text)
    return lead > 0 if lead else isinstance(record.fields.get("id"), int)


def _misfits(marks: list[Mark], text: str) -> int:
    """The edges that lie outside the text, on a space or a stop, or inside a word."""
    return sum(
        sum(bool(_GAP.match(text, at)) for at in (start, end - 1))
        + sum(bool(_INSIDE_WORD.match(text, at)) for at in (start, end))
        if 0 <= start < end <= len(text)
        else 2
        for mark in marks
        for start, end in mark.fragments
    )


def _crlf_places(text: str) -> list[int]:
    return [match.start() for match in re.finditer("\r\n", text)]


def _marks(record: JsonObject) -> Iterator[Mark]:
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
    return json_lines(map(_record, notes))


def _record(note: AnnotatedNote) -> dict[str, object]:
    """With offsets as doccano's editor counts them."""
    breaks = _crlf_places(note.text)
    spans = [[*(at - bisect_left(breaks, at) for at in (span.start, span.end)), span.label] for span in note.spans]
    return {
        **({"id": note.id} if note.id else {}),
        "text": note.text,
        "label": spans,
        **({_CRLF_KEY: 1} if breaks else {}),
    }
