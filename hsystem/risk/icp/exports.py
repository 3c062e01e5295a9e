"""From a monitor's export to a record for each patient."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hsystem.core.errors import InputError
from hsystem.core.tables import ColumnRoles, shown
from hsystem.core.tables.frames import is_total, read_frame
from hsystem.core.tables.names import Given
from hsystem.risk.icp.columns import monitor_roles
from hsystem.risk.icp.patients import details, identifiers
from hsystem.risk.icp.record import Record
from hsystem.risk.icp.samples import minutes, pressures

_BURST = 10  # So many readings at one time are seconds cut to the minute. Fewer may be several patients.


def read_export(
    path: Path | str,
    patients: Path | str | None = None,
    *,
    columns: Given | None = None,
    day_first: bool | None = None,
    encoding: str | None = None,
) -> list[Record]:
    """CSV, Excel or Parquet. `patients` is a table of ages and outcomes, where the export lacks them."""
    roles = monitor_roles(columns)
    export = read_frame(path, roles.names("icp", "map", "value", "minutes"), encoding)
    listed = read_frame(patients, roles.names("age", "outcome"), encoding) if patients else None
    return records_of(export, listed, columns=columns, day_first=day_first)


def records_of(
    export: pd.DataFrame,
    patients: pd.DataFrame | None = None,
    *,
    columns: Given | None = None,
    day_first: bool | None = None,
) -> list[Record]:
    """`read_export` for tables in pandas. Records are in the order of the patients' names."""
    roles = monitor_roles(columns)
    export = export if export.index.is_unique else export.reset_index(drop=True)
    export = export.drop([row for row, label in export.iloc[-3:, 0].items() if is_total(label)])
    if (column := roles.find("patient", export)) and len(export) > _BURST and export[column].is_unique:
        export = export.drop(columns=column)  # An "ID" that numbers the rows.
    for role in roles.given.keys() - {"icp", "map"}:
        if not roles.find(role, [*export.columns, *(() if patients is None else patients.columns)]):
            raise InputError(f"no column is named {shown(roles.given[role][0])}, as given for {role}")
    icp, arterial = pressures(export, roles, "icp"), pressures(export, roles, "map")
    if not any(source.notna().any() for source in icp.values()):
        raise InputError(
            "the export has no ICP: name its column, or its signal in a long table, with --column icp=NAME"
        )
    values = np.array([*icp.values(), *(arterial.values() or [np.full(len(export), np.nan)])])
    used = ~np.isnan(values).all(axis=0)
    rows, values = export[used], values[:, used]
    times, names = minutes(rows, roles, day_first).to_numpy(), identifiers(rows, roles)
    if names is None:
        _check_one_patient(times, values[0])
    known = _known(export, rows, patients, roles)
    groups = {"": np.arange(len(rows))} if names is None else names.groupby(names, observed=True).indices
    return [
        Record.of(
            times[own],
            values[: len(icp), own],
            values[len(icp) :, own],
            patient=str(name) or None,
            sources={"icp": [*map(shown, icp)], "map": [*map(shown, arterial)]},
            **known.get(str(name), {}),
        )
        for name, own in sorted(groups.items())
    ]


def _known(
    export: pd.DataFrame, sampled: pd.DataFrame, patients: pd.DataFrame | None, roles: ColumnRoles
) -> dict[str, dict[str, Any]]:
    """The table of patients outranks the export."""
    column = roles.find("patient", export) or roles.find("stay", export)
    rows = export[export[column].isin(sampled[column].unique())] if column else export
    names = identifiers(rows, roles)
    known = details(rows, pd.Series("", rows.index) if names is None else names, roles)
    if patients is None:
        return known
    listed = identifiers(patients, roles)
    if names is None or listed is None:
        raise InputError("the export and the table of patients must both name the patient: see --column patient=NAME")
    if not listed.isin(names.unique()).any():
        raise InputError("no patient in the table of patients is in the export: spell them alike in both")
    for name, fields in details(patients, listed, roles).items():
        known[name] = known.get(name, {}) | fields
    return known


def _check_one_patient(times: Any, icp: Any) -> None:
    readings = pd.DataFrame({"time": times, "icp": icp}).dropna().groupby("time")["icp"]
    if (readings.max() > readings.min()).mean() > 0.5 and readings.size().median() < _BURST:
        raise InputError("most times have several ICPs, as if of several patients: give --column patient=NAME")
