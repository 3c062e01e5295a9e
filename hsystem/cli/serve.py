"""`hsystem serve`."""

from pathlib import Path
from typing import Annotated

import typer

from hsystem.cli.options import EndpointOption, GuidelineOption, ModelOption, OntologyOption, RiskModelOption
from hsystem.core.errors import InputError

_MOST_WORKERS = 16  # By default. One process receives every request, and cannot feed many more.


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
    host: Annotated[str, typer.Option(help="The address. Any but loopback needs a token or JWT keys.")] = "127.0.0.1",
    workers: Annotated[
        int | None,
        typer.Option(min=2, help="Processes that plan; by default one a core. Two at least: batches leave one free."),
    ] = None,
    guideline: GuidelineOption = "aha",
    model: ModelOption = None,
    ontology: OntologyOption = None,
    endpoint: EndpointOption = None,
    risk_model: RiskModelOption = None,
    icp_model: Annotated[Path | None, typer.Option(metavar="DIR", help="A model folder from `icp train`.")] = None,
    token_file: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Lines of NAME TOKEN. HSYSTEM_TOKEN also gives a token.")
    ] = None,
    jwt_keys: Annotated[
        list[str] | None, typer.Option(metavar="ISSUER=FILE", help="A CDS Hooks client's JWK Set. Repeatable.")
    ] = None,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A name by which clients reach this server. Repeatable.")
    ] = None,
    cors: Annotated[
        list[str] | None, typer.Option(metavar="ORIGIN", help="A site whose pages may call this server. Repeatable.")
    ] = None,
    cert: Annotated[Path | None, typer.Option(metavar="FILE", help="A PEM certificate, for HTTPS.")] = None,
    key: Annotated[Path | None, typer.Option(metavar="FILE", help="The certificate's private key.")] = None,
    fhir_server: Annotated[
        str | None,
        typer.Option(metavar="URL", help="The one FHIR server from which a hook fetches Binaries and pages."),
    ] = None,
    audit_log: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Append who asked, when, and the statuses. No text.")
    ] = None,
) -> None:
    """Start the page, and the JSON, SPARQL, FHIR and CDS Hooks interfaces."""
    from hsystem.batch.setup import Setup
    from hsystem.core.pool import cores
    from hsystem.risk.icp import Model
    from hsystem.service.access import Access
    from hsystem.service.app import create_app
    from hsystem.service.backend import Backend
    from hsystem.service.credentials import read_credentials
    from hsystem.service.fetching import FhirServer
    from hsystem.service.server import Server
    from hsystem.service.sparql import query_engine
    from hsystem.service.workers import Workers

    if key and not cert:
        raise InputError("--key needs --cert")
    hosts = tuple(name.lower() for name in allow_host or ())
    origins = tuple(origin.lower().removesuffix("/") for origin in cors or ())
    access = Access(host, hosts, origins, read_credentials(token_file, jwt_keys or []))
    hospital = None if fhir_server is None else FhirServer(fhir_server)
    setup = Setup(guideline, model, ontology or (), endpoint, risk_model or ())
    graph = setup.advisor().graph  # A bad option stops here, before any worker starts.
    engine = query_engine(ontology or (), endpoint)
    pool = Workers(setup.advisor, workers or min(max(cores(), 2), _MOST_WORKERS))
    backend = Backend(graph, engine, pool, hospital)
    app = create_app(backend, access, audit_log, Model.load(icp_model) if icp_model else None)
    server = Server(app, host, port, cert, key)
    if not access.is_local and not cert:
        typer.echo("hsystem: this port is not encrypted: give --cert, or put it behind a proxy that has TLS", err=True)
    server.serve_until_stopped(lambda: typer.echo(f"Serving on {server.url} (Ctrl-C stops it)"))
