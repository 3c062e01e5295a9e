"""The page's files, and what only the page asks for. None of this is API."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import FileResponse
from pydantic import BeforeValidator, Field
from starlette.exceptions import HTTPException

from hsystem.core.record import Document
from hsystem.core.results import FilePart, Language
from hsystem.kg.prefixes import PREFIXES
from hsystem.service.backend import Served
from hsystem.service.jobs import Options, check_guideline
from hsystem.service.limits import ENTRIES, LONG_CHARACTERS
from hsystem.service.page import annotating, jobs
from hsystem.service.page.drawing import Drawing, draw
from hsystem.service.page.vocabulary import PageVocabulary, vocabulary
from hsystem.service.page.wording import PageWording
from hsystem.service.plans import Findings, PlanChoices, StrictBody
from hsystem.service.problems import few

router = APIRouter(include_in_schema=False)

# Named outright, since Windows can register .js as plain text, which a browser will not run.
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_FILES = {path.name: path for path in Path(__file__).with_name("static").iterdir() if path.suffix in _TYPES}
Said = Annotated[dict[str, int], BeforeValidator(few)]
Suffix = Annotated[str, Query(pattern=r"^(\.[A-Za-z0-9]{1,9})?$")]


class PageDocument(StrictBody):
    text: str
    time: str = ""
    added: str = ""  # When it came to the page.
    unread: list[FilePart] = Field([], max_length=ENTRIES, fail_fast=True)  # As `/page/note` gave them.


class SheetRequest(PlanChoices):
    documents: list[PageDocument] = Field(max_length=ENTRIES, fail_fast=True)
    findings: Findings = None
    # For each of `findings`, the `said` of the reply that was shown when it was set.
    seen: Annotated[dict[str, Said], BeforeValidator(few)] = Field({})


class SpansRequest(StrictBody):
    texts: list[str] = Field(max_length=ENTRIES, fail_fast=True)


@router.get("/")
async def page() -> Response:
    return await static("index.html")


@router.get("/static/{name}")
async def static(name: str) -> Response:
    if name not in _FILES:
        raise HTTPException(404, "the page has no such file")
    return FileResponse(_FILES[name], media_type=_TYPES[_FILES[name].suffix])


@router.get("/page/vocabulary")
async def page_vocabulary(lang: Language, backend: Served) -> PageVocabulary:
    return vocabulary(PageWording(backend.graph, lang))


@router.get("/page/drawing")
async def drawing(measure: str, guideline: str, lang: Language, backend: Served) -> Drawing:
    check_guideline(guideline, backend.graph)
    return draw(measure, guideline, PageWording(backend.graph, lang))


@router.get("/page/prefixes")
async def prefixes() -> dict[str, str]:
    return PREFIXES


@router.post("/page/sheet")
async def sheet(body: SheetRequest, request: Request, backend: Served) -> Response:
    options = Options(body.lang, body.guideline, body.findings)
    documents = [Document(one.text, one.time.strip() or None, unread=one.unread) for one in body.documents]
    bulk = sum(len(one.text) for one in documents) > LONG_CHARACTERS
    added = [one.added for one in body.documents]
    return await backend.answer(request, jobs.sheet, documents, added, options, body.seen, bulk=bulk)


@router.post("/page/note")
async def note(request: Request, backend: Served, lang: Language = "en", suffix: str = "") -> Response:
    return await backend.answer(request, jobs.note, await request.body(), suffix, lang, bulk=True)


@router.post("/page/notes")
async def notes(request: Request, backend: Served, lang: Language, suffix: Suffix = "") -> Response:
    """Tables and corpora are read from a path. The folder is this process's, so it goes even if the worker dies."""
    with TemporaryDirectory() as folder:
        path = Path(folder, f"notes{suffix.lower()}")
        path.write_bytes(await request.body())
        return await backend.answer(request, annotating.notes, path, lang, bulk=True)


@router.post("/page/spans")
async def spans(body: SpansRequest, request: Request, backend: Served) -> Response:
    return await backend.answer(request, annotating.spans, body.texts, bulk=True)
