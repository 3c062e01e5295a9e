"""Fences and logarithms, so that neither a skewed column nor one wild value decides a fit."""

from math import exp, inf, isfinite, log10, nan
from typing import NamedTuple, Self

import numpy as np

from hsystem.risk.evaluation.estimates import Floats

_SKEW = 2  # The top decile lies this many times further from the median than the bottom one.
_FEW_VALUES = 10  # No more than a grade has.


class NumberTransform(NamedTuple):
    floor: float = -inf
    ceiling: float = inf
    shift: float = nan  # The column becomes ln(x + shift). NaN: it stays as it is.

    @classmethod
    def of(cls, cells: Floats) -> Self:
        """From deciles, which a wild value cannot move. Figures are rounded, so that an equation can print them."""
        values = np.sort(cells[~np.isnan(cells)])
        if len(distinct := np.unique(values)) < 2:
            return cls()
        (low, high), middle = _deciles(values), values[len(values) // 2]
        if len(distinct) > _FEW_VALUES and 0 <= low < high and high - middle > _SKEW * (middle - low):
            shift = 0 if low else _rounded(_deciles(values[values > 0])[0])
            floor, ceiling = fences(np.log(values[(values >= 0) & (values + shift > 0)] + shift))
            if isfinite(floor) and ceiling < 700:  # Beyond that, exp overflows.
                return cls(max(0, _rounded(exp(floor) - shift)), _rounded(exp(ceiling) - shift), shift)
        floor, ceiling = fences(values)
        if not isfinite(ceiling - floor):
            return cls()
        digits = 3 - int(log10(ceiling - floor) // 1)
        return cls(round(floor, digits), round(ceiling, digits))


def fences(values: Floats) -> tuple[float, float]:
    """One interdecile range beyond each outer decile: 3.8 SD from the mean of a normal distribution.

    A grade's deciles are those of its distinct values if they are wider, so that a rare grade is not lost.
    """
    (low, high), distinct = _deciles(np.sort(values)), np.unique(values)
    if len(distinct) <= _FEW_VALUES or low == high:
        least, most = _deciles(distinct)
        low, high = min(low, least), max(high, most)
    return (2 * low - high, 2 * high - low) if low < high else (-inf, inf)


def transformed(coded: Floats, floor: Floats, ceiling: Floats, shift: Floats) -> Floats:
    held, logged = coded.clip(floor, ceiling), ~np.isnan(shift)
    held[:, logged] = np.log(held[:, logged] + shift[logged])
    return held


def _deciles(ordered: Floats) -> tuple[float, float]:
    """The first and ninth, and never the most extreme value."""
    inward = min(len(ordered) // 10 + 1, len(ordered) - 1)
    return float(ordered[inward]), float(ordered[-1 - inward])


def _rounded(value: float) -> float:
    return float(f"{value:.3g}")
