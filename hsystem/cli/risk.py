"""`hsystem risk`."""

import shlex
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from hsystem.cli.options import EncodingOption, JsonOption, OntologyOption, OverwriteOption, named_columns, print_json
from hsystem.core.errors import InputError
from hsystem.core.outputs import check_output
from hsystem.formats.lines import printable
from hsystem.kg.graph import KnowledgeGraph
from hsystem.kg.sources import load_graph

app = typer.Typer(
    no_args_is_help=True, help="Risk models: check a cohort; train, validate and apply them, and pool their studies."
)

_PAPERS = "gi-bleeding-after-ich, upper-gi-mortality or variceal-bleeding"


def _columns(name: str, meaning: str) -> Any:
    return typer.Option(name, metavar="COLUMN", help=f"{meaning} Repeatable.", rich_help_panel="Columns")


CohortArgument = Annotated[Path, typer.Argument(metavar="COHORT", help="CSV, Excel or Parquet: a row for each case.")]
ModelArgument = Annotated[Path, typer.Argument(metavar="MODEL", help="A folder from `risk train`.")]
FolderOption = Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write.")]
TableOption = Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="A .csv, .xlsx or .parquet file.")]
EventOption = Annotated[
    str | None, typer.Option(metavar="VALUE", help='The outcome to predict, or a grade\'s cut, as ">=4".')
]
PatientOption = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="Names each row's patient. Found by itself if it has a usual name.")
]
CompareOption = Annotated[
    list[str] | None, typer.Option(metavar="SCORE", help="A bedside score or a column to test against. Repeatable.")
]
SeedOption = Annotated[int, typer.Option(help="The same seed gives the same result.")]
ColumnOption = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="FINDING=NAME", help="Say what a column holds, as albumin_g_dl=V7. Repeatable."),
]
RecipeOption = Annotated[str, typer.Option(metavar="NAME", help=f"default, logistic, or a paper's method: {_PAPERS}.")]
PredictorOption = Annotated[list[str] | None, _columns("--predictor", "Use exactly these.")]
ExcludeOption = Annotated[list[str] | None, _columns("--exclude", "Leave it out.")]
KeepOption = Annotated[list[str] | None, _columns("--keep", "Use it, though it looks like a leak or a score.")]
CategoricalOption = Annotated[list[str] | None, _columns("--categorical", "Its numbers are codes.")]
SubgroupOption = Annotated[list[str] | None, _columns("--subgroup", "Report within its groups, as for age and sex.")]
OutcomeOption = Annotated[str | None, typer.Option(metavar="COLUMN", help="If it is not named as in training.")]


@app.command()
def check(
    cohort: CohortArgument,
    outcome: Annotated[str | None, typer.Option(metavar="COLUMN", help="The column to predict.")] = None,
    recipe: RecipeOption = "default",
    event: EventOption = None,
    patient: PatientOption = None,
    column: ColumnOption = None,
    predictor: PredictorOption = None,
    exclude: ExcludeOption = None,
    keep: KeepOption = None,
    categorical: CategoricalOption = None,
    ontology: OntologyOption = None,
    encoding: EncodingOption = None,
    json: JsonOption = False,
) -> None:
    """List each column's role, finding and unit, and every bad cell. Exits with 1 if any would stop training."""
    from hsystem.cli.risk_display import show_check
    from hsystem.risk import tabular

    roles = tabular.Roles(patient, event, predictor or (), exclude or (), keep or (), categorical or (), _given(column))
    checked = tabular.check(cohort, outcome, recipe=recipe, roles=roles, encoding=encoding, graph=_graph(ontology))
    print_json(checked.model_dump_json(indent=1)) if json else show_check(checked)
    raise typer.Exit(int(not checked.passed))


@app.command()
def train(
    cohort: CohortArgument,
    outcome: Annotated[str, typer.Option(metavar="COLUMN", help="The column to predict.")],
    output: FolderOption,
    recipe: RecipeOption = "default",
    external: Annotated[Path | None, typer.Option(metavar="COHORT", help="A second cohort to validate on.")] = None,
    event: EventOption = None,
    patient: PatientOption = None,
    column: ColumnOption = None,
    predictor: PredictorOption = None,
    select: Annotated[bool, typer.Option("--select", help="Let the recipe choose among --predictor.")] = False,
    exclude: ExcludeOption = None,
    keep: KeepOption = None,
    categorical: CategoricalOption = None,
    compare: CompareOption = None,
    subgroup: SubgroupOption = None,
    learner: Annotated[str | None, typer.Option(metavar="NAME", help="Keep this one of the recipe's learners.")] = None,
    threshold: Annotated[float | None, typer.Option(help="The risk to act at; by default Youden's.")] = None,
    bootstrap: Annotated[
        int | None, typer.Option(metavar="ROUNDS", help="0 holds rows out. By default 200, for a small cohort.")
    ] = None,
    seed: SeedOption = 0,
    jobs: Annotated[int | None, typer.Option(help="Processes; by default one for each core.")] = None,
    ontology: OntologyOption = None,
    encoding: EncodingOption = None,
    overwrite: OverwriteOption = False,
    json: JsonOption = False,
) -> None:
    """Train and validate a model, and write it with its report. Exits with 1 if its figures cannot be right."""
    check_output(output, [cohort, external], overwrite, folder=True)
    from joblib import cpu_count

    from hsystem.cli.risk_display import rounds_bar, show_training
    from hsystem.risk import tabular

    training = tabular.train(
        cohort,
        outcome,
        recipe=recipe,
        roles=tabular.Roles(
            patient, event, predictor or (), exclude or (), keep or (), categorical or (), _given(column), select
        ),
        external=external,
        compare=compare or (),
        subgroups=subgroup or (),
        learner=learner,
        threshold=threshold,
        bootstrap=bootstrap,
        seed=seed,
        jobs=min(8, cpu_count(only_physical_cores=False)) if jobs is None else jobs,
        encoding=encoding,
        graph=_graph(ontology),
        progress=rounds_bar,
    )
    training.save(output, overwrite=overwrite)
    print_json(training.metrics.model_dump_json(indent=1)) if json else show_training(training, output)
    _finish(training.metrics.failures)


