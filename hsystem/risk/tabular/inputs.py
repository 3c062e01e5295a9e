"""A model's inputs from another table, where a finding may have another name and unit."""

from collections.abc import Sequence

import pandas as pd

from hsystem.core.errors import InputError
from hsystem.core.tables import column_key, shown
from hsystem.core.tables.frames import find_column
from hsystem.risk.model.card import Input
from hsystem.risk.tabular.cells import Read, read_as, read_finding
from hsystem.risk.tabular.headers import Headers, Meaning


def read_inputs(frame: pd.DataFrame, inputs: Sequence[Input], headers: Headers, each_row: bool = False) -> list[Read]:
    """With `each_row`, a cell is read the same whatever else is in the table."""
    read = {one.name: _read_input(frame, one, headers, each_row) for one in inputs}
    if absent := [shown(name) for name, found in read.items() if found is None]:
        raise InputError(
            f"the table has no column {', '.join(absent)}: add each, empty where it is unknown,"
            f" or give its other name with --column {absent[0]}=NAME"
        )
    return [found for found in read.values() if found]


def _read_input(frame: pd.DataFrame, one: Input, headers: Headers, each_row: bool) -> Read | None:
    given = [name for name in frame.columns if headers.alias(name)]
    renamed = (name for name in given if column_key(headers.alias(name)) == column_key(one.name))
    same = next(renamed, None) or find_column(frame, one.name)
    if one.finding is None:
        return read_as(frame[same], one) if same else None
    for name in filter(None, (*given, same, find_column(frame, one.finding), *frame.columns)):
        meanings = headers.meanings(name)
        if name == same and not (meanings and headers.alias(name)):  # Training may have been told what it is.
            meanings = [*meanings, Meaning(headers.graph.terminology.concepts[one.measured_as or one.finding], None)]
        for meaning in meanings if name == same else meanings[:1]:
            if meaning.concept.recorded_as == one.finding:
                return read_finding(frame[name], meaning, headers, one, each_row)
    return None
