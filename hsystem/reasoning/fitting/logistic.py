"""The chance that a measure is done, as a logistic function of its sum of weights."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

_SCALE = 2.0  # Points for each unit of log odds: a sum of 0 against a threshold of 5 is done one time in ten.
_EVEN_ODDS = 0.5  # Below the threshold, because a sum that just meets it is advised.
_PRIOR_SPREAD = 3.0  # The standard deviation, in points, of a weight about its present value.
_CLEAR_CHANGE = 2.5  # Standard errors. More than 2, because dozens of weights are tried at once.
_MOST_STEPS, _SETTLED = 20_000, 1e-5


@dataclass(frozen=True, slots=True)
class WeighedDecision:
    rules: frozenset[str]  # Those that held.
    margin: float  # The present sum, less the threshold.
    done: bool


def most_likely(observations: Iterable[WeighedDecision], present: Mapping[str, float]) -> dict[str, float]:
    """The weights of the rules in `present`, shrunk towards it. Each keeps its sign, and none reaches zero."""
    counted = Counter(observations)
    held = np.array([[rule in row.rules for rule in present] for row in counted], float)
    margins, done = np.array([(row.margin + _EVEN_ODDS, row.done) for row in counted]).T
    counts, start = np.array(list(counted.values())), np.array(list(present.values()), float)
    sign, least = np.sign(start), np.minimum(np.abs(start), 1)
    # A bound on the curvature, so that every step improves the fit with no line search.
    curvature = held.T @ (counts * held.sum(axis=1)) / (4 * _SCALE**2) + _PRIOR_SPREAD**-2
    weights = start
    for _ in range(_MOST_STEPS):
        chance = (1 + np.tanh((margins + held @ (weights - start)) / (2 * _SCALE))) / 2
        slope = held.T @ (counts * (done - chance)) / _SCALE - (weights - start) / _PRIOR_SPREAD**2
        weights, previous = sign * np.maximum(sign * (weights + slope / curvature), least), weights
        if np.abs(weights - previous).max() < _SETTLED:
            break
    # Many weights sit on their threshold, where a point lost by chance would withdraw the advice.
    error = (held.T @ (counts * chance * (1 - chance)) / _SCALE**2 + _PRIOR_SPREAD**-2) ** -0.5
    clear = np.abs(weights - start) > _CLEAR_CHANGE * error
    return dict(zip(present, np.where(clear, weights, start).tolist(), strict=True))
