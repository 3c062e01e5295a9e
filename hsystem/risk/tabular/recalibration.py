"""`risk recalibrate`: a model's risks brought into line with another hospital's outcomes. Its ranking is unchanged."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from hsystem.core.errors import InputError
from hsystem.core.resources import VERSION
from hsystem.risk.evaluation.calibration import logistic, with_constant
from hsystem.risk.evaluation.estimates import Flags, Floats, logit
from hsystem.risk.evaluation.folders import ResultFolder
from hsystem.risk.model.risk_model import RiskModel
from hsystem.risk.tabular.assessment import ModelAssessment, assess
from hsystem.risk.tabular.equation import recalibrated
from hsystem.risk.tabular.outcomes import check_events
from hsystem.risk.tabular.plausibility import miscalibrated
from hsystem.risk.tabular.records import RecalibrationMetrics
from hsystem.risk.tabular.reports import recalibration_files
from hsystem.risk.tabular.validation import NEW_COHORT, Validation, fingerprint


@dataclass(frozen=True, slots=True)
class Recalibrated(ResultFolder):
    model: RiskModel
    metrics: RecalibrationMetrics
    before: ModelAssessment
    after: ModelAssessment

    def files(self) -> dict[str, str | bytes]:
        return {**self.model.files, **recalibration_files(self.model, self.metrics, self.before, self.after)}


def recalibrate(validation: Validation, *, intercept_only: bool = False) -> Recalibrated:
    """The intercept is always fitted again, and the slope only where the cohort shows that it is not 1."""
    old, before = validation.model, validation.assessment
    sample, odds, seen = before.sample, logit(before.draws[0]), before.performance.calibration.slope
    check_events(sample.events, sample.patients, old.card.outcome.column)
    if before.performance.auc_low <= 0.5:
        raise InputError("the model is not shown to beat chance in this cohort, which no recalibration can mend")
    with_slope = bool(seen and seen.low > 0 and not seen.low <= 1 <= seen.high and not intercept_only)
    intercept, slope = _line(sample.events, odds, with_slope)
    line = old.card.recalibration
    changes = {
        "format_version": 2,
        "hsystem": VERSION,
        "simulated": validation.metrics.simulated,
        "recalibration": line.model_copy(
            update={"intercept": intercept + slope * line.intercept, "slope": slope * line.slope}
        ),
        "equation": old.card.equation and recalibrated(old.card.equation, intercept, slope),
        "cohort_sha256": fingerprint(sample),
        "recalibrated_from": old.digest,
        "beats_chance": True,
    }
    model = old.with_card(**changes)
    held_out = np.empty(len(odds))
    for learning, held in sample.folds(0):
        lift, stretch = _line(sample.events[learning], odds[learning], with_slope)
        held_out[held] = expit(lift + stretch * odds[held])
    after = assess(model, sample, validation.setting, NEW_COHORT, held_out)
    leaks = [failure for failure in (*old.card.failures, *validation.failures) if failure.kind == "leak"]
    model = model.with_card(failures=(*leaks[:1], *miscalibrated(after, NEW_COHORT)))  # No new line mends a leak.
    figures = {
        "kind": "training",
        "model": model.digest,
        "test": after.performance,
        "scores": after.scores,
        "subgroups": after.subgroups,
        "failures": [failure.text for failure in model.card.failures],
        "before": before.performance,
        "intercept": intercept,
        "slope": slope,
        "equation": model.card.equation,
    }
    metrics = RecalibrationMetrics.model_validate(dict(validation.metrics) | figures)
    return Recalibrated(model, metrics, before, after)


def _line(events: Flags, odds: Floats, with_slope: bool) -> tuple[float, float]:
    if with_slope:
        intercept, slope = logistic(events, with_constant(odds)).params
        return float(intercept), float(slope)
    return float(logistic(events, np.ones((len(odds), 1)), odds).params[0]), 1
