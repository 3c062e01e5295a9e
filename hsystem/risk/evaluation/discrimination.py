"""Whether those who had the event were ranked above those who did not. It needs numpy alone."""

from math import erfc, sqrt

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import BaseModel

from hsystem.core.errors import InputError
from hsystem.risk.evaluation.estimates import Estimate, Flags, Floats, Z, averaged, owners, paired, rarer, wald


class Difference(BaseModel, frozen=True):
    """The first AUC less the second."""

    difference: Estimate
    z: float | None  # None where the difference has no variance.
    p: float


def auc(outcomes: ArrayLike, scores: ArrayLike, patients: ArrayLike | None = None) -> Estimate:
    """With DeLong's interval. Give `patients` where one may have several rows, which widens it."""
    value, influence = _influence(outcomes, scores)
    se = _standard_error(influence, patients)
    return Estimate(estimate=value, low=max(0, value - Z * se), high=min(1, value + Z * se), se=se)


def area(events: Flags, scores: Floats) -> float:
    """The AUC with no interval. It needs one row of each outcome."""
    return float(auc_of_counts(_tally(events, scores)[1]))


def auc_of_counts(counts: Floats) -> Floats:
    """The last two axes of `counts` are the outcome (no, yes) and the score, from low to high."""
    with_event = counts[..., 1, :]
    return np.asarray((with_event * _share_below(counts)[..., 0, :]).sum(axis=-1) / with_event.sum(axis=-1))


def delong(outcomes: ArrayLike, first: ArrayLike, second: ArrayLike, patients: ArrayLike | None = None) -> Difference:
    """DeLong's paired test of two scores on the same rows. The first may be several draws."""
    other, its_influence = _influence(outcomes, second)

    def difference(scores: Floats) -> Estimate:
        own, influence = _influence(outcomes, scores)
        return wald(own - other, _standard_error(influence - its_influence, patients))

    mean = averaged(difference, first)
    gap, se = mean.estimate, mean.se or 0
    z = gap / se if se > 1e-12 else None
    p = float(abs(gap) < 1e-12) if z is None else erfc(abs(z) / sqrt(2))
    return Difference(difference=mean, z=z, p=p)


def _influence(outcomes: ArrayLike, scores: ArrayLike) -> tuple[float, Floats]:
    """The AUC, and each row's share of its error in DeLong's method."""
    events, values = paired(outcomes, scores)
    if rarer(events) < 2:
        raise InputError("an AUC needs at least 2 rows with the event and 2 without")
    levels, counts = _tally(events, values)
    value, placements = float(auc_of_counts(counts)), _share_below(counts)[1 - events, levels]
    alike = np.where(events, events.sum(), (~events).sum())
    influence = np.where(events, placements - value, 1 - placements - value) / np.sqrt(alike * (alike - 1.0))
    return value, influence


def _tally(events: Flags, scores: Floats) -> tuple[NDArray[np.intp], Floats]:
    """Each row's place among the distinct scores, and the rows of each outcome at each place."""
    levels = np.unique(scores, return_inverse=True)[1]
    return levels, np.array([np.bincount(levels, side) for side in (~events, events)], dtype=float)


def _share_below(counts: Floats) -> Floats:
    """At each score, the share of rows that are lower. A tie counts half."""
    return np.asarray((counts.cumsum(axis=-1) - counts / 2) / counts.sum(axis=-1, keepdims=True))


def _standard_error(influence: Floats, patients: ArrayLike | None) -> float:
    return float(np.linalg.norm(np.bincount(owners(patients, len(influence)), influence)))
