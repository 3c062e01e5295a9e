"""The unit of a finding's column whose name gives none."""

import re
from itertools import combinations

import numpy as np

from hsystem.core.errors import InputError
from hsystem.core.tables import column_key, shown
from hsystem.kg.concepts import Concept, Scale
from hsystem.risk.evaluation.estimates import Flags, Floats
from hsystem.risk.model.card import CohortColumn, Input
from hsystem.risk.tabular.headers import OWN_UNIT

ENOUGH_ROWS = 20  # To say something of a column as a whole.


def converted(values: Floats, scale: Scale) -> Floats:
    return values if scale.factor == 1 else np.round(values * scale.factor + scale.offset, 6)


def unnamed(name: str, values: Floats, concept: Concept, trained: Input | None, each_row: bool) -> Scale | None:
    """The unit that this column had in training, or else the one that a cohort's values show.

    A prediction may not depend on other rows: None means that each cell must show its own.
    """
    usual, known = _usual(concept), values[~np.isnan(values)]
    if trained and trained.unit is not None and column_key(trained.name) == column_key(name):
        stored = next((scale for scale in concept.scales if scale.unit == trained.unit), OWN_UNIT)
        if not _fits_another(known, stored, usual, trained):
            return stored
        if each_row:
            raise InputError(
                f"column {shown(name)} seems to be in another unit than in training: {remedy(name, concept)}"
            )
    if each_row and len(usual) > 1:
        pairs = combinations(usual, 2)
        if not (len(known) and any(a.bare_from <= b.bare_to and b.bare_from <= a.bare_to for a, b in pairs)):
            return None
        best = usual
    else:
        fits = [int(np.sum((known >= scale.bare_from) & (known <= scale.bare_to))) for scale in usual]
        best = [scale for scale, count in zip(usual, fits, strict=True) if count == max(fits) and count]
    if len(best) > 1:
        raise InputError(f"column {shown(name)} could be in either of two units: {remedy(name, concept)}")
    return best[0] if best else OWN_UNIT


def cell_by_cell(values: Floats, concept: Concept, trained: Input | None) -> tuple[Floats, Flags]:
    """Each value in the one unit that makes it possible, or like the training rows; and those that two units fit."""
    readings = np.array([converted(values, scale) for scale in _usual(concept)])
    fit = ((readings >= concept.least) & (readings <= concept.most)).astype(int)
    if trained:
        fit += (readings >= trained.low) & (readings <= trained.high)
    doubtful = (np.sum(fit == fit.max(axis=0), axis=0) > 1) & fit.any(axis=0)
    return np.where(doubtful, np.nan, readings[fit.argmax(axis=0), np.arange(len(values))]), doubtful


def with_unit(column: CohortColumn, concept: Concept, scale: Scale | None) -> CohortColumn:
    if scale is None:
        return column
    symbol = concept.unit_symbol if scale.factor == 1 else re.sub("_(.?)l$", r"/\1L", scale.unit)
    written = {"unit": scale.unit, "unit_symbol": symbol, "factor": scale.factor, "offset": scale.offset}
    return column.model_copy(update=written)


def remedy(name: str, concept: Concept) -> str:
    stem = concept.key.removesuffix(f"_{concept.scales[0].unit}")
    names = [f"{stem}_{scale.unit}" for scale in _usual(concept)]
    return f"name it {' or '.join(names)}, or give --column {names[-1]}={shown(name)} or the like"


def _usual(concept: Concept) -> list[Scale]:
    """Those in which people write it with no unit."""
    return [scale for scale in concept.scales if scale.bare_from <= scale.bare_to]


def _fits_another(known: Floats, stored: Scale, usual: list[Scale], trained: Input) -> bool:
    """Another hospital may use the same name for another unit. Its median then lies nearer to training's in that."""
    middle = trained.median or (trained.low * trained.high) ** 0.5 if trained.low > 0 else trained.median
    if len(known) < ENOUGH_ROWS or not middle or len(usual) < 2:
        return False
    gaps = [abs(np.log(max(np.median(converted(known, scale)), 1e-9) / middle)) for scale in (stored, *usual)]
    return bool(min(gaps) < gaps[0] - 0.5)
