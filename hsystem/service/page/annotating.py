"""What a worker process does for Annotate: it reads a file of notes, and tags them with its doubts."""

import re
from collections.abc import Sequence
from pathlib import Path

from pydantic_core import to_json

from hsystem.advisor import Advisor
from hsystem.batch.archives import TABLES, open_archive
from hsystem.batch.survey import Survey, note_text
from hsystem.core import jsonl
from hsystem.core.errors import InputError, located
from hsystem.core.results import Language
from hsystem.core.spans import ATTRIBUTE_OF, ATTRIBUTES, Span
from hsystem.core.tables import is_blank
from hsystem.kg.graph import KnowledgeGraph
from hsystem.ner.corpora import read_corpus
from hsystem.ner.corpora.formats import SUFFIXES, detect
from hsystem.ner.corpora.jsonl import span_fields
from hsystem.ner.corpora.records import read_records
from hsystem.ner.corpora.source import CorpusFile
from hsystem.notes.files import read_file
from hsystem.notes.note import Note
from hsystem.service.jobs import Reply
from hsystem.service.page.refusals import file_refusal
from hsystem.service.page.wording import PageWording

MOST_NOTES = 5_000
_READERS_DOUBTS = ("unsure", "cue", "similarity", "ambiguous")  # The others are the writer's, or about time.
_PLACE = re.compile(r"\b(?:line|row) ([0-9]+)")

Opened = dict[str, object]


def notes(advisor: Advisor, path: Path, lang: Language) -> Reply:
    """Annotations in any format that `ner train` reads, a table or JSON Lines of notes, or one note's file."""
    words = PageWording(advisor.graph, lang)
    try:
        opened, remarks = _annotated(path) or _rows(path, advisor.graph) or _single(path, words)
    except _Worded:
        raise
    except InputError as error:
        # The readers say what is wrong in English only.
        place = _PLACE.search(str(error))
        refusal = words.phrase("refused_notes_at", line=place[1]) if place else words.phrase("refused_notes")
        cause = str(error).replace(str(path), "the file").replace(path.name, "the file").partition(": name each")[0]
        raise InputError(f"{refusal} ({cause})" if lang == "en" else refusal) from None
    if len(opened) > MOST_NOTES:
        raise InputError(words.phrase("refused_notes_count", most=f"{MOST_NOTES:,}"))
    adapted = remarks if lang == "en" else [words.phrase("notes_adapted")] * bool(remarks)
    return Reply(to_json({"notes": opened, "remarks": adapted}))


class _Worded(InputError):
    """Already in the page's language."""


def _annotated(path: Path) -> tuple[list[Opened], list[str]] | None:
    source = CorpusFile(path)
    format = detect(source) if path.suffix in SUFFIXES - set(TABLES) else None
    if not format or (format == "jsonl" and not any("spans" in record.fields for record in read_records(source))):
        return None
    corpus = read_corpus(path, format, unchecked=True)
    return [
        {"id": one.id, "text": one.text, "spans": [span_fields(s, one.text) for s in one.spans], "checked": one.checked}
        for one in corpus.notes
    ], corpus.remarks


def _rows(path: Path, graph: KnowledgeGraph) -> tuple[list[Opened], list[str]] | None:
    if path.suffix not in (*TABLES, *jsonl.SUFFIXES):
        return None
    survey, opened = Survey(open_archive(path)), list[Opened]()
    columns, id_column = survey.text_columns((), graph), survey.id_column(None)
    for row in survey.rows():
        text, name = note_text(row, columns), row.cells.get(id_column or "")
        with located(f"row {row.number}"):
            if row.error or not (isinstance(text, str) or is_blank(text)):
                raise InputError(row.error or "the note is not text")
            if not is_blank(text):
                opened.append({"id": "" if name is None else str(name), "text": Note(str(text)).text})
    if not opened:
        raise InputError('no row has a note under "text"')
    empty = survey.count - len(opened)
    return opened, [f"rows left out for want of a note: {empty:,}"] * bool(empty)


def _single(path: Path, words: PageWording) -> tuple[list[Opened], list[str]]:
    try:
        return [{"id": "", "text": Note(read_file(path).text).text}], []
    except InputError as error:
        raise _Worded(str(file_refusal(error, words))) from None


def spans(advisor: Advisor, texts: Sequence[str]) -> Reply:
    return Reply(to_json({"labels": advisor.tagger.card.labels, "spans": [_tagged(advisor, text) for text in texts]}))


def _tagged(advisor: Advisor, text: str) -> list[Opened]:
    """Each span has a doubt, from 0 to 1."""
    try:
        tagged, result = advisor.read(text)
    except InputError:  # Annotations may hold a note too long to plan, which can still be corrected.
        return []
    doubted = [one for found in result.findings.values() if found.doubt in _READERS_DOUBTS for one in found.evidence]
    ends = {quote.end for quote in doubted}
    return [span_fields(span, text) | {"doubt": 1.0 if span.end in ends else _doubt(span)} for span in tagged]


def _doubt(span: Span) -> float:
    """Twice the probability that its least sure attribute is another, so that a toss-up is 1."""
    beliefs, least = span.beliefs or {}, 1.0
    for attribute in {ATTRIBUTE_OF[value] for value in beliefs}:
        rivals = [beliefs.get(value, 0.0) for value in ATTRIBUTES[attribute][1:]]
        least = min(least, max(*rivals, 1 - sum(rivals)))
    return round(min(2 * (1 - least), 1.0), 2)
