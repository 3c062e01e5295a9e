"""brat standoff: a .txt and an .ann file for each note. An assertion is an attribute named `Assertion`.

Several attribute values are joined with a plus: `denied+history`.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from hsystem.core.errors import InputError
from hsystem.ner.annotations import AnnotatedNote
from hsystem.ner.corpora.collector import Collector, Mark, attribute_words, read_attributes
from hsystem.ner.corpora.source import CorpusFile

_SPAN = re.compile(r"(T\S*)\t(\S+) (\d{1,18} \d{1,18}(?:;\d{1,18} \d{1,18})*)(?:\t(.*))?")
_ASSERTION = re.compile(r"[AM]\S*\tAssertion (T\S*) (\S+)\s*")
_OTHER = re.compile(r"[AEMNR#*]\S*\t")
_FILE_NAME = re.compile(r"\w[\w.-]{0,49}")


def read(source: CorpusFile, collector: Collector) -> None:
    standoff = CorpusFile(source.path.with_suffix(".ann"))
    spans, assertions = [], {}
    for number, line in enumerate(standoff.lines, 1):
        if span := _SPAN.fullmatch(line):
            spans.append((standoff.at(number), span))
        elif attribute := _ASSERTION.fullmatch(line):
            assertions[attribute[1]] = attribute[2].lower().split("+"), standoff.at(number)
        elif _OTHER.match(line):
            collector.counts["relations, events, attributes and comments left out"] += 1
        elif line.strip():
            raise InputError(f"{standoff.at(number)}: this is not brat: write 'T1<tab>LABEL start end<tab>words'")
    text = CorpusFile(source.path.with_suffix(".txt")).text
    breaks, marks = set(_line_breaks(text)), []
    for where, span in spans:
        fragments = [(int(start), int(end)) for start, end in map(str.split, span[3].split(";"))]
        joins_lines = all((before[1], after[0]) in breaks for before, after in pairwise(fragments))
        words, line = assertions.get(span[1], ([], where))
        attributes = read_attributes(words, span[2], line) if words else None
        marks.append(Mark(where, fragments, span[2], span[4], attributes, joins_lines))
    collector.add(AnnotatedNote(text, (), source.path.stem), marks)


def _line_breaks(text: str) -> list[tuple[int, int]]:
    """Runs of whitespace that end a line: brat stores a mention that crosses one as fragments."""
    return [run.span() for run in re.finditer(r"\s+", text) if run[0].splitlines() != [run[0]]]


def render(notes: list[AnnotatedNote]) -> dict[str, bytes]:
    files = {}
    for name, note in zip(_names(notes), notes, strict=True):
        # Reading drops one byte-order mark, which must not be a character that the offsets count.
        files[f"{name}.txt"] = note.text.encode("utf_8_sig" if note.text.startswith("\ufeff") else "utf_8")
        files[f"{name}.ann"] = "".join(_lines(note)).encode()
    return files


def _names(notes: list[AnnotatedNote]) -> list[str]:
    """The ids, if they can be file names on any system; otherwise numbers."""
    ids = [note.id for note in notes]
    if all(map(_FILE_NAME.fullmatch, ids)) and len(set(map(str.casefold, ids))) == len(ids):
        return ids
    return [f"note-{number:0{len(str(len(ids)))}}" for number in range(1, len(ids) + 1)]


def _lines(note: AnnotatedNote) -> Iterator[str]:
    for number, span in enumerate(note.spans, 1):
        cuts = [span.start + edge for run in _line_breaks(note.text[span.start : span.end]) for edge in run]
        edges = [span.start, *cuts, span.end]
        fragments = [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if start < end]
        offsets = ";".join(f"{start} {end}" for start, end in fragments)
        yield f"T{number}\t{span.label} {offsets}\t{' '.join(note.text[start:end] for start, end in fragments)}\n"
        if span.assertion:
            yield f"A{number}\tAssertion T{number} {'+'.join(attribute_words(span))}\n"
