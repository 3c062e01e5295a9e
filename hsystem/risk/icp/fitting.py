"""Every step that learns from patients: scaling, elimination, the penalty, the coefficients and the threshold."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel
from sklearn.feature_selection import RFE
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import StandardScaler

from hsystem.risk.evaluation.discrimination import area
from hsystem.risk.evaluation.estimates import Flags, Floats
from hsystem.risk.icp.cohort import MonitoredCohort
from hsystem.risk.icp.features import INPUTS, PAPER_FEATURES
from hsystem.risk.icp.model import Model, ScaledTerm

_SIZES = range(8, 19)  # The paper's scripts accept 8 to 18 features,
_PENALTIES = (0.01, 0.03, 0.1, 0.3, 1, 3, 10)  # and search C over this range.


class Settings(BaseModel, frozen=True):
    features: Literal["paper", "select"]
    rows: Literal["every", "last"]
    threshold: float
    max_false_positives: float | None
    folds: int
    seed: int


def folds(cohort: MonitoredCohort, settings: Settings) -> Iterator[tuple[NDArray[np.intp], NDArray[np.intp]]]:
    """Of patients, so that all of one patient's time points stay together."""
    yield from StratifiedKFold(settings.folds, shuffle=True, random_state=settings.seed).split(cohort.died, cohort.died)


def fit(cohort: MonitoredCohort, settings: Settings) -> Model:
    """Choices are made by cross-validation within `cohort`, and nothing outside it is seen."""
    splits = [(cohort.part(seen), held) for seen, held in folds(cohort, settings)]
    if settings.features == "paper":
        chosen = [INPUTS.index(name) for name in PAPER_FEATURES]
        columns = [chosen] * len(splits)
    else:
        orders = [_best_first(seen, settings) for seen, _ in splits]

        def held_out_auc(size: int) -> float:
            return area(*_scored(cohort, _held_out(cohort, splits, [order[:size] for order in orders], 1, settings)))

        size = max(_SIZES, key=held_out_auc)
        chosen, columns = _best_first(cohort, settings)[:size], [order[:size] for order in orders]
    risks = {c: _held_out(cohort, splits, columns, c, settings) for c in _PENALTIES}
    c = min(risks, key=lambda c: log_loss(*_scored(cohort, risks[c])))  # The risks are shown, so they must be right.
    model = _regress(cohort, chosen, c, settings)
    if settings.max_false_positives is None:
        return model
    return model.model_copy(update={"threshold": _capping(risks[c][~cohort.died], settings.max_false_positives)})


def _capping(survivors: Floats, cap: float) -> float:
    """The lowest threshold that a new survivor reaches with a chance of `cap` at most, at any one time point."""
    ranked = [np.sort(risks[~np.isnan(risks)])[::-1] for risks in survivors.T]
    limits = [risks[max(int(cap * (len(risks) + 1)) - 1, 0)] for risks in ranked if len(risks)]
    return float(np.nextafter(max(limits), 1))


def _held_out(
    cohort: MonitoredCohort,
    splits: Sequence[tuple[MonitoredCohort, NDArray[np.intp]]],
    columns: Sequence[list[int]],
    c: float,
    settings: Settings,
) -> Floats:
    risks = np.empty(cohort.scored.shape)
    for (seen, held), chosen in zip(splits, columns, strict=True):
        risks[held] = _regress(seen, chosen, c, settings).risks(cohort.inputs[held])
    return risks


def _best_first(cohort: MonitoredCohort, settings: Settings) -> list[int]:
    """Recursive elimination: the feature with the smallest standardised coefficient goes, and the rest are refitted."""
    inputs, died = _rows(cohort, settings)
    elimination = RFE(_regression(cohort, died, 1), n_features_to_select=_SIZES[0])
    ranks = elimination.fit(StandardScaler().fit_transform(inputs), died).ranking_
    return [int(column) for column in np.argsort(ranks, kind="stable")]


def _regress(cohort: MonitoredCohort, columns: list[int], c: float, settings: Settings) -> Model:
    inputs, died = _rows(cohort, settings, columns)
    scaler = StandardScaler()
    fitted = _regression(cohort, died, c).fit(scaler.fit_transform(inputs), died)
    terms = zip(columns, scaler.mean_, scaler.scale_, fitted.coef_[0], strict=True)
    return Model(
        format_version=1,
        kind="icp",
        simulated=cohort.simulated,
        patients=len(cohort.died),
        deaths=int(cohort.died.sum()),
        step_minutes=cohort.step,
        threshold=settings.threshold,
        c=c,
        intercept=fitted.intercept_[0],
        terms=[
            ScaledTerm(feature=INPUTS[column], mean=mean, sd=sd, coefficient=weight)
            for column, mean, sd, weight in terms
        ],
    )


def _regression(cohort: MonitoredCohort, rows: Flags, c: float) -> Any:
    # A patient's rows are not independent, so the penalty is set against the number of patients.
    return LogisticRegression(C=c * len(cohort.died) / len(rows), solver="newton-cholesky")


def _rows(cohort: MonitoredCohort, settings: Settings, columns: list[int] | None = None) -> tuple[Floats, Flags]:
    if settings.rows == "last":
        inputs, died = cohort.last, cohort.died
    else:
        died, inputs = _scored(cohort, cohort.inputs)
    return inputs if columns is None else inputs[:, columns], died


def _scored(cohort: MonitoredCohort, values: Floats) -> tuple[Flags, Floats]:
    return np.repeat(cohort.died, cohort.scored.sum(axis=1)), values[cohort.scored]
