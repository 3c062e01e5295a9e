"""The columns of a table of studies, as reviewers name them and copy figures into them."""

import re
from typing import Any

import numpy as np
import pandas as pd

from hsystem.core.tables import ColumnRoles, bare
from hsystem.core.tables.frames import Series, missing, numbers, refuse
from hsystem.risk.pooling.probast import DOMAINS, OVERALL, SPELLINGS, Rating

ROLES = ColumnRoles("studies")
_FIGURE = r"([0-9]*[.,]?[0-9]+)\s*%?"
_RANGE = rf"{_FIGURE}\s*(?:[-‐‑–—−~;]|to|,\s|(?<=\.[0-9]{{2}}),|(?<=\.[0-9]{{3}}),)\s*{_FIGURE}\s*[)\]]?\s*$"
_RATINGS = {spelling: rating for rating, spellings in SPELLINGS.items() for spelling in spellings.split()}


def column(frame: pd.DataFrame, role: str) -> Series:
    """All missing if the table has none."""
    return frame[name] if (name := ROLES.find(role, frame)) else pd.Series(np.nan, frame.index)


def counts(cells: Series) -> Series:
    """A count is whole, so 1,027 can only be a thousand and twenty-seven."""
    values = numbers(_text(cells).str.replace(r"(?<=[0-9]),(?=[0-9]{3}(?:,|$))", "", regex=True))
    wrong = (values < 0) | (values % 1 > 0) | (values > 1e9)
    refuse(cells, wrong, "the cell must be a count, with no point between thousands")
    return values


def shares(cells: Series, *, percent: bool = False) -> Series:
    """0.93, 93% or 93, with any interval after it ignored. A share has no thousands, so its comma is decimal."""
    text = _text(cells).str.replace(r"(?<=[0-9%])\s*[(\[].*", "", regex=True)
    values, marked = numbers(text.str.rstrip("% ").str.replace(",", ".")), text.str.endswith("%")
    if percent or (values[~marked] > 1).any():
        doubtful = ~marked & (values > 0) & (values <= 1) & (not percent)
        refuse(cells, doubtful, "the column mixes shares and per cents: write 0.93 or 93% throughout")
        marked = values.notna()
    values = values.mask(marked, values / 100)
    refuse(cells, (values < 0) | (values > 1), "the cell must lie from 0 to 1, or from 0% to 100%")
    return values


def c_indices(frame: pd.DataFrame) -> pd.DataFrame:
    """c, se, low and high. The interval may have two columns or one, or follow the c-index in brackets."""
    c, se, interval = (column(frame, name) for name in ("c", "se", "interval"))
    figures = pd.DataFrame({name: shares(column(frame, name)) for name in ("c", "low", "high")})
    for cells in (interval, c):
        ends = _text(cells).str.extract(_RANGE, flags=re.IGNORECASE)
        if cells.name != c.name:
            refuse(cells, ends[0].isna() & ~missing(cells), "write the interval as 0.77-0.92")
        for place, name in enumerate(("low", "high")):
            figures[name] = figures[name].fillna(shares(ends[place].rename(str(cells.name))))
    # Where the c-index is 85, a standard error of 0.9 is in points too.
    figures["se"] = shares(se, percent=bool(_text(c).str.match(r"[0-9]{2,3}(?![0-9]|[.,]?[0-9]*\s*%)").any()))
    refuse(se, figures["se"] > 0.5, "the standard error is too large for a c-index")
    outside = (figures["low"] > figures["c"] + 0.005) | (figures["high"] < figures["c"] - 0.005)
    refuse(c, outside, "the c-index lies outside its interval")
    return figures


def ratings(frame: pd.DataFrame) -> dict[str, dict[Any, Any]]:
    """A plain "outcome" or "participants" may be a column of another kind, so it counts only if it holds ratings."""
    found = {}
    for domain in (*DOMAINS, OVERALL):
        marked = ROLES.find(domain, frame)
        if name := marked or next((name for name in frame if bare(name).rstrip("s") == domain.rstrip("s")), None):
            cells = frame[name]
            read, given = _text(cells).map(_rating), ~missing(cells)
            if marked or (read.notna() & given).any():
                refuse(cells, read.isna() & given, "a rating must be low, high or unclear")
                found[domain] = read.dropna().to_dict()
    return found


def _rating(cell: str) -> Rating | None:
    return _RATINGS.get(cell) or _RATINGS.get(re.sub("(riskofbias|risk|rob)$", "", bare(cell)))


def _text(cells: Series) -> Series:
    text = cells.astype("str").fillna("").str.normalize("NFKC").str.strip().str.replace("·", ".")
    return text.mask(text.str.lower().isin(("nr", "not reported", "未报告")), "")
