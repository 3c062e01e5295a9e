"""Every learner with every selector, on the same folds, and the choice among them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from joblib import Parallel, delayed
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from hsystem.core.errors import InputError
from hsystem.risk.evaluation.discrimination import area, delong
from hsystem.risk.evaluation.estimates import Flags, Floats
from hsystem.risk.model.transforms import fences
from hsystem.risk.tabular.folds import PreparedFold, held_margins, prepare, quietly
from hsystem.risk.tabular.learners import Settings
from hsystem.risk.tabular.recipes import Recipe
from hsystem.risk.tabular.sample import Sample, Split

Candidate = tuple[str, str, Settings]  # Learner, selector, and the settings from its grid.


@dataclass(frozen=True, slots=True)
class FittedCandidate:
    learner: str
    selector: str
    tuned: Settings
    margins: Floats  # Each from the fold that held its row out.
    fold_aucs: Floats
    intercept: float
    slope: float

    @property
    def auc(self) -> float:
        return float(self.fold_aucs.mean())

    @property
    def risks(self) -> Floats:
        return np.asarray(expit(self.intercept + self.slope * self.margins))


@dataclass(frozen=True, slots=True)
class Comparison:
    entries: list[FittedCandidate]  # The best first.
    folds: Mapping[str, Sequence[PreparedFold]]  # By selector.
    whole: Mapping[str, PreparedFold]  # On all the training rows.
    too_slow: list[str]


def compare(sample: Sample, recipe: Recipe, seed: int, jobs: int) -> Comparison:
    """Each learner's grid is searched with the selector that suited it best."""
    splits = sample.folds(seed)
    everything = np.arange(len(sample.events))
    with Parallel(jobs, batch_size=1) as parallel:
        tasks = product(recipe.selectors, [*splits, (everything, everything[:0])])
        prepared = iter(parallel(delayed(prepare)(sample, split, recipe, name, seed) for name, split in tasks))
        folds, whole = {}, {}
        for name in recipe.selectors:
            folds[name], whole[name] = [next(prepared) for _ in splits], next(prepared)

        def run(candidates: Sequence[Candidate]) -> Iterator[FittedCandidate]:
            margins = iter(
                parallel(
                    delayed(held_margins)(recipe.learners[learner], tuned, fold, seed)
                    for learner, selector, tuned in candidates
                    for fold in folds[selector]
                )
            )
            return (_entry(one, [next(margins) for _ in splits], splits, sample, recipe) for one in candidates)

        rows = max(len(one.events) for one in whole.values())
        too_slow = [name for name, learner in recipe.learners.items() if rows > (learner.most_rows or rows)]
        learners = [name for name in recipe.learners if name not in too_slow]
        entries = list(run([(learner, selector, {}) for learner, selector in product(learners, recipe.selectors)]))
        best = [max((entry for entry in entries if entry.learner == name), key=lambda e: e.auc) for name in learners]
        grid = [(e.learner, e.selector, tuned) for e in best for tuned in recipe.learners[e.learner].alternatives()]
        kept = {(e.learner, e.selector): e for e in sorted([*entries, *run(grid)], key=lambda entry: entry.auc)}
    return Comparison(sorted(kept.values(), key=lambda entry: -entry.auc), folds, whole, too_slow)


def choose(
    entries: Sequence[FittedCandidate], sample: Sample, recipe: Recipe, wanted: str | None
) -> tuple[FittedCandidate, str]:
    """The entry to keep, and why. The best of many is partly the luckiest, so it must clearly beat the favourite."""
    favourite = next((entry for entry in entries if entry.learner == (wanted or recipe.favourite)), None)
    if favourite is None:
        raise InputError("that learner would take too long on so many rows: choose another")
    if wanted:
        return favourite, "It was asked for."
    rivals = [e for e in entries if e.learner != "dummy" and not recipe.learners[e.learner].keeps_rows]
    test = delong(sample.events, rivals[0].risks, favourite.risks, sample.patients)
    if test.difference.estimate > 0 and test.p < 0.05 / (len(rivals) - 1):
        return rivals[0], f"It beat the recipe's {recipe.learners[recipe.favourite].label} by DeLong's test."
    return favourite, "It is the recipe's own, and no other beat it by DeLong's test with Bonferroni's correction."


def _entry(
    candidate: Candidate, parts: Sequence[Floats], splits: Sequence[Split], sample: Sample, recipe: Recipe
) -> FittedCandidate:
    margins, areas = np.empty(len(sample.events)), []
    for part, (_, held) in zip(parts, splits, strict=True):
        margins[held] = part
        areas.append(area(sample.events[held], part))
    return FittedCandidate(
        *candidate, margins, np.array(areas), *((0, 1) if recipe.plain else platt(margins, sample.events))
    )


def platt(margins: Floats, events: Flags) -> tuple[float, float]:
    """Fitted on real rows at their real event rate, which undoes any resampling. It never reverses the ranking."""
    margins = margins.clip(*fences(margins))  # One wild score would flatten the line.
    centre, spread = margins.mean(), max(margins.std(), 1e-6)
    with quietly():
        line = LogisticRegression(C=10).fit(((margins - centre) / spread)[:, None], events)
    intercept, slope = line.intercept_[0], line.coef_[0, 0]
    if slope < 0.01:
        intercept, slope = logit(events.mean()), 0.01
    return float(intercept - slope * centre / spread), float(slope / spread)
