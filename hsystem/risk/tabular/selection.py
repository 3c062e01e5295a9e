"""Ways to choose predictors. Each sees only the rows that it is given, and returns which columns to keep."""

from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binom, chi2, entropy, rankdata
from sklearn.feature_selection import RFECV, mutual_info_classif
from sklearn.linear_model import LogisticRegression

from hsystem.risk.evaluation.estimates import Floats, rarer
from hsystem.risk.tabular.sample import Sample

Keep = NDArray[np.bool_]
Step = Callable[[Sample, int], Keep]
Trail = dict[str, list[str]]  # What each step left.

_BORUTA_ROUNDS, _INNER_FOLDS, _LEAST_DIFFERENT = 40, 3, 5


def select(sample: Sample, steps: Mapping[str, Step], seed: int) -> Trail:
    """A step that would leave nothing leaves the column most correlated with the outcome."""
    trail = {}
    for name, step in steps.items():
        keep = step(sample, seed) if len(sample.columns) > 1 else np.ones(1, bool)
        if not keep.any():
            keep[np.argmax(_strength(sample))] = True
        trail[name] = [column for column, kept in zip(sample.names, keep, strict=True) if kept]
        sample = sample if keep.all() else sample.only(trail[name])
    return trail


def usable(sample: Sample, most_missing: float, least_different: int = _LEAST_DIFFERENT) -> Keep:
    """Columns that are known often enough, and vary. A value that very few have would only fit their outcomes."""
    varies = np.sum(np.abs(sample.values - np.nanmedian(sample.values, axis=0)) > 0, axis=0) >= least_different
    return np.asarray(varies & (np.isnan(sample.values).mean(axis=0) <= most_missing))


def correlations(sample: Sample, ranked: bool) -> Floats:
    """The greatest absolute correlation between each two columns' codes."""
    coded = rankdata(sample.coded, axis=0) if ranked else sample.coded
    with np.errstate(invalid="ignore", divide="ignore"):  # A level that these rows lack.
        matrix = np.nan_to_num(np.abs(np.atleast_2d(np.corrcoef(coded, rowvar=False))))
    return sample.by_column(sample.by_column(matrix).T)


def uncorrelated(most: float, ranked: bool) -> Step:
    """Of two correlated columns, the one closer to the outcome stays."""

    def step(sample: Sample, seed: int) -> Keep:
        matrix, keep = correlations(sample, ranked), np.zeros(len(sample.columns), bool)
        for column in np.argsort(-_strength(sample), kind="stable"):
            keep[column] = not (matrix[column, keep] > most).any()
        return keep

    return step


def boruta(sample: Sample, seed: int) -> Keep:
    """Kursa and Rudnicki: keep what a random forest mostly finds more telling than every shuffled copy."""
    import lightgbm  # Its forest is several times quicker than scikit-learn's.

    random, count = np.random.default_rng(seed), len(sample.columns)
    hits, alive = np.zeros(count), np.ones(count, bool)
    weights = np.where(sample.events, 1 / sample.events.mean(), 1 / (~sample.events).mean())
    # Few cuts and shallow trees, or a shuffled measurement, which can be cut anywhere, outbids a real yes-or-no column.
    forest = {"objective": "l2", "boosting": "rf", "bagging_freq": 1, "bagging_fraction": 0.632, "max_depth": 3}
    forest |= {"min_data_in_leaf": 5, "max_bin": 8, "num_threads": 1, "force_col_wise": True, "verbose": -1}
    for turn in range(1, _BORUTA_ROUNDS + 1):
        # Rejected columns keep their shadows, or the bar would fall for the lucky ones that remain.
        real = alive[sample.owners]
        table = np.hstack([sample.coded[:, real], random.permuted(sample.coded, axis=0)])
        settings = {**forest, "feature_fraction_bynode": table.shape[1] ** -0.5, "seed": seed + turn}
        data = lightgbm.Dataset(table, sample.events, weight=weights)
        gains, own = lightgbm.train(settings, data, 100).feature_importance("gain"), np.zeros(len(real))
        own[real] = gains[: real.sum()]
        hits += sample.by_column(own) > gains[real.sum() :].max()
        alive &= binom.cdf(hits, turn, 0.5) > 0.01 / count
        if (binom.sf(hits[alive] - 1, turn, 0.5) < 0.01 / count).all():
            break
    return np.asarray(alive & (hits > turn / 2))


