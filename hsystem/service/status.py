"""`/health` and `/metrics`."""

from typing import Literal

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from hsystem.core.resources import VERSION
from hsystem.service.backend import Served

router = APIRouter(tags=["Status"])


class Health(BaseModel):
    status: Literal["ok"] = "ok"
    version: str
    graph: str
    workers: int


@router.get("/health")
async def health(backend: Served) -> Health:
    """200 while a worker process can plan, and otherwise 503. It needs no token."""
    if not (alive := backend.workers.alive):
        raise HTTPException(503, "no worker process is running")
    return Health(version=VERSION, graph=backend.graph.source.version, workers=alive)


@router.get("/metrics", response_class=PlainTextResponse)
async def metrics(request: Request) -> Response:
    """Counts, times and queue lengths for Prometheus."""
    return Response(generate_latest(request.app.state.records.registry), media_type=CONTENT_TYPE_LATEST)
