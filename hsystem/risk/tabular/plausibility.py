"""Results that cannot be right. Each fails the command and the model, and names its likely cause."""

import numpy as np

from hsystem.core.tables import shown
from hsystem.risk.model.card import Failure
from hsystem.risk.model.risk_model import RiskModel
from hsystem.risk.model.transforms import NumberTransform
from hsystem.risk.tabular.assessment import ModelAssessment
from hsystem.risk.tabular.leaks import LEAK_AUC, single_aucs
from hsystem.risk.tabular.recipes import PAPERS
from hsystem.risk.tabular.sample import Sample
from hsystem.risk.tabular.vocabulary import study

_ABSURD_SLOPE = 4  # Or a quarter.


def too_good(model: RiskModel, sample: Sample, area: float) -> list[Failure]:
    """Several later columns may give the outcome away together, though none does alone."""
    if area < LEAK_AUC or _drawn_apart(model):
        return []
    alone = single_aucs(sample)
    suspects = sorted(alone, key=lambda name: -alone[name])[:5]
    suspects = [name for name in suspects if alone[name] - 0.5 >= 0.6 * (alone[suspects[0]] - 0.5)]
    if any(name in model.card.kept for name in suspects):
        return []
    named = ", ".join(f"{shown(name)} ({alone[name]:.2f})" for name in suspects)
    text = (
        f"An AUC of {area:.3f} is implausible: some inputs were probably recorded after the outcome. The most telling"
        f" alone are {named}. In training, --exclude those that were, or --keep them if they are known in time."
    )
    return [Failure(kind="leak", text=text)]


def miscalibrated(assessment: ModelAssessment, name: str) -> list[Failure]:
    seen, slope = assessment.performance, assessment.performance.calibration.slope
    if seen.auc_high < 0.5:
        cause = "the event or an input is coded the other way round, or the inputs are noise"
        text = f"In {name}, the AUC is {seen.auc:.2f}, which is worse than chance: {cause}."
        return [Failure(kind="below_chance", text=text)]
    flat = slope and slope.estimate > _ABSURD_SLOPE and slope.low > 1
    if not slope or not (flat or (slope.estimate < 1 / _ABSURD_SLOPE and slope.high < 0.5)):
        return []
    cause = f"an input in another unit, or too {'few events to learn from' if flat else 'many inputs for the events'}"
    if wild := wild_columns(assessment.sample):
        cause = f"extreme values in {', '.join(wild[:5])}; or else {cause}"
    fault = "hardly differ between patients" if flat else "are far too extreme"
    text = f"In {name}, the calibration slope is {slope.estimate:.2g}: the risks {fault}. The likely cause is {cause}."
    return [Failure(kind="miscalibrated", text=text)]


def from_training(model: RiskModel) -> list[Failure]:
    """A good result in another cohort does not undo these."""
    lead = "The model failed its training, and declines every patient."
    return [failure.model_copy(update={"text": f"{lead} {failure.text}"}) for failure in model.card.failures]


def wild_columns(sample: Sample) -> list[str]:
    """Those with a value that lies further beyond a fence than the fences lie apart."""
    names = []
    for column, values in zip(sample.columns, sample.values.T, strict=True):
        floor, ceiling, _ = NumberTransform.of(values) if column.kind == "number" else NumberTransform()
        if np.any((values > 2 * ceiling - floor) | (values < 2 * floor - ceiling)):
            names.append(shown(column.name))
    return names


def _drawn_apart(model: RiskModel) -> bool:
    """`risk simulate` draws its columns apart from each other, which makes outcomes easy to predict."""
    tables = [baseline.columns for name in PAPERS if (baseline := study(name).development)]
    return model.card.simulated and any(all(one.name in table for one in model.card.inputs) for table in tables)
