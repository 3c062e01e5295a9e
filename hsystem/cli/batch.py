"""`hsystem batch`."""

import os
from pathlib import Path
from typing import Annotated, Literal

import typer

from hsystem.batch.setup import Setup
from hsystem.cli import options
from hsystem.core.errors import InputError


def batch(
    source: Annotated[
        Path, typer.Argument(metavar="INPUT", help="A folder of notes; CSV, Excel, Parquet, JSON Lines or FHIR NDJSON.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A .jsonl, .csv, .xlsx, .parquet, .fhir.ndjson or .ttl file.")
    ],
    format_: Annotated[
        str | None,
        typer.Option("--format", metavar="NAME", help="jsonl, csv, tsv, xlsx, parquet, fhir, turtle or ntriples."),
    ] = None,
    text_column: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="The note's column. Repeat it for each section.")
    ] = None,
    id_column: Annotated[str | None, typer.Option(metavar="NAME", help="The column that identifies a row.")] = None,
    patient_column: Annotated[
        str | None, typer.Option(metavar="NAME", help="Plan once for all the rows that share this column's value.")
    ] = None,
    time_column: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="When each of a patient's rows was written. Repeat it for date, then time."),
    ] = None,
    columns: Annotated[
        list[str] | None,
        typer.Option(metavar="NAMES", help="Only these results in a table, such as 'gcs,volume_ml,plan.*'."),
    ] = None,
    evidence: Annotated[
        bool, typer.Option("--evidence", help="Add to a workbook a sheet of the words behind each finding.")
    ] = False,
    keep_text: Annotated[bool, typer.Option("--keep-text", help="Copy the note into a table or JSON Lines.")] = False,
    encoding: options.EncodingOption = None,
    overwrite: options.OverwriteOption = False,
    workers: Annotated[int | None, typer.Option(metavar="N", help="Processes; by default one a core.")] = None,
    engine: Annotated[Literal["local", "ray"], typer.Option(case_sensitive=False, help="Where to plan.")] = "local",
    address: Annotated[
        str | None,
        typer.Option(metavar="HOST:PORT", help="The Ray cluster; by default RAY_ADDRESS, or this machine's."),
    ] = None,
    lang: options.LangOption = None,
    guideline: options.GuidelineOption = "aha",
    set_: options.SetOption = None,
    model: options.ModelOption = None,
    ontology: options.OntologyOption = None,
    endpoint: options.EndpointOption = None,
    cases: options.CasesOption = None,
    risk_model: options.RiskModelOption = None,
) -> None:
    """Plan every note of an archive. Run again, it resumes. Exits with 1 if some rows failed."""
    from hsystem.batch.files import plan_file
    from hsystem.batch.run import BatchOptions
    from hsystem.cli.batch_display import print_summary, showing_progress

    if address and engine == "local":
        raise InputError("--address needs --engine ray")
    cluster = (address or os.environ.get("RAY_ADDRESS") or "auto") if engine == "ray" else None
    setup = Setup(guideline, model, ontology or (), endpoint, risk_model or (), lang, options.settings(set_), cases)
    reading = BatchOptions(
        text_columns=text_column or (),
        id_column=id_column,
        encoding=encoding,
        keep_text=keep_text,
        workers=workers,
        ray_address=cluster,
        patient_column=patient_column,
        time_columns=time_column or (),
        columns=columns or (),
        evidence=evidence,
    )
    with showing_progress() as progress:
        form = format_ and format_.lower()
        summary = plan_file(source, output, setup, reading, format=form, overwrite=overwrite, progress=progress)
    print_summary(summary, output)
    raise typer.Exit(1 if summary.failed else 0)
