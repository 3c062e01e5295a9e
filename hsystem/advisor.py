"""The one Python API: a note or a record in, a result out."""

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import get_args

from hsystem.core.errors import InputError
from hsystem.core.record import Document, Record
from hsystem.core.resources import MODEL
from hsystem.core.results import DocumentRead, FilePart, Language, Result, Value
from hsystem.core.spans import Span
from hsystem.findings.corrections import parse_corrections
from hsystem.findings.extraction import Extractor, Qualify, Stages
from hsystem.findings.record.events import with_scan_hours
from hsystem.findings.record.reading import ReadRecord, RecordReader
from hsystem.findings.state import Findings
from hsystem.kg.graph import KnowledgeGraph
from hsystem.kg.similarity import Similarity
from hsystem.kg.sources import load_graph
from hsystem.kg.vectors import VECTORS, Vectors
from hsystem.ner.card import BASE
from hsystem.ner.revision import Revision, with_room_for
from hsystem.ner.tagger import Tagger
from hsystem.notes.note import Note
from hsystem.reasoning.course.changes import changes
from hsystem.reasoning.course.clocks import clocks
from hsystem.reasoning.course.trends import trends
from hsystem.reasoning.reasoner import reason
from hsystem.reasoning.risks import estimate_risks, load_models
from hsystem.reasoning.unread import name_unread
from hsystem.reasoning.wording import Wording


