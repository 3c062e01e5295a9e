"""Each DocumentReference and DiagnosticReport as a document with its own time."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date
from io import BytesIO
from typing import Any

from hsystem.core.errors import InputError
from hsystem.core.results import FilePart
from hsystem.formats.fhir.attachments import Unreadable, attached_text
from hsystem.formats.fhir.inputs import Attachment, CodeableConcept, DiagnosticReport, DocumentReference, parse
from hsystem.formats.fhir.references import Index
from hsystem.notes.files import NoteFile, TooLong, read_note

KINDS = ("DocumentReference", "DiagnosticReport")
_VOID = ("entered-in-error", "cancelled", "registered")  # A report that is only registered says nothing yet.


@dataclass(frozen=True, slots=True)
class FhirDocument:
    name: str
    kind: CodeableConcept
    title: str
    time: date | None
    encounters: frozenset[str]
    text: str = ""
    unread: tuple[FilePart, ...] = ()
    fault: Unreadable | None = None  # Why all or most of its text is not at hand.
    missing_results: tuple[str, ...] = ()


def read_papers(index: Index) -> list[FhirDocument]:
    """Those that still stand."""
    notes = [(name, one, parse(DocumentReference, one)) for name, one in index.all("DocumentReference")]
    notes = [note for note in notes if is_current(note[2])]
    replaced = {index.key(to.target) for *_, note in notes for to in note.relates_to if to.code == "replaces"}
    papers = [_note(*note, index) for note in notes if note[0] not in replaced]
    reports = [(name, one, parse(DiagnosticReport, one)) for name, one in index.all("DiagnosticReport")]
    return papers + [_report(*report, index) for report in reports if is_current(report[2])]


def parse_paper(resource: Mapping[str, Any]) -> DocumentReference | DiagnosticReport:
    is_note = resource["resourceType"] == "DocumentReference"
    return parse(DocumentReference, resource) if is_note else parse(DiagnosticReport, resource)


def is_current(paper: DocumentReference | DiagnosticReport) -> bool:
    if isinstance(paper, DiagnosticReport):
        return paper.status not in _VOID
    return paper.status == "current" and paper.doc_status not in _VOID


def attachments_of(paper: DocumentReference | DiagnosticReport) -> list[Attachment]:
    return paper.presented_form if isinstance(paper, DiagnosticReport) else [one.attachment for one in paper.content]


def _note(name: str, resource: Mapping[str, Any], note: DocumentReference, index: Index) -> FhirDocument:
    stays = frozenset(filter(None, map(index.key, note.context.encounter)))
    paper = FhirDocument(name, note.type, note.description or str(note.type), note.written, stays)
    return _with_attached(paper, attachments_of(note), resource, index)


def _report(name: str, resource: Mapping[str, Any], report: DiagnosticReport, index: Index) -> FhirDocument:
    """A laboratory's report may have no text: its results are read as Observations."""
    stays = frozenset(filter(None, [index.key(report.encounter)]))
    missing = tuple(r.reference for r in report.result if r.reference and not index.find(r.reference, resource))
    paper = FhirDocument(name, report.code, str(report.code), report.written, stays, missing_results=missing)
    if report.presented_form:
        paper = _with_attached(paper, report.presented_form, resource, index)
    said = [paper.text, *(one for one in _conclusions(report) if one.strip() not in paper.text)]
    if not any(said) and not report.result:
        said = [_narrative(report.text.div)]
    # The name of the examination is often all that says which organ a conclusion is about.
    lines = [*report.code.labels[:1], *filter(None, said)] if any(said) else []
    return replace(paper, text="\n".join(lines))


def _conclusions(report: DiagnosticReport) -> Iterator[str]:
    yield report.conclusion
    yield from (label for code in report.conclusion_code for label in code.labels[:1])


def _narrative(html: str) -> str:
    try:
        return read_note(BytesIO(html.encode(errors="replace")), "the narrative", "utf-8", "html").text.strip()
    except TooLong:
        raise
    except InputError:  # It has no text.
        return ""


def _with_attached(
    paper: FhirDocument, attachments: list[Attachment], resource: Mapping[str, Any], index: Index
) -> FhirDocument:
    try:
        file: NoteFile = attached_text(attachments, lambda url: index.find(url, resource))
    except Unreadable as fault:
        return replace(paper, fault=fault)
    return replace(paper, text=file.text, unread=tuple(file.unread))
