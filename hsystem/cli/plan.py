"""`hsystem plan`."""

from pathlib import Path
from typing import Annotated

import typer

from hsystem.batch.setup import Planner, Setup
from hsystem.cli import options
from hsystem.cli.terminal import plain_console
from hsystem.core.errors import InputError
from hsystem.core.record import Document, Record


def plan(
    notes: Annotated[
        list[Path],
        typer.Argument(
            metavar="NOTE...", help="One patient's text, Markdown, .docx, HTML, RTF or PDF files; - is standard input."
        ),
    ],
    time: Annotated[
        list[str] | None,
        typer.Option(metavar="WHEN", help="When each NOTE was written, as 2026-03-01T14:20. One for each, or none."),
    ] = None,
    json: options.JsonOption = False,
    rdf: Annotated[str | None, typer.Option(metavar="ID", help="Print Turtle, naming the result ID.")] = None,
    fhir: Annotated[
        bool, typer.Option("--fhir", help="Print a FHIR R4 Bundle. NOTE may be a DocumentReference or Bundle.")
    ] = False,
    details: Annotated[bool, typer.Option("--details", help="Show every rule, weight, finding and source.")] = False,
    explain_reading: Annotated[
        bool, typer.Option("--explain-reading", help="Show each stage of reading, in place of the plan.")
    ] = False,
    orders: Annotated[bool, typer.Option("--orders", help="Print a draft of orders, for a doctor to sign.")] = False,
    lang: options.LangOption = None,
    guideline: options.GuidelineOption = "aha",
    set_: options.SetOption = None,
    model: options.ModelOption = None,
    ontology: options.OntologyOption = None,
    endpoint: options.EndpointOption = None,
    risk_model: options.RiskModelOption = None,
    cases: options.CasesOption = None,
    encoding: options.EncodingOption = None,
) -> None:
    """Print the plan for one patient."""
    if json + fhir + bool(rdf) + orders + explain_reading > 1:
        raise InputError("choose one of --json, --rdf, --fhir, --orders and --explain-reading")
    if time and len(time) != len(notes):
        raise InputError(f'give --time once for each of the {len(notes)} files, with "" for one whose time is unknown')
    if fhir and len(notes) > 1:
        raise InputError("--fhir takes one file: put the documents in one Bundle")
    files = [options.note_file(path, encoding) for path in notes]
    record: Record = [
        Document(file.text, time[number] if time else None, path.name, file.unread)
        for number, (path, file) in enumerate(zip(notes, files, strict=True))
    ]
    setup = Setup(guideline, model, ontology or (), endpoint, risk_model or (), lang, options.settings(set_), cases)
    advisor = setup.advisor(threads=None)
    planner = Planner(setup, advisor)
    if json:
        options.print_json(planner(record).model_dump_json(indent=1))
    elif fhir:
        from hsystem.formats.fhir import plan_as_fhir

        options.print_json(plan_as_fhir(files[0].text, planner, advisor.graph, files[0].unread))
    elif rdf:
        from hsystem.formats.rdf import to_turtle

        options.print_json(to_turtle(planner(record), rdf))
    elif explain_reading:
        from hsystem.formats.reading import reading_report

        plain_console().print(reading_report(*advisor.explain(record, findings=setup.findings)))
    elif orders:
        from hsystem.formats.order_lines import order_lines
        from hsystem.formats.orders import OrderSheet

        plain_console().print(order_lines(OrderSheet(planner(record), advisor.graph)))
    else:
        from hsystem.formats.report import Report

        plain_console().print(Report(planner(record), advisor.graph, details))
