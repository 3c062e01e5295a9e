"""Which columns of a table may predict its outcome, and why the others may not."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from hsystem.core.errors import InputError
from hsystem.core.tables import column_key, find_column, shown
from hsystem.risk.evaluation.estimates import Floats
from hsystem.risk.tabular.bootstrap import usual_rounds
from hsystem.risk.tabular.cells import ReadColumn, accepted, read_column
from hsystem.risk.tabular.headers import Headers
from hsystem.risk.tabular.leaks import likely_leaks
from hsystem.risk.tabular.outcomes import Outcomes, check_events, with_outcome
from hsystem.risk.tabular.recipes import Recipe
from hsystem.risk.tabular.sample import Sample, Split
from hsystem.risk.tabular.scopes import scope_warnings, shared_scope
from hsystem.risk.tabular.source import columns_named, is_simulated, patient_column, read_patients, with_findings
from hsystem.risk.tabular.vocabulary import ROLES, SourcePaper, named_like, vocabulary

MOST_PREDICTORS, MOST_LEVELS = 2000, 50

EMPTY, OUTPUT, LEAK, PATIENT = "empty", "an output of hsystem", "a likely leak", "the patient's identifier"
_LATER = "known only after the moment of prediction"
_TEXT = "text or dates with too many different values"
_SCORE = "a score to compare with"


@dataclass(frozen=True, slots=True)
class Roles:
    """What the user says of the columns."""

    patient: str | None = None
    event: str | None = None
    predictors: Sequence[str] = ()  # Exactly these.
    exclude: Sequence[str] = ()
    keep: Sequence[str] = ()  # Though it looks like a leak, an identifier or a score.
    categorical: Sequence[str] = ()
    columns: Mapping[str, str] = field(default_factory=dict)  # For a finding, perhaps with its unit, its column.
    select: bool = False  # The recipe chooses among `predictors`.

    @property
    def exact(self) -> bool:
        return bool(self.predictors) and not self.select


@dataclass(frozen=True, slots=True)
class TrainingCohort:
    frame: pd.DataFrame  # The rows that have an outcome, without the columns that the user excluded.
    outcomes: Outcomes
    sample: Sample  # Its columns are in order of name, so that their order in the table changes nothing.
    split: Split  # No row is held out if the bootstrap validates.
    rounds: int  # Of the bootstrap.
    left_out: dict[str, str]  # With the reason.
    applies_to: tuple[str, ...]
    simulated: bool
    warnings: list[str]


def read_cohort(
    table: pd.DataFrame,
    name: str,
    roles: Roles,
    compared: Sequence[str],
    recipe: Recipe,
    headers: Headers,
    seed: int,
    rounds: int | None = 0,
) -> TrainingCohort:
    """`rounds` of None asks for the bootstrap if the cohort is small."""
    outcomes = with_outcome(with_findings(table, headers), name, roles.event)
    frame, events = outcomes.frame, outcomes.events
    patient = patient_column(frame, roles.patient)
    patients = read_patients(frame, patient)
    check_events(events, patients, outcomes.outcome.column)
    read, left_out = candidates(frame, roles, patient, compared, recipe.study, headers)
    warnings = outcomes.warnings + accepted(read)
    if not (read := [one for one in read if one.column.name not in left_out]):
        raise InputError("the table has no column that may be a predictor")
    columns, values = tuple(one.column for one in read), np.column_stack([one.values for one in read])
    sample = Sample(columns, values, events, patients, transform_numbers=not recipe.plain)
    rounds = usual_rounds(sample) if rounds is None else rounds
    split = (np.arange(len(events)), np.arange(0)) if rounds else sample.split(recipe.test_share, seed)
    sample = sample.with_levels_of(split[0])
    for reason in (_LATER, _TEXT):
        if names := [shown(name) for name, why in left_out.items() if why == reason]:
            remedy = " --keep lets one in." * (reason == _LATER)
            warnings.append(f"Left out, as {reason}: {', '.join(names)}.{remedy}")
    kept = columns_named(frame, roles.keep)
    for leak, area in likely_leaks(sample.rows(split[0])).items():
        fate = "It is kept, as asked." if leak in kept else "It is left out; --keep lets it in."
        warnings.append(f"{shown(leak)} alone has an AUC of {area:.3f}, so it is a likely leak. {fate}")
        left_out |= {} if leak in kept else {leak: LEAK}
    if not (names := [name for name in sample.names if name not in left_out]):
        raise InputError(f"every predictor is a likely leak: {', '.join(map(shown, sample.names))}. --keep lets one in")
    for asked in sorted(columns_named(frame, roles.predictors) - columns_named(frame, roles.exclude)):
        if roles.exact and left_out.get(asked, EMPTY) != EMPTY:
            remedy = "leave it out" + ", or let it in with --keep" * (left_out[asked] != _TEXT)
            raise InputError(f"--predictor {shown(asked)} is {left_out[asked]}: {remedy}")
    wanted = frame.drop(columns=list(columns_named(frame, roles.exclude)))
    applies_to = recipe.study.applies_to or shared_scope(wanted)
    warnings += scope_warnings(wanted, applies_to, "the cohort")
    simulated = is_simulated(frame)
    return TrainingCohort(
        wanted, outcomes, sample.only(names), split, rounds, left_out, applies_to, simulated, warnings
    )


def candidates(
    frame: pd.DataFrame,
    roles: Roles,
    patient: str | None,
    compared: Sequence[str],
    study: SourcePaper,
    headers: Headers,
) -> tuple[list[ReadColumn], dict[str, str]]:
    """The columns that were read, and why each of the table's that may not predict is left out."""
    only, excluded, kept, categorical = (
        columns_named(frame, names) for names in (roles.predictors, roles.exclude, roles.keep, roles.categorical)
    )
    if len(only or set(frame.columns) - excluded) > MOST_PREDICTORS:
        raise InputError(f"the table has over {MOST_PREDICTORS:,} columns: choose among them with --predictor")
    settled = {column: _SCORE for name in compared if (column := find_column(frame, name)) and column not in only}
    settled |= {patient: PATIENT} if patient else {}
    read, left_out = [], {}
    for name in sorted(frame.columns, key=column_key):
        if name in excluded or (only and name not in only | kept):
            reason: str | None = "not asked for"
        else:
            reason = None if name in kept else settled.get(name) or _barred(name, study, headers, name in only)
        if reason == _LATER and frame[name].isna().all():
            reason = EMPTY  # A batch's table has such columns, and --keep could do nothing with them.
        if reason is None:
            read.append(read_column(frame[name], headers, name in categorical))
            if (reason := _unusable(read[-1], name in kept | only)) not in (None, EMPTY):
                read.pop()
        if reason:
            left_out[name] = reason
    return read, left_out | _repeats([one for one in read if one.column.name not in left_out], kept | only)


