"""An archive in, a file out."""

from contextlib import closing
from pathlib import Path

from hsystem.batch.archives import Archive, note_files, open_archive, skipped_files
from hsystem.batch.job import JobSettings, OutputForm
from hsystem.batch.journal import open_journal
from hsystem.batch.run import BatchOptions, BatchRun, Progress
from hsystem.batch.setup import Setup
from hsystem.batch.summary import Summary
from hsystem.batch.tables import ResultTable
from hsystem.core.errors import InputError
from hsystem.core.outputs import check_output, is_stream, set_mode, whole_file
from hsystem.core.tables import WRITTEN
from hsystem.core.tables.workbook import EXCEL_CHARACTERS

_FORMS: dict[str, OutputForm] = {"jsonl": "jsonl", "fhir": "fhir", "turtle": "turtle", "ntriples": "ntriples"}
_FORMS |= {suffix[1:]: "cells" for suffix in WRITTEN}
_SUFFIXES = {".fhir.ndjson": "fhir", ".ttl": "turtle", ".nt": "ntriples"} | {suffix: suffix[1:] for suffix in WRITTEN}


def plan_file(
    source: str | Path,
    target: str | Path,
    setup: Setup | None = None,
    options: BatchOptions | None = None,
    *,
    format: str | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Summary:
    """`hsystem batch`. The target appears only when it is whole; called again, a run that was stopped resumes."""
    source, target, setup, options = Path(source), Path(target), setup or Setup(), options or BatchOptions()
    check_output(target, [source, *setup.files()], overwrite)
    check_output(target, note_files(source), overwrite)
    archive = open_archive(source, options.text_columns, options.encoding)
    format = format or _format(target, archive)
    if format not in _FORMS:
        raise InputError(f"the format must be one of: {', '.join(_FORMS)}")
    if options.columns and _FORMS[format] != "cells":
        raise InputError("--columns chooses among a table's: name the output .csv, .xlsx or .parquet")
    if options.evidence and format != "xlsx":
        raise InputError("--evidence adds a sheet to a workbook: name the output .xlsx; JSON Lines always has evidence")
    longest = EXCEL_CHARACTERS if format == "xlsx" else None
    settings = JobSettings(setup, _FORMS[format], options.keep_text, options.encoding, options.evidence, longest)
    run = BatchRun(archive, settings, options)
    skipped = skipped_files(source, target)
    table = ResultTable(run, format) if settings.form == "cells" else None
    if is_stream(target):
        with closing(run.outputs(progress)) as outputs:
            if table:
                table.write(target, outputs)
            else:
                with whole_file(target) as file:
                    file.writelines(outputs)
        return run.summary(skipped=skipped)
    with open_journal(target, run.stamp, overwrite) as journal:
        run.tally, resumed, whole = journal.state.tally, journal.state.tally["rows"], journal.rows
        with closing(run.outputs(progress)) as outputs:
            journal.extend(outputs)
        if table:
            with journal.rows.open("rb") as lines:
                table.write(whole := journal.folder / "table", lines)
        check_output(target, [source], overwrite)  # Again, since hours may have passed.
        set_mode(whole, target, settings.quotes_notes)
        whole.replace(target.resolve())
    return run.summary(resumed, skipped)


def _format(target: Path, source: Archive) -> str:
    name = target.name.lower()
    if name.endswith(".xls"):
        raise InputError(f"{target}: Excel's old format is not written: name the output .xlsx")
    usual = "fhir" if name.endswith(".ndjson") and source.kind == "fhir" else "jsonl"
    return next((format for suffix, format in _SUFFIXES.items() if name.endswith(suffix)), usual)