@app.command()
def validate(
    model: ModelArgument,
    cohort: CohortArgument,
    output: FolderOption,
    outcome: OutcomeOption = None,
    event: EventOption = None,
    patient: PatientOption = None,
    column: ColumnOption = None,
    compare: CompareOption = None,
    subgroup: SubgroupOption = None,
    recalibrate: Annotated[
        Literal["intercept", "auto"] | None,
        typer.Option(help="Also write a model recalibrated to this cohort; auto refits the slope if it is not 1."),
    ] = None,
    ontology: OntologyOption = None,
    encoding: EncodingOption = None,
    overwrite: OverwriteOption = False,
    json: JsonOption = False,
) -> None:
    """Test a saved model on a new cohort, and write the report. Exits with 1 if its figures cannot be right."""
    check_output(output, [model, cohort], overwrite, folder=True)
    from hsystem.cli.risk_display import show_validation
    from hsystem.risk import tabular

    validation = tabular.validate(
        model,
        cohort,
        outcome=outcome,
        event=event,
        patient=patient,
        columns=_given(column),
        compare=compare or (),
        subgroups=subgroup or (),
        encoding=encoding,
        graph=_graph(ontology),
    )
    result = tabular.recalibrate(validation, intercept_only=recalibrate == "intercept") if recalibrate else validation
    result.save(output, overwrite=overwrite)
    print_json(result.metrics.model_dump_json(indent=1)) if json else show_validation(result.metrics, output)
    _finish(result.metrics.failures)


@app.command()
def predict(
    model: ModelArgument,
    table: Annotated[Path, typer.Argument(metavar="TABLE", help="CSV, Excel or Parquet with the model's inputs.")],
    output: TableOption,
    explain: Annotated[bool, typer.Option("--explain", help="Add each input's SHAP value.")] = False,
    column: ColumnOption = None,
    ontology: OntologyOption = None,
    encoding: EncodingOption = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Write the table again, with each row's risk or the reason why it has none. Exits with 1 if the model failed."""
    check_output(output, [table, *model.glob("*")], overwrite)
    from hsystem.core.tables.frames import write_frame
    from hsystem.risk import tabular

    loaded = tabular.RiskModel.load(model)
    scored = tabular.predict(
        loaded, table, explain=explain, columns=_given(column), encoding=encoding, graph=_graph(ontology)
    )
    write_frame(scored, output)
    answered = scored.filter(regex=r"^risk\.(new\.)*probability$").iloc[:, -1].count()
    simulated = " by a model of SIMULATED patients" * loaded.card.simulated
    typer.echo(f"{answered} rows scored{simulated}, {len(scored) - answered} declined: {output}", err=True)
    _finish([failure.text for failure in loaded.card.failures])


@app.command()
def simulate(
    output: TableOption,
    recipe: Annotated[str, typer.Option(metavar="NAME", help=f"The paper: {_PAPERS}.")] = "gi-bleeding-after-ich",
    rows: Annotated[int | None, typer.Option(help="By default, as many as the paper had.")] = None,
    external: Annotated[bool, typer.Option("--external", help="Draw the paper's external cohort.")] = False,
    seed: SeedOption = 0,
    overwrite: OverwriteOption = False,
) -> None:
    """Draw a simulated cohort from a paper's baseline table, to try the other commands on."""
    check_output(output, [], overwrite)
    from hsystem.core.tables.frames import write_frame
    from hsystem.risk import tabular

    cohort = tabular.simulate(recipe, rows, external=external, seed=seed)
    write_frame(cohort, output)
    arguments = shlex.join([str(output), "--outcome", cohort.columns[-2], "--recipe", recipe, "-o", "model"])
    typer.echo(f"{len(cohort)} simulated patients: {output}\nNext: hsystem risk train {arguments}", err=True)


def _given(pairs: list[str] | None) -> dict[str, str]:
    named = named_columns(pairs, "FINDING=NAME, as in --column albumin_g_dl=V7")
    if len(named) < len(pairs or ()):
        raise InputError("--column gives one finding twice: give each one column")
    return {meant: name.strip() for meant, (name,) in named.items()}


def _finish(failures: list[str]) -> None:
    for failure in failures:
        typer.echo(printable(f"FAILED: {failure}"), err=True)
    raise typer.Exit(int(bool(failures)))


def _graph(ontology: list[Path] | None) -> KnowledgeGraph:
    return KnowledgeGraph(source=load_graph(ontology or []))
