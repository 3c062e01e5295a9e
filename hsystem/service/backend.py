"""What every route works with."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Annotated

from anyio import CapacityLimiter
from fastapi import Depends, Request, Response
from starlette.exceptions import HTTPException

from hsystem.kg.graph import KnowledgeGraph
from hsystem.kg.sparql import QueryEngine
from hsystem.service import limits
from hsystem.service.fetching import FhirServer
from hsystem.service.jobs import Reply
from hsystem.service.workers import Workers


@dataclass
class QueueLimit:
    """Counts what is running or waiting, and refuses with 429 what would go past the limit."""

    name: str
    most: int
    taken: int = 0

    @contextmanager
    def hold(self, count: int = 1) -> Iterator[None]:
        if self.taken + count > self.most:
            raise HTTPException(429, f"too many {self.name} are waiting: try again shortly", {"Retry-After": "1"})
        self.taken += count
        try:
            yield
        finally:
            self.taken -= count


@dataclass(frozen=True)
class Backend:
    graph: KnowledgeGraph
    engine: QueryEngine
    workers: Workers
    fhir_server: FhirServer | None = None
    plans: QueueLimit = field(default_factory=lambda: QueueLimit("plans", limits.PLANS))
    batches: QueueLimit = field(default_factory=lambda: QueueLimit("batches", limits.BATCHES))
    queries: QueueLimit = field(default_factory=lambda: QueueLimit("queries", limits.QUERIES))
    fetches: QueueLimit = field(default_factory=lambda: QueueLimit("hooks", limits.FETCHES))
    # Waiting queries must not use up the threads that serve the page's files.
    query_threads: CapacityLimiter = field(default_factory=lambda: CapacityLimiter(limits.QUERY_PROCESSES))

    async def answer(
        self,
        request: Request,
        job: Callable[..., Reply],
        *arguments: object,
        bulk: bool = False,
        media_type: str = "application/json",
    ) -> Response:
        """The body that `job(advisor, *arguments)` makes in a worker process."""
        with self.plans.hold():
            reply = await self.workers.run(job, *arguments, bulk=bulk)
        request.state.audit = getattr(request.state, "audit", {}) | reply.audit
        return Response(reply.body, media_type=media_type)


async def _backend(request: Request) -> Backend:
    backend: Backend = request.app.state.backend
    return backend


Served = Annotated[Backend, Depends(_backend)]
