"""The work that every engine shares out: a few requests in, their replies out, both as a line of JSON."""

import hashlib
import json
import re
from base64 import b64decode
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from io import BytesIO
from typing import Any, Literal, NotRequired, TypedDict

from hsystem.batch.documents import Listed, as_document
from hsystem.batch.setup import Planner, Setup
from hsystem.core.errors import InputError
from hsystem.core.results import Result
from hsystem.formats import fhir
from hsystem.formats.rdf import failure_to_turtle, to_turtle
from hsystem.formats.registry import quotations
from hsystem.formats.table import table_columns, table_row
from hsystem.notes.files import Markup, read_note

Form = Literal["jsonl", "fhir", "turtle", "ntriples", "cells"]
EVIDENCE = "hsystem.evidence"  # The key under which a row's cells carry its quotations.


class Request(TypedDict):
    """One row for a worker. It has an error, or else its note in one of four forms."""

    id: object
    place: str  # Such as "row 7".
    error: NotRequired[str]
    text: NotRequired[str]
    documents: NotRequired[list[Listed]]
    file: NotRequired[str]  # Its bytes, in base 64.
    markup: NotRequired[Markup | None]
    resource: NotRequired[Mapping[str, object]]


class Reply(TypedDict):
    lines: str  # Of the output.
    counted: list[str]  # What the summary counts of this row.


@dataclass(frozen=True, slots=True)
class Order:
    """All that shapes a row's output."""

    setup: Setup
    form: Form
    keep_text: bool = False
    encoding: str | None = None
    evidence: bool = False
    longest_cell: int | None = None

    @property
    def quotes_notes(self) -> bool:
        return self.form in ("jsonl", "fhir") or (self.form == "cells" and (self.keep_text or self.evidence))


class Job:
    def __init__(self, order: Order, stamp: str | None = None) -> None:
        """A worker is given the `stamp` of the job that it must match."""
        setup, advisor = order.setup, order.setup.advisor()
        self.order, self.graph, self._plan = order, advisor.graph, Planner(setup, advisor)
        trial = self._plan("CT")  # Any result names the versions and the risk models.
        self.columns = table_columns(self.graph, dict.fromkeys(risk.model for risk in trial.risks))
        files = [hashlib.sha256(file.read_bytes()).hexdigest() for file in setup.files()]
        planning = trial.versions.model_dump(), files, setup.guideline, setup.lang, setup.findings
        writing = list(self.columns), order.form, order.keep_text, order.encoding, order.evidence, order.longest_cell
        self.stamp = digest(planning, writing)  # Equal stamps give equal rows, in another process or on another day.
        if stamp not in (None, self.stamp):
            raise InputError("a worker has another version of hsystem, the graph or a model: make them the same")

    def loader(self) -> Callable[[], "Job"]:
        """What makes this job again in a worker, whatever its working directory."""
        return partial(Job, replace(self.order, setup=self.order.setup.absolute()), self.stamp)

    def __call__(self, chunk: str) -> str:
        return json.dumps([self.reply(request) for request in json.loads(chunk)])

    def reply(self, request: Request) -> Reply:
        record = None
        try:
            record = self._record(request)
            if (most := self.order.longest_cell) and len(str(self._text(request, record).get("text", ""))) > most:
                record = None  # Or the error's row would hold the note.
                raise InputError(f"the note is longer than a cell's {most:,} characters: write CSV, or do not keep it")
            if "documents" in request:
                result = self._plan([*map(as_document, request["documents"])])
            else:
                result = fhir.plan_record(record, self._plan, self.graph)
            found = (f"{'found' if each.certain else 'uncertain'}:{key}" for key, each in result.findings.items())
            unread = dict.fromkeys(f"unread:{part.kind}" for part in result.unread)
            counted = [f"scope:{result.scope}", *found, *unread]
            return {"lines": self._planned(request, record, result), "counted": counted}
        except InputError as error:
            cause = str(error)
        except Exception as error:  # One note must not cost the whole run, and the message could quote it.
            cause = f"a fault in hsystem ({type(error).__name__})"
        kind = re.sub("[0-9][0-9,]*", "N", cause.partition(":")[0])  # The summary counts like causes together.
        return {"lines": self._failed(request, record, f"{request['place']}: {cause}"), "counted": [f"failed:{kind}"]}

    def _record(self, request: Request) -> fhir.Record:
        if "error" in request:
            raise InputError(request["error"])
        if "resource" in request:
            return fhir.read_record(request["resource"])
        if "file" in request:
            file = BytesIO(b64decode(request["file"]))
            note = read_note(file, "the file", self.order.encoding, request["markup"])
            return fhir.Record(note.text, unread=note.unread)
        return fhir.Record(request.get("text", ""))

    def _planned(self, request: Request, record: fhir.Record, result: Result) -> str:
        match self.order.form:
            case "jsonl":
                own = _line({"id": request["id"]} | self._text(request, record)).removesuffix("}\n")
                return f"{own}, {result.model_dump_json().removeprefix('{')}\n"
            case "cells":
                evidence = {EVIDENCE: list(quotations(result))} if self.order.evidence else {}
                return _line(table_row(result) | evidence | self._text(request, record))
            case "fhir":
                return "".join(map(_line, fhir.to_resources(result, self.graph, record, _name(request))))
            case syntax:
                return to_turtle(result, _name(request), syntax)

    def _failed(self, request: Request, record: fhir.Record | None, error: str) -> str:
        match self.order.form:
            case "jsonl":
                return _line({"id": request["id"], "error": error} | self._text(request, record))
            case "cells":
                return _line({"error": error} | self._text(request, record))
            case "fhir":
                issue = {"severity": "error", "code": "processing", "diagnostics": f"{_name(request)}, {error}"}
                return _line({"resourceType": "OperationOutcome", "id": digest(issue)[:32], "issue": [issue]})
            case syntax:
                return failure_to_turtle(_name(request), syntax)

    def _text(self, request: Request, record: fhir.Record | None) -> dict[str, object]:
        """The note for `--keep-text`, unless a table has it already in the user's own column."""
        in_a_column = self.order.form == "cells" and ("text" in request or "documents" in request)
        if not (record and self.order.keep_text) or in_a_column:
            return {}
        return {"documents": request["documents"]} if "documents" in request else {"text": record.text}


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=str, sort_keys=True).encode()).hexdigest()


def _line(fields: Mapping[str, Any]) -> str:
    return json.dumps(fields, ensure_ascii=False) + "\n"


def _name(request: Request) -> str:
    return request["place"] if request["id"] is None else str(request["id"])