class Advisor:
    """Loads the graph and the tagger once. Safe to share between threads."""

    def __init__(
        self,
        guideline: str = "aha",
        model: str | Path | None = None,
        ontology: Sequence[str | Path] = (),
        endpoint: str | None = None,
        *,
        risk_models: Sequence[str | Path] = (),
        threads: int | None = None,
    ) -> None:
        """`ontology` are Turtle overlays. With `endpoint`, the graph comes from that SPARQL store.

        `risk_models` are folders from `hsystem risk train`, whose estimates are added to each result.
        `threads` share a note's tagging, and the notes of `plan_many`: give 1 where each core has a process of its own.
        """
        folder = Path(model or MODEL)
        overlays = [ontology] if isinstance(ontology, str | Path) else ontology
        with ThreadPoolExecutor(1) as beside:
            tagger = beside.submit(Tagger, folder, threads)
            self.graph = KnowledgeGraph(guideline, load_graph([Path(path) for path in overlays], endpoint))
        self.tagger = tagger.result()
        self.graph.source.check_labels(self.tagger.card.labels)
        # A model that was taught no links, as none of format version 1 was, borrows the shipped model's.
        self._shipped = None if self.tagger.card.links else Tagger(MODEL, threads)
        self._base = Tagger(folder / BASE, threads) if self.tagger.card.taught else None
        self._labels_read = {
            label for concept in self.graph.terminology.concepts.values() for label in concept.mentioned_as
        }
        self.vectors = Vectors.read(folder / VECTORS)
        self.extractor = Extractor(self.graph, Similarity(self.graph.terminology.concepts.values(), self.vectors))
        self._reader = RecordReader(self.extractor, self._stages)
        folders = [risk_models] if isinstance(risk_models, str | Path) else risk_models
        self.risk_models = load_models(folders, self.graph)

    def plan(
        self,
        text: Record,
        *,
        lang: Language | None = None,
        findings: Mapping[str, object] | None = None,
        unread: Sequence[FilePart] = (),
    ) -> Result:
        """`text` is a note, or a list of one patient's documents in any order.

        `lang` defaults to the note's language. `findings` answer questions, or replace what the note says.
        `unread` are the parts of the note's file that `read_file` could not read, for the result to name.
        """
        return self.explain(text, lang=lang, findings=findings, unread=unread)[1]

    def read(
        self,
        text: str,
        *,
        lang: Language | None = None,
        findings: Mapping[str, object] | None = None,
        unread: Sequence[FilePart] = (),
    ) -> tuple[list[Span], Result]:
        """`plan`, with the tagger's spans beside the result."""
        record, result = self.explain(text, lang=lang, findings=findings, unread=unread)
        _, stages = record.documents[0]
        return with_room_for(self.added_spans(text), stages.note.layout.spans_in_original(stages.spans)), result

    def added_spans(self, text: str) -> list[Span]:
        """The mentions of the labels that retraining added. They may overlap those that findings are read from."""
        if self._base is None:
            return []
        return [span for span in self.tagger.tag(text) if span.label not in self._base.card.labels]

    def explain(
        self,
        text: Record,
        *,
        lang: Language | None = None,
        findings: Mapping[str, object] | None = None,
        unread: Sequence[FilePart] = (),
    ) -> tuple[ReadRecord, Result]:
        """`plan`, with each stage of reading beside the result."""
        if lang not in (None, *get_args(Language)):
            raise InputError("lang must be zh or en")
        corrections = parse_corrections(findings, self.graph) if findings else {}
        record = self._reader.read(text)
        found = with_scan_hours(record, record.state(self.graph, corrections), self.graph)
        result = reason(found, self.graph, lang or record.language, self.vectors, self.tagger.version)
        risks = [risk for model in self.risk_models for risk in estimate_risks(model, result, self.graph)]
        given = [(entry, entry.source) for entry in record.entries if isinstance(entry.source, Document)]
        parts = [*unread, *(part for _, document in given for part in document.unread)]
        documents = [
            DocumentRead(document=one.number, name=document.name, time=one.period and str(one.period), past=one.is_past)
            for one, document in given
            if len(given) > 1 or one.period
        ]
        named = name_unread(parts, Wording(self.graph, result.language))
        course = self._course(record, found, result, corrections) if documents or len(record.entries) > 1 else {}
        return record, result.model_copy(update={"risks": risks, "unread": named, "documents": documents, **course})

    def _course(
        self, record: ReadRecord, found: Findings, result: Result, corrections: Mapping[str, Value]
    ) -> dict[str, object]:
        words = Wording(self.graph, result.language)
        course: dict[str, object] = {"clocks": list(clocks(record, found, result, words))}
        if len(record.entries) > 1:
            course["trends"] = list(trends(record, found, words))
        present = [rank for rank, entry in enumerate(record.entries) if entry.stages and not entry.is_past]
        if len(present) > 1:
            # The user's answers hold in both plans, so that what differs is the newest document's doing.
            earlier = self._reader.of(record.entries[: present[-1]]).state(self.graph, corrections)
            course["changes"] = changes(reason(earlier, self.graph, result.language, self.vectors), result, words)
        return course

    def _stages(self, text: str) -> Stages:
        note = Note(text)
        return self.extractor.stages(note, *self.tag(note))

    def tag(self, note: Note) -> tuple[list[Span], Qualify]:
        """The spans in the note's view, and what gives them their attributes and links."""
        own = self.tagger.read(note.layout)
        tagging = Revision(self._base.read(note.layout), own, self._labels_read) if self._base else own
        if self._shipped is None:
            return tagging.spans, tagging.qualify
        return tagging.spans, partial(self._shipped.read(note.layout).qualify_for, tagging.qualify)

    def plan_many(
        self, texts: Iterable[Record], *, lang: Language | None = None, findings: Mapping[str, object] | None = None
    ) -> list[Result]:
        """One result for each note, in order, the same as `plan` gives."""
        if isinstance(texts, str):
            raise InputError("plan_many takes a list of notes; for one note, call plan")
        # The network runs without Python's lock, so one note is tagged while another is reasoned about.
        with ThreadPoolExecutor(self.tagger.thread_count) as threads:
            return list(threads.map(partial(self.plan, lang=lang, findings=findings), texts))


@cache
def _default_advisor() -> Advisor:
    return Advisor()


def plan(text: Record, *, lang: Language | None = None, findings: Mapping[str, object] | None = None) -> Result:
    """`Advisor().plan`, with one advisor kept for the life of the process."""
    return _default_advisor().plan(text, lang=lang, findings=findings)
