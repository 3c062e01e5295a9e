"""The OpenAPI description, and a page for it that needs no network and no inline script."""

from pathlib import Path
from typing import Any

from fastapi import FastAPI
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from hsystem.service.access import is_public
from hsystem.service.problems import FHIR_JSON, PROBLEM_JSON, Problem

_PAGE = Path(__file__).with_name("docs")


def describe_api(app: FastAPI, needs_token: bool) -> None:
    """To be called when every route is in place."""
    app.add_api_route("/docs", lambda: FileResponse(_PAGE / "index.html"), include_in_schema=False)
    app.mount("/docs", StaticFiles(directory=_PAGE, packages=[("fastapi_offline", "static")]))
    _complete(app.openapi(), needs_token)  # FastAPI keeps this very object, and serves it from now on.


def _complete(description: dict[str, Any], needs_token: bool) -> None:
    """FastAPI describes errors in a format of its own, and knows nothing of the guard."""
    components = description["components"]
    for name in "HTTPValidationError", "ValidationError":
        del components["schemas"][name]
    components["schemas"]["Problem"] = Problem.model_json_schema()
    if needs_token:
        components["securitySchemes"] = {"bearer": {"type": "http", "scheme": "bearer"}}
    problem = {PROBLEM_JSON: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    for path, operations in description["paths"].items():
        content = {FHIR_JSON: {"schema": {"type": "object"}}} if path.startswith("/fhir") else problem
        for operation in operations.values():
            operation["responses"].pop("422", None)
            operation["responses"]["4XX"] = {"description": "Refused; 413 and 429 past a limit", "content": content}
            operation["responses"]["5XX"] = {"description": "A fault, or no worker is running", "content": content}
            if needs_token and not is_public(path):
                operation["security"] = [{"bearer": []}]
