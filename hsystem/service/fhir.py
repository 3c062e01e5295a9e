"""`/fhir`: a record in, a Bundle out."""

from datetime import date
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse

from hsystem.core.resources import VERSION
from hsystem.core.results import Language
from hsystem.service import jobs
from hsystem.service.backend import Served
from hsystem.service.examples import DOCUMENT_REFERENCE
from hsystem.service.limits import LONG_BYTES
from hsystem.service.problems import FHIR_JSON


class FhirResponse(JSONResponse):
    media_type = FHIR_JSON


router = APIRouter(prefix="/fhir", tags=["FHIR R4"], default_response_class=FhirResponse)

_RESOURCE = {
    "type": "object",
    "required": ["resourceType"],
    "properties": {"resourceType": {"enum": ["DocumentReference", "DiagnosticReport", "Bundle"]}},
    "examples": [DOCUMENT_REFERENCE],
}


@router.post("", openapi_extra={"requestBody": {"required": True, "content": {FHIR_JSON: {"schema": _RESOURCE}}}})
async def plan_as_bundle(
    request: Request, backend: Served, lang: Language | None = None, guideline: str | None = None
) -> Response:
    """From a document, or a Bundle of one patient's record, to a Bundle with a draft CarePlan. Nothing is stored."""
    body, options = await request.body(), jobs.Options(lang, guideline)
    return await backend.answer(request, jobs.fhir, body, options, bulk=len(body) > LONG_BYTES, media_type=FHIR_JSON)


@router.get("/metadata")
async def capabilities(request: Request) -> dict[str, Any]:
    """The CapabilityStatement, which some clients read before their first call."""
    return {
        "resourceType": "CapabilityStatement",
        "status": "active",
        "date": date.today().isoformat(),
        "kind": "instance",
        "software": {"name": "hsystem", "version": VERSION},
        "implementation": {"description": request.app.description},
        "fhirVersion": "4.0.1",
        "format": ["json"],
        "rest": [{"mode": "server", "documentation": "POST a DocumentReference or a Bundle to the base for a plan."}],
    }
