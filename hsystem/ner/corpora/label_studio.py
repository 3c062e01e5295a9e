"""Label Studio's JSON export. An assertion is a per-region choice named `assertion`."""

import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate

from hsystem.core.errors import InputError
from hsystem.ner.annotations import AnnotatedNote
from hsystem.ner.corpora.collector import Collector, Mark, attribute_words, quote_matches, read_attributes
from hsystem.ner.corpora.records import JsonObject, read_records
from hsystem.ner.corpora.source import CorpusFile

_MOST_COLLAPSED = 1000  # Characters in one span. It bounds the work on a span with wild offsets.


def read(source: CorpusFile, collector: Collector) -> None:
    for task in read_records(source):
        data = task.child("data")
        text = _text(data)
        annotations = task.children("annotations") if "annotations" in task.fields else []
        done = [each for each in annotations if not each.fields.get("was_cancelled")]
        if not done:  # Unlike a note with no mentions, this one has not been looked at.
            collector.counts["tasks left out as not annotated"] += 1
            continue
        collector.counts["further annotations of a task left out"] += len(done) - 1
        chosen = next((each for each in done if each.fields.get("ground_truth")), done[-1])
        marks = list(_marks(chosen.children("result"), text, collector))
        placed = _in_code_points(marks, text, collector)
        collector.add(AnnotatedNote(text, (), data.id()), (_respaced(mark, text) for mark in placed))


def _text(data: JsonObject) -> str:
    """The labelling configuration names the field, so it need not be "text"."""
    strings = [key for key, value in data.fields.items() if isinstance(value, str) and key != "id"]
    if "text" not in data.fields and len(strings) == 1:
        data = JsonObject(data.where, {"text": data.fields[strings[0]]})
    return data.get("text", str)


def _marks(results: list[JsonObject], text: str, collector: Collector) -> Iterator[Mark]:
    assertions = {
        result.id(): (result.child("value").get("choices", list), result.where)
        for result in results
        if result.fields.get("from_name") == "assertion" and result.id()
    }
    # The editor quotes a line break as a backslash and an n.
    escapes_breaks = "\\n" not in text
    for result in results:
        if result.fields.get("type", "labels") != "labels":
            collector.counts["relations and choices left out"] += result.fields.get("from_name") != "assertion"
            continue
        value = result.child("value")
        quote = value.optional("text", str)
        if quote and escapes_breaks:
            quote = quote.replace("\\n", "\n")
        fragments = [(value.get("start", int), value.get("end", int))]
        for label in value.get("labels", list) or [""]:
            name = JsonObject(result.where, {"label": label}).get("label", str)
            words, where = assertions.get(result.id(), ([], ""))
            yield Mark(result.where, fragments, name, quote, read_attributes(words, name, where) if words else None)


def _in_code_points(marks: list[Mark], text: str, collector: Collector) -> list[Mark]:
    """Versions differ in what they count, so take the unit under which more of a task's quotes match."""
    if max(text, default="") <= "\uffff":
        return marks
    units = accumulate((1 + (character > "\uffff") for character in text), initial=0)
    points = {unit: point for point, unit in enumerate(units)}
    converted = [
        replace(mark, fragments=[(points.get(start, -1), points.get(end, -1)) for start, end in mark.fragments])
        for mark in marks
    ]
    lead = _matches(converted, text) - _matches(marks, text)
    if lead > 0:
        collector.counts["notes whose offsets were converted from UTF-16"] += 1
        return converted
    for mark, other in zip(marks, converted, strict=True):
        if lead == 0 and mark.quote is None and mark != other:
            raise InputError(f'{mark.where}: the offsets may be UTF-16 or code points: export with each span\'s "text"')
    return marks


def _matches(marks: list[Mark], text: str) -> int:
    respaced = (_respaced(mark, text) for mark in marks)
    return sum(mark.quote is not None and quote_matches(text, mark.fragments, mark.quote) for mark in respaced)


def _respaced(mark: Mark, text: str) -> Mark:
    """The editor quotes a span as a browser shows it, with each run of whitespace as one space."""
    ((start, end),) = mark.fragments
    if (
        mark.quote
        and end - start <= len(mark.quote) + _MOST_COLLAPSED
        and text[start:end].split() == mark.quote.split()
    ):
        return replace(mark, quote=text[start:end])
    return mark


def render(notes: list[AnnotatedNote]) -> bytes:
    tasks = [
        {
            "data": {**({"id": note.id} if note.id else {}), "text": note.text},
            "annotations": [{"result": list(_results(note))}],
        }
        for note in notes
    ]
    return (json.dumps(tasks, ensure_ascii=False, indent=1) + "\n").encode()


def _results(note: AnnotatedNote) -> Iterator[dict[str, object]]:
    for number, span in enumerate(note.spans, 1):
        region = {"id": f"span{number}", "to_name": "text"}
        value = {"start": span.start, "end": span.end, "text": note.text[span.start : span.end]}
        yield {**region, "from_name": "label", "type": "labels", "value": value | {"labels": [span.label]}}
        if span.assertion:
            choice = value | {"choices": attribute_words(span)}
            yield {**region, "from_name": "assertion", "type": "choices", "value": choice}
