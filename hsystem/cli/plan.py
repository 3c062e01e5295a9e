"""`hsystem plan` and `hsystem batch`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from hsystem.advisor import Advisor
from hsystem.batch.jsonl import plan_file
from hsystem.cli.options import (
    EndpointOption,
    GuidelineOption,
    JsonOption,
    LangOption,
    ModelOption,
    NoteArgument,
    OntologyOption,
    SetOption,
    note_text,
    print_json,
    settings,
)
from hsystem.findings.corrections import parse_corrections


def plan(
    note: NoteArgument,
    json: JsonOption = False,
    details: Annotated[bool, typer.Option("--details", help="Show every rule, weight, finding and source.")] = False,
    lang: LangOption = None,
    guideline: GuidelineOption = "aha",
    set_: SetOption = None,
    model: ModelOption = None,
    ontology: OntologyOption = None,
    endpoint: EndpointOption = None,
) -> None:
    """Print the plan for one note."""
    text, findings = note_text(note), settings(set_)
    advisor = Advisor(guideline, model, ontology or (), endpoint)
    result = advisor.plan(text, lang=lang.value if lang else None, findings=findings)
    if json:
        print_json(result.model_dump_json(indent=1))
    else:
        from rich.console import Console

        from hsystem.formats.report import Report

        Console(highlight=False).print(Report(result, advisor.graph, details))


def batch(
    source: Annotated[Path, typer.Argument(metavar="INPUT", help='JSON Lines of {"id", "text"}.')],
    output: Annotated[Path, typer.Option("--output", "-o", help="JSON Lines: each id with its result or error.")],
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace an existing output.")] = False,
    lang: LangOption = None,
    guideline: GuidelineOption = "aha",
    set_: SetOption = None,
    model: ModelOption = None,
    ontology: OntologyOption = None,
    endpoint: EndpointOption = None,
) -> None:
    """Plan every note of a file. Exits with 1 if some rows failed."""
    advisor = Advisor(guideline, model, ontology or (), endpoint)
    findings = parse_corrections(settings(set_), advisor.graph)
    tally = plan_file(
        source, output, partial(advisor.plan, lang=lang.value if lang else None, findings=findings), overwrite
    )
    typer.echo(f"{tally['planned']} planned, {tally['failed']} failed: {output}", err=True)
    raise typer.Exit(1 if tally["failed"] else 0)
