"""From a table's values to a classifier's: one-hot codes, fences, logarithms, z-scores, and imputation."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hsystem.risk.evaluation.estimates import Floats
from hsystem.risk.model.card import CohortColumn
from hsystem.risk.model.transforms import NumberTransform, transformed

Places = NDArray[np.intp]

_ROUNDS = 10


def owners_of(columns: Sequence[CohortColumn]) -> Places:
    """The column behind each coded one. Two levels need one code."""
    return np.repeat(np.arange(len(columns)), [len(c.levels) if len(c.levels) > 2 else 1 for c in columns])


def one_hot(values: Floats, columns: Sequence[CohortColumn]) -> Floats:
    owners = owners_of(columns)
    coded = values[:, owners]
    categories = np.array([column.kind == "category" for column in columns])[owners]
    coded[(coded < 0) & categories] = np.nan
    level = np.arange(len(owners)) - np.searchsorted(owners, owners)
    return np.where((np.bincount(owners)[owners] > 1) & ~np.isnan(coded), coded == level, coded)


def untransformed(width: int) -> dict[str, Floats]:
    return {name: np.full(width, value) for name, value in NumberTransform()._asdict().items()}


@dataclass(frozen=True, slots=True)
class Encoder:
    floor: Floats  # These three are each coded column's `NumberTransform`.
    ceiling: Floats
    shift: Floats
    mean: Floats
    scale: Floats
    least: Floats  # As z-scores. No imputed value leaves the training range.
    most: Floats
    equations: Floats  # Column j predicts coded column j from those of the other inputs.

    @classmethod
    def fit(cls, values: Floats, columns: Sequence[CohortColumn], transform_numbers: bool = True) -> Self:
        """Every column must have a value in some row."""
        coded, owners = one_hot(values, columns), owners_of(columns)
        numbers = [transform_numbers and columns[owner].kind == "number" for owner in owners]
        tamings = [
            NumberTransform.of(cells) if number else NumberTransform()
            for number, cells in zip(numbers, coded.T, strict=True)
        ]
        floor, ceiling, shift = np.array(tamings).T
        coded = transformed(coded, floor, ceiling, shift)
        mean, scale = np.nanmean(coded, axis=0), np.nanstd(coded, axis=0)
        scale[scale < 1e-12] = 1
        scores = (coded - mean) / scale
        least, most, missing = np.nanmin(scores, axis=0), np.nanmax(scores, axis=0), np.isnan(scores)
        if (
            not transform_numbers
        ):  # Imputed levels must add up to 1, or an unpenalised fit would learn from the difference.
            levels = np.bincount(owners)[owners] > 1
            least[levels], most[levels] = -np.inf, np.inf
        filled = np.nan_to_num(scores)
        for _ in range(_ROUNDS if missing.any() else 1):
            equations = _regressions(filled, owners)
            _chain(filled, missing, equations, least, most)
        return cls(floor, ceiling, shift, mean, scale, least, most, equations)

    def encode(self, values: Floats, columns: Sequence[CohortColumn]) -> Floats:
        """Each row on its own, so a patient's risk does not depend on who else is in the table."""
        scores = (transformed(one_hot(values, columns), self.floor, self.ceiling, self.shift) - self.mean) / self.scale
        filled, missing = np.nan_to_num(scores), np.isnan(scores)
        for _ in range(_ROUNDS * bool(missing.any())):
            _chain(filled, missing, self.equations, self.least, self.most)
        return filled


def _regressions(scores: Floats, owners: Places) -> Floats:
    """The ridge regression of each input on all the others, from one matrix inverse."""
    width = len(owners)
    precision = np.linalg.inv(scores.T @ scores + width * np.eye(width))
    own = owners[:, None] == owners
    return np.where(own, 0, -np.linalg.solve(precision * own, precision).T)


def _chain(filled: Floats, missing: NDArray[np.bool_], equations: Floats, least: Floats, most: Floats) -> None:
    for column in np.flatnonzero(missing.any(axis=0)):
        rows = missing[:, column]
        filled[rows, column] = (filled[rows] @ equations[:, column]).clip(least[column], most[column])