def information_gains(sample: Sample) -> Floats:
    """In bits, over levels or quartiles, with the outcomes weighted equally as they are after resampling."""
    gains = []
    for column, values in zip(sample.columns, sample.values.T, strict=True):
        known = ~np.isnan(values)
        groups, events = values[known], sample.events[known]
        if column.kind == "number" and len(np.unique(groups)) > 4:
            groups = np.searchsorted(np.quantile(groups, (0.25, 0.5, 0.75)), groups)
        codes = np.unique(groups, return_inverse=True)[1]
        if events.all() or not events.any():
            gains.append(0)
            continue
        shares = np.array([np.bincount(codes, side) / side.sum() for side in (events, ~events)])
        gains.append(entropy(shares.mean(axis=0), base=2) - entropy(shares, base=2, axis=1).mean())
    return np.array(gains, dtype=float)


def informative(sample: Sample, seed: int) -> Keep:
    return information_gains(sample) > 0.03


def univariate(sample: Sample, seed: int) -> Keep:
    """p < 0.20 by the score test of a one-column logistic model, corrected for a category's levels."""
    degrees = np.maximum(np.bincount(sample.owners) - 1, 1)
    return np.asarray(degrees * chi2.sf(len(sample.events) * _strength(sample) ** 2, 1) < 0.2)


def mutual_information(sample: Sample, seed: int) -> Keep:
    """The better half."""
    discrete = np.array([column.kind != "number" for column in sample.columns])[sample.owners]
    table = np.where(discrete, sample.coded > 0, sample.coded)
    shared = sample.by_column(mutual_info_classif(table, sample.events, discrete_features=discrete, random_state=seed))
    return np.asarray(shared > np.median(shared))


def lasso(sample: Sample, seed: int) -> Keep:
    """At the penalty with the least cross-validated log loss."""
    table, events = sample.coded, sample.events

    def fit(rows: NDArray[np.intp], strength: float) -> LogisticRegression:
        settings = {"l1_ratio": 1, "solver": "liblinear", "intercept_scaling": 10, "tol": 1e-3, "random_state": seed}
        return LogisticRegression(C=strength / len(rows), **settings).fit(table[rows], events[rows])

    def loss(strength: float) -> float:
        risks = np.empty(len(events))
        for train, held in folds:
            risks[held] = fit(train, strength).predict_proba(table[held])[:, 1]
        return float(-np.log(np.where(events, risks, 1 - risks) + 1e-12).mean())

    folds = sample.folds(seed, _INNER_FOLDS)
    first = 1 / max(_strength(sample).max() * events.std(), 1e-6)  # Where the first column enters.
    losses: dict[float, float] = {}
    for strength in first * np.geomspace(1.2, 100, 9):
        losses[strength] = loss(strength)
        if (best := min(losses, key=losses.__getitem__)) not in list(losses)[-2:]:  # It has risen twice.
            break
    return np.asarray(sample.by_column(np.abs(fit(np.arange(len(events)), best).coef_[0])) > 0)


def lasso_if_events_are_few(sample: Sample, seed: int) -> Keep:
    """With 20 events for each coded column, dropping some only loses information."""
    ample = rarer(sample.events) >= 20 * len(sample.owners)
    return np.ones(len(sample.columns), bool) if ample else lasso(sample, seed)


def recursive_elimination(sample: Sample, seed: int) -> Keep:
    step, folds = max(1, len(sample.owners) // 15), sample.folds(seed, _INNER_FOLDS)
    search = RFECV(LogisticRegression(), step=step, cv=folds, scoring="roc_auc").fit(sample.coded, sample.events)
    return np.asarray(sample.by_column(search.support_))


def _strength(sample: Sample) -> Floats:
    """Each column's absolute correlation with the outcome."""
    outcome = (sample.events - sample.events.mean()) / sample.events.std()
    return sample.by_column(np.abs(outcome @ sample.coded / len(outcome)) / sample.coded.std(axis=0).clip(1e-12))
