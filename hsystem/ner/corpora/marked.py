"""The project's own notes, with their mentions marked in place."""

from hsystem.core.errors import InputError
from hsystem.ner.annotations import parse_annotations
from hsystem.ner.corpora.collector import Collector, Mark
from hsystem.ner.corpora.source import CorpusFile


def recognises(source: CorpusFile) -> bool:
    return source.text.lstrip().startswith("hsystem-annotations")


def read(source: CorpusFile, collector: Collector) -> None:
    try:
        notes = list(parse_annotations("\n".join(source.lines), source.path))
    except RecursionError:
        raise InputError(f"{source.path}: a note's findings are nested too deeply: flatten them") from None
    for number, note in enumerate(notes, 1):
        where = f"{source.path}, note {number}"
        collector.add(
            note, (Mark(where, [(s.start, s.end)], s.label, None, s.attributes, links=s.links) for s in note.spans)
        )
