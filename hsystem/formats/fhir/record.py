"""One patient's documents and other resources, from a DocumentReference, a DiagnosticReport or a Bundle."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from functools import cached_property
from typing import NamedTuple

from hsystem.core.errors import InputError
from hsystem.core.limits import NOTE_CHARACTERS, RECORD_CHARACTERS, RECORD_CODED, RECORD_DOCUMENTS
from hsystem.core.results import FilePart
from hsystem.formats.fhir import documents
from hsystem.formats.fhir.documents import FhirDocument, read_papers
from hsystem.formats.fhir.facts import KINDS, Fact, read_facts
from hsystem.formats.fhir.inputs import Bundle, Encounter, Patient, Reference, instant, parse
from hsystem.formats.fhir.references import Index
from hsystem.notes.files import TooLong

WINDOW = timedelta(days=3)  # Documents that lie closer tell of one episode.
ANOTHER_ILLNESS = timedelta(days=30)
_NOT_READ = ("Bundle", "ClinicalImpression", "Composition", "Flag", "MedicationDispense", "QuestionnaireResponse")


class NoNote(InputError):
    """No document is current."""


class PartialList(NamedTuple):
    """A list that goes on beyond what is at hand."""

    name: str
    reaches: datetime | None = None  # If it runs from new to old, the time of the last that is at hand.
    has_documents: bool = True


class DatedTitle(NamedTuple):
    title: str
    time: date | None


@dataclass(frozen=True)
class FhirRecord:
    text: str = ""  # A plain note, or else every document, oldest first.
    papers: Sequence[FhirDocument] = ()  # Oldest first; those with no time last.
    facts: Sequence[Fact] = ()
    subject: Reference | None = None
    patient: tuple[str, Patient] | None = None
    encounter: str | None = None  # The one asked for, or else the newest document's.
    encounters: Mapping[str, Encounter] = field(default_factory=dict)
    cuts: Sequence[PartialList] = ()
    others: Sequence[str] = ()  # Resources that may hold findings, of kinds that are not read.
    unread: Sequence[FilePart] = ()

    @cached_property
    def written(self) -> date | None:
        """The time of the newest document that could be read."""
        return max((paper.time for paper in self.papers if paper.time and paper.text), key=instant, default=None)

    @property
    def is_old(self) -> bool:
        return self.written is not None and datetime.now(UTC) - instant(self.written) > WINDOW

    @property
    def has_died(self) -> bool:
        return bool(self.patient and (self.patient[1].deceased_boolean or self.patient[1].deceased_date_time))

    @property
    def may_hide_a_bleed(self) -> bool:
        """Whether something that was not read is recent enough to report one."""
        since = instant(self.written or date.today()) - ANOTHER_ILLNESS
        times = [paper.time for paper in self.papers if paper.fault or paper.unread]
        times += [cut.reaches for cut in self.cuts if cut.has_documents]
        return any(time is None or instant(time) > since for time in times)

    @cached_property
    def sources(self) -> dict[str, DatedTitle]:
        """What each resource calls itself, by its name."""
        papers = {paper.name: DatedTitle(paper.title, paper.time) for paper in self.papers}
        return papers | {fact.name: DatedTitle(fact.title, fact.time) for fact in self.facts}


def read_record(resource: object, patient: str | None = None, encounter: str | None = None) -> FhirRecord:
    """`patient` is a reference, such as Patient/7, to whom all must belong; `encounter` is the present one."""
    bundle = as_bundle(resource)
    cuts = [cut_of("Bundle", bundle)] if bundle.has_next_page else []
    record = gather(
        bundle, patient, encounter, [PartialList("Bundle")] if any(e.is_failure for e in bundle.entry) else cuts
    )
    if not record.text:
        raise next((paper.fault for paper in record.papers if paper.fault), None) or NoNote(
            "there is no DocumentReference whose status is current, and no DiagnosticReport with text"
        )
    return record


def gather(bundle: Bundle, patient: str | None, encounter: str | None, cuts: Sequence[PartialList]) -> FhirRecord:
    """A record that may have no text."""
    _check_size("resources", len(bundle.entry), RECORD_CODED)
    _check_size("documents", sum(entry.is_a("DocumentReference") for entry in bundle.entry), RECORD_DOCUMENTS)
    index = Index(bundle.entry)
    subject, person = index.one_patient((one for _, one in index.all(*documents.KINDS, *KINDS, "Encounter")), patient)
    papers = sorted(read_papers(index), key=lambda paper: (not paper.time, instant(paper.time or date.max)))
    texts = [paper.text for paper in papers if paper.text]
    _check_size("documents", len(texts), RECORD_DOCUMENTS)
    _check_size("characters in one document", max(map(len, texts), default=0), NOTE_CHARACTERS - 1)
    _check_size("characters", sum(map(len, texts)), RECORD_CHARACTERS)
    newest = max((instant(paper.time) for paper in papers if paper.time), default=datetime.now(UTC))
    recent = [paper for paper in papers if not paper.time or newest - instant(paper.time) <= WINDOW]
    stays = (min(paper.encounters) for paper in reversed(recent) if paper.encounters)
    return FhirRecord(
        text="\n\n".join(texts),
        papers=papers,
        facts=read_facts(index),
        subject=subject,
        patient=person and (person[0], parse(Patient, person[1])),
        encounter=encounter or next((stay for stay in stays if not stay.startswith("{")), None),
        encounters={name: parse(Encounter, one) for name, one in index.all("Encounter")},
        cuts=cuts,
        others=[name for name, _ in index.all(*_NOT_READ)],
    )


def as_bundle(resource: object) -> Bundle:
    kind = resource.get("resourceType") if isinstance(resource, dict) else None
    if kind not in ("Bundle", *documents.KINDS):
        raise InputError("give a FHIR DocumentReference or DiagnosticReport, or a Bundle that holds one")
    return parse(Bundle, resource if kind == "Bundle" else {"entry": [{"resource": resource}]})


def cut_of(name: str, bundle: Bundle, has_documents: bool = True) -> PartialList:
    """A list is taken to run from new to old only if it is seen to."""
    index = Index(bundle.entry)
    times = [documents.parse_paper(one).written for _, one in index.all(*documents.KINDS)]
    times = times or [fact.time for fact in read_facts(index) if fact.kind == "Observation" and not has_documents]
    known = [instant(time) for time in times if time]
    is_sorted = len(known) == len(times) > 1 and known == sorted(known, reverse=True)
    return PartialList(name, known[-1] if is_sorted else None, has_documents)


def _check_size(what: str, count: int, most: int) -> None:
    if count > most:
        raise TooLong(f"the record has {count:,} {what}; it may have {most:,}")