def _repeats(read: Sequence[ReadColumn], kept: Container[str]) -> dict[str, str]:
    """A registry's 年龄 beside the `age` that a note gave: the fuller column stands for the finding."""
    fullest: dict[str | None, str] = {}
    repeats = {}
    for column in (one.column for one in sorted(read, key=lambda one: np.isnan(one.values).sum())):
        first = fullest.setdefault(column.finding, column.name)
        if column.finding and first != column.name and column.name not in kept:
            repeats[column.name] = f"the same finding as {shown(first)}"
    return repeats


def _barred(name: str, study: SourcePaper, headers: Headers, asked_for: bool) -> str | None:
    words = vocabulary()
    if not asked_for and (named_like(name, words.output) or ROLES.find("simulated", [name])):
        return OUTPUT
    later = words.later + words.endoscopic * study.before_endoscopy
    if named_like(name, later) and not named_like(name, words.earlier):
        return _LATER
    if asked_for:
        return None
    if headers.meanings(name):
        return None
    if named_like(name, words.identifier + words.serial) or ROLES.find("patient", [name]):
        return "an identifier"
    if named_like(name, words.date):
        return "a date"
    return _SCORE if headers.score(name) else None


def _unusable(read: ReadColumn, kept: bool) -> str | None:
    known = read.values[~np.isnan(read.values)]
    if not len(known):
        return EMPTY
    if len(read.column.levels) > min(MOST_LEVELS, max(10, len(known) // 10)):
        return _TEXT
    return "an identifier" if not (kept or read.column.finding) and _is_serial(known) else None


def _is_serial(known: Floats) -> bool:
    """Whole numbers that count up by one, or that are long, all as long, and seldom repeat."""
    if len(known) <= 20 or (known % 1).any():
        return False
    long = known.min() >= 1e6 and len(f"{known.min():.0f}") == len(f"{known.max():.0f}")
    return bool((np.diff(np.sort(known)) == 1).all() or (long and len(np.unique(known)) > 0.9 * len(known)))
