"""Whether a predicted 20% means that one in five had the event."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel
from scipy.special import expit
from statsmodels.genmod.families import Binomial
from statsmodels.genmod.generalized_linear_model import GLM

from hsystem.core.errors import InputError
from hsystem.risk.evaluation.estimates import (
    Estimate,
    Flags,
    Floats,
    Z,
    effective,
    logit,
    owners,
    paired,
    proportion,
    rarer,
    wald,
)


class Calibration(BaseModel, frozen=True):
    mean_risk: float
    observed: float
    brier: float
    intercept: Estimate  # With the slope held at 1. Above 0, risks are too low.
    slope: Estimate | None  # Under 1, risks are too extreme. None if they are all alike, or part the outcomes fully.


def calibration(outcomes: ArrayLike, risks: ArrayLike, patients: ArrayLike | None = None) -> Calibration:
    events, values = paired(outcomes, risks)
    if events.all() or not events.any() or values.min() < 0 or values.max() > 1:
        raise InputError("calibration needs both outcomes, and risks from 0 to 1")
    odds = logit(values)
    line = logistic(events, with_constant(odds), patients=patients) if _overlap(events, odds) else None
    return Calibration(
        mean_risk=values.mean(),
        observed=events.mean(),
        brier=float(np.mean((values - events) ** 2)),
        intercept=_last_coefficient(logistic(events, np.ones((len(odds), 1)), odds, patients)),
        slope=_last_coefficient(line) if line else None,
    )


def calibration_groups(
    outcomes: ArrayLike, risks: ArrayLike, patients: ArrayLike | None = None
) -> list[tuple[float, Estimate]]:
    """Mean risk and observed rate in up to ten groups of like size. Equal risks stay together."""
    events, values = paired(outcomes, risks)
    count = int(np.clip(len(np.unique(owners(patients, len(events))[events])) // 5, 3, 10))
    groups = np.searchsorted(np.quantile(values, np.arange(1, count) / count), values)
    members, whose = [groups == group for group in np.unique(groups)], owners(patients, len(events))
    rates = [(float(values[rows].mean()), proportion(*effective(events[rows], whose[rows]))) for rows in members]
    return [(risk, rate) for risk, rate in rates if rate]


def calibration_curve(events: Flags, risks: Floats, grid: Floats, patients: ArrayLike | None = None) -> Floats | None:
    """The observed rate at each risk of `grid`, and its 95% limits: a restricted cubic spline of the log odds."""
    many = rarer(events) >= 100
    knots = np.quantile(odds := logit(risks), (0.05, 0.35, 0.65, 0.95) if many else (0.1, 0.5, 0.9))
    if np.diff(knots).min() < 1e-6 or not _overlap(events, odds):
        return None

    def basis(points: Floats) -> Floats:
        cubes = (points[:, None] - knots).clip(0) ** 3
        bends = (cubes[:, :-1] - cubes[:, -1:]) / (knots[-1] - knots[:-1])
        return np.column_stack([np.ones(len(points)), points, bends[:, :-1] - bends[:, -1:]])

    fitted, design = logistic(events, basis(odds), patients=patients), basis(logit(grid))
    spread = Z * np.sqrt(np.sum(design @ fitted.cov_params() * design, axis=1).clip(0))
    return np.asarray(expit(design @ fitted.params + np.outer((0, -1, 1), spread)))


def logistic(events: Flags, design: Floats, offset: Floats | None = None, patients: ArrayLike | None = None) -> Any:
    """statsmodels' fit, with errors that allow for a patient's several rows. Outcomes that part fully widen them."""
    whose = owners(patients, len(events))
    clustered = {"cov_type": "cluster", "cov_kwds": {"groups": whose}} if whose.max() + 1 < len(whose) else {}
    with warnings.catch_warnings(action="ignore"):
        return GLM(events.astype(float), design, Binomial(), offset=offset).fit(**clustered)


def with_constant(values: Floats) -> Floats:
    return np.column_stack([np.ones(len(values)), values])


def _overlap(events: Flags, odds: Floats) -> bool:
    return bool(odds[events].min() < odds[~events].max() and odds[~events].min() < odds[events].max())


def _last_coefficient(fitted: Any) -> Estimate:
    return wald(float(fitted.params[-1]), float(fitted.bse[-1]))
