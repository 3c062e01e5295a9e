"""A cohort's table, from a file or a DataFrame: its columns and its patients."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from hsystem.core.errors import InputError
from hsystem.core.tables import column_key, find_column, shown
from hsystem.core.tables.frames import flags_and_faults, is_total, read_frame, refuse, words
from hsystem.risk.model.card import Column
from hsystem.risk.model.encoding import Places
from hsystem.risk.tabular.headers import PRESSURES, Headers
from hsystem.risk.tabular.vocabulary import ROLES, SIMULATED, named_like, vocabulary

Source = str | Path | pd.DataFrame

_PRESSURE = r"^([0-9.]+) *[/\\] *([0-9.]+) *(?:mm ?hg)?$"


def open_table(source: Source, wanted: Sequence[str], encoding: str | None) -> pd.DataFrame:
    """Messages name a row by the frame's index. A file's last row may be its totals, which are no patient."""
    if not isinstance(source, pd.DataFrame):
        frame = read_frame(source, wanted, encoding)
        return frame[:-1] if len(frame) > 1 and is_total(frame.iloc[-1, 0]) else frame
    frame = source.rename(columns=str)
    if frame.empty or len(set(map(column_key, frame.columns))) < len(frame.columns):
        raise InputError("the table needs rows, and a different name for each column")
    return frame


def column_named(frame: pd.DataFrame, name: str) -> str:
    if found := find_column(frame, name):
        return found
    listed = ", ".join(map(shown, frame.columns[:40])) + ", …" * (len(frame.columns) > 40)
    raise InputError(f"the table has no column {shown(name)}; it has: {listed}")


def columns_named(frame: pd.DataFrame, names: Iterable[str]) -> set[str]:
    """A blood pressure's name stands for both of its parts."""
    found: set[str] = set()
    for name in names:
        parts = [column for part in PRESSURES if (column := find_column(frame, f"{name}.{part}"))]
        found.update(parts or [column_named(frame, name)])
    return found


def with_findings(frame: pd.DataFrame, headers: Headers, inputs: Sequence[Column] = ()) -> pd.DataFrame:
    """The table with each column of 180/90 as two, once what the user said of its columns is checked."""
    known = {column_key(one.name) for one in inputs}
    for meant, name in headers.given.items():
        column_named(frame, name)
        if not (headers.meanings(name) or headers.score(name) or column_key(meant) in known):
            raise InputError(
                f"--column {shown(meant)}=…: that is no finding, with or without a unit, as albumin_g_dl is"
            )
    for name in filter(headers.pressure, frame.columns):
        parts = words(frame[name]).str.extract(_PRESSURE)
        if parts[0].notna().any() or known & {column_key(f"{name}.{part}") for part in PRESSURES}:
            halves = parts[0].astype(object).fillna(frame[name]), parts[1]
            frame = frame.drop(columns=name).assign(
                **dict(zip((f"{name}.{p}" for p in PRESSURES), halves, strict=True))
            )
    return frame


def patient_column(frame: pd.DataFrame, given: str | None) -> str | None:
    """The column given; else one with a usual name; else, if that never repeats, any identifier that sometimes does."""
    if given:
        return column_named(frame, given)
    usual = ROLES.find("patient", frame.dropna(axis=1, how="all"))
    if usual and frame[usual].dropna().duplicated().any():
        return usual
    others = [name for name in frame.columns if named_like(name, vocabulary().identifier) and frame[name].notna().all()]
    repeating = [name for name in others if max(20, len(frame) / 10) <= frame[name].nunique() < len(frame)]
    return min(sorted(repeating), key=lambda name: frame[name].nunique(), default=usual)


def read_patients(frame: pd.DataFrame, column: str | None) -> Places:
    """A number for each row's patient."""
    if column is None:
        return np.arange(len(frame))
    names = words(frame[column])
    refuse(names, names.isna(), "the patient is not named, so their rows cannot be kept together: fill it in")
    return pd.factorize(names)[0]


def is_simulated(frame: pd.DataFrame) -> bool:
    column = find_column(frame, SIMULATED)
    return column is not None and bool(flags_and_faults(frame[column])[0].any())
