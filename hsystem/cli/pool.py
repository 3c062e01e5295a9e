"""`hsystem risk pool`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from hsystem.cli.options import EncodingOption, JsonOption, OverwriteOption, print_json
from hsystem.core.outputs import check_output


def pool(
    studies: Annotated[list[Path], typer.Argument(help="A table of studies, or folders from `risk validate`.")],
    method: Annotated[
        Literal["fixed", "dl", "reml"] | None,
        typer.Option(case_sensitive=False, help="By default dl if I² is over 50%, and otherwise fixed."),
    ] = None,
    scale: Annotated[Literal["logit", "raw"], typer.Option(help="On which the c-index is pooled.")] = "logit",
    by: Annotated[str | None, typer.Option(metavar="COLUMN", help="Subgroups by this column, or by probast.")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="DIR", help="Write the report and the plots.")
    ] = None,
    as_json: JsonOption = False,
    encoding: EncodingOption = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Pool the c-index, sensitivity and specificity of validation studies."""
    from hsystem.cli.figures import show
    from hsystem.risk import pooling
    from hsystem.risk.pooling.report import save, summaries

    if output:
        check_output(output, studies, overwrite, folder=True)
    review = pooling.pool(pooling.read_studies(*studies, by=by, encoding=encoding), method, scale)
    if output:
        save(review, output, overwrite=overwrite)
    if as_json:
        print_json(review.model_dump_json())
        return
    show(*summaries(review))
    show(*review.notes, style="yellow")
    if output:
        show(f"The report is {output / 'report.html'}.")
