"""`/v1`: plans, batches and extraction, as JSON."""

import asyncio
import json
from typing import Annotated

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, BeforeValidator, Field, StrictInt, ValidationInfo, field_validator, model_validator
from pydantic_core import PydanticCustomError
from starlette.exceptions import HTTPException

from hsystem.core.errors import InputError
from hsystem.core.limits import NOTE_CHARACTERS, RECORD_CHARACTERS, RECORD_DOCUMENTS
from hsystem.core.record import Document, Record
from hsystem.core.results import Finding, Language, Result, Versions
from hsystem.core.spans import Assertion
from hsystem.notes.files import TooLong
from hsystem.service import jobs
from hsystem.service.backend import Backend, Served
from hsystem.service.examples import NOTE
from hsystem.service.faults import InternalFault
from hsystem.service.limits import BATCH_NOTES, LONG_CHARACTERS
from hsystem.service.problems import few

router = APIRouter(prefix="/v1", tags=["Plans"])

Text = Annotated[str, Field(max_length=NOTE_CHARACTERS - 1, description="The admission note.", examples=[NOTE])]
Given = bool | int | float | str | Annotated[list[str], Field(fail_fast=True)]
Findings = Annotated[
    dict[str, Given] | None,
    BeforeValidator(few),
    Field(description="Answers and corrections by key, which replace the note's.", examples=[{"gcs": 7}]),
]


class StrictBody(BaseModel, extra="forbid"):  # A misspelt "findings" must not pass as a plan without them.
    _few = model_validator(mode="before")(few)


class NoteRequest(StrictBody):
    text: Text


class PlanChoices(StrictBody):
    lang: Language | None = Field(None, description="The plan's language; by default the note's.", examples=["en"])
    guideline: str | None = Field(None, description="By default the server's.", examples=["aha"])


class DocumentGiven(StrictBody):
    text: str = Field(description="A note, report or list.", examples=[NOTE])
    time: str | None = Field(None, description="When it was written.", examples=["2026-03-01T14:20"])
    name: str | None = Field(None, max_length=200, description="Given back in the result's `documents`.")


Documents = Annotated[
    list[DocumentGiven] | None,
    Field(max_length=RECORD_DOCUMENTS, description="In place of `text`: one patient's, in any order."),
]


class PlanRequest(PlanChoices, json_schema_extra={"examples": [{"text": NOTE, "findings": {"inr": 1.1}}]}):
    documents: Documents = None
    text: Text | None = Field(None, validate_default=True)
    findings: Findings = None

    @field_validator("text")
    @classmethod
    def _or_documents(cls, text: str | None, given: ValidationInfo) -> str | None:
        if text is None and given.data.get("documents", "refused already") is None:
            raise PydanticCustomError("missing", "Field required, or documents in its place")
        return text


class BatchNote(StrictBody):
    id: str | StrictInt | None = Field(None, description="By default the note's position, from 1.")
    text: str | None = Field(None, examples=[NOTE])  # One bad note fails alone.
    documents: list[DocumentGiven] | None = Field(None, fail_fast=True, description="In place of `text`.")
    findings: Findings = None


class BatchRequest(PlanChoices):
    notes: list[BatchNote] = Field(max_length=BATCH_NOTES, fail_fast=True)


class PlannedRow(Result, frozen=True):
    id: str | int


class FailedRow(BaseModel):
    id: str | int
    error: str


class BatchResult(BaseModel):
    results: list[PlannedRow | FailedRow]


class TaggedSpan(BaseModel):
    start: int
    end: int
    label: str
    text: str
    assertion: Assertion | None
    attributes: list[str]
    links: dict[str, int]


class Extraction(BaseModel):
    spans: list[TaggedSpan]
    language: Language
    findings: dict[str, Finding]
    versions: Versions


@router.post("/plan", response_model=Result)
async def plan(body: PlanRequest, request: Request, backend: Served) -> Response:
    """The plan for a note or one patient's documents, as `hsystem plan --json` gives it.

    Offsets are half-open code points, and evidence names its `document` by its index in the list.
    """
    record = record_of(body)
    options = jobs.Options(body.lang, body.guideline, body.findings)
    return await backend.answer(request, jobs.plan, record, options, bulk=characters(body) > LONG_CHARACTERS)


@router.post("/extract", response_model=Extraction)
async def extract(body: NoteRequest, request: Request, backend: Served) -> Response:
    """The tagger's spans and the findings read from them, with no plan."""
    return await backend.answer(request, jobs.extract, body.text, bulk=len(body.text) > LONG_CHARACTERS)


@router.post("/batch", response_model=BatchResult)
async def batch(body: BatchRequest, request: Request, backend: Served) -> Response:
    """A row for each note, in order, as `hsystem batch` gives them. A bad note gets an `error`; the others go on."""
    jobs.check_guideline(body.guideline, backend.graph)
    waiting, replies = iter(enumerate(body.notes, 1)), dict[int, jobs.Reply]()

    async def take_turns() -> None:
        for number, note in waiting:
            if not await request.is_disconnected():
                replies[number] = await _row(backend, number, note, body)

    with backend.batches.hold():
        await asyncio.gather(*(take_turns() for _ in range(backend.workers.count)))
    rows = [replies[number] for number in sorted(replies)]
    request.state.audit = {"rows": [row.audit for row in rows]}
    return Response(b'{"results":[%b]}' % b",".join(row.body for row in rows), media_type="application/json")


def characters(given: PlanRequest | BatchNote) -> int:
    return len(given.text or "") + sum(len(document.text) for document in given.documents or ())


def record_of(given: PlanRequest | BatchNote) -> Record:
    if given.documents is None:
        return given.text or ""
    if given.text:
        raise InputError("give text or documents, not both: make the note one of the documents")
    if any(len(document.text) >= NOTE_CHARACTERS for document in given.documents):
        raise TooLong(f"a document is too long: it must be under {NOTE_CHARACTERS:,} characters")
    if characters(given) > RECORD_CHARACTERS:
        raise TooLong(f"the documents are too long: together they may have {RECORD_CHARACTERS:,} characters")
    return [Document(document.text, document.time, document.name) for document in given.documents]


async def _row(backend: Backend, number: int, note: BatchNote, choices: PlanChoices) -> jobs.Reply:
    identifier = number if note.id is None else note.id
    options = jobs.Options(choices.lang, choices.guideline, note.findings)
    try:
        reply = await backend.workers.run(jobs.plan, record_of(note), options, bulk=True)
    except (InputError, HTTPException, InternalFault) as error:
        cause = (
            f"a fault in hsystem ({error})"
            if isinstance(error, InternalFault)
            else getattr(error, "detail", str(error))
        )
        return jobs.Reply(json.dumps({"id": identifier, "error": cause}).encode(), {"failed": True})
    return jobs.Reply(b'{"id":%b,%b' % (json.dumps(identifier).encode(), reply.body[1:]), reply.audit)
