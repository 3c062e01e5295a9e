"""The parts of a report that every kind of model shares."""

from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import ArrayLike

from hsystem.risk.evaluation.calibration import logistic, with_constant
from hsystem.risk.evaluation.estimates import Flags, Floats, logit, rarer
from hsystem.risk.evaluation.performance import Performance
from hsystem.risk.evaluation.plots import calibration_plot, decision_plot, roc_plot
from hsystem.risk.evaluation.report import Cell, Plot, ReportTable

_ROWS: dict[str, Callable[[Performance], Cell]] = {
    "Rows (events)": lambda seen: f"{seen.n:,} ({seen.events:,})",
    "AUC": lambda seen: seen.c_index,
    "AUPRC": lambda seen: seen.auprc,
    "Brier score": lambda seen: seen.calibration.brier,
    "Mean risk; observed rate": lambda seen: f"{seen.calibration.mean_risk:.3f}; {seen.calibration.observed:.3f}",
    "Calibration intercept (ideal 0)": lambda seen: seen.calibration.intercept,
    "Calibration slope (ideal 1)": lambda seen: seen.calibration.slope,
    "Threshold": lambda seen: seen.at_threshold.threshold,
    "True; false positives": lambda seen: f"{seen.at_threshold.tp}; {seen.at_threshold.fp}",
    "True; false negatives": lambda seen: f"{seen.at_threshold.tn}; {seen.at_threshold.fn}",
    "Sensitivity": lambda seen: seen.at_threshold.sensitivity,
    "Specificity": lambda seen: seen.at_threshold.specificity,
    "Positive predictive value": lambda seen: seen.at_threshold.ppv,
    "Negative predictive value": lambda seen: seen.at_threshold.npv,
    "Positive likelihood ratio": lambda seen: seen.at_threshold.lr_positive,
    "Negative likelihood ratio": lambda seen: seen.at_threshold.lr_negative,
    "F1": lambda seen: seen.at_threshold.f1,
}


def performance_table(columns: Mapping[str, Performance], brief: bool = False) -> ReportTable:
    names = [name for name in _ROWS if not brief or name.startswith(("Rows", "AUC", "Calibration"))]
    rows = [[name.partition(" (ideal")[0] if brief else name, *map(_ROWS[name], columns.values())] for name in names]
    return ReportTable(["With 95% intervals", *columns], rows, "performance")


def accuracy_plots(
    outcomes: ArrayLike,
    risks: ArrayLike,
    others: Mapping[str, tuple[ArrayLike, ArrayLike]] | None,
    patients: ArrayLike | None = None,
) -> list[Plot]:
    """ROC and calibration. `others` are further ROC curves: outcomes and scores by name."""
    calibrated = "Calibration: a spline with its 95% band, groups of like size, and in grey the spread of risks."
    return [
        Plot(roc_plot({"Model": (outcomes, risks), **(others or {})}, patients), "ROC curve, with a 95% band.", "roc"),
        Plot(calibration_plot(outcomes, risks, patients), f"{calibrated} Dotted is ideal.", "calibration"),
    ]


def decision_curves(events: Flags, draws: Floats, scores: Mapping[str, Floats]) -> Plot:
    """On the rows that have every score; without the scores if few rows do."""
    known = np.isfinite([draws[0], *scores.values()]).all(axis=0)
    caption = "Decision curve. The model helps where it is above the other lines."
    if rarer(events[known]) < 2:
        return Plot(decision_plot(events, {"Model": draws}), f"{caption} No scores: few rows have all.", "decision")
    risks = {name: _as_risks(events[known], values[known]) for name, values in scores.items()}
    caption += " A score's risks are fitted to these rows, which favours it." * bool(scores)
    caption += f" Only the {known.sum():,} rows with every score count." * (not known.all())
    return Plot(decision_plot(events[known], {"Model": draws[:, known], **risks}), caption, "decision")


def _as_risks(events: Flags, scores: Floats) -> Floats:
    probabilities = ((scores > 0) & (scores < 1)).all()
    return np.asarray(logistic(events, with_constant(logit(scores) if probabilities else scores)).fittedvalues)
