"""The page that `icp train` writes."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from hsystem.risk.evaluation.plots import COLOURS, svg
from hsystem.risk.evaluation.report import Cell, Plot, ReportSection, ReportTable, render_report
from hsystem.risk.evaluation.sections import accuracy_plots
from hsystem.risk.icp.features import HOURS
from hsystem.risk.icp.model import Model
from hsystem.risk.icp.validation import PAPER_THRESHOLDS, CohortFigures, Errors, IcpMetrics, ScoredCohort


def training_report(model: Model, metrics: IcpMetrics, scored: Sequence[ScoredCohort | None]) -> str:
    """`scored` has the risks behind each of the metrics' cohorts."""
    settings = metrics.settings
    method = (
        f"Each of {settings.folds} folds of patients was scored by a model that was scaled, selected and tuned without "
        "it. A time point counts the patients still monitored then, and uses only earlier samples."
    )
    plot = Plot(_over_time(metrics.cohorts), "Bands are 95% intervals. Errors are at the model's threshold.")
    sections = [ReportSection("Over time", [method, plot])]
    sections += [_cohort(*named, risks) for named, risks in zip(metrics.cohorts.items(), scored, strict=False) if risks]
    terms = sorted(model.terms, key=lambda term: -abs(term.coefficient))
    rows: list[list[Cell]] = [
        [term.feature, term.coefficient, f"{term.mean:.4g}", f"{term.sd:.4g}", metrics.folds_choosing[term.feature]]
        for term in terms
    ]
    fitted = "every" if settings.rows == "every" else "the last"
    about = (
        f"Fitted to {fitted} time point of each patient, on {model.step_minutes}-minute medians, with "
        f"C = {model.c:g}. The intercept is {model.intercept:.3f} and the threshold {model.threshold:.1%}."
    )
    header = ["Feature", "Log odds for each SD", "Mean", "SD", f"Folds that used it, of {settings.folds}"]
    sections.append(ReportSection("Model", [about, ReportTable(header, rows)]))
    return render_report("Mortality from ICP and MAP", sections, metrics.notes)


def cohort_text(validation: CohortFigures) -> str:
    left_out = ", ".join(f"{count} ({why.replace('_', ' ')})" for why, count in validation.left_out.items())
    return f"{validation.patients:,} patients, of whom {validation.deaths:,} died. Left out: {left_out or 'none'}."


def time_table(validation: CohortFigures) -> ReportTable:
    """At the model's threshold."""
    rows: list[list[Cell]] = []
    for point in validation.time_points:
        seen = point.performance
        ranking = [seen.c_index.short(), f"{seen.auprc:.2f}"] if seen else [None] * 2
        rows.append([point.hours, point.n, point.deaths, *ranking, *_errors(point.own)])
    return ReportTable(["Hour", "n", "Deaths", "AUC", "AUPRC", "Accuracy", "False +", "False -"], rows)


def _cohort(name: str, validation: CohortFigures, scored: ScoredCohort) -> ReportSection:
    points = validation.time_points
    headers = [f"{figure} at {cut:.0%}" for cut in PAPER_THRESHOLDS for figure in ("Accuracy", "False +", "False -")]
    errors: list[list[Cell]] = [
        [point.hours, *(cell for at in point.errors for cell in _errors(at))] for point in points
    ]
    judged = {point.hours: point.performance.calibration for point in points if point.performance}
    calibration: list[list[Cell]] = [
        [hours, fit.mean_risk, fit.observed, fit.brier, fit.intercept, fit.slope] for hours, fit in judged.items()
    ]
    blocks: list[str | ReportTable | Plot] = [
        f"{cohort_text(validation)} False positives and negatives are shares of all patients, as in the paper. "
        "The first table is at the model's threshold.",
        time_table(validation),
        ReportTable(["Hour", *headers], errors),
        ReportTable(
            ["Hour", "Mean risk", "Observed", "Brier", "Calibration intercept", "Calibration slope"], calibration
        ),
    ]
    if judged:
        others = {f"At {hours} h": scored.at(hours) for hours in sorted({min(judged)} - {max(judged)})}
        # No decision curve: no treatment should follow from this risk.
        blocks += [f"The model at {max(judged)} hours:", *accuracy_plots(*scored.at(max(judged)), others)]
    return ReportSection(name, blocks)


def _errors(errors: Errors) -> list[str]:
    return [
        f"{errors.accuracy:.1%}",
        f"{errors.false_positives} ({errors.fp_of_all:.1%})",
        f"{errors.false_negatives} ({errors.fn_of_all:.1%})",
    ]


def _over_time(cohorts: Mapping[str, CohortFigures]) -> str:
    def draw(figure: Figure) -> None:
        ranking, precision, errors = figure.subplots(1, 3, subplot_kw={"xlabel": "Hour", "xticks": HOURS[::3]})
        for colour, (name, validation) in zip(COLOURS, cohorts.items(), strict=False):
            judged = {point.hours: point.performance for point in validation.time_points if point.performance}
            figures = [(seen.auc, seen.auc_low, seen.auc_high, seen.auprc) for seen in judged.values()]
            area, low, high, average = np.reshape(figures, (-1, 4)).T
            ranking.plot(list(judged), area, ".-", color=colour, label=name)
            ranking.fill_between(list(judged), low, high, color=colour, alpha=0.15, linewidth=0)
            precision.plot(list(judged), average, ".-", color=colour)
            own = {point.hours: point.own for point in validation.time_points}
            shares = {
                "False +": [at.fp_of_all for at in own.values()],
                "False -": [at.fn_of_all for at in own.values()],
            }
            for (label, values), line in zip(shares.items(), ("-", "--"), strict=True):
                errors.plot(list(own), 100 * np.array(values), line, color=colour, label=label * (colour == COLOURS[0]))
        ranking.set(ylabel="AUC", ylim=(min(0.5, ranking.get_ylim()[0]), 1))
        precision.set(ylabel="AUPRC", ylim=(0, 1))
        errors.set(ylabel="% of all patients", ylim=(0, 1.3 * errors.get_ylim()[1]))
        ranking.legend(loc="upper left")
        errors.legend(loc="upper right", ncols=2)

    return svg(draw, 10.5, 3.3)
