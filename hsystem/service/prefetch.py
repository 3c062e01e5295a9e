"""A patient's record, from the searches that a CDS Hooks client sends along and what was fetched to complete them."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from hsystem.core.results import FilePart
from hsystem.formats.fhir.attachments import Unreadable
from hsystem.formats.fhir.inputs import Bundle, BundleEntry, parse
from hsystem.formats.fhir.planning import codes_a_bleed
from hsystem.formats.fhir.record import FhirRecord, PartialList, cut_of, gather
from hsystem.kg.graph import KnowledgeGraph

_OF = "?patient={{context.patientId}}"
PREFETCH = {
    "notes": f"DocumentReference{_OF}&status=current&_sort=-date&_count=20",
    "patient": "Patient/{{context.patientId}}",
    "reports": f"DiagnosticReport{_OF}&_sort=-date&_count=20",
    "encounters": f"Encounter{_OF}&_sort=-date&_count=5",
    "results": f"Observation{_OF}&category=laboratory&_sort=-date&_count=200",
    "vitals": f"Observation{_OF}&category=vital-signs,survey,exam&_sort=-date&_count=200",
    "medications": f"MedicationStatement{_OF}&_include=MedicationStatement:medication&_count=100",
    "orders": f"MedicationRequest{_OF}&_include=MedicationRequest:medication&_count=100",
    "doses": f"MedicationAdministration{_OF}&_include=MedicationAdministration:medication&_count=100",
    "allergies": f"AllergyIntolerance{_OF}",
    "conditions": f"Condition{_OF}&_count=100",
    "procedures": f"Procedure{_OF}&_sort=-date&_count=50",
    "directives": f"Consent{_OF}&scope=adr",
    "directiveForms": f"DocumentReference{_OF}&type=84095-9,86533-7,42348-3,93037-0",
}
_OF_DOCUMENTS = ("notes", "reports")  # A bleed may stand in what these leave out.
_OPTIONAL = ("encounters", "directiveForms")  # They only add to other lists.


@dataclass(frozen=True, slots=True)
class Fetched:
    pages: Mapping[str, Sequence[dict[str, Any]]] = field(default_factory=dict)  # After the first, by search.
    binaries: Mapping[str, dict[str, Any]] = field(default_factory=dict)  # By the attachment's URL.
    failures: Sequence[str] = ()  # The cause of each.
    size: int = 0  # Bytes.


def read_prefetch(prefetch: Mapping[str, Any], fetched: Fetched, patient: str, encounter: str | None) -> FhirRecord:
    """Null means that there is nothing; a missing key or an error, that the client could not get it."""
    if "notes" not in prefetch:
        raise Unreadable('the prefetch "notes" is needed: this service makes no search itself')
    entries, cuts = dict[str, BundleEntry](), list[PartialList]()
    for key, first in prefetch.items():
        pages = [as_page(page) for page in (first, *fetched.pages.get(key, ())) if page is not None]
        listed = [entry for page in pages for entry in page.entry]
        # Two searches may find the same resource.
        entries |= {json.dumps(entry.resource, sort_keys=True): entry for entry in listed}
        failures = [entry for entry in listed if entry.is_failure]
        if failures and key in ("notes", "patient") and len(failures) == len(listed):
            raise Unreadable(f'the prefetch "{key}" is an error, and no plan is safe without it')
        name = key if key in PREFETCH else "Bundle"
        if failures:
            cuts.append(PartialList(name, has_documents=key in _OF_DOCUMENTS))
        elif pages and pages[-1].has_next_page and key != "encounters":
            cuts.append(cut_of(name, Bundle(entry=listed), key in _OF_DOCUMENTS))
    cuts += [PartialList(key, has_documents=False) for key in PREFETCH if key not in prefetch and key not in _OPTIONAL]
    binaries = [
        BundleEntry.model_construct(full_url=url, resource=binary | {"id": None})
        for url, binary in fetched.binaries.items()
    ]
    record = gather(Bundle(entry=[*entries.values(), *binaries]), patient, encounter, cuts)
    failed = FilePart(kind="server", count=len(fetched.failures), names=sorted(set(fetched.failures)))
    return replace(record, unread=[failed] if fetched.failures else [])


def check_silence(record: FhirRecord, graph: KnowledgeGraph) -> None:
    """For a record with no text to read, which gets no card only if it could not be hiding the bleed."""
    if fault := next((paper.fault for paper in record.papers if paper.fault), None):
        raise Unreadable("; ".join([str(fault), *(cause for part in record.unread for cause in part.names)]))
    if record.may_hide_a_bleed:
        causes = "".join(f"; {cause}" for part in record.unread for cause in part.names)
        raise Unreadable(f'the prefetch "notes" or "reports" is incomplete, and holds no note to read{causes}')
    if codes_a_bleed(record, graph):
        raise Unreadable("a Condition gives the bleed, but there is no note or report to plan from")


def as_page(resource: Mapping[str, Any]) -> Bundle:
    """A read is answered with the resource by some clients, and with a Bundle by others."""
    return parse(Bundle, resource if resource.get("resourceType") == "Bundle" else {"entry": [{"resource": resource}]})
