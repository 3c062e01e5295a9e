"""One column of a cohort as numbers, a flag or a category. A bad cell is read as missing, and listed."""

from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from hsystem.core.errors import InputError
from hsystem.core.tables import shown
from hsystem.core.tables.frames import is_missing, numbers_and_faults
from hsystem.kg.concepts import Concept
from hsystem.kg.traits import Trait
from hsystem.risk.columns import BadCells
from hsystem.risk.evaluation.estimates import Floats
from hsystem.risk.model.card import Column, Input
from hsystem.risk.tabular import units
from hsystem.risk.tabular.headers import Headers, Meaning
from hsystem.risk.tabular.vocabulary import squashed, vocabulary

Cells: TypeAlias = "pd.Series[Any]"

_NEARLY_ALL = 0.9  # Where this many cells are of one kind, the others are mistakes.
_REGISTRY, _STRAY = 1000, 0.002  # In so many rows, that share of impossible values is no fault of the table.
_FIGURE = r"[-+−]?[0-9.,' ]*[0-9]\.?(e[-+]?[0-9]+)?"
_DOTTED_DATE = r"[0-9]+\.[0-9]{1,2}\.[0-9]"


class Impossible(BadCells):
    """Numbers that their finding cannot have."""

    def __init__(self, wrong: "pd.Series[bool]", written: Floats, concept: Concept) -> None:
        self.written, self.limits = written, f"{concept.least:g} to {concept.most:g} {concept.unit_symbol}".strip()
        self.range = f"{concept.label['en']} runs from {self.limits}"
        remedy = "correct it or empty the cell" + ", or end the column's name with its unit" * (len(concept.scales) > 1)
        super().__init__(wrong, wrong.name, f"the value cannot be right, as {self.range}: {remedy}")

    @property
    def stray(self) -> bool:
        return len(self.wrong) >= _REGISTRY and self.wrong.mean() <= _STRAY


@dataclass(frozen=True, slots=True)
class Read:
    column: Column
    values: Floats
    faults: list[InputError] = field(default_factory=list)
    remark: str | None = None  # What the user should know of the reading.


def words(cells: Cells) -> Cells:
    """One spelling for each cell, and NaN where it is missing."""
    codes, distinct = pd.factorize(cells.astype("str").fillna(""))
    text = pd.Series(distinct, dtype="str").str.normalize("NFKC").str.strip().str.lower()
    text = text.str.replace(r"^(-?[0-9]+)[.,]00?$", r"\1", regex=True).mask(is_missing(text))
    return pd.Series(text.to_numpy()[codes], cells.index, dtype="str", name=cells.name)


def accepted(columns: list[Read]) -> list[str]:
    """The remarks on a cohort's columns. Any bad cell stops the work, but for a stray value in a registry."""
    remarks, faults = [f"{one.remark}." for one in columns if one.remark], []
    for fault in (fault for one in columns for fault in one.faults):
        if isinstance(fault, Impossible) and fault.stray:
            rows = ", ".join(map(str, fault.wrong.index[fault.wrong][:10])) + ", …" * bool(fault.wrong.sum() > 10)
            where = f"{shown(fault.column)} is not within {fault.limits} in row {rows}"
            remarks.append(f"{where}, and is taken as missing there.")
        else:
            faults.append(fault)
    if count := sum(int(fault.wrong.sum()) if isinstance(fault, BadCells) else 1 for fault in faults):
        raise InputError(f"{faults[0]}" + f". `hsystem risk check` lists all {count:,} faults" * (count > 1))
    return remarks


def read_column(cells: Cells, headers: Headers, categorical: bool = False) -> Read:
    """As the finding that its name stands for, if its cells agree; else by the look of its cells."""
    name = str(cells.name)
    meanings = [] if categorical else headers.meanings(name)
    if not (meanings or categorical):  # Most columns of a wide table need no closer look.
        plain = read_as(cells, Column(name=name, kind="number"))
        if not plain.faults and not np.isin(plain.values[~np.isnan(plain.values)], (0, 1)).all():
            return plain
    text = words(cells)
    if meaning := next((one for one in meanings if _is_coded_as(text, one.concept, headers)), None):
        return read_finding(cells, meaning, headers)
    if meanings and headers.alias(name):
        return read_finding(cells, meanings[0], headers)
    remark = f"{shown(name)} is not coded as {meanings[0].concept.key} is, so no note can fill it" if meanings else None
    if not categorical and text.map(vocabulary().truth).count() == text.count():
        column = Column(name=name, kind="flag")
    elif not categorical and _is_numeric(text):
        column = Column(name=name, kind="number")
    else:
        column = Column(name=name, kind="category", levels=tuple(sorted(text.dropna().unique())))
        if not categorical and text.str.fullmatch(_FIGURE).any():
            remark = f"{shown(name)} has both numbers and words, and was read as categories"
    return replace(read_as(cells, column), remark=remark)


