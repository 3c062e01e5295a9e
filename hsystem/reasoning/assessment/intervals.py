"""95% intervals. The decisions about one patient go together, so the case is the unit that is sampled."""

from collections.abc import Callable
from math import isnan, nan
from typing import Annotated

import numpy as np
from pydantic import PlainSerializer

from hsystem.risk.evaluation.estimates import Estimate, Floats, proportion

Statistic = Callable[[Floats], Floats]  # From totals, one row for each sample, to one figure for each sample.

UNDEFINED = Estimate(estimate=nan, low=nan, high=nan)
_RESAMPLES = 1000


def _as_json(figure: Estimate) -> dict[str, float | None]:
    parts = {"value": figure.estimate, "low": figure.low, "high": figure.high}
    return {name: None if isnan(part) else part for name, part in parts.items()}


JsonEstimate = Annotated[Estimate, PlainSerializer(_as_json)]  # As `hsystem evaluate --json` names the parts.


class CaseResamples:
    """`counts` has one row for each case."""

    def __init__(self, counts: Floats) -> None:
        random, cases = np.random.default_rng(0), len(counts)
        times_drawn = (np.bincount(random.integers(cases, size=cases), minlength=cases) for _ in range(_RESAMPLES))
        flat = counts.reshape(cases, -1)
        self._counts = counts
        self._totals = np.array([times @ flat for times in times_drawn]).reshape(_RESAMPLES, *counts.shape[1:])

    def estimate(self, statistic: Statistic, least: float = 0, most: float = 1) -> Estimate:
        """Wilson's interval, for the number of trials in which a rate would vary as much as the resamples do.

        Their own percentiles lie too close together with few cases, or near `least` or `most`, the scale's ends.
        """
        with np.errstate(invalid="ignore", divide="ignore"):
            value, resampled = statistic(self._counts.sum(axis=0, keepdims=True))[0], statistic(self._totals)
        if isnan(value):
            return UNDEFINED
        cases, share, interval = len(self._counts), (value - least) / (most - least), None
        # Resamples that all agree show too few cases, not certainty.
        if cases > 3 and not np.isclose(variance := np.nanvar(resampled) / (most - least) ** 2, 0):
            trials = share * (1 - share) / variance * (cases - 3) / cases  # Fewer, as for Student's t.
            interval = proportion(share * trials, trials)
        limits = (interval or UNDEFINED).through(lambda end: least + end * (most - least))
        return Estimate(estimate=value, low=limits.low, high=limits.high)

    def proportion(self, hits: Statistic, trials: Statistic) -> Estimate:
        """Each case counts as one trial if it gives one, or if resampling shows no spread."""
        rate, per_case = self.estimate(lambda totals: hits(totals) / trials(totals)), trials(self._counts)
        if rate is UNDEFINED or (not isnan(rate.low) and per_case.max() > 1):
            return rate
        cases = int(np.count_nonzero(per_case))
        return (proportion(rate.estimate * cases, cases) or rate).model_copy(update={"estimate": rate.estimate})
