"""`hsystem plan` and `hsystem batch`."""

from collections.abc import Callable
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
    Lang,
    LangOption,
    ModelOption,
    NoteArgument,
    OntologyOption,
    SetOption,
    note_text,
    print_json,
    settings,
)
from hsystem.core.errors import InputError
from hsystem.core.results import Result
from hsystem.findings.corrections import parse_corrections

CasesOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Past cases, of which the most similar are shown.")
]


def plan(
    note: NoteArgument,
    json: JsonOption = False,
    rdf: Annotated[str | None, typer.Option(metavar="ID", help="Print Turtle, naming the result ID.")] = None,
    details: Annotated[bool, typer.Option("--details", help="Show every rule, weight, finding and source.")] = False,
    lang: LangOption = None,
    guideline: GuidelineOption = "aha",
    set_: SetOption = None,
    model: ModelOption = None,
    ontology: OntologyOption = None,
    endpoint: EndpointOption = None,
    cases: CasesOption = None,
) -> None:
    """Print the plan for one note."""
    if json and rdf:
        raise InputError("choose --json or --rdf, not both")
    text = note_text(note)
    advisor = Advisor(guideline, model, ontology or (), endpoint)
    result = _planner(advisor, lang, set_, cases)(text)
    if json:
        print_json(result.model_dump_json(indent=1))
    elif rdf:
        from hsystem.formats.rdf import to_turtle

        print_json(to_turtle(result, rdf))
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
    cases: CasesOption = None,
) -> None:
    """Plan every note of a file. Exits with 1 if some rows failed."""
    planner = _planner(Advisor(guideline, model, ontology or (), endpoint), lang, set_, cases)
    tally = plan_file(source, output, planner, overwrite)
    typer.echo(f"{tally['planned']} planned, {tally['failed']} failed: {output}", err=True)
    raise typer.Exit(1 if tally["failed"] else 0)


def _planner(
    advisor: Advisor, lang: Lang | None, set_: list[str] | None, cases: Path | None
) -> Callable[[str], Result]:
    findings = parse_corrections(settings(set_), advisor.graph)  # A bad option stops a batch before its first row.
    planner = partial(advisor.plan, lang=lang.value if lang else None, findings=findings)
    if cases is None:
        return planner
    from hsystem.batch.cases import plan_cases, read_cases
    from hsystem.reasoning.precedents import Precedents

    precedents = Precedents(plan_cases(read_cases(cases, advisor.graph), advisor), advisor.graph, advisor.vectors)
    return lambda text: precedents.beside(planner(text))
