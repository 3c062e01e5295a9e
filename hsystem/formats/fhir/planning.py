"""A record's plan: its documents and coded entries go to the advisor, and all that was not read is named."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from typing import Protocol

from hsystem.core import record as entries
from hsystem.core.record import Coded, Document
from hsystem.core.results import Alert, FilePart, PartKind, Result, Value
from hsystem.formats.fhir.coded import read_fact
from hsystem.formats.fhir.coded.conditions import is_wish, wishes_in
from hsystem.formats.fhir.coded.statements import Gap, Said
from hsystem.formats.fhir.documents import Paper
from hsystem.formats.fhir.illness import Illness, present_illness
from hsystem.formats.fhir.record import Record
from hsystem.formats.fhir.terminology import CodeBook, terminology_of
from hsystem.kg.graph import KnowledgeGraph

_OLDEST = 115


class Planner(Protocol):
    def __call__(self, text: entries.Record, /, *, unread: Sequence[FilePart] = ...) -> Result: ...


def plan_record(record: Record, plan: Planner, graph: KnowledgeGraph) -> Result:
    if not record.papers:
        return plan(record.text, unread=record.unread)
    terms = terminology_of(graph)
    illness = present_illness(record, lambda papers: plan(_documents(papers)).scope == "ich")
    said: list[Said] = [*_who(record), *_unread(record, illness), *_directives(record, terms)]
    said += [one for paper in illness.earlier for one in _what_lasts(paper, plan, terms)]
    said += [one for fact in record.facts for one in read_fact(fact, illness, terms)]
    unread = [*record.unread, *(part for paper in illness.earlier for part in paper.unread)]
    unread += _by_kind(one for one in said if isinstance(one, Gap))
    given: list[Document | Coded] = [*_documents(illness.papers), *(one for one in said if isinstance(one, Coded))]
    result = plan(given, unread=unread)
    result = result.model_copy(update={"unread": sorted(result.unread, key=lambda part: bool(part.names))})
    if record.has_died:
        alert = Alert(alert="deceased", text=graph.phrases.texts["deceased"][result.language], findings=[])
        return result.model_copy(update={"alerts": [alert], "plan": [], "questions": [], "changes": [], "clocks": []})
    return result


def codes_a_bleed(record: Record, graph: KnowledgeGraph) -> bool:
    illness, terms = present_illness(record, lambda _: False), terminology_of(graph)
    said = (one for fact in record.facts for one in read_fact(fact, illness, terms))
    return any(isinstance(one, Coded) and one.findings.get("ich") and one.doubt != "outdated" for one in said)


def _documents(papers: Iterable[Paper]) -> list[Document]:
    return [Document(paper.text, paper.time, paper.name, paper.unread) for paper in papers]


def _who(record: Record) -> Iterator[Coded]:
    if not record.patient:
        return
    name, patient = record.patient
    if patient.gender in ("male", "female"):
        yield Coded(name, patient.gender, {"sex": patient.gender})
    if patient.birth_date:
        day = record.written or date.today()
        # A year or a month alone counts as its end: the younger age is the safer.
        year, *birthday = (*map(int, patient.birth_date.split("-")), 31, 31)[:3]
        if day.year - _OLDEST <= year <= day.year:  # Registries put a placeholder for an unknown birth.
            age = max(day.year - year - ([day.month, day.day] < birthday), 0)
            yield Coded(name, str(age), {"age": age})  # The date of birth is not copied out.


def _unread(record: Record, illness: Illness) -> Iterator[Gap]:
    yield from (Gap("document", paper.name) for paper in record.papers if paper.fault)
    yield from (Gap("resource", name) for name in record.others)
    yield from (Gap("time", paper.name) for paper in illness.earlier if not paper.time)
    for paper in record.papers:
        if paper.missing_results and illness.holds(paper.time):
            yield from (Gap("resource", name) for name in paper.missing_results)
    # Documents of any age may hold a wish or an allergy; only old results can be done without.
    yield from (Gap("search", cut.name) for cut in record.cuts if cut.has_documents or illness.holds(cut.reaches))


def _directives(record: Record, terms: CodeBook) -> Iterator[Coded]:
    """A form is often only a scan, and then its type is all that can be read."""
    for paper in record.papers:
        if wishes := wishes_in(paper.kind, terms):
            yield Coded(paper.name, paper.title, wishes, doubt="unconfirmed")


def _what_lasts(paper: Paper, plan: Planner, terms: CodeBook) -> Iterator[Coded]:
    """Of another episode: diseases and allergies; and drugs and wishes, which may have changed since."""
    for key, finding in plan(paper.text).findings.items():
        concept, value = terms.graph.terminology.concepts[key], finding.value
        may_change = "DRUG" in concept.mentioned_as or is_wish(concept, terms)
        if finding.evidence and (key == "allergies" or (value is True and (concept.is_lasting or may_change))):
            values: dict[str, Value] = {key: value}
            yield Coded(
                paper.name, finding.evidence[-1].text, values, doubt="outdated" if may_change else finding.doubt
            )


def _by_kind(gaps: Iterable[Gap]) -> list[FilePart]:
    names: dict[PartKind, list[str]] = {}
    for gap in dict.fromkeys(gaps):
        names.setdefault(gap.kind, []).append(gap.name)
    return [FilePart(kind=kind, count=len(listed), names=listed) for kind, listed in names.items()]
