"""`risk predict`: a risk for each row of a table."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hsystem.core.tables.frames import BadCells
from hsystem.kg.graph import KnowledgeGraph
from hsystem.risk.model.risk_model import RiskModel
from hsystem.risk.tabular.cells import Impossible, Read
from hsystem.risk.tabular.headers import Headers
from hsystem.risk.tabular.inputs import read_inputs
from hsystem.risk.tabular.scopes import other_patients
from hsystem.risk.tabular.source import Source, open_table, with_findings
from hsystem.risk.tabular.units import ENOUGH_ROWS

_MOST_BAD = 0.2  # A column with more bad cells is coded in another way, and the rest may be misread too.


def predict(
    model: RiskModel | str | Path,
    table: Source,
    *,
    explain: bool = False,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    graph: KnowledgeGraph | None = None,
) -> pd.DataFrame:
    """The table, with columns added whose names start with "risk.". A row that is declined has no probability."""
    model = model if isinstance(model, RiskModel) else RiskModel.load(model)
    names = np.array([one.name for one in model.card.inputs])
    headers = Headers(graph or KnowledgeGraph(), columns)
    frame = open_table(table, [*names.tolist(), *headers.given.values()], encoding)
    read = read_inputs(with_findings(frame, headers, model.card.inputs), model.card.inputs, headers, each_row=True)
    values, unread = np.column_stack([one.values for one in read]), _bad_cells(read)
    outside = model.outside(values)
    faults = (
        other_patients(frame, model.card.applies_to),
        unread != "",
        outside.any(axis=1),
        model.too_incomplete(values),
    )
    beyond = [f"outside the training range: {';'.join(names[cells])}" for cells in outside]
    declined = np.select(faults, ["the model is for scope ich", unread, np.array(beyond), "too much is missing"], "")
    answered = declined == ""
    added = {
        "outcome": model.card.outcome.text,
        "probability": np.where(answered, model.risks(values), np.nan),
        "declined": declined,
        "imputed": [";".join(names[unknown]) for unknown in np.isnan(values)],
        "simulated": model.card.simulated,
    }
    if explain:
        shap = np.full(values.shape, np.nan)
        shap[answered] = model.explain(values[answered]).reshape(-1, len(names))
        added |= {"baseline": model.baseline, **{f"shap.{name}": shap[:, at] for at, name in enumerate(names)}}
    prefix = "risk."
    while any(prefix + name in frame for name in added):  # Another model's columns stay.
        prefix += "new."
    return pd.concat([frame, pd.DataFrame(added, frame.index).add_prefix(prefix)], axis=1)


def _bad_cells(read: Sequence[Read]) -> NDArray[np.str_]:
    """For each row, what is wrong with its cells."""
    reasons: list[list[str]] = [[] for _ in read[0].values]
    for fault in (fault for one in read for fault in one.faults):
        if not isinstance(fault, BadCells) or fault.wrong.sum() > _MOST_BAD * max(len(reasons), 2 * ENOUGH_ROWS):
            raise fault
        for row in np.flatnonzero(fault.wrong):
            if isinstance(fault, Impossible):
                reasons[row].append(f"{fault.column} is {fault.written[row]:g}, and {fault.range}")
            else:
                reasons[row].append(f"{fault.column}: {fault.fault}")
    return np.array(["; ".join(row) for row in reasons])
