"""The chosen entry, fitted on all the training rows, as a model that can be saved."""

from dataclasses import asdict

import numpy as np
from safetensors.numpy import save
from scipy.special import expit

from hsystem.core.errors import ModelError
from hsystem.core.resources import VERSION
from hsystem.risk.evaluation.estimates import Floats
from hsystem.risk.model.card import Input, Recalibration, RiskCard
from hsystem.risk.model.encoding import Places
from hsystem.risk.model.risk_model import RiskModel, digest
from hsystem.risk.tabular.comparison import FittedCandidate
from hsystem.risk.tabular.equation import equation_of
from hsystem.risk.tabular.export import microseconds, to_onnx
from hsystem.risk.tabular.folds import PreparedFold, fit, margins, quietly
from hsystem.risk.tabular.recipes import Recipe
from hsystem.risk.tabular.sample import Sample
from hsystem.risk.tabular.vocabulary import vocabulary

_EXPLAINING_MICROSECONDS, _EXPLAINED_ROWS = 10_000, 200


def assemble(
    entry: FittedCandidate, whole: PreparedFold, train: Sample, recipe: Recipe, seed: int, **about: object
) -> RiskModel:
    """`train` has the selected columns. `about` is the rest of the card."""
    learner = recipe.learners[entry.learner]
    estimator = fit(learner, entry.tuned, whole, seed)
    with quietly():
        exported = to_onnx(learner, estimator, whole.table.shape[1])
    expected, inputs = margins(learner, estimator, train.coded), as_inputs(train)
    equation = equation_of(estimator, entry, train, with_errors=recipe.plain) if learner.is_linear else None
    steps = 2 * len(inputs) * (2 if any(one.undecided for one in inputs) else 1)
    count = _EXPLAINING_MICROSECONDS / (steps * microseconds(exported, learner, *whole.table.shape))
    reference = train.encoder.encode(_reference(train, int(np.clip(count, 4, 64)), seed), train.columns)
    tensors = {**asdict(train.encoder), "reference": reference}
    network, arrays = exported.SerializeToString(), save({k: np.ascontiguousarray(v) for k, v in tensors.items()})
    card = RiskCard.model_validate(
        {
            "hsystem": VERSION,
            "recipe": recipe.name,
            "learner": entry.learner,
            "inputs": inputs,
            "recalibration": Recalibration(smoothing=learner.smoothing, intercept=entry.intercept, slope=entry.slope),
            "weights_sha256": digest(network, arrays),
            "equation": equation,
            **about,
        }
    )
    model = RiskModel(card, network, arrays)
    if np.abs(model.risks(train.values) - expit(entry.intercept + entry.slope * expected)).mean() > 0.005:
        raise ModelError(f"{learner.label} does not predict the same once it is saved: choose another with --learner")
    sizes = np.abs(model.explain(train.values[explained_rows(len(train.events))])).mean(axis=0) + 1e-12
    shares = (sizes / sizes.sum()).tolist()
    weighed = tuple(one.model_copy(update={"importance": share}) for one, share in zip(inputs, shares, strict=True))
    return model.with_card(inputs=weighed)


def explained_rows(count: int) -> Places:
    return np.random.default_rng(0).permutation(count)[:_EXPLAINED_ROWS]


def as_inputs(train: Sample) -> list[Input]:
    return [
        Input(
            **column.model_dump(),
            low=np.nanmin(values),
            high=np.nanmax(values),
            median=np.nanmedian(values),
            undecided=column.finding in vocabulary().undecided,
        )
        for column, values in zip(train.columns, train.values.T, strict=True)
    ]


def _reference(train: Sample, count: int, seed: int) -> Floats:
    """Made-up patients for SHAP: each column's quantiles, shuffled apart. So the saved model holds no patient's row."""
    quantiles = np.nanquantile(train.values, (np.arange(count) + 0.5) / count, axis=0, method="nearest")
    return np.random.default_rng(seed).permuted(quantiles, axis=0)
