"""The work that every engine shares out: a few rows of an archive in, their lines of the output out."""

import hashlib
import json
import re
from base64 import b64decode
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from io import BytesIO
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, NotRequired, TypeAlias, TypedDict

from hsystem.batch.documents import DocumentFields, as_document
from hsystem.batch.setup import Planner, Setup
from hsystem.core.errors import InputError
from hsystem.core.results import Result
from hsystem.formats.rdf import failure_to_turtle, to_turtle
from hsystem.formats.registry import quotations
from hsystem.formats.table import table_columns, table_row
from hsystem.notes.files import Markup, NoteFile, read_note

if TYPE_CHECKING:  # FHIR is a quarter of a worker's imports, so only a row that needs it loads it.
    from hsystem.formats import fhir

OutputForm = Literal["jsonl", "fhir", "turtle", "ntriples", "cells"]
Chunk = list[str]  # Each is a RowRequest as JSON, which holds no object that a worker might be unable to load.
_Note: TypeAlias = "NoteFile | fhir.FhirRecord"
EVIDENCE = "hsystem.evidence"  # The key under which a row's cells carry its quotations.


class RowRequest(TypedDict):
    """One row for a worker. It has an error, or else its note in one of four forms."""

    id: object
    place: str  # Such as "row 7".
    error: NotRequired[str]
    text: NotRequired[str]
    documents: NotRequired[list[DocumentFields]]
    file: NotRequired[str]  # Its bytes, in base 64.
    markup: NotRequired[Markup | None]
    resource: NotRequired[Mapping[str, object]]


class RowOutput(NamedTuple):
    lines: bytes
    counted: list[str]  # What the summary counts of this row, such as "scope:ich".


@dataclass(frozen=True, slots=True)
class JobSettings:
    """All that shapes a row's output."""

    setup: Setup
    form: OutputForm
    keep_text: bool = False
    encoding: str | None = None
    evidence: bool = False
    longest_cell: int | None = None

    @property
    def quotes_notes(self) -> bool:
        return self.form in ("jsonl", "fhir") or (self.form == "cells" and (self.keep_text or self.evidence))


class Job:
    def __init__(self, settings: JobSettings, stamp: str | None = None) -> None:
        """A worker is given the `stamp` of the job that it must match."""
        setup, advisor = settings.setup, settings.setup.advisor()
        self.settings, self.graph, self._plan = settings, advisor.graph, Planner(setup, advisor)
        trial = self._plan("CT")  # Any result names the versions and the risk models.
        self.columns = table_columns(self.graph, dict.fromkeys(risk.model for risk in trial.risks))
        files = [hashlib.sha256(file.read_bytes()).hexdigest() for file in setup.files()]
        planning = trial.versions.model_dump(), files, setup.guideline, setup.lang, setup.findings
        writing = settings.form, settings.keep_text, settings.encoding, settings.evidence, settings.longest_cell
        self.stamp = digest(planning, writing, list(self.columns))  # Equal stamps give equal rows, anywhere.
        if stamp not in (None, self.stamp):
            raise InputError("a worker has another version of hsystem, the graph or a model: make them the same")

    def loader(self) -> Callable[[], "Job"]:
        """What makes this job again in a worker, whatever its working directory."""
        return partial(Job, replace(self.settings, setup=self.settings.setup.absolute()), self.stamp)

    def __call__(self, chunk: Chunk) -> list[RowOutput]:
        return [self.output(json.loads(request)) for request in chunk]

    def output(self, request: RowRequest) -> RowOutput:
        kept: dict[str, object] = {}
        try:
            note = self._note(request)
            kept = self._kept_text(request, note.text)
            result = self._result(request, note)
            found = (f"{'found' if each.certain else 'uncertain'}:{key}" for key, each in result.findings.items())
            unread = dict.fromkeys(f"unread:{part.kind}" for part in result.unread)
            lines, counted = self._planned(request, note, result, kept), [f"scope:{result.scope}", *found, *unread]
        except Exception as error:  # One note must not cost the whole run, and only our own messages never quote it.
            cause = str(error) if isinstance(error, InputError) else f"a fault in hsystem ({type(error).__name__})"
            kind = re.sub("[0-9][0-9,]*", "N", cause.partition(":")[0])  # The summary counts like causes together.
            lines, counted = self._failed(request, f"{request['place']}: {cause}", kept), [f"failed:{kind}"]
        return RowOutput(lines.encode(errors="backslashreplace"), counted)

    def _note(self, request: RowRequest) -> _Note:
        if "error" in request:
            raise InputError(request["error"])
        if "resource" in request:
            from hsystem.formats.fhir import read_record

            return read_record(request["resource"])
        if "file" in request:
            return read_note(BytesIO(b64decode(request["file"])), "the file", self.settings.encoding, request["markup"])
        return NoteFile(request.get("text", ""))

    def _kept_text(self, request: RowRequest, text: str) -> dict[str, object]:
        """The note for `--keep-text`, unless a table has it already in the user's own column."""
        in_a_column = self.settings.form == "cells" and ("text" in request or "documents" in request)
        if in_a_column or not self.settings.keep_text:
            return {}
        if (most := self.settings.longest_cell) and len(text) > most:
            raise InputError(f"the note is longer than a cell's {most:,} characters: write CSV, or do not keep it")
        return {"documents": request["documents"]} if "documents" in request else {"text": text}

    def _result(self, request: RowRequest, note: _Note) -> Result:
        if "documents" in request:
            return self._plan([*map(as_document, request["documents"])])
        if isinstance(note, NoteFile):
            return self._plan(note.text, unread=note.unread)
        from hsystem.formats.fhir import plan_record

        return plan_record(note, self._plan, self.graph)

    def _planned(self, request: RowRequest, note: _Note, result: Result, kept: dict[str, object]) -> str:
        match self.settings.form:
            case "jsonl":
                own = _line({"id": request["id"]} | kept).removesuffix("}\n")
                return f"{own}, {result.model_dump_json().removeprefix('{')}\n"
            case "cells":
                evidence = {EVIDENCE: list(quotations(result))} if self.settings.evidence else {}
                return _line(table_row(result) | evidence | kept)
            case "fhir":
                from hsystem.formats import fhir

                record = fhir.FhirRecord(note.text, unread=note.unread) if isinstance(note, NoteFile) else note
                return "".join(map(_line, fhir.to_resources(result, self.graph, record, _name(request))))
            case syntax:
                return to_turtle(result, _name(request), syntax)

    def _failed(self, request: RowRequest, error: str, kept: dict[str, object]) -> str:
        match self.settings.form:
            case "jsonl":
                return _line({"id": request["id"], "error": error} | kept)
            case "cells":
                return _line({"error": error} | kept)
            case "fhir":
                issue = {"severity": "error", "code": "processing", "diagnostics": f"{_name(request)}, {error}"}
                return _line({"resourceType": "OperationOutcome", "id": digest(issue)[:32], "issue": [issue]})
            case syntax:
                return failure_to_turtle(_name(request), syntax)


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=str, sort_keys=True).encode()).hexdigest()


def _line(fields: Mapping[str, Any]) -> str:
    return json.dumps(fields, ensure_ascii=False) + "\n"


def _name(request: RowRequest) -> str:
    return request["place"] if request["id"] is None else str(request["id"])
