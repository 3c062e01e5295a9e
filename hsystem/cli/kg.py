"""`hsystem kg check` and `hsystem kg export`."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Literal

import typer
from pyoxigraph import RdfFormat

from hsystem.cli.options import EndpointOption, ModelOption, OntologyOption, OverwriteOption
from hsystem.core.outputs import check_output, whole_file
from hsystem.core.resources import MODEL
from hsystem.kg.prefixes import write_triples
from hsystem.kg.sources import load_graph


def check(ontology: OntologyOption = None, endpoint: EndpointOption = None, model: ModelOption = None) -> None:
    """Check the graph with its overlays. Exits with 1 if it has faults."""
    from hsystem.kg.audit import audit
    from hsystem.ner.card import ModelCard

    source = load_graph(ontology or (), endpoint)
    source.check_labels(ModelCard.read(model or MODEL).labels)
    problems = audit(source)
    for problem in problems:
        typer.echo(problem)
    typer.echo(f"graph {source.version}: {len(source.quads):,} triples, {len(problems)} faults")
    raise typer.Exit(1 if problems else 0)


def export(
    output: Annotated[Path | None, typer.Option("--output", "-o", help="A new file; or else standard output.")] = None,
    format_: Annotated[
        Literal["turtle", "ntriples"] | None,
        typer.Option("--format", case_sensitive=False, help="By default Turtle, or N-Triples for a .nt file."),
    ] = None,
    overwrite: OverwriteOption = False,
    ontology: OntologyOption = None,
    endpoint: EndpointOption = None,
) -> None:
    """Write the whole graph, with any overlays merged in."""
    from hsystem.kg.said import with_said

    if output:
        check_output(output, ontology or (), overwrite)
    by_line = format_ == "ntriples" if format_ else output is not None and output.suffix == ".nt"
    triples = with_said(load_graph(ontology or (), endpoint))
    with whole_file(output) if output else nullcontext(sys.stdout.buffer) as file:
        file.write(write_triples(triples, RdfFormat.N_TRIPLES if by_line else RdfFormat.TURTLE).encode())
