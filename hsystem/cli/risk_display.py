"""What `hsystem risk` prints. The report has the rest."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from rich.progress import track

from hsystem.cli.figures import show
from hsystem.cli.terminal import plain_console
from hsystem.risk.evaluation.folders import REPORT
from hsystem.risk.evaluation.performance import Performance
from hsystem.risk.evaluation.report import Listing, ReportSection, ReportTable, p_text
from hsystem.risk.evaluation.sections import performance_table
from hsystem.risk.tabular import Check, Training
from hsystem.risk.tabular.checking import CohortFault
from hsystem.risk.tabular.cohort import EMPTY, OUTPUT
from hsystem.risk.tabular.equation import equation_text
from hsystem.risk.tabular.records import RecalibrationMetrics, ValidationMetrics
from hsystem.risk.tabular.selection_report import some


def rounds_bar(rounds: range) -> Iterable[int]:
    console = plain_console(stderr=True)
    return track(rounds, "Bootstrap", console=console, transient=True, disable=not console.is_terminal)


def show_check(checked: Check) -> None:
    """The table of `hsystem batch` has hundreds of columns that are empty or its own: those get one line."""
    events = f", {checked.events:,} with the event" if checked.events is not None else ""
    rows = [
        (one.name, one.role, one.kind or "", one.finding or "", one.unit or "", one.missing or "")
        for one in checked.columns
        if one.role not in (EMPTY, OUTPUT)
    ]
    header = ["column", "role", "kind", "finding", "unit", "missing"]
    show(ReportSection(f"{checked.rows:,} rows{events}", [ReportTable(header, rows)]))
    for role in (EMPTY, OUTPUT):
        if names := [one.name for one in checked.columns if one.role == role]:
            show(f"Left out, as {role}: {some(names)}")
    show(*(f"! {note}" for note in checked.notes), style="yellow")
    for fault in checked.faults:
        show(_fault(fault), style="red" if fault.stops_training else "yellow")
    show("Ready to train." if checked.passed else "Mend the lines marked ✗ before training.")


def _fault(fault: CohortFault) -> str:
    values = [f" ({value:g})" for value in fault.values] or [""] * len(fault.rows)
    rows = ", ".join(f"{row}{value}" for row, value in zip(fault.rows, values, strict=True))
    text = f"{fault.column}, row {rows}: {fault.fault}." if fault.column else f"{fault.fault}."
    return f"✗ {text}" if fault.stops_training else f"! {text} Training takes so few as missing."


def show_training(training: Training, folder: Path) -> None:
    metrics, card = training.metrics, training.model.card
    learner = training.development.recipe.learners[metrics.learner].label
    named = [one.name if one.finding in (None, one.name) else f"{one.name} (as {one.finding})" for one in card.inputs]
    show(ReportSection(f"Risk of {metrics.outcome}: {learner}", [f"Inputs: {', '.join(named)}"]))
    if card.equation:
        show(Listing(equation_text(card.equation, card)))
    name = f"{metrics.bootstrap.rounds} bootstrap rounds" if metrics.bootstrap else "test rows"
    _show(metrics, {name: metrics.test, **({"external": metrics.external} if metrics.external else {})}, folder)


def show_validation(metrics: ValidationMetrics, folder: Path) -> None:
    show(f"Risk of {metrics.outcome}", style="bold")
    if isinstance(metrics, RecalibrationMetrics):
        show(f"Recalibrated: log odds = {metrics.intercept:.3f} + {metrics.slope:.3f} * the old")
        _show(metrics, {"before": metrics.before, "after": metrics.test}, folder)
    else:
        _show(metrics, {"new cohort": metrics.test}, folder)


def _show(metrics: ValidationMetrics, parts: Mapping[str, Performance], folder: Path) -> None:
    show(performance_table(parts, brief=True))
    show(*(f"{one.label}: AUC {one.auc.text()}; DeLong p {p_text(one.delong.p)}" for one in metrics.scores.values()))
    show(*(f"! {warning}" for warning in metrics.warnings), style="yellow")
    show(Listing(f"Report: {folder / REPORT}"))
