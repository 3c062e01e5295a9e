"""The resources that are not documents, in one shape: what, in which state, when, and in which encounter."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Annotated, Any

from pydantic import AliasChoices, AliasPath, BeforeValidator, Field, FiniteFloat

from hsystem.core.errors import InputError
from hsystem.core.results import PartKind
from hsystem.formats.fhir.inputs import BadTime, CodeableConcept, Element, Moment, Owned, Reference, Text, parse
from hsystem.formats.fhir.references import Index

DRUG_KINDS = ("MedicationStatement", "MedicationRequest", "MedicationAdministration")
KINDS = (*DRUG_KINDS, "Observation", "AllergyIntolerance", "Condition", "Procedure", "Consent", "ServiceRequest")
_NO_UNIT = re.compile(r"^(1|\{[^{}]*\})$")
_DEEPEST = 2  # A Medication's ingredient may be another Medication.


def _first(*paths: str) -> AliasChoices:
    """Each kind of resource has its own name for the same thing."""
    return AliasChoices(*(AliasPath(*path.split(".")) for path in paths))


def _as_list(value: object) -> object:
    """A field may hold one value in one kind of resource and a list in the next, and bare codes in a third."""
    return [{"coding": [{"code": one}]} if isinstance(one, str) else one for one in _listed(value)]


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


Concepts = Annotated[list[CodeableConcept], Field(fail_fast=True), BeforeValidator(_as_list)]


class Quantity(Element, frozen=True):
    value: FiniteFloat | None = None
    comparator: Text = ""
    unit: Text = ""
    code: Text = ""


class Measured(Element, frozen=True):
    """An Observation, or a component of one."""

    code: CodeableConcept = Field(
        default=CodeableConcept(), validation_alias=_first("code", "medicationCodeableConcept")
    )
    value_quantity: Quantity = Quantity()
    value_integer: Annotated[int, Field(ge=-(2**31), lt=2**31)] | None = None
    value_string: str = ""
    value_boolean: bool | None = None
    value_codeable_concept: CodeableConcept = CodeableConcept()
    value_range: dict[str, Any] | None = None
    value_ratio: dict[str, Any] | None = None

    @property
    def value(self) -> str:
        """As it would be written down; empty if there is none."""
        quantity = self.value_quantity
        if quantity.value is not None:
            unit = _NO_UNIT.sub("", quantity.unit or quantity.code)
            return f"{quantity.comparator}{quantity.value:.10g} {unit}".strip()
        plain = next((str(one) for one in (self.value_integer, self.value_boolean) if one is not None), "")
        other = "?" * bool(self.value_range or self.value_ratio)
        return plain or self.value_string.strip() or str(self.value_codeable_concept) or other


class Dosage(Element, frozen=True):
    text: Text = ""
    route: CodeableConcept = CodeableConcept()


class Reaction(Element, frozen=True):
    substance: CodeableConcept = CodeableConcept()


class ClinicalResource(Measured, frozen=True):
    status: str = "unknown"
    intent: str = "order"
    do_not_perform: bool = False
    clinical_status: CodeableConcept = CodeableConcept()
    verification_status: CodeableConcept = CodeableConcept()
    category: Concepts = Field(default_factory=list)
    scope: CodeableConcept = CodeableConcept()
    provided: Concepts = Field(default=[], validation_alias=_first("provision.code"))
    provision: str = Field(default="", validation_alias=_first("provision.type"))
    medication_reference: Reference = Reference()
    dosage: Annotated[list[Dosage], Field(fail_fast=True), BeforeValidator(_listed)] = Field(
        default=[], validation_alias=_first("dosage", "dosageInstruction")
    )
    reason_code: Concepts = Field(default_factory=list)
    reaction: list[Reaction] = Field(default=[], fail_fast=True)
    component: list[Measured] = Field(default=[], fail_fast=True)
    specimen: Annotated[list[Reference], Field(fail_fast=True), BeforeValidator(_listed)] = Field(default_factory=list)
    focus: list[Reference] = Field(default=[], fail_fast=True)
    encounter: Reference = Field(default=Reference(), validation_alias=_first("encounter", "context"))
    start: Moment | None = Field(
        default=None,
        validation_alias=_first(
            *(f"{kind}{form}" for kind in ("effective", "performed", "onset") for form in ("DateTime", "Period.start")),
            *("effectiveInstant", "issued", "authoredOn", "dateAsserted", "recordedDate", "dateTime"),
        ),
    )
    end: Moment | None = Field(
        default=None,
        validation_alias=_first(
            *(f"{kind}Period.end" for kind in ("effective", "performed", "abatement", "occurrence")),
            *("abatementDateTime", "dispenseRequest.validityPeriod.end", "provision.period.end"),
        ),
    )
    updated: Moment | None = Field(default=None, validation_alias=_first("meta.lastUpdated"))


class Ingredient(Element, frozen=True):
    item_codeable_concept: CodeableConcept = CodeableConcept()
    item_reference: Reference = Reference()


class Medication(Element, frozen=True):
    code: CodeableConcept = CodeableConcept()
    ingredient: list[Ingredient] = Field(default=[], max_length=20, fail_fast=True)


@dataclass(frozen=True, slots=True)
class Fact:
    name: str
    kind: str
    fields: ClinicalResource
    what: CodeableConcept  # With the codes and names of a Medication that it refers to.
    time: date | None = None
    encounter: str | None = None
    fault: PartKind | None = None

    @property
    def title(self) -> str:
        parts = [(self.what, self.fields.value), *((one.code, one.value) for one in self.fields.component)]
        return ", ".join(f"{code} {value}".strip() for code, value in parts if value) or str(self.what)


def read_facts(index: Index) -> list[Fact]:
    """One that is malformed is kept, to be named."""
    listed = index.all(*KINDS)
    for name, report in index.all("DiagnosticReport"):
        inner = [one for one in parse(Owned, report).contained if one.get("resourceType") == "Observation"]
        shared = {key: report[key] for key in ("encounter", "effectiveDateTime", "issued") if key in report}
        listed += [(name, shared | one) for one in inner if report.get("status") != "entered-in-error"]
    return [_fact(name, one, index) for name, one in listed if one.get("status") != "entered-in-error"]


def _fact(name: str, resource: Mapping[str, Any], index: Index) -> Fact:
    kind = resource["resourceType"]
    try:
        fields = parse(ClinicalResource, resource)
        codes = [fields.code, *_drugs(fields.medication_reference, resource, index, _DEEPEST)]
        codes += [*(one.substance for one in fields.reaction), *fields.provided, *fields.category * (kind == "Consent")]
    except InputError as error:
        return Fact(
            name,
            kind,
            ClinicalResource(),
            _code_of(resource),
            fault="time" if isinstance(error, BadTime) else "resource",
        )
    labels = dict.fromkeys(code.text for code in codes if code.text)
    what = fields.code.model_copy(
        update={"coding": [c for one in codes for c in one.coding], "text": ", ".join(labels)}
    )
    return Fact(name, kind, fields, what, fields.start or fields.end, index.key(fields.encounter))


def _drugs(reference: Reference, within: Mapping[str, Any], index: Index, depth: int) -> Iterator[CodeableConcept]:
    yield CodeableConcept(text=reference.display)
    if depth and reference.reference and (found := index.find(reference.reference, within)):
        medication = parse(Medication, found)
        yield medication.code
        for ingredient in medication.ingredient:
            yield ingredient.item_codeable_concept
            yield from _drugs(ingredient.item_reference, within, index, depth - 1)


def _code_of(resource: Mapping[str, Any]) -> CodeableConcept:
    try:
        return parse(CodeableConcept, resource.get("code") or resource.get("medicationCodeableConcept"))
    except InputError:
        return CodeableConcept()
