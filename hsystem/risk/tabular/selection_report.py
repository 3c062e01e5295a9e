"""The parts of a training report that tell how predictors and the learner were chosen."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hsystem.risk.evaluation.report import Block, Cell, ReportSection, ReportTable, p_text
from hsystem.risk.tabular.cohort import EMPTY, OUTPUT
from hsystem.risk.tabular.comparison import Comparison
from hsystem.risk.tabular.figures import MOST_PLOTTED, correlation_plot
from hsystem.risk.tabular.folds import USABLE
from hsystem.risk.tabular.recipes import Recipe
from hsystem.risk.tabular.records import TrainingMetrics
from hsystem.risk.tabular.sample import FOLDS, Sample
from hsystem.risk.tabular.selection import information_gains

Blocks = Iterator[Block]


@dataclass(frozen=True, slots=True)
class Development:
    recipe: Recipe
    cohort: Sample
    learning: Sample
    comparison: Comparison


def selection_sections(metrics: TrainingMetrics, development: Development) -> list[ReportSection]:
    """Only a paper's recipe has a contest of learners and steps to show."""
    if development.recipe.is_general:
        return [ReportSection("Candidates", [*_candidates(metrics, development), *_never(metrics)])]
    return [
        ReportSection("Leaderboard", [*_leaderboard(metrics, development)]),
        ReportSection("Selection", [*_selection(metrics, development), *_never(metrics)]),
    ]


def _candidates(metrics: TrainingMetrics, development: Development) -> Blocks:
    def fate(name: str) -> str:
        return (
            "kept" if name in metrics.inputs else "dropped by LASSO" if name in varied else "constant or mostly missing"
        )

    varied, names = metrics.selection[USABLE], development.learning.names
    if len(names) > len(metrics.inputs):
        stability, shares = _stability(metrics, development)
        rows = [[name, fate(name), f"{shares[name]:.0%}"] for name in sorted(names, key=lambda name: -shares[name])]
        yield ReportTable(["Candidate", "In the model", stability], rows, "candidates")
    else:
        yield "Every candidate is in the model."


def _stability(metrics: TrainingMetrics, development: Development) -> tuple[str, dict[str, float]]:
    if metrics.bootstrap:
        return "Bootstrap rounds that kept it", metrics.bootstrap.selected
    folds, names = development.comparison.folds[metrics.selector], development.learning.names
    return "Folds that kept it", {name: sum(name in fold.names for fold in folds) / FOLDS for name in names}


def _leaderboard(metrics: TrainingMetrics, development: Development) -> Blocks:
    learners = development.recipe.learners
    yield (
        "Cross-validation on the training rows; ► is the model kept. p is DeLong's, against the first line. Accuracy to"
        " MCC are at each learner's own cut; log loss and Brier are after recalibration. A learner that holds patients'"
        " rows (SVM, Gaussian process, nearest neighbours) is kept only when asked for."
    )
    rows: list[list[Cell]] = []
    for one in metrics.leaderboard:
        tuned = "".join(f"\n    {name} {value}" for name, value in one.tuned.items())
        name = "► " * one.chosen + learners[one.learner].label + tuned
        figures = [one.accuracy, one.recall, one.precision, one.f1, one.kappa, one.mcc, one.log_loss, one.brier]
        rows.append([name, one.selector, f"{one.auc:.3f} ± {one.auc_sd:.3f}", p_text(one.p_against_best), *figures])
    figure_names = ["Accuracy", "Recall", "Precision", "F1", "Kappa", "MCC", "Log loss", "Brier"]
    yield ReportTable(["Learner", "Selector", "AUC ± SD", "p", *figure_names], rows, "leaderboard")
    if slow := [learners[name].label for name in development.comparison.too_slow]:
        yield f"Not run on so many rows: {', '.join(slow)}."


def _selection(metrics: TrainingMetrics, development: Development) -> Blocks:
    comparison, learning = development.comparison, development.learning
    steps = {step: kept for whole in comparison.whole.values() for step, kept in whole.trail.items()}
    usable = learning.only(steps[USABLE])
    gains = dict(zip(usable.names, information_gains(usable), strict=True))
    stability, shares = _stability(metrics, development)
    yield "What each step kept, on the training rows. The last column shows how stable the model's choice is."
    rows: list[list[Cell]] = [
        [
            "► " * (name in metrics.inputs) + name,
            gains.get(name),
            *("✓" * (name in kept) for kept in steps.values()),
            f"{shares[name]:.0%}",
        ]
        for name in sorted(learning.names, key=lambda name: (name not in metrics.inputs, -gains.get(name, 0)))
    ]
    yield ReportTable(["Column", "Information gain, bits", *steps, stability], rows, "selection")
    if 1 < len(metrics.inputs) <= MOST_PLOTTED:
        yield correlation_plot(learning.only(metrics.inputs))


def _never(metrics: TrainingMetrics) -> Blocks:
    if reasons := dict.fromkeys(metrics.left_out.values()):
        yield ReportTable(
            ["Never a candidate, being", "Columns"], [[why, _left_out(metrics, why)] for why in reasons], "left-out"
        )


def _left_out(metrics: TrainingMetrics, reason: str) -> str:
    """The table of `hsystem batch` has hundreds that are empty or its own. `metrics.json` names them all."""
    names = [name for name, why in metrics.left_out.items() if why == reason]
    return some(names) if reason in (EMPTY, OUTPUT) else ", ".join(names)


def some(names: Sequence[str]) -> str:
    return ", ".join(names[:8]) + (f" and {len(names) - 8} more" if len(names) > 8 else "")
