"""The bedside scores that a model is compared with."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from hsystem.core.errors import InputError
from hsystem.core.results import Value
from hsystem.core.tables.frames import find_column, numbers
from hsystem.risk.evaluation.estimates import Floats
from hsystem.risk.scores import score_row
from hsystem.risk.tabular.cells import Read, accepted, read_column
from hsystem.risk.tabular.headers import Headers

_COMPUTED = "computed"
_MOST_OPEN = 0.6  # Of a score's whole range, in the median row. Our convention.


@dataclass(frozen=True, slots=True)
class Rival:
    label: str
    scores: Floats  # NaN where a row has none.
    basis: str


def rivals(
    frame: pd.DataFrame, asked: Sequence[str], usual: Sequence[str], headers: Headers
) -> tuple[dict[str, Rival], list[str]]:
    """Those asked for, a recipe's usual ones, and any score that the table has a column for; and why any is left out.

    A column is used in place of computing one.
    """
    graph, warnings = headers.graph, []
    given = {key: name for name in frame.columns if (key := headers.score(name))}
    needed = {headers.score(name) or name for name in asked}
    wanted = {headers.score(name) or name: None for name in (*usual, *asked, *given)}
    computed = [key for key in wanted if key in graph.rules.scores and key not in given]
    found, lacking = _computed(frame, computed, headers) if computed else ({}, {})
    for key, why in lacking.items():
        if key in needed:
            raise InputError(f"{why}: add those columns, or one that holds the score")
        warnings.append(f"{why}.")
    warnings += [f"{one.label} is {one.basis}." for one in found.values() if one.basis != _COMPUTED]
    for key in wanted.keys() - computed:
        if (column := given.get(key) or find_column(frame, key)) is None:
            raise InputError(f"a score to compare with is neither a column nor one of: {', '.join(graph.rules.scores)}")
        if key in needed or pd.to_numeric(frame[column], errors="coerce").notna().any():  # Not Child-Pugh's A, B or C.
            label = graph.rules.scores[key].label["en"] if key in graph.rules.scores else column
            found[key] = Rival(label, np.asarray(numbers(frame[column]), dtype=float), f"the column {column}")
    return {key: found[key] for key in wanted if key in found}, warnings


def _computed(frame: pd.DataFrame, keys: Sequence[str], headers: Headers) -> tuple[dict[str, Rival], dict[str, str]]:
    """Where inputs are unknown, a score is a range. Its middle is used, since its low end takes unknown for normal."""
    graph = headers.graph
    read = [read_column(frame[name], headers) for name in frame.columns if headers.meanings(name)]
    read.sort(key=lambda one: -np.isnan(one.values).sum())  # Of two columns for a finding, the fuller is used.
    findings = {one.column.finding: _values(one) for one in read if one.column.finding}
    rows = [score_row({key: cells[at] for key, cells in findings.items()}, graph, keys) for at in range(len(frame))]
    found, too_open = {}, {}
    for key, blank in score_row({}, graph, keys).items():
        low, high = np.array([(row[key].low, row[key].high) for row in rows]).T
        lacking = ", ".join(
            sorted({graph.terminology.concepts[name].label["en"] for row in rows for name in row[key].missing})
        )
        label, unsettled = graph.rules.scores[key].label["en"], (high - low) / (blank.high - blank.low)
        inputs = {*graph.rules.scores[key].inputs, *blank.missing}
        used = [one for one in read if one.column.finding in inputs and not np.isnan(one.values).all()]
        if np.median(unsettled) > (_MOST_OPEN if len(used) > 1 else 0):
            too_open[key] = f"{label} cannot be compared, as too little of it is known. Rows lack {lacking}"
            continue
        basis = _COMPUTED
        if ranges := int(np.sum(low < high)):
            basis += f", as the middle of its range in {ranges / len(rows):.0%} of rows, which lack {lacking}"
        accepted(used)
        found[key] = Rival(label, np.where(unsettled < 1, (low + high) / 2, np.nan), basis)
    return found, too_open


def _values(read: Read) -> list[Value | None]:
    def value(number: float) -> Value:
        if read.column.kind != "category":
            return bool(number) if read.column.kind == "flag" else number
        level = read.column.levels[int(number)]
        return level.split(";") if ";" in level else level

    return [None if np.isnan(number) else value(number) for number in read.values.tolist()]
