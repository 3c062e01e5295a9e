"""Errors as RFC 9457 problem details. None repeats what the request held."""

from http import HTTPStatus

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from pydantic_core import PydanticCustomError
from starlette.exceptions import HTTPException

from hsystem.core.errors import InputError
from hsystem.notes.files import TooLong
from hsystem.service.limits import ENTRIES

PROBLEM_JSON, FHIR_JSON = "application/problem+json", "application/fhir+json"
_ISSUE_TYPES = {401: "login", 403: "forbidden", 404: "not-found", 413: "too-long", 429: "throttled", 500: "exception"}
_FAULTS_SHOWN = 5


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str


def problem(path: str, error: HTTPException) -> JSONResponse:
    status, detail, headers = error.status_code, error.detail, error.headers
    if isinstance(error.__cause__, UnicodeDecodeError):
        detail = "the body is not UTF-8: send JSON in UTF-8"
    if path.startswith("/fhir"):  # FHIR clients understand only an OperationOutcome.
        issue = {"severity": "error", "code": _ISSUE_TYPES.get(status, "processing"), "diagnostics": detail}
        return JSONResponse({"resourceType": "OperationOutcome", "issue": [issue]}, status, headers, FHIR_JSON)
    body = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail)
    return JSONResponse(body.model_dump(), status, headers, PROBLEM_JSON)


def few(value: object) -> object:
    """A validator to run first: pydantic would describe every faulty entry, and hold up the server meanwhile."""
    if isinstance(value, dict | list) and len(value) > ENTRIES:
        raise PydanticCustomError("too_long", "more than {most} entries", {"most": ENTRIES})
    return value


def handle_errors(app: FastAPI) -> None:
    async def refuse(request: Request, error: Exception) -> JSONResponse:
        if isinstance(error, RequestValidationError):
            error = HTTPException(*_status_and_detail(request, error))
        elif not isinstance(error, HTTPException):
            error = HTTPException(413 if isinstance(error, TooLong) else 422, str(error))
        return problem(request.url.path, error)

    for kind in HTTPException, InputError, RequestValidationError:
        app.add_exception_handler(kind, refuse)


def _status_and_detail(request: Request, error: RequestValidationError) -> tuple[int, str]:
    faults = error.errors()[:_FAULTS_SHOWN]
    if isinstance(error.body, bytes):
        return 415, "send JSON, with the header Content-Type: application/json"
    if faults[0]["type"] == "json_invalid":
        return 400, f"the body is not JSON: the fault is at character {faults[0]['loc'][1]}"
    status = 413 if any(fault["type"] in ("too_long", "string_too_long") for fault in faults) else 422
    schemas = request.app.openapi()["components"]["schemas"].values()
    known = {name for schema in schemas for name in schema.get("properties", ())}
    return status, "; ".join(dict.fromkeys(f"{_place(fault['loc'], known)}: {fault['msg']}" for fault in faults))


def _place(location: tuple[str | int, ...], known: set[str]) -> str:
    """The path to a faulty field, less the keys that the client made up, which could be a note's words."""
    source, *steps = location
    named = [str(step) for step in steps if source != "body" or isinstance(step, int) or step in known]
    return ".".join(named) or str(source)
