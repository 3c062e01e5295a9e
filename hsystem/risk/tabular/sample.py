"""Rows and columns of a cohort, and their division by patient."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import StratifiedKFold, train_test_split

from hsystem.risk.evaluation.estimates import Floats
from hsystem.risk.model.card import UNSEEN, CohortColumn
from hsystem.risk.model.encoding import Encoder, Places, owners_of

Split = tuple[Places, Places]  # The rows to learn from, and those held out.

FOLDS = 5


@dataclass(frozen=True)
class Sample:
    columns: tuple[CohortColumn, ...]
    values: Floats
    events: NDArray[np.bool_]
    patients: Places
    transform_numbers: bool = True  # Numbers get fences and, if they are skewed, logarithms.

    def rows(self, rows: Places) -> "Sample":
        return replace(self, values=self.values[rows], events=self.events[rows], patients=self.patients[rows])

    def only(self, names: Sequence[str]) -> "Sample":
        if list(names) == self.names:
            return self
        places = [self.names.index(name) for name in names]
        return replace(self, columns=tuple(self.columns[at] for at in places), values=self.values[:, places])

    def with_levels_of(self, rows: Places) -> "Sample":
        """A level that none of these rows has becomes unseen."""
        columns, values = list(self.columns), self.values.copy()
        for at, column in enumerate(self.columns):
            if column.kind == "category":
                seen = np.intersect1d(values[rows, at], np.arange(len(column.levels)))
                columns[at] = column.model_copy(update={"levels": tuple(column.levels[int(code)] for code in seen)})
                old, known = values[:, at], ~np.isnan(values[:, at])
                old[known] = np.where(np.isin(old, seen), np.searchsorted(seen, old), UNSEEN)[known]
        return replace(self, columns=tuple(columns), values=values)

    @cached_property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @cached_property
    def owners(self) -> Places:
        return owners_of(self.columns)

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder.fit(self.values, self.columns, self.transform_numbers)

    @cached_property
    def coded(self) -> Floats:
        return self.encoder.encode(self.values, self.columns)

    def by_column(self, figures: Floats) -> Floats:
        """From a figure for each coded column, the greatest of each column."""
        return np.asarray(np.maximum.reduceat(figures, np.searchsorted(self.owners, np.arange(len(self.columns)))))

    def split(self, test_share: float, seed: int) -> Split:
        patients, had_event = self._patients()
        _, held = train_test_split(patients, test_size=test_share, stratify=had_event, random_state=seed)
        return self._apart(held)

    def folds(self, seed: int, count: int = FOLDS) -> list[Split]:
        patients, had_event = self._patients()
        folds = StratifiedKFold(count, shuffle=True, random_state=seed).split(patients, had_event)
        return [self._apart(patients[held]) for _, held in folds]

    def resample(self, random: np.random.Generator) -> Split:
        """Patients drawn with replacement, with as many events as there were, and the rows of those never drawn."""
        patients, had_event = self._patients()
        times = np.zeros(patients.max() + 1, int)
        for side in (patients[had_event], patients[~had_event]):
            while np.count_nonzero(times[side]) < min(FOLDS, len(side)):  # Each fold needs one.
                times[side] = np.bincount(random.integers(len(side), size=len(side)), minlength=len(side))
        return np.repeat(np.arange(len(self.events)), times[self.patients]), np.flatnonzero(times[self.patients] == 0)

    def _patients(self) -> tuple[Places, NDArray[np.bool_]]:
        patients = np.unique(self.patients)
        return patients, np.isin(patients, self.patients[self.events])

    def _apart(self, patients: Places) -> Split:
        held = np.isin(self.patients, patients)
        return np.flatnonzero(~held), np.flatnonzero(held)
