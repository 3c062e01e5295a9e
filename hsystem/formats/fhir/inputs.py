"""The parts of a client's resources that are read. The rest is ignored, and never copied to an output."""

import json
import re
from datetime import UTC, date, datetime
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, Field, PlainValidator, ValidationError
from pydantic.alias_generators import to_camel
from pydantic_core import PydanticCustomError

from hsystem.core.errors import InputError
from hsystem.findings.values.periods import read_date

Word = Annotated[str, Field(pattern=r"^\S+$", max_length=2000)]
Text = Annotated[str, Field(max_length=10_000)]
_YEAR_OR_MONTH = re.compile("[0-9]{4}(-[0-9]{2})?")


def _time(value: object) -> date:
    """FHIR allows a year or a month alone, which counts as its first day."""
    if isinstance(value, str) and _YEAR_OR_MONTH.fullmatch(value):
        value = f"{value}-01-01"[:10]
    if (time := read_date(value)) is None:
        raise PydanticCustomError(BAD_TIME, "not a time: write it as 2026-03-01T14:20:00+08:00")
    return time


BAD_TIME = "time"
Moment = Annotated[date, PlainValidator(_time)]  # A datetime, if it has a time of day.


def instant(time: date) -> datetime:
    """To compare times with and without an hour or a zone, where some hours do not matter."""
    moment = time if isinstance(time, datetime) else datetime(time.year, time.month, time.day, 12)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


class Element(BaseModel, frozen=True, alias_generator=to_camel):
    pass


class Identifier(Element, frozen=True):
    system: Word | None = None
    value: Annotated[str, Field(pattern=r"\S", max_length=2000)] | None = None


class Reference(Element, frozen=True):
    reference: Word | None = None
    identifier: Identifier | None = None
    display: Text = Field(default="", exclude=True)  # It may be the patient's name.


class Coding(Element, frozen=True):
    system: Text = ""
    code: Text = ""
    display: Text = ""


class CodeableConcept(Element, frozen=True):
    coding: list[Coding] = Field(default=[], fail_fast=True)
    text: Text = ""

    @property
    def labels(self) -> list[str]:
        return [label for label in (self.text, *(one.display for one in self.coding)) if label.strip()]

    @property
    def codes(self) -> set[str]:
        return {one.code for one in self.coding}

    def __str__(self) -> str:
        return next(iter([*self.labels, *(one.code for one in self.coding)]), "")


class Attachment(Element, frozen=True):
    """Also a Binary, which has the first two fields."""

    content_type: Annotated[str, Field(pattern=r"^[ -~]{0,200}$")] | None = None
    data: str | None = None
    url: str | None = None
    creation: Moment | None = None


class Content(Element, frozen=True):
    attachment: Attachment


class FhirPeriod(Element, frozen=True):
    start: Moment | None = None
    end: Moment | None = None


class Context(Element, frozen=True):
    period: FhirPeriod = FhirPeriod()
    encounter: list[Reference] = Field(default=[], fail_fast=True)


class Relation(Element, frozen=True):
    code: str = ""
    target: Reference = Reference()


class DocumentReference(Element, frozen=True):
    status: Literal["current", "superseded", "entered-in-error"]
    doc_status: str | None = None
    type: CodeableConcept = CodeableConcept()
    description: Text = ""
    filed: Moment | None = Field(default=None, alias="date")
    context: Context = Context()
    relates_to: list[Relation] = Field(default=[], fail_fast=True)
    content: list[Content] = Field(fail_fast=True)

    @property
    def written(self) -> date | None:
        """A migrated note is filed years after it was made."""
        stated = filter(None, [self.filed, *(content.attachment.creation for content in self.content)])
        return min(stated, key=instant, default=self.context.period.end or self.context.period.start)


class Narrative(Element, frozen=True):
    div: str = ""


class DiagnosticReport(Element, frozen=True):
    status: str = "unknown"
    code: CodeableConcept = CodeableConcept()
    encounter: Reference = Reference()
    effective_date_time: Moment | None = None
    effective_period: FhirPeriod = FhirPeriod()
    issued: Moment | None = None
    result: list[Reference] = Field(default=[], fail_fast=True)
    conclusion: str = ""
    conclusion_code: list[CodeableConcept] = Field(default=[], fail_fast=True)
    presented_form: list[Attachment] = Field(default=[], fail_fast=True)
    text: Narrative = Narrative()

    @property
    def written(self) -> date | None:
        """A scan tells of when it was taken, however late it is reported."""
        return self.effective_date_time or self.effective_period.start or self.issued


class Owned(Element, frozen=True):
    """Whose a resource is, and what it holds."""

    subject: Reference = Reference()
    patient: Reference | None = None
    contained: list[dict[str, Any]] = Field(default=[], fail_fast=True)

    @property
    def owner(self) -> Reference:
        return self.patient or self.subject


class Encounter(Element, frozen=True):
    kind: Coding = Field(default=Coding(), alias="class")
    period: FhirPeriod = FhirPeriod()


class Resource(Element, frozen=True):
    resource_type: Word
    id: Word | None = None


class Identified(Element, frozen=True):
    identifier: list[Identifier] = Field(default=[], fail_fast=True)


class Patient(Element, frozen=True):
    gender: str | None = None
    birth_date: Annotated[str, Field(pattern=r"^[0-9]{4}(-[0-9]{2}(-[0-9]{2})?)?$")] | None = None
    deceased_boolean: bool = False
    deceased_date_time: str | None = None


class BundleEntry(Element, frozen=True):
    full_url: Word | None = None
    resource: dict[str, Any] = Field(default={})

    def is_a(self, kind: str) -> bool:
        return self.resource.get("resourceType") == kind

    @property
    def is_failure(self) -> bool:
        issues = parse(OperationOutcome, self.resource).issue if self.is_a("OperationOutcome") else []
        return any(issue.severity in ("error", "fatal") for issue in issues)


class BundleLink(Element, frozen=True):
    relation: str
    url: str = ""


class Bundle(Element, frozen=True):
    entry: list[BundleEntry] = Field(default=[], fail_fast=True)
    link: list[BundleLink] = Field(default=[], fail_fast=True)

    @property
    def has_next_page(self) -> bool:
        return any(link.relation == "next" for link in self.link)


class Issue(Element, frozen=True):
    severity: str


class OperationOutcome(Element, frozen=True):
    issue: list[Issue] = Field(default=[], fail_fast=True)


class BadTime(InputError):
    pass


P = TypeVar("P", bound=Element)


def parse(model: type[P], resource: object) -> P:
    try:
        return model.model_validate(resource)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, (model.__name__, *fault["loc"])))
        raise (BadTime if fault["type"] == BAD_TIME else InputError)(f"{place}: {fault['msg']}") from None


def load(text: str | bytes) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise InputError("the resource is not JSON in UTF-8; FHIR's XML is not read") from None
