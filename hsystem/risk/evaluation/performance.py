"""All the figures for one set of predictions, and the file that keeps them."""

from pathlib import Path
from statistics import fmean
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel, ValidationError

from hsystem.core.errors import InputError
from hsystem.risk.evaluation.calibration import Calibration, calibration
from hsystem.risk.evaluation.decisions import AtThreshold, at_threshold, auprc
from hsystem.risk.evaluation.discrimination import auc
from hsystem.risk.evaluation.estimates import Estimate, averaged, paired
from hsystem.risk.evaluation.folders import METRICS


class Performance(BaseModel, frozen=True):
    n: int
    events: int
    auc: float  # The c-index.
    auc_low: float
    auc_high: float
    auc_se: float
    auprc: float
    calibration: Calibration
    at_threshold: AtThreshold

    @property
    def c_index(self) -> Estimate:
        return Estimate(estimate=self.auc, low=self.auc_low, high=self.auc_high, se=self.auc_se)


def performance(
    outcomes: ArrayLike,
    risks: ArrayLike,
    threshold: float,
    patients: ArrayLike | None = None,
    acted_on: ArrayLike | None = None,
) -> Performance:
    """`risks` may be the bootstrap's several draws. `acted_on`, if given, stand in for them at the threshold."""
    draws = np.atleast_2d(np.asarray(risks, dtype=float))
    events, _ = paired(outcomes, draws[0])
    area, count = averaged(lambda draw: auc(events, draw, patients), draws), int(events.sum())
    acted_on = draws if acted_on is None else acted_on
    table = averaged(lambda draw: at_threshold(events, draw, threshold, patients), acted_on)
    whole = {"fn": count - table.tp, "tn": len(events) - count - table.fp}  # Each mean was rounded apart.
    return Performance(
        n=len(events),
        events=count,
        auc=area.estimate,
        auc_low=area.low,
        auc_high=area.high,
        auc_se=area.se or 0,
        auprc=fmean(auprc(events, draw) for draw in draws),
        calibration=averaged(lambda draw: calibration(events, draw, patients), draws),
        at_threshold=table.model_copy(update=whole),
    )


class Metrics(BaseModel, frozen=True):
    """What every `metrics.json` of `risk train` and `risk validate` holds."""

    format_version: Literal[1] = 1
    kind: Literal["training", "validation"]
    model: str  # A digest, the same wherever that model is validated.
    outcome: str
    simulated: bool  # The model's cohort, or this one.
    test: Performance  # On the held-out rows, by the bootstrap, or on the whole of a new cohort.
    failures: list[str] = []  # Results that cannot be right, each with its likely cause.


def read_metrics(folder: Path) -> Metrics:
    if not (folder / METRICS).is_file():
        raise InputError(f"{folder} has no {METRICS}: give a folder that `hsystem risk validate` wrote")
    try:
        return Metrics.model_validate_json((folder / METRICS).read_bytes())
    except ValidationError:
        raise InputError(f"{folder / METRICS} is damaged, or was not written by this hsystem's `risk`") from None
