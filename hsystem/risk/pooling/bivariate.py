"""Sensitivity and specificity together: binomial counts with correlated normal logits, by Laplace's approximation."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logit
from scipy.stats import t
from statsmodels.tools.numdiff import approx_hess

from hsystem.core.errors import InputError
from hsystem.risk.evaluation.estimates import Estimate, Floats

CORRELATED_FROM = 4  # Fewer studies cannot give five parameters, so their correlation is held at 0.


class TwoByTwo(NamedTuple):
    tp: int
    fn: int
    fp: int
    tn: int


class Accuracy(BaseModel, frozen=True):
    studies: int
    sensitivity: Estimate
    specificity: Estimate
    lr_positive: Estimate
    lr_negative: Estimate
    diagnostic_odds_ratio: Estimate
    # Each pair is for sensitivity and the false positive rate, as logits.
    logits: tuple[float, float]
    logit_covariance: list[list[float]]  # Of those two means.
    sds: tuple[float, float]  # Between studies.
    correlation: float | None  # None if held at 0, or if either SD is 0.


def bivariate(tables: Sequence[TwoByTwo]) -> Accuracy:
    cells = np.array(tables, dtype=float).reshape(-1, 4)
    positive, total = cells[:, [0, 2]], cells[:, [0, 2]] + cells[:, [1, 3]]
    if len(cells) < 2 or cells.min() < 0 or not total.all():
        raise InputError("pooling sensitivity and specificity needs two studies, each with events and non-events")
    if not cells.any(axis=0).all():
        raise InputError("sensitivity and specificity cannot be pooled, as one is 0% or 100% in every study")

    def deviance(parameters: Floats) -> float:
        return _laplace(parameters[:2], _root(parameters), positive, total)

    observed = logit((positive + 0.5) / (total + 1))
    start = [*observed.mean(axis=0), *(observed.std(axis=0) + 0.1)]
    # The likelihood can have a second peak at a correlation of 1 or -1.
    starts = [start] if len(cells) < CORRELATED_FROM else [[*start, lean * start[3]] for lean in (1, -1)]
    best = min((minimize(deviance, point, method="BFGS", jac="3-point") for point in starts), key=lambda fit: fit.fun)
    # An SD of 0 leaves a flat direction, which says nothing about the means.
    covariance = np.linalg.pinv(approx_hess(best.x, deviance, 1e-3), 1e-9, hermitian=True)[:2, :2]
    if np.abs(best.jac).max() > 0.01 or np.linalg.eigvalsh(covariance).min() <= 0 or covariance.max() > 100:
        raise InputError("sensitivity and specificity cannot be pooled, as the bivariate model did not converge")
    between = _root(best.x) @ _root(best.x).T
    return _accuracy(len(cells), best.x[:2], covariance, between)


def _root(parameters: Floats) -> Floats:
    """The Cholesky factor of the covariance between studies. Its signs are free, so an SD of 0 is no edge."""
    return np.array([[parameters[2], 0], [parameters[4:].sum(), parameters[3]]])


def _laplace(means: Floats, root: Floats, positive: Floats, total: Floats) -> float:
    """Minus the log likelihood. Newton's method finds every study's most likely random effects at once."""

    def joint(effects: Floats) -> Floats:
        logits = means + effects @ root.T
        fit = positive * log_expit(logits) + (total - positive) * log_expit(-logits)
        return np.asarray((fit - effects**2 / 2).sum(axis=1))

    effects = np.zeros_like(total)
    for _ in range(100):
        rates = expit(means + effects @ root.T)
        curvature = np.eye(2) + np.einsum("ja,kj,jb->kab", root, total * rates * (1 - rates), root)
        step = np.linalg.solve(curvature, ((positive - total * rates) @ root - effects)[..., None])[..., 0]
        if np.abs(step).max() < 1e-10:
            break
        before = joint(effects)
        while (overshot := joint(effects + step) < before - 1e-7).any():
            step[overshot] /= 2
        effects = effects + step
    return float((np.linalg.slogdet(curvature)[1] / 2 - joint(effects)).sum())


def _accuracy(studies: int, means: Floats, covariance: Floats, between: Floats) -> Accuracy:
    def interval(value: float, gradient: Sequence[float], back: np.ufunc) -> Estimate:
        # The delta method. Student's t allows for the SDs being estimated from few studies.
        half = t.ppf(0.975, studies - 1) * np.sqrt(np.dot(gradient, covariance) @ gradient)
        return Estimate(estimate=back(value), low=back(value - half), high=back(value + half))

    (true, false), sds = expit(means), np.sqrt(np.diag(between))
    return Accuracy(
        studies=studies,
        sensitivity=interval(means[0], (1, 0), expit),
        specificity=interval(-means[1], (0, 1), expit),
        lr_positive=interval(np.log(true / false), (1 - true, false - 1), np.exp),
        lr_negative=interval(np.log((1 - true) / (1 - false)), (-true, false), np.exp),
        diagnostic_odds_ratio=interval(means[0] - means[1], (1, -1), np.exp),
        logits=tuple(means),
        logit_covariance=covariance.tolist(),
        sds=tuple(sds),
        correlation=between[0, 1] / sds.prod() if studies >= CORRELATED_FROM and sds.min() > 1e-3 else None,
    )
