"""Who each row is of, and each patient's age and outcome."""

from functools import partial
from typing import Any

import pandas as pd

from hsystem.core.tables import ColumnRoles
from hsystem.core.tables.cells import ANSWERS, WORDS, plain_text
from hsystem.core.tables.frames import Series, as_text, flags, numbers, refuse
from hsystem.risk.icp.record import OLDEST

_DIED = ANSWERS | dict.fromkeys(WORDS["cells"]["died"], True) | dict.fromkeys(WORDS["cells"]["survived"], False)


def identifiers(frame: pd.DataFrame, roles: ColumnRoles) -> "Series | None":
    """None if the table names no patient. Two stays of one patient could fall in two folds, so they are refused."""
    stay = roles.find("stay", frame)
    if not (column := roles.find("patient", frame) or stay):
        return None
    codes, distinct = pd.factorize(as_text(frame[column]))
    patients = pd.Series(pd.Categorical([*map(plain_text, distinct)]).take(codes), frame.index, name=column)
    refuse(patients, patients == "", "the patient is missing")
    refuse(patients, patients.str.match(r'[\[{]["0-9].*[\]}]$'), "the cell is a list: give a row for each sample")
    if stay and stay != column:
        _single(frame[stay], patients, "a patient has a second stay: keep one, or give --column patient=STAY")
    return patients


def details(frame: pd.DataFrame, patients: Series, roles: ColumnRoles) -> dict[str, dict[str, Any]]:
    """Of the age, the outcome and being simulated, what the table gives for each patient, on any of their rows."""
    found: dict[str, dict[str, Any]] = {}
    for role, field, read, kind in (
        ("age", "age", _ages, float),
        ("outcome", "died", partial(flags, answers=_DIED), bool),
        ("simulated", "simulated", flags, bool),
    ):
        if column := roles.find(role, frame):
            values = _single(read(frame[column]), patients, "it differs from an earlier row of that patient")
            for patient, value in values.dropna().items():
                found.setdefault(str(patient), {})[field] = kind(value)
    return found


def _single(values: Series, patients: Series, fault: str) -> Series:
    groups = values.groupby(patients, observed=True)
    refuse(values, values.notna() & (values != groups.transform("first")), fault)
    return groups.first()


def _ages(column: Series) -> Series:
    ages = numbers(column)
    refuse(column, (ages < 0) | (ages > OLDEST), f"the age must be in years, from 0 to {OLDEST}")
    return ages
