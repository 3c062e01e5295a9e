"""The columns of a monitor's export, and the units that a name may carry."""

import re
from collections.abc import Iterable
from itertools import chain

from hsystem.core.tables.names import ColumnRoles, Given, bare

MMHG = {"mmhg": 1.0, "torr": 1.0, "cmh2o": 0.735559, "mmh2o": 0.0735559, "kpa": 7.50062, "mbar": 0.750062}
MINUTES = {"minutes": 1.0, "hours": 60.0, "seconds": 1 / 60}

_UNITS = "|".join(MMHG)


def monitor_roles(given: Given | None) -> ColumnRoles:
    return ColumnRoles("monitor", given, ending=_UNITS)


def unit_of(name: object) -> float | None:
    """The mmHg in one of the unit that ends this name."""
    return MMHG[found[0]] if (found := re.search(f"({_UNITS})$", bare(name))) else None


def pressure_sources(roles: ColumnRoles, role: str, names: Iterable[str]) -> list[str]:
    """All that the user named, in that order; else every arterial line; else those with the best usual name."""
    if role in roles.given:
        return [*chain(*roles.ranked(role, names))]
    lines = [*chain(*roles.ranked("arterial_line", names))] if role == "map" else []
    return lines or next(iter(roles.ranked(role, names)), [])  # Beside a line, a plain "MAP" may be the airway's.
