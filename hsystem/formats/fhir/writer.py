"""What the resources of one result share: its patient, its language, its codes and its ids."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from typing import Any
from uuid import NAMESPACE_URL, UUID, uuid5

from hsystem.core.results import Evidence, Result, Source
from hsystem.formats.fhir.markdown import escaped, literal
from hsystem.formats.fhir.record import FhirRecord
from hsystem.formats.fhir.references import is_reference
from hsystem.formats.patient import PatientState
from hsystem.kg.graph import KnowledgeGraph
from hsystem.reasoning.unread import unread_warning
from hsystem.reasoning.wording import Wording

Json = dict[str, Any]
LOINC, ICD10, ATC = "http://loinc.org", "http://hl7.org/fhir/sid/icd-10", "http://www.whocc.no/atc"
UCUM = "http://unitsofmeasure.org"
_LONGEST_TITLE, _MOST_NAMED = 80, 50


@dataclass(frozen=True)
class Writer:
    result: Result
    graph: KnowledgeGraph
    record: FhirRecord
    name: str = ""  # Keeps two patients' ids apart when their results are the same.
    in_bundle: bool = False

    @cached_property
    def words(self) -> Wording:
        return Wording(self.graph, self.result.language)

    @cached_property
    def patient(self) -> PatientState:
        return PatientState(self.result, self.words)

    @cached_property
    def subject(self) -> Json:
        given = self.record.subject
        return given.model_dump(exclude_none=True) if given else self.reference("Patient", "")

    @cached_property
    def _seed(self) -> UUID:
        """The same input gives the same ids, so that a result sent twice can be known as one."""
        record = self.record
        source = self.name, record.subject, list(record.sources), record.written
        return uuid5(NAMESPACE_URL, ascii(source) + self.result.model_dump_json())

    def identifier(self, kind: str, key: str) -> str:
        return str(uuid5(self._seed, f"{kind}/{key}"))

    def reference(self, kind: str, key: str) -> Json:
        return self.reference_to({"resourceType": kind, "id": self.identifier(kind, key)})

    def reference_to(self, resource: Json) -> Json:
        return {"reference": ("urn:uuid:" if self.in_bundle else f"{resource['resourceType']}/") + resource["id"]}

    def resource(self, kind: str, key: str, /, **fields: object) -> Json:
        encounter = {"reference": self.record.encounter}
        head = {"resourceType": kind, "id": self.identifier(kind, key), "language": self.result.language}
        written: Json = pruned(head | {"subject": self.subject, "encounter": encounter} | fields)
        return written

    @cached_property
    def _documents(self) -> dict[int | None, str | None]:
        """By their numbers in the result, which does not list a single one with no time."""
        only = next((paper.name for paper in self.record.papers if paper.text), None)
        return {one.document: one.name for one in self.result.documents} or {0: only}

    def source(self, quote: Evidence) -> str | None:
        """The name of the resource in which these words stand."""
        return quote.resource or self._documents.get(quote.document)

    def sources(self, keys: Iterable[str]) -> list[str]:
        """Those in which these findings were read."""
        quotes = (quote for key in keys for quote in self.result.findings[key].evidence)
        return list(dict.fromkeys(filter(None, map(self.source, quotes))))

    def time_of(self, name: str) -> date | None:
        return self.record.sources[name].time if name in self.record.sources else None

    def described(self, name: str) -> str:
        """A resource as Markdown: what it calls itself, its time and its name."""
        title, time = self.record.sources.get(name, ("", None))
        when = f"{time:%Y-%m-%d %H:%M%z}" if isinstance(time, datetime) else str(time or "")
        return " ".join(filter(None, [title and literal(title[:_LONGEST_TITLE]), when, literal(name)]))

    def conflicts(self) -> dict[str, str]:
        """By finding, as Markdown: the words on each side, and where they stand."""
        lines = {}
        for key, finding in self.result.findings.items():
            sides = [quotes[-1] for quotes in (finding.evidence, *(o.evidence for o in finding.others[-1:])) if quotes]
            is_disputed = finding.doubt in ("order", "conflict") and len({bool(one.resource) for one in sides}) > 1
            if finding.contradicted or is_disputed:
                said = (" ".join(map(literal, filter(None, [one.text, self.source(one)]))) for one in sides)
                lines[key] = f"{escaped(self.words.contradiction(key, finding))} ({' / '.join(said)})"
        return lines

    def unread(self) -> Iterator[str]:
        """As Markdown: the warning, and then each resource that it counts."""
        if self.result.unread:
            yield unread_warning(self.result.unread, self.words)
        for part in (part for part in self.result.unread if part.names):
            named = [*map(self.described, part.names[:_MOST_NAMED]), *["…"] * (len(part.names) > _MOST_NAMED)]
            yield escaped(part.text) + self.words.phrase("colon") + self.words.listed(named, "semicolon")

    def labelled(self, phrase: str, keys: Iterable[str]) -> str:
        labels = [self.words.label(key) for key in keys]
        return self.words.phrase(phrase, what=self.words.listed(labels)) if labels else ""


def coded(system: str, key: str, text: str, standard: str = "", code: str | None = None) -> Json:
    """Our own code, which is the end of the graph's IRI, after the standard one if the graph has it."""
    ours = {"system": f"urn:hsystem:{system}", "code": key}
    return {"coding": [{"system": standard, "code": code}, ours] if code else [ours], "text": text}


def referring(names: Iterable[str]) -> list[Json]:
    """A resource that came with no id can only be described."""
    return [{"reference" if is_reference(name) else "display": name} for name in names]


def hl7(system: str, code: str) -> Json:
    return {"coding": [{"system": f"http://terminology.hl7.org/CodeSystem/{system}", "code": code}]}


def notes(*texts: str | None) -> list[Json]:
    return [{"text": text} for text in dict.fromkeys(texts) if text and text.strip()]


def doi_url(source: Source) -> str | None:
    return f"https://doi.org/{source.doi}" if source.doi else None


def pruned(value: Any) -> Any:
    """FHIR and CDS Hooks both forbid a null or empty element."""
    if isinstance(value, dict):
        return {key: kept for key, part in value.items() if (kept := pruned(part)) not in (None, "", [], {})}
    if isinstance(value, list):
        return [kept for part in value if (kept := pruned(part)) not in (None, "", [], {})]
    return value
