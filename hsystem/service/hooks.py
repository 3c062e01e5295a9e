"""`/cds-services`: CDS Hooks 2.0 discovery, `patient-view` and feedback."""

from typing import Annotated, Any, Literal, Self

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse
from pydantic import AwareDatetime, BaseModel, BeforeValidator, Field, model_validator
from pydantic.alias_generators import to_camel
from starlette.exceptions import HTTPException

from hsystem.formats.fhir.attachments import Unreadable
from hsystem.service import jobs
from hsystem.service.backend import Served
from hsystem.service.cards import LONGEST_SUMMARY
from hsystem.service.examples import HOOK_CALL
from hsystem.service.limits import ENTRIES, LONG_BYTES
from hsystem.service.prefetch import PREFETCH, Fetched
from hsystem.service.problems import few

router = APIRouter(prefix="/cds-services", tags=["CDS Hooks"])

SERVICE = "ich-plan"
_LAY = ("Patient", "RelatedPerson")  # A portal calls the same hook. They get no card, and their ids are not logged.
Uuid = Annotated[str, Field(pattern=r"^[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}$")]
Id = Annotated[str, Field(pattern=r"^[^\s/]{1,200}$")]


class Wire(BaseModel, alias_generator=to_camel):
    pass


class Service(Wire):
    hook: str = "patient-view"
    id: str = SERVICE
    title: str = "Intracerebral haemorrhage: a cited plan"
    description: str = "Reads the patient's record. If it reports the bleed, gives a plan and draft orders."
    prefetch: dict[str, str] = PREFETCH
    usage_requirements: str = (
        "The notes must be prefetched. Their Binaries and further pages are fetched only from the one FHIR server that "
        "the service was started with, and only with the hook's access token."
    )


class Discovery(Wire):
    services: list[Service]


class PatientView(Wire):
    user_id: Annotated[str, Field(pattern=r"^[A-Za-z]{1,40}/\S{1,200}$")]
    patient_id: Id
    encounter_id: Id | None = None


class Call(Wire, json_schema_extra={"examples": [HOOK_CALL]}):
    hook: Literal["patient-view"]
    hook_instance: Uuid
    context: PatientView
    fhir_server: str | None = Field(None, description="Contacted only if it is the one named by --fhir-server.")
    fhir_authorization: dict[str, Any] | None = Field(
        None, description="Its access_token is sent to that server alone."
    )
    prefetch: Annotated[dict[str, dict[str, Any] | None] | None, BeforeValidator(few)] = None

    @model_validator(mode="after")
    def _authorization_has_a_server(self) -> Self:
        if self.fhir_authorization and not self.fhir_server:
            raise ValueError("fhirAuthorization needs fhirServer")
        return self


class CardSource(Wire):
    label: str
    url: str | None = None


class Action(Wire):
    type: Literal["create"]
    description: str
    resource: dict[str, Any]


class Suggestion(Wire):
    label: str
    uuid: Uuid
    actions: list[Action]


class Card(Wire):
    uuid: Uuid | None = None
    summary: str = Field(max_length=LONGEST_SUMMARY)
    indicator: Literal["info", "warning", "critical"]
    detail: str | None = None
    source: CardSource
    suggestions: list[Suggestion] | None = None
    selection_behavior: Literal["at-most-one", "any"] | None = None


class Cards(Wire):
    cards: list[Card]


class Accepted(Wire):
    id: Uuid


class CardOutcome(Wire):
    """An `overrideReason` is allowed, and dropped: its comment could be about the patient."""

    card: Uuid
    outcome: Literal["accepted", "overridden"]
    accepted_suggestions: list[Accepted] = Field([], max_length=ENTRIES, fail_fast=True)
    outcome_timestamp: AwareDatetime

    @model_validator(mode="after")
    def _acceptance_names_a_suggestion(self) -> Self:
        if self.outcome == "accepted" and not self.accepted_suggestions:
            raise ValueError("an accepted card needs acceptedSuggestions")
        return self


class Feedback(Wire):
    feedback: list[CardOutcome] = Field(min_length=1, max_length=ENTRIES, fail_fast=True)


@router.get("")
async def discovery() -> Discovery:
    """The one service, and what it needs prefetched."""
    return Discovery(services=[Service()])


@router.post(f"/{SERVICE}", response_model=Cards)
async def patient_view(call: Call, request: Request, backend: Served) -> Response:
    """Cards; none if all was read and shows no bleed. 412 if the notes or the Patient are not at hand."""
    context, body = call.context, await request.body()
    about = f"Patient/{context.patient_id}", context.encounter_id and f"Encounter/{context.encounter_id}"
    if (role := context.user_id.partition("/")[0]) in _LAY:
        request.state.audit = {"user": role, "hook_instance": call.hook_instance}
        return JSONResponse({"cards": []})
    request.state.audit = {"user": context.user_id, "hook_instance": call.hook_instance}
    fetched = Fetched()
    if backend.fhir_server and call.prefetch:
        token = (call.fhir_authorization or {}).get("access_token")
        with backend.fetches.hold():
            fetched = await backend.fhir_server.complete(call.prefetch, call.fhir_server, token)
    try:
        is_long = len(body) + fetched.size > LONG_BYTES
        return await backend.answer(request, jobs.patient_view, body, fetched, *about, bulk=is_long)
    except Unreadable as error:
        raise HTTPException(412, str(error)) from None


@router.post(f"/{SERVICE}/feedback", response_class=Response)
async def feedback(body: Feedback, request: Request) -> None:
    """What the doctor did with a card. It goes to the audit log, if there is one."""
    request.state.audit = body.model_dump(mode="json")