def read_as(cells: Cells, column: Column) -> Read:
    """By its kind alone."""
    if column.kind == "number":
        values, faults = numbers_and_faults(cells)
        bad = [one for fault, wrong in faults.items() for one in _bad(cells, wrong, f"the cell {fault}")]
        return Read(column, np.asarray(values, dtype=float), bad)
    text = words(cells)
    if column.kind == "category":
        return Read(column, _codes(text, column))
    flags = text.map(vocabulary().truth)
    bad = _bad(cells, text.notna() & flags.isna(), "the cell is neither yes (1) nor no (0)")
    return Read(column, np.asarray(flags.map({"yes": 1, "no": 0}), dtype=float), bad)


def read_finding(
    cells: Cells, meaning: Meaning, headers: Headers, trained: Input | None = None, each_row: bool = False
) -> Read:
    """`trained` is the model's input that the column is read for. With `each_row`, no cell bears on another."""
    concept, name = meaning.concept, str(cells.name)
    if concept.kind == "Quantity":
        return _quantity(cells, meaning, trained, each_row)
    if concept.kind == "Flag":
        return read_as(cells, Column(name=name, kind="flag", finding=concept.key))
    text = words(cells)
    chosen = _levels(text, concept, headers)
    allowed = ", ".join(headers.graph.terminology.concepts[option].value for option in concept.options)
    levels = trained.levels if trained else tuple(sorted(chosen.dropna().unique()))
    column = Column(name=name, kind="category", finding=concept.key, levels=levels)
    bad = _bad(cells, text.notna() & chosen.isna(), f"the cell is none of: {allowed}")
    return Read(column, _codes(chosen, column), bad)


def _quantity(cells: Cells, meaning: Meaning, trained: Input | None, each_row: bool) -> Read:
    concept, name = meaning.concept, str(cells.name)
    read = read_as(cells, Column(name=name, kind="number", finding=concept.recorded_as, measured_as=concept.key))
    faults, remark = read.faults, None
    try:
        scale = meaning.scale or units.unnamed(name, read.values, concept, trained, each_row)
    except InputError as fault:
        return replace(read, faults=[*faults, fault])
    if scale is None:
        values, doubtful = units.cell_by_cell(read.values, concept, trained)
        faults += _bad(cells, doubtful, f"the value could be in either of two units: {units.remedy(name, concept)}")
    else:
        values = units.converted(read.values, scale)
        if meaning.scale is None and scale.factor != 1 and not (trained and trained.unit == scale.unit):
            remark = f"{shown(name)} names no unit, and its values show it to be {scale.unit}"
    if (wrong := (values < concept.least) | (values > concept.most)).any():
        faults.append(Impossible(pd.Series(wrong, cells.index, name=name), read.values, concept))
    return Read(units.with_unit(read.column, concept, scale), np.where(wrong, np.nan, values), faults, remark)


def _bad(cells: Cells, wrong: Any, fault: str) -> list[InputError]:
    return [BadCells(pd.Series(np.asarray(wrong), cells.index), cells.name, fault)] if wrong.any() else []


def _is_coded_as(text: Cells, concept: Concept, headers: Headers) -> bool:
    if concept.kind == "Quantity":
        return _share(text.map(vocabulary().truth), text) < 1 or _is_numeric(text)
    one_or_two = set(text.dropna()) == {"1", "2"}  # Either may be "yes".
    return not one_or_two and _share(_levels(text, concept, headers), text) >= _NEARLY_ALL


def _levels(text: Cells, concept: Concept, headers: Headers) -> Cells:
    """The graph's value for each cell, and NaN where it has none."""
    if concept.kind == "Flag":
        return text.map(vocabulary().truth)
    options = [headers.graph.terminology.concepts[option] for option in concept.options]
    values = {
        squashed(name): option.value
        for option in options
        for name in (*option.names, *option.stems, *vocabulary().options.get(option.value, ()), option.value)
    }

    def level(cell: str) -> str | None:
        parts = [
            values.get(squashed(part), "") for part in (cell.split(";") if Trait.MANY in concept.traits else [cell])
        ]
        return ";".join(sorted(set(parts))) if all(parts) else None

    return text.map({cell: level(cell) for cell in text.dropna().unique()})


def _codes(text: Cells, column: Column) -> Floats:
    return np.where(text.isna(), np.nan, pd.Index(column.levels, dtype="str").get_indexer(pd.Index(text, dtype="str")))


def _share(understood: Cells, text: Cells) -> float:
    return understood.count() / text.count() if text.count() else 1


def _is_numeric(text: Cells) -> bool:
    """A few codes such as "1/2", "3", "4" and "5/6" are a category."""
    numeric = text.where(text.str.fullmatch(_FIGURE) & ~text.str.match(_DOTTED_DATE))
    return _share(numeric, text) >= (0.5 if numeric.nunique() > 10 else _NEARLY_ALL)
