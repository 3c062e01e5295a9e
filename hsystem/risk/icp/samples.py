"""An export's times in minutes and its pressures in mmHg, whether it is wide or long."""

import re

import numpy as np
import pandas as pd

from hsystem.core.errors import InputError
from hsystem.core.tables import ColumnRoles, bare, shown
from hsystem.core.tables.frames import Series, as_text, dates, missing, numbers, refuse
from hsystem.risk.icp.columns import MINUTES, MMHG, pressure_sources, unit_of

_NUMBER = re.compile(r"-?[0-9]{1,11}([.,][0-9]+)?")  # More digits are a date, as 202412310830.
_CLOCK = re.compile(r"[0-9]{1,2}:")
_DAY_OF_1970, _DAYS = 25_569, (32_874, 120_000)  # From 1990 to beyond the shifted dates of MIMIC.


def pressures(frame: pd.DataFrame, roles: ColumnRoles, role: str) -> dict[str, Series]:
    """A series for each source of this pressure, in order of preference, with NaN on the rows of others."""
    if wide := pressure_sources(roles, role, frame.columns):
        sources = {column: _readings(frame[column]) * (unit_of(column) or 1) for column in wide}
    else:
        sources = _long(frame, roles, role)
    if len(sources) < len(roles.given.get(role, ())):
        raise InputError(f"the export has no column or signal by a name given for {role}")
    return sources


def minutes(frame: pd.DataFrame, roles: ColumnRoles, day_first: bool | None) -> Series:
    """Dates come first where there are any, as a column called "hour" beside them may be the hour of the day."""
    time, day = roles.find("time", frame), roles.find("date", frame)
    first = str(frame[time or day].iloc[0]).strip() if time or day else ""
    on_clock = bool(_CLOCK.match(first))
    dated = time and not _NUMBER.fullmatch(first) and (day or not on_clock)
    units = [unit for unit in MINUTES if unit in roles.given] or ([] if dated or "time" in roles.given else MINUTES)
    unit, column = next(((unit, name) for unit in units if (name := roles.find(unit, frame))), ("", time or day))
    if not column:
        raise InputError("the export has no time: name its column with --column time=NAME, or minutes=NAME")
    cells = frame[column]
    if unit:
        read = _elapsed(cells) * MINUTES[unit]
    elif _NUMBER.fullmatch(first):
        read = _day_numbers(cells)
    elif on_clock and day:
        midnights = dates(frame[day], day_first=day_first).dt.normalize()
        clock = "1970-01-01 " + cells.mask(missing(cells)).astype("str").str.strip()
        read = since_1970(midnights) + since_1970(dates(clock))
    else:
        read = since_1970(dates(cells, day_first=day_first))
    refuse(cells, read.isna(), "a pressure has no time")
    return read


def since_1970(stamps: Series) -> Series:
    return (stamps - pd.Timestamp("1970-01-01")).dt.total_seconds() / 60


def _day_numbers(cells: Series) -> Series:
    """A spreadsheet's dates, as 45363.923611. Elapsed time starts lower, and is seldom written so finely."""
    days = numbers(cells)
    known = days.dropna()
    if not (known.between(*_DAYS).all() and ((known - known.round(3)).abs() > 1e-7).mean() > 0.5):
        name = shown(cells.name)
        raise InputError(f"column {name} holds numbers of no unit: give --column minutes={name}, hours= or seconds=")
    return ((days - _DAY_OF_1970) * 86_400).round() / 60


def _elapsed(cells: Series) -> Series:
    """Times that run 990, 995, 1.000, 1.005 have a mark between thousands."""
    if pd.api.types.is_string_dtype(cells):
        text = cells.str.strip()
        if text.str.fullmatch(r"-?(0|[1-9][0-9]{0,2}([.,][0-9]{3})*)").all() and text.str.fullmatch("[0-9]{3}").any():
            return numbers(text.str.replace("[.,]", "", regex=True))
    return numbers(cells)


def _long(frame: pd.DataFrame, roles: ColumnRoles, role: str) -> dict[str, Series]:
    value, unit = roles.find("value", frame), roles.find("unit", frame)
    if not value:
        return {}
    # A table may have both a code and a label: the first that names this pressure is used.
    for signal, *_ in roles.ranked("signal", frame):
        labels = as_text(frame[signal])
        if found := pressure_sources(roles, role, labels.unique()):
            rows = {label: frame[labels == label] for label in found}
            return {
                label: (_readings(part[value]) * _scale(part, unit, label, value)).reindex(frame.index)
                for label, part in rows.items()
            }
    return {}


def _scale(rows: pd.DataFrame, unit: str | None, label: str, value: str) -> "Series | float":
    stated = unit_of(label) or unit_of(value) or 1
    if not unit:
        return stated
    units = as_text(rows[unit])
    scales = units.map({cell: MMHG.get(bare(cell), np.nan) if bare(cell) else stated for cell in units.unique()})
    refuse(units, scales.isna(), "the unit must be mmHg, cmH2O, mmH2O, kPa or mbar")
    return scales.astype(float)


def _readings(column: Series) -> Series:
    """A monitor writes ---, *** or -?- where it has no reading."""
    if pd.api.types.is_numeric_dtype(column):
        return numbers(column)
    return numbers(column.mask(as_text(column).str.fullmatch(r"[-*?\s]+")))
