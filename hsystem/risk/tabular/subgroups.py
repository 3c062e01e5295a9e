"""A model's figures within groups of patients."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from hsystem.core.errors import InputError
from hsystem.core.tables import shown
from hsystem.risk.evaluation.decisions import at_threshold
from hsystem.risk.evaluation.discrimination import auc
from hsystem.risk.evaluation.estimates import Flags, Floats, averaged, effective, proportion, rarer
from hsystem.risk.tabular.cells import ReadColumn, accepted, read_column
from hsystem.risk.tabular.headers import Headers
from hsystem.risk.tabular.records import Subgroup
from hsystem.risk.tabular.sample import Sample
from hsystem.risk.tabular.source import columns_named

Groups = Mapping[tuple[str, str], Flags]  # For a column and its level, the rows.

MOST_GROUPS = 50
_USUAL, _ELDERLY, _LEAST_EVENTS, _FEW_VALUES = ("age", "sex"), 65, 5, 20


def read_groups(frame: pd.DataFrame, asked: Sequence[str], headers: Headers) -> Groups:
    """By the columns asked for, and by age and sex where the table has them."""
    usual = {
        one.concept.key: name for name in frame.columns for one in headers.meanings(name) if one.concept.key in _USUAL
    }
    columns = [read_column(frame[name], headers) for name in sorted(columns_named(frame, asked))]
    accepted(columns)
    for name in (usual[key] for key in _USUAL if key in usual):
        if name not in (one.column.name for one in columns):
            columns += [one for one in [read_column(frame[name], headers)] if len(one.column.levels) <= MOST_GROUPS]
    return {(one.column.name, level): rows for one in columns for level, rows in _levels(one).items()}


def subgroups(sample: Sample, draws: Floats, acted_on: Floats, threshold: float, groups: Groups) -> list[Subgroup]:
    """`acted_on` stand in for `draws` at the threshold."""

    def figures(column: str, level: str, rows: Flags) -> Subgroup:
        events, risks, patients = sample.events[rows], draws[:, rows], sample.patients[rows]
        table = averaged(lambda draw: at_threshold(events, draw, threshold, patients), acted_on[:, rows])
        enough = rarer(events) >= _LEAST_EVENTS
        return Subgroup(
            column=column,
            level=level,
            n=len(events),
            events=events.sum(),
            observed=proportion(*effective(events, patients)),
            mean_risk=risks.mean(),
            auc=averaged(lambda draw: auc(events, draw, patients), risks) if enough else None,
            sensitivity=table.sensitivity,
            specificity=table.specificity,
        )

    return [figures(*name, rows) for name, rows in groups.items() if rows.any()]


def _levels(read: ReadColumn) -> dict[str, Flags]:
    """A measurement is cut at its median, and age at 65."""
    column, values, unknown = read.column, read.column.as_written(read.values), np.isnan(read.values)
    distinct = np.unique(values[~unknown])
    if not len(distinct):
        return {}
    if len(column.levels) > MOST_GROUPS:
        raise InputError(f"--subgroup {shown(column.name)} has over {MOST_GROUPS} groups: merge some")
    if column.kind != "number":
        levels = {name: values == code for code, name in enumerate(column.levels or ("no", "yes"))}
    elif column.finding == "age":
        levels = {f"under {_ELDERLY}": read.values < _ELDERLY, f"{_ELDERLY} or over": read.values >= _ELDERLY}
    elif len(distinct) <= _FEW_VALUES:
        levels = {f"{value:g}": values == value for value in distinct}
    else:
        cut = np.nanmedian(values)
        levels = {f"up to {cut:g}": values <= cut, f"over {cut:g}": values > cut}
    return levels | {"unknown": unknown}
