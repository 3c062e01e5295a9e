"""A figure with its 95% interval, and the checks that every metric makes of its input."""

from collections.abc import Callable
from math import hypot, isnan
from statistics import NormalDist, fmean
from typing import Any, Self, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import BaseModel

from hsystem.core.errors import InputError

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Figures = TypeVar("Figures", bound=BaseModel)

Z = NormalDist().inv_cdf(0.975)


class Estimate(BaseModel, frozen=True):
    """A figure with its 95% interval. A part that cannot be computed is NaN, which JSON shows as null."""

    low: float
    high: float
    estimate: float
    se: float | None = None

    @property
    def value(self) -> float | None:
        """The estimate, or None if there is none."""
        return None if isnan(self.estimate) else self.estimate

    def through(self, back: Callable[[float], float]) -> Self:
        """On another scale, as from log odds to a risk. The standard error stays on the first."""
        return self.model_copy(update={name: float(back(getattr(self, name))) for name in ("estimate", "low", "high")})

    def text(self, digits: int = 3) -> str:
        return f"{self.estimate:.{digits}f} ({self.low:.{digits}f} to {self.high:.{digits}f})"

    def short(self) -> str:
        """For a narrow column, of a figure that is never negative."""
        return self.text(2).replace(" to ", "-")


def wald(value: float, se: float) -> Estimate:
    return Estimate(estimate=value, low=value - Z * se, high=value + Z * se, se=se)


def averaged(figures: Callable[[Floats], Figures], draws: ArrayLike) -> Figures:
    """Each figure's mean over several draws of risks for the same rows, as the bootstrap gives. One draw is itself."""

    def mean(parts: list[Any]) -> Any:
        if not (parts := [part for part in parts if part is not None]):
            return None
        if isinstance(parts[0], Estimate):
            middle, low, high = combined(np.array([(part.estimate, part.low, part.high) for part in parts]))
            within, between = mean([part.se for part in parts]), np.std([part.estimate for part in parts])
            se = None if within is None else hypot(within, between)
            return Estimate(estimate=middle, low=low, high=high, se=se)
        if isinstance(parts[0], BaseModel):
            return parts[0].model_copy(update={name: mean([getattr(p, name) for p in parts]) for name, _ in parts[0]})
        return round(fmean(parts)) if isinstance(parts[0], int) else fmean(parts)

    each = [figures(risks) for risks in np.atleast_2d(np.asarray(draws, dtype=float))]
    return cast(Figures, mean(each)) if len(each) > 1 else each[0]


def combined(draws: Floats) -> Floats:
    """From each draw's estimate, low and high limit, those of all the draws.

    A draw's interval allows for the patients but not for the fit, so the variance between draws is added, as in
    Rubin's rules. No limit passes the widest draw's, which keeps a rate within 0 and 1.
    """
    (middle, low, high), between = draws.mean(axis=0), Z * draws[:, 0].std(axis=0)
    low = np.maximum(middle - np.hypot(middle - low, between), draws[:, 1].min(axis=0))
    high = np.minimum(middle + np.hypot(high - middle, between), draws[:, 2].max(axis=0))
    return np.array([middle, low, high])


def owners(patients: ArrayLike | None, rows: int) -> NDArray[np.intp]:
    """A number for each row's patient, from 0. With none given, each row is a patient."""
    return np.arange(rows) if patients is None else np.unique(patients, return_inverse=True)[1]


def effective(hits: Flags, patients: NDArray[np.intp]) -> tuple[float, float]:
    """A rate's count and total, divided by the design effect of a patient's rows being alike."""
    count, total = int(hits.sum()), len(hits)
    errors = hits - count / total if 0 < count < total else np.ones(total)  # All alike: assume the worst.
    sums = np.bincount(patients, errors)
    effect = max(1, round(float(sums @ sums / (errors @ errors)), 9)) if total else 1
    return count / effect, total / effect


def proportion(count: float, total: float) -> Estimate | None:
    """With Wilson's interval, which stays inside 0 to 1."""
    if not total:
        return None
    centre = (count + Z**2 / 2) / (total + Z**2)
    half = Z * (count * (total - count) / total + Z**2 / 4) ** 0.5 / (total + Z**2)
    return Estimate(estimate=count / total, low=max(0, centre - half), high=min(1, centre + half))


def rarer(events: Flags) -> int:
    """How many rows have the less common outcome."""
    return int(min(events.sum(), len(events) - events.sum()))


def paired(outcomes: ArrayLike, scores: ArrayLike) -> tuple[Flags, Floats]:
    events, values = np.asarray(outcomes), np.asarray(scores, dtype=float)
    if events.ndim != 1 or events.shape != values.shape:
        raise InputError("give one score for each outcome")
    if not np.isin(events, (0, 1)).all() or not np.isfinite(values).all():
        raise InputError("outcomes must be 0 or 1, and no score may be missing")
    return events.astype(bool), values


def logit(risks: ArrayLike) -> Floats:
    """Log odds. A risk of exactly 0 or 1, as a forest can give, is first moved a millionth inward."""
    clipped = np.clip(np.asarray(risks, dtype=float), 1e-6, 1 - 1e-6)
    return np.asarray(np.log(clipped / (1 - clipped)))
