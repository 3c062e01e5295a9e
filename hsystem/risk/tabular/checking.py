"""`risk check`: what training would make of each column, and every bad cell, in one run."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pandas as pd
from pydantic import BaseModel

from hsystem.core.errors import InputError
from hsystem.core.tables import shown
from hsystem.core.tables.frames import BadCells, missing
from hsystem.kg.graph import KnowledgeGraph
from hsystem.risk.model.card import Kind
from hsystem.risk.tabular.cells import Impossible, Read
from hsystem.risk.tabular.cohort import LEAK, Roles, candidates
from hsystem.risk.tabular.folds import quietly
from hsystem.risk.tabular.headers import Headers
from hsystem.risk.tabular.leaks import likely_leaks
from hsystem.risk.tabular.outcomes import check_events, with_outcome
from hsystem.risk.tabular.recipes import DEFAULT, Recipe, recipe_named
from hsystem.risk.tabular.sample import Sample
from hsystem.risk.tabular.selection import usable
from hsystem.risk.tabular.source import (
    Source,
    column_named,
    columns_named,
    open_table,
    patient_column,
    read_patients,
    with_findings,
)

PREDICTOR, OUTCOME = "predictor", "outcome"


class CheckedColumn(BaseModel, frozen=True):
    name: str
    role: str  # "predictor", "outcome", or why it is left out.
    kind: Kind | None
    finding: str | None
    unit: str | None
    missing: int


class Fault(BaseModel, frozen=True):
    column: str | None  # None where the fault names its own.
    rows: list[int | str]
    values: list[float]  # Of impossible numbers. Other cells may hold a patient's words, and are never repeated.
    fault: str
    stops_training: bool


class Check(BaseModel, frozen=True):
    rows: int
    events: int | None
    columns: list[CheckedColumn]
    faults: list[Fault]
    notes: list[str]

    @property
    def passed(self) -> bool:
        return not any(fault.stops_training for fault in self.faults)


def check(
    cohort: Source,
    outcome: str | None = None,
    *,
    recipe: str | Recipe = DEFAULT,
    roles: Roles | None = None,
    encoding: str | None = None,
    graph: KnowledgeGraph | None = None,
) -> Check:
    """With the outcome it also finds likely leaks."""
    method, roles = recipe_named(recipe) if isinstance(recipe, str) else recipe, roles or Roles()
    headers = Headers(graph or KnowledgeGraph(), roles.columns)
    table = with_findings(open_table(cohort, [*filter(None, [outcome]), *roles.columns.values()], encoding), headers)
    frame, errors, events, notes, decided = table, list[InputError](), None, list[str](), {}
    if outcome:
        decided[column := column_named(table, outcome)] = OUTCOME
        frame = table.drop(columns=column)
        with _noting(errors):
            outcomes = with_outcome(table, outcome, roles.event)
            frame, events, notes = outcomes.frame, outcomes.events, outcomes.warnings
    patient, patients = patient_column(frame, roles.patient), np.arange(len(frame))
    with _noting(errors):
        patients = read_patients(frame, patient)
        if outcome and events is not None:
            check_events(events, patients, outcome)
    read, left_out = candidates(frame, roles, patient, (), method.study, headers)
    if rest := [one for one in read if one.column.name not in left_out]:
        values = np.column_stack([one.values for one in rest])
        known = np.zeros(len(frame), bool) if events is None else events
        left_out |= _screened(Sample(tuple(one.column for one in rest), values, known, patients), method, roles, frame)
    by_name, fates = {one.column.name: one for one in read}, left_out | decided
    empty = {name: int(missing(table[name]).sum()) for name in table.columns}
    return Check(
        rows=len(table),
        events=None if events is None else int(events.sum()),
        columns=[_column(name, fates.get(name, PREDICTOR), by_name.get(name), empty[name]) for name in table.columns],
        faults=[_fault(error) for error in (*errors, *(fault for one in read for fault in one.faults))],
        notes=notes + [f"{one.remark}." for one in read if one.remark],
    )


def _screened(sample: Sample, recipe: Recipe, roles: Roles, frame: pd.DataFrame) -> dict[str, str]:
    with quietly():
        fit = usable(sample, 1, 1) if roles.exact else usable(sample, recipe.most_missing)
    mostly_missing = np.isnan(sample.values).mean(axis=0) > recipe.most_missing
    reasons = np.where(mostly_missing, f"over {recipe.most_missing:.0%} missing", "nearly constant").tolist()
    leaks = likely_leaks(sample).keys() - columns_named(frame, roles.keep)
    return {name: why for name, why, ok in zip(sample.names, reasons, fit, strict=True) if not ok} | dict.fromkeys(
        leaks, LEAK
    )


@contextmanager
def _noting(errors: list[InputError]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        errors.append(error)


def _column(name: str, role: str, read: Read | None, empty: int) -> CheckedColumn:
    kind, finding, unit = (read.column.kind, read.column.finding, read.column.unit_symbol) if read else (None,) * 3
    return CheckedColumn(name=shown(name), role=role, kind=kind, finding=finding, unit=unit or None, missing=empty)


def _fault(error: InputError) -> Fault:
    if not isinstance(error, BadCells):
        return Fault(column=None, rows=[], values=[], fault=str(error), stops_training=True)
    rows = [row if isinstance(row, int) else str(row) for row in error.wrong.index[error.wrong].tolist()]
    values, stray = (error.written[error.wrong].tolist(), error.stray) if isinstance(error, Impossible) else ([], False)
    return Fault(column=shown(error.column), rows=rows, values=values, fault=error.fault, stops_training=not stray)
