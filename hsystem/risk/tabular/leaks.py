"""Columns that nearly give the outcome away."""

import numpy as np
import pandas as pd

from hsystem.risk.evaluation.discrimination import area
from hsystem.risk.evaluation.estimates import Flags, Floats, rarer
from hsystem.risk.tabular.sample import Sample

LEAK_AUC, _LEAST_EVENTS = 0.95, 5


def likely_leaks(sample: Sample) -> dict[str, float]:
    return {name: alone for name, alone in single_aucs(sample).items() if alone >= LEAK_AUC}


def single_aucs(sample: Sample) -> dict[str, float]:
    """Each column's, by its values or by where it is empty."""
    areas = {}
    for column, values in zip(sample.columns, sample.values.T, strict=True):
        known = ~np.isnan(values)
        scores = values[known]
        if column.kind == "category":
            scores = pd.Series(sample.events[known]).groupby(scores).transform("mean").to_numpy()
        areas[column.name] = max(_area(sample.events, known.astype(float)), _area(sample.events[known], scores))
    return areas


def _area(events: Flags, scores: Floats) -> float:
    if rarer(events) < _LEAST_EVENTS or scores.min() == scores.max():
        return 0.5
    return 0.5 + abs(area(events, scores) - 0.5)
