"""The work of one fold. All that is learned, from the imputation to the classifier, sees its training rows alone."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context

from hsystem.core.errors import InputError
from hsystem.risk.evaluation.estimates import Floats, rarer
from hsystem.risk.model.encoding import Encoder
from hsystem.risk.model.risk_model import margin
from hsystem.risk.tabular.learners import Learner, Settings
from hsystem.risk.tabular.recipes import Recipe
from hsystem.risk.tabular.sample import Sample, Split
from hsystem.risk.tabular.selection import Trail, select, usable

USABLE = "Varies, and is known often enough"


@dataclass(frozen=True, slots=True)
class PreparedFold:
    trail: Trail
    table: Floats  # With synthetic rows, if the recipe resamples.
    events: NDArray[np.bool_]
    held: Floats  # Never resampled.
    encoder: Encoder

    @property
    def names(self) -> list[str]:
        return list(self.trail.values())[-1]


@contextmanager
def quietly() -> Iterator[None]:
    """Some learners of a comparison do not converge, or meet collinear columns. Their scores show it."""
    with warnings.catch_warnings(action="ignore"), config_context(assume_finite=True, skip_parameter_validation=True):
        yield


def prepare(sample: Sample, split: Split, recipe: Recipe, selector: str, seed: int) -> PreparedFold:
    train, held = map(sample.rows, split)
    with quietly():  # A column may be empty in these rows.
        kept = usable(train, 1, 1) if recipe.every_column else usable(train, recipe.most_missing)
    names = [name for name, fit in zip(train.names, kept, strict=True) if fit]
    if not names:
        raise InputError(f"no predictor is left: each is nearly constant, or over {recipe.most_missing:.0%} missing")
    with quietly():
        trail = {USABLE: names, **select(train.only(names), recipe.selectors[selector], seed)}
    train, held = (part.only(list(trail.values())[-1]) for part in (train, held))
    table, events = _smote_tomek(train, seed) if recipe.resample else (train.coded, train.events)
    return PreparedFold(trail, table, events, train.encoder.encode(held.values, held.columns), train.encoder)


def fit(learner: Learner, tuned: Settings, fold: PreparedFold, seed: int) -> Any:
    with quietly():
        return learner.fit(fold.table, fold.events, seed, tuned)


def held_margins(learner: Learner, tuned: Settings, fold: PreparedFold, seed: int) -> Floats:
    return margins(learner, fit(learner, tuned, fold, seed), fold.held)


def margins(learner: Learner, estimator: Any, coded: Floats) -> Floats:
    with quietly():
        return margin(np.nan_to_num(learner.scores(estimator, coded)), learner.smoothing)


def _smote_tomek(train: Sample, seed: int) -> tuple[Floats, NDArray[np.bool_]]:
    from imblearn.combine import SMOTETomek
    from imblearn.over_sampling import SMOTE

    fewer = rarer(train.events)
    smote = SMOTE(k_neighbors=min(5, fewer - 1), random_state=seed)
    table, events = SMOTETomek(smote=smote).fit_resample(train.coded, train.events)
    return table, events
