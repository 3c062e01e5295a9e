"""A whole result as resources, or as a Bundle of them."""

import json
import re

from hsystem.core.results import FilePart, Result
from hsystem.formats.fhir.findings import finding_resources
from hsystem.formats.fhir.inputs import load
from hsystem.formats.fhir.planning import PlanFunction, plan_record
from hsystem.formats.fhir.record import FhirRecord, read_record
from hsystem.formats.fhir.requests import plan_resources
from hsystem.formats.fhir.risks import risk_resources
from hsystem.formats.fhir.writer import Json, Writer
from hsystem.kg.graph import KnowledgeGraph

_RESOURCE = re.compile(r'"resourceType"|xmlns="http://hl7\.org/fhir"')  # A broken resource is no note.


def to_resources(result: Result, graph: KnowledgeGraph, record: FhirRecord | None = None, name: str = "") -> list[Json]:
    """They refer to each other as Type/id. `name` keeps the ids of patients with no `record` apart."""
    return _resources(Writer(result, graph, record or FhirRecord(), name))


def to_bundle(result: Result, graph: KnowledgeGraph, record: FhirRecord | None = None, name: str = "") -> Json:
    """A collection, so that posting it to a server creates no order."""
    resources = _resources(Writer(result, graph, record or FhirRecord(), name, in_bundle=True))
    entries = [{"fullUrl": f"urn:uuid:{resource['id']}", "resource": resource} for resource in resources]
    return {"resourceType": "Bundle", "type": "collection", "entry": entries}


def plan_as_fhir(text: str, plan: PlanFunction, graph: KnowledgeGraph, unread: tuple[FilePart, ...] = ()) -> str:
    """A Bundle as JSON. `text` is a note, or the JSON of a DocumentReference or Bundle."""
    record = read_record(load(text)) if _RESOURCE.search(text) else FhirRecord(text, unread=unread)
    return json.dumps(to_bundle(plan_record(record, plan, graph), graph, record), ensure_ascii=False, indent=1)


def _resources(writer: Writer) -> list[Json]:
    anonymous = [] if writer.record.subject else [{"resourceType": "Patient", "id": writer.identifier("Patient", "")}]
    return [*anonymous, *plan_resources(writer), *finding_resources(writer), *risk_resources(writer)]
