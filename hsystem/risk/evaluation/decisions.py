"""What follows from acting on a risk at or above a threshold."""

from math import exp, sqrt

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel
from sklearn.metrics import average_precision_score, roc_curve

from hsystem.risk.evaluation.estimates import Estimate, Flags, Floats, Z, effective, owners, paired, proportion


class AtThreshold(BaseModel, frozen=True):
    """The 2x2 table and its rates. A rate that would divide by zero is None."""

    threshold: float
    tp: int
    fp: int
    fn: int
    tn: int
    accuracy: float
    f1: float | None
    sensitivity: Estimate | None
    specificity: Estimate | None
    ppv: Estimate | None
    npv: Estimate | None
    lr_positive: Estimate | None
    lr_negative: Estimate | None


def at_threshold(
    outcomes: ArrayLike, scores: ArrayLike, threshold: float, patients: ArrayLike | None = None
) -> AtThreshold:
    events, values = paired(outcomes, scores)
    called, whose = values >= threshold, owners(patients, len(events))
    tn, fp, fn, tp = map(int, np.bincount(2 * events + called, minlength=4))

    def rate(hits: Flags, among: Flags) -> tuple[float, float]:
        return effective(hits[among], whose[among])

    return AtThreshold(
        threshold=threshold,
        tp=tp,
        fp=fp,
        fn=fn,
        tn=tn,
        accuracy=(tp + tn) / len(events),
        f1=2 * tp / (2 * tp + fp + fn) if tp + fp + fn else None,
        sensitivity=proportion(*rate(called, events)),
        specificity=proportion(*rate(~called, ~events)),
        ppv=proportion(*rate(events, called)),
        npv=proportion(*rate(~events, ~called)),
        lr_positive=_likelihood_ratio(*rate(called, events), *rate(called, ~events)),
        lr_negative=_likelihood_ratio(*rate(~called, events), *rate(~called, ~events)),
    )


def youden(outcomes: ArrayLike, scores: ArrayLike) -> float:
    """The cut with the greatest sensitivity plus specificity, midway between two scores. Choose it on training rows."""
    false, true, cuts = roc_curve(*paired(outcomes, scores), drop_intermediate=False)
    best = 1 + int(np.argmax((true - false)[1:]))
    return float(cuts[best : best + 2].mean())


def auprc(outcomes: ArrayLike, scores: ArrayLike) -> float:
    """Average precision. The trapezoid rule would overstate the area under a precision-recall curve."""
    return float(average_precision_score(*paired(outcomes, scores)))


def net_benefit(outcomes: ArrayLike, risks: ArrayLike, thresholds: ArrayLike) -> Floats:
    """Vickers and Elkin's decision curve. For "treat all", give risks of 1."""
    events, values = paired(outcomes, risks)
    cuts = np.asarray(thresholds, dtype=float)
    true, false = (side.sum() - np.searchsorted(np.sort(values[side]), cuts) for side in (events, ~events))
    return np.asarray((true - false * cuts / (1 - cuts)) / len(events))


def _likelihood_ratio(with_event: float, events: float, without: float, others: float) -> Estimate | None:
    """The interval is on the log scale, with a half added to each cell where the ratio is zero."""
    if not (events and without):
        return None
    ratio = (with_event / events) / (without / others)
    half = 0 if with_event else 0.5
    a, m, b, n = with_event + half, events + 2 * half, without + half, others + 2 * half
    spread = exp(Z * sqrt(1 / a - 1 / m + 1 / b - 1 / n))
    return Estimate(estimate=ratio, low=ratio / spread, high=(a / m) / (b / n) * spread)
