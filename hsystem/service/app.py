"""The application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import FastAPI

from hsystem.core.resources import VERSION
from hsystem.risk.icp import Model
from hsystem.service import fhir, hooks, icp, plans, sparql, status
from hsystem.service.access import Access
from hsystem.service.backend import Backend
from hsystem.service.description import describe_api
from hsystem.service.guard import Guard
from hsystem.service.page import routes as page
from hsystem.service.problems import handle_errors
from hsystem.service.records import Records


def create_app(backend: Backend, access: Access, audit: Path | None = None, icp_model: Model | None = None) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with backend.engine:
            async with backend.workers.running():
                yield

    app = FastAPI(
        title="hsystem",
        version=VERSION,
        description=backend.graph.phrases.texts["notice"]["en"],
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,  # Behind a proxy that ends TLS, a redirect would have the note sent again in the clear.
        lifespan=lifespan,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.backend, app.state.records, app.state.icp_model = backend, Records(backend, audit), icp_model
    for module in plans, sparql, fhir, hooks, icp, status, page:
        app.include_router(module.router)
    describe_api(app, bool(access.credentials))
    handle_errors(app)
    app.add_middleware(Guard, access=access, records=app.state.records)
    return app
