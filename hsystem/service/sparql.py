"""`/sparql`: the query operation of the SPARQL 1.1 Protocol, and the named questions."""

import asyncio
from collections.abc import Iterable, Sequence
from pathlib import Path
from threading import Event
from typing import Any, cast
from urllib.parse import parse_qs

from anyio import to_thread
from fastapi import APIRouter, Request, Response
from mimeparse import MimeTypeParseException, best_match, parse_mime_type
from pydantic import BaseModel
from pyoxigraph import Quad, RdfFormat, serialize
from starlette.exceptions import HTTPException

from hsystem.core.errors import InputError
from hsystem.core.results import Language
from hsystem.kg.query_limits import QUERY_CHARACTERS, Format
from hsystem.kg.query_store import Kind
from hsystem.kg.sparql import Answer, Dataset, QueryEngine
from hsystem.kg.sparql.questions import named_questions
from hsystem.service.backend import Served
from hsystem.service.limits import QUERY_PROCESSES, QUERY_ROWS

router = APIRouter(tags=["Graph"])

_FORM, _DIRECT, _N_TRIPLES = "application/x-www-form-urlencoded", "application/sparql-query", "application/n-triples"
_QUERY_BYTES = 12 * QUERY_CHARACTERS  # Four bytes a character, each percent-encoded.
_MOST_FIELDS = 200
_BASE = "urn:hsystem:query/"  # The protocol leaves it to the service to resolve relative IRIs.
_DATASET = "default-graph-uri", "named-graph-uri"
_ASK: dict[str, Format] = {
    "application/sparql-results+json": "json",
    "application/sparql-results+xml": "xml",
    "application/json": "json",
    "application/xml": "xml",
}
_OFFERED: dict[Kind, dict[str, Format]] = {  # The default comes first.
    "boolean": _ASK,
    "rows": _ASK | {"text/csv": "csv", "text/tab-separated-values": "tsv"},
    "triples": {
        "text/turtle": "turtle",
        "application/rdf+xml": "xml",
        "application/ld+json": "json",
        _N_TRIPLES: "turtle",
    },
}

_TEXT = {"type": "string", "examples": ["SELECT ?measure { ?measure a hs:Measure }"]}
_GRAPHS = [{"name": name, "in": "query", "schema": {"type": "array", "items": {"type": "string"}}} for name in _DATASET]
_LANG = {"name": "lang", "in": "query", "description": "Of a named question.", "schema": {"enum": ["en", "zh"]}}
_ANSWERS: dict[int | str, dict[str, Any]] = {
    200: {"content": {media_type: {} for offered in _OFFERED.values() for media_type in offered}}
}
_BY_GET = {"parameters": [{"name": "query", "in": "query", "required": True, "schema": _TEXT}, *_GRAPHS, _LANG]}
_FIELDS = {"type": "object", "required": ["query"], "properties": {"query": _TEXT}}
_BY_POST = {
    "parameters": [*_GRAPHS, _LANG],
    "requestBody": {"required": True, "content": {_DIRECT: {"schema": _TEXT}, _FORM: {"schema": _FIELDS}}},
}


class ListedQuestion(BaseModel):
    name: str
    title: str
    query: str


def query_engine(ontology: Sequence[Path] = (), endpoint: str | None = None, named: Iterable[Quad] = ()) -> QueryEngine:
    return QueryEngine(
        ontology=ontology, endpoint=endpoint, max_rows=QUERY_ROWS, processes=QUERY_PROCESSES, named=named, base=_BASE
    )


@router.get("/v1/questions")
async def questions(lang: Language = "en") -> list[ListedQuestion]:
    """The named questions. `/sparql` takes a name in place of a query."""
    return [ListedQuestion(name=name, title=one.title, query=one.text) for name, one in named_questions(lang).items()]


@router.get("/sparql", openapi_extra=_BY_GET, responses=_ANSWERS, response_class=Response, name="query_by_get")
@router.post("/sparql", openapi_extra=_BY_POST, responses=_ANSWERS, response_class=Response, name="query_by_post")
async def query(request: Request, backend: Served) -> Response:
    """A read-only query. `Accept` chooses the format. SERVICE is refused, and FROM fetches nothing."""
    fields = await _fields(request)
    if "update" in fields:
        raise HTTPException(400, "the graph is read-only")
    if len(fields.get("query", [])) != 1:
        raise HTTPException(400, "give exactly one query")
    default, named = (tuple(fields.get(name, ())) for name in _DATASET)
    dataset = Dataset(default, named) if default or named else None

    lang, cancel = cast(Language, fields.get("lang", ["en"])[0]), Event()

    async def cancel_if_the_caller_leaves() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass
        cancel.set()

    def answer() -> Response:
        try:
            found = backend.engine.query(fields["query"][0], dataset, lang=lang, cancel=cancel)
        except InputError as error:
            raise HTTPException(400, str(error)) from None
        return _negotiated(found, request.headers.get("accept") or "*/*")

    with backend.queries.hold():
        watching = asyncio.create_task(cancel_if_the_caller_leaves())
        try:
            return await to_thread.run_sync(answer, limiter=backend.query_threads)
        finally:
            watching.cancel()


async def _fields(request: Request) -> dict[str, list[str]]:
    encoded, body = request.scope["query_string"], await request.body()
    if len(body) > _QUERY_BYTES:
        raise HTTPException(413, f"the query is too long: the limit is {QUERY_CHARACTERS:,} characters")
    kind = _body_type(request) if request.method == "POST" else None
    try:
        text = (encoded + b"&" + body if kind == _FORM else encoded).decode()
        fields = parse_qs(text, errors="strict", max_num_fields=_MOST_FIELDS)
        if kind == _DIRECT:
            fields.setdefault("query", []).append(body.decode("utf-8-sig"))
    except ValueError:
        raise HTTPException(400, f"send the query in UTF-8, with {_MOST_FIELDS} parameters at most") from None
    return fields


def _body_type(request: Request) -> str:
    try:
        major, minor, parameters = parse_mime_type(request.headers.get("content-type", "").lower())
    except MimeTypeParseException:
        major, minor, parameters = "", "", {}
    if f"{major}/{minor}" not in (_FORM, _DIRECT) or parameters.get("charset", "utf-8") not in ("utf-8", "utf8"):
        raise HTTPException(415, f"send the query as {_DIRECT} or {_FORM}, in UTF-8")
    return f"{major}/{minor}"


def _negotiated(answer: Answer, accept: str) -> Response:
    offered = _OFFERED[answer.kind]
    try:
        chosen = best_match(reversed(offered), accept.lower())  # Of equals, it takes the last.
    except ValueError:
        chosen = None
    if not chosen:
        raise HTTPException(406, f"this answer comes as: {', '.join(offered)}")
    lines = chosen == _N_TRIPLES
    body = serialize(answer.triples, format=RdfFormat.N_TRIPLES) if lines else answer.serialize(offered[chosen])
    return Response(body, media_type=chosen, headers={"Vary": "Accept"})
