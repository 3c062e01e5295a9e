"""`hsystem evaluate` and `hsystem kg fit`."""

from collections.abc import Collection
from pathlib import Path
from typing import Annotated

import typer

from hsystem.advisor import Advisor
from hsystem.cli import options
from hsystem.core.errors import InputError
from hsystem.core.outputs import check_output, whole_file

CasesArgument = Annotated[
    Path, typer.Argument(metavar="CASES", help="Notes with the treatment given: .jsonl, CSV or .xlsx.")
]


def evaluate(
    cases: CasesArgument,
    json: options.JsonOption = False,
    guideline: options.GuidelineOption = "aha",
    model: options.ModelOption = None,
    ontology: options.OntologyOption = None,
    encoding: options.EncodingOption = None,
) -> None:
    """Score the plans against the treatment given."""
    from hsystem.batch.cases import plan_cases, read_cases
    from hsystem.cli.assess_display import print_assessment
    from hsystem.reasoning.assessment import assess

    advisor = Advisor(guideline, model, ontology or ())
    treated = read_cases(cases, advisor.graph, encoding)
    if not any(case.done for case in treated):
        raise InputError(f'{cases} records no treatment: add "done", or a column for each measure')
    assessment = assess(plan_cases(treated, advisor))
    if json:
        options.print_json(assessment.model_dump_json(indent=1))
    else:
        print_assessment(assessment)


def fit(
    cases: CasesArgument,
    output: Annotated[Path, typer.Option("--output", "-o", help="The Turtle overlay to write.")] = Path("fitted.ttl"),
    overwrite: options.OverwriteOption = False,
    guideline: options.GuidelineOption = "aha",
    model: options.ModelOption = None,
    ontology: options.OntologyOption = None,
    encoding: options.EncodingOption = None,
) -> None:
    """Fit the rules' weights to the treatment given. Exits with 1 if the held-out result is worse."""
    from hsystem.batch.cases import plan_cases, read_cases
    from hsystem.cli.assess_display import print_fit
    from hsystem.reasoning.assessment import PlannedCase
    from hsystem.reasoning.fitting import fit_weights

    overlays = ontology or []
    check_output(output, [cases, *overlays], overwrite)
    advisor = Advisor(guideline, model, overlays)
    treated = read_cases(cases, advisor.graph, encoding)

    def replan(ids: Collection[str], overlay: Path) -> list[PlannedCase]:
        refitted = Advisor(guideline, model, [*overlays, overlay])
        return plan_cases((case for case in treated if case.id in ids), refitted)

    fitted = fit_weights(plan_cases(treated, advisor), advisor.graph, advisor.graph.source, replan)
    with whole_file(output) as file:
        file.write(fitted.overlay.encode())
    print_fit(fitted, output)
    raise typer.Exit(1 if fitted.worse else 0)
