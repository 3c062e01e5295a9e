"""Which rows of a cohort had the event."""

import operator
import re
from dataclasses import dataclass
from unicodedata import normalize

import numpy as np
import pandas as pd

from hsystem.core.errors import InputError
from hsystem.core.tables import shown
from hsystem.core.tables.cells import ANSWERS
from hsystem.core.tables.frames import Series, numbers, refuse, words
from hsystem.risk.evaluation.estimates import Flags, Floats
from hsystem.risk.model.card import Outcome
from hsystem.risk.model.encoding import Places
from hsystem.risk.tabular.source import column_named
from hsystem.risk.tabular.vocabulary import named_like, vocabulary

LEAST_EVENTS = 10

# Each with its opposite.
_COMPARISONS = {
    ">=": (operator.ge, "<"),
    "<=": (operator.le, ">"),
    ">": (operator.gt, "<="),
    "<": (operator.lt, ">="),
    "=": (operator.eq, "≠"),
}
_COMPARISON = re.compile(r"(>=|<=|>|<|=)=? *(-?[0-9]+(?:\.[0-9]+)?)")


@dataclass(frozen=True, slots=True)
class Outcomes:
    frame: pd.DataFrame  # The other columns of the rows that have an outcome.
    outcome: Outcome
    events: Flags
    unknown: int  # Rows with none.
    warnings: list[str]


def with_outcome(frame: pd.DataFrame, name: str, event: str | None, trained: Outcome | None = None) -> Outcomes:
    """`trained` is a model's outcome, which stands unless `event` is given."""
    column = column_named(frame, name)
    rule = normalize("NFKC", event or (trained.event if trained else "")).replace("≥", ">=").replace("≤", "<=")
    if compared := _COMPARISON.fullmatch(rule.strip()):
        outcome, events, warnings = _graded(frame[column], compared[1], compared[2])
    else:
        (outcome, events), warnings = _binary(frame[column], event, trained), []
    known = ~np.isnan(events)
    if unknown := int(np.sum(~known)):
        warnings.append(f"Rows with no {shown(column)} were left out: {unknown}, from row {frame.index[~known][0]}.")
    return Outcomes(frame[known].drop(columns=column), outcome, events[known] == 1, unknown, warnings)


def check_events(events: Flags, patients: Places, outcome: str, least: int = LEAST_EVENTS) -> None:
    with_event = len(np.unique(patients[events]))
    without = len(np.unique(patients)) - with_event
    if min(with_event, without) < least:
        raise InputError(
            f"column {shown(outcome)} has too few events: {with_event} patients had it and {without} did not,"
            f" and at least {least} of each are needed"
        )


def _graded(cells: Series, sign: str, cut: str) -> tuple[Outcome, Floats, list[str]]:
    """The grades on each side are told, since a registry's 9 or 99 may mean unknown."""
    grades, (compare, opposite) = numbers(cells), _COMPARISONS[sign]
    for pattern, (least, most) in vocabulary().grades.items():
        if named_like(str(cells.name), [pattern]):
            fault = f"the grade is not from {least} to {most}: empty the cell if it is unknown"
            refuse(cells, (grades < least) | (grades > most), fault)
    events, rule = compare(grades, float(cut)), f"{sign} {cut}"
    sides = [np.unique(grades[side & grades.notna()]) for side in (events, ~events)]
    if not all(map(len, sides)):
        raise InputError(f"column {shown(cells.name)} has one outcome in every row, by --event {rule}")
    yes, no = (", ".join(f"{v:g}" for v in side) if len(side) < 9 else f"{side[0]:g} to {side[-1]:g}" for side in sides)
    outcome = Outcome(column=str(cells.name), event=rule, other=f"{opposite} {cut}")
    return (
        outcome,
        np.where(grades.isna(), np.nan, events),
        [f"In {shown(cells.name)}, the event is {yes}, and not {no}."],
    )


def _binary(cells: Series, event: str | None, trained: Outcome | None) -> tuple[Outcome, Floats]:
    """1 for the event, 0 for the other value, NaN where missing. The event never depends on the order of the labels."""
    name, text = shown(cells.name), _yes_or_no(cells)
    counts = text.value_counts()
    remedy = '; for a grade, give its cut, as --event ">=4" or "=2"' * bool(words(cells).dropna().str.isdigit().all())
    refuse(cells, text.isin(counts.index[2:]), f"an outcome has two values, and this is a third{remedy}")
    if len(counts) < 2:
        raise InputError(f"column {name} has {'one outcome in every row' if len(counts) else 'no outcome in any row'}")
    if event is not None:
        chosen = {read(pd.Series([event])).iloc[0] for read in (words, _yes_or_no)}
    else:
        chosen = {trained.event} if trained else {"yes", *vocabulary().event}
    events = chosen & set(counts.index)
    if len(events) != 1:
        raise InputError(f"column {name} has two values: say with --event which of them is the one to predict")
    (other,), (value,) = set(counts.index) - events, events
    return Outcome(column=str(cells.name), event=value, other=other), np.asarray(
        text.map({value: 1, other: 0}), dtype=float
    )


def _yes_or_no(cells: Series) -> Series:
    """In a column of 1 and 2, 1 is as likely to be "no"."""
    text = words(cells)
    answers = text.map(ANSWERS).map({True: "yes", False: "no"})
    return answers.fillna(text) if answers.nunique() == 2 or answers.count() == text.count() else text
