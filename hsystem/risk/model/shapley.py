"""SHAP values of any model, on the scale of its probability."""

from collections.abc import Callable

import numpy as np

from hsystem.risk.evaluation.estimates import Floats
from hsystem.risk.model.encoding import Places


class ShapExplainer:
    """Permutation SHAP: from each reference patient to this one, an input at a time, in an order and its reverse.

    The steps of a walk add up to the difference of its ends, so baseline plus values is exactly the probability.
    """

    def __init__(self, risk: Callable[[Floats], Floats], reference: Floats, owners: Places) -> None:
        count, inputs = len(reference), owners[-1] + 1
        turns = np.random.default_rng(0).permuted(np.tile(np.arange(inputs), (count, 1)), axis=1)
        self._turns = np.concatenate([turns, inputs - 1 - turns])
        self._starts = np.concatenate([reference, reference])
        self._risk, self._owners = risk, owners
        self._start_risks = risk(self._starts)
        self.baseline = float(self._start_risks.mean())

    def values(self, coded: Floats) -> Floats:
        """One value for each input of one encoded row."""
        walks, inputs = self._turns.shape
        switched = self._turns[:, None, self._owners] <= np.arange(inputs)[:, None]
        steps = np.where(switched, coded, self._starts[:, None]).reshape(-1, len(coded))
        risks = np.column_stack([self._start_risks, self._risk(steps).reshape(walks, inputs)])
        return np.asarray(np.take_along_axis(np.diff(risks), self._turns, axis=1).mean(axis=0))
