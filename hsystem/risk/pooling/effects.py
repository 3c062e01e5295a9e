"""One effect from several, by inverse variance. PyMARE estimates the variance between studies."""

from collections.abc import Callable
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import model_validator
from pymare import Dataset
from pymare.estimators import DerSimonianLaird, VarianceBasedLikelihoodEstimator, WeightedLeastSquares
from scipy.stats import t

from hsystem.core.errors import InputError
from hsystem.risk.evaluation.estimates import Estimate, Z

Method = Literal["fixed", "dl", "reml"]
METHODS: dict[Method, str] = {"fixed": "fixed effect", "dl": "DerSimonian-Laird", "reml": "REML, Hartung-Knapp"}

_RANDOM_ABOVE = 50  # The review's rule for I².


class Pooled(Estimate, frozen=True):
    se: float  # On the scale of pooling, as is tau2. It is the model's own, without Hartung and Knapp's factor.
    method: Method
    studies: int
    tau2: float
    i2: float | None  # In per cent. None for a single study.
    q: float
    p_heterogeneity: float | None
    prediction: Estimate | None  # Where a new study's true value should fall. Random effects, from three studies.
    weights: list[float]  # In per cent.

    @model_validator(mode="before")
    @classmethod
    def _with_centred_prediction(cls, fields: object) -> object:
        """A review saved by release 0.2.0 has only the ends of its prediction interval."""
        if isinstance(fields, dict) and isinstance(ends := fields.get("prediction"), dict):
            return fields | {"prediction": {"estimate": fields.get("estimate")} | ends}
        return fields

    def through(self, back: Callable[[float], float]) -> Self:
        return (
            super().through(back).model_copy(update={"prediction": self.prediction and self.prediction.through(back)})
        )


def combine(effects: ArrayLike, variances: ArrayLike, method: Method | None = None, *, knapp: bool = True) -> Pooled:
    """With no method, DerSimonian-Laird if I² is over 50%, else fixed. `knapp` is REML's Hartung-Knapp interval."""
    y, v = np.asarray(effects, dtype=float), np.asarray(variances, dtype=float)
    if y.ndim != 1 or y.shape != v.shape or not len(y) or not (np.isfinite(y + v) & (v > 0)).all():
        raise InputError("give a finite effect and a variance above 0 for each study")
    if method not in (None, *METHODS):
        raise InputError(f"the method must be one of {', '.join(METHODS)}")
    studies, count = Dataset(y, v), len(y)
    q, i2, p, tau2 = 0.0, None, None, 0.0
    if count > 1:
        with np.errstate(divide="ignore"):  # Identical studies have a Q of 0.
            spread = WeightedLeastSquares().fit_dataset(studies).summary().get_heterogeneity_stats()
        q, i2, p = (spread[name].item() for name in ("Q", "I^2", "p(Q)"))
    method = method or ("dl" if i2 and i2 > _RANDOM_ABOVE else "fixed")
    if count > 1 and method != "fixed":
        estimator = DerSimonianLaird() if method == "dl" else VarianceBasedLikelihoodEstimator("REML", xtol=1e-10)
        tau2 = estimator.fit_dataset(studies).params_["tau2"].item()
        typical = (count - 1) / ((1 / v).sum() - (1 / v**2).sum() / (1 / v).sum())  # Higgins and Thompson's.
        i2 = 100 * tau2 / (tau2 + typical)
    fitted = WeightedLeastSquares(tau2, small_sample_correction="wald").fit_dataset(studies).summary()
    mean, se = fitted.fe_params.item(), fitted.fe_se.item()
    half, error = Z * se, se
    if count > 1 and method == "reml" and knapp:
        adjusted = WeightedLeastSquares(tau2, small_sample_correction="knapp-hartung").fit_dataset(studies).summary()
        # Studies that agree by chance would shrink this interval towards nothing, so the plain one is its floor.
        half = max(half, t.ppf(0.975, count - 1) * adjusted.fe_se.item())
        error = half / t.ppf(0.975, count - 1)
    reach = t.ppf(0.975, count - 2) * np.sqrt(tau2 + error**2) if count > 2 and method != "fixed" else None
    return Pooled(
        estimate=mean,
        low=mean - half,
        high=mean + half,
        se=se,
        method=method,
        studies=count,
        tau2=tau2,
        i2=i2,
        q=q,
        p_heterogeneity=p,
        prediction=reach and Estimate(estimate=mean, low=mean - reach, high=mean + reach),
        weights=list(100 * se**2 / (v + tau2)),
    )
