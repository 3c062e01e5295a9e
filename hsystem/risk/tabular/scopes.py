"""What kind of patient each row is, where the table came from `hsystem batch`."""

from collections.abc import Sequence
from typing import get_args

import pandas as pd

from hsystem.core.results import Scope
from hsystem.core.tables.frames import Series, words
from hsystem.risk.tabular.vocabulary import ROLES

ICH: Scope = "ich"


def shared_scope(frame: pd.DataFrame) -> tuple[str, ...]:
    """A model learned mostly from spontaneous bleeds is for them alone, whatever its recipe."""
    return (ICH,) if (scopes := _scopes(frame)) is not None and 2 * (scopes == ICH).sum() > scopes.count() else ()


def other_patients(frame: pd.DataFrame, applies_to: Sequence[str]) -> Series:
    """The rows whose notes a plan would decline for their scope."""
    if (scopes := _scopes(frame)) is None or tuple(applies_to) != (ICH,):
        return pd.Series(False, frame.index)
    return scopes.notna() & (scopes != ICH)


def scope_warnings(frame: pd.DataFrame, applies_to: Sequence[str], name: str) -> list[str]:
    """Such rows stay, since who belongs in a cohort is the researcher's to say."""
    doubtful = {"whose scope is not ich, which the model is for": other_patients(frame, applies_to)}
    if (scopes := _scopes(frame)) is not None:
        doubtful["with no plan, and so no findings"] = scopes.isna()
    return [
        f"In {name}, rows {why}: {rows.sum()}, from row {rows.idxmax()}. They count: remove any that do not belong."
        for why, rows in doubtful.items()
        if rows.any()
    ]


def _scopes(frame: pd.DataFrame) -> "Series | None":
    if (column := ROLES.find("scope", frame)) is None:
        return None
    scopes = words(frame[column])
    return scopes if scopes.count() and scopes.dropna().isin(get_args(Scope)).all() else None
