"""A DataFrame in, a DataFrame out."""

import json
from collections.abc import Iterator
from contextlib import closing
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from hsystem.batch.archives import Archive, ArchiveRow
from hsystem.batch.job import JobSettings
from hsystem.batch.run import BatchOptions, BatchRun, Progress
from hsystem.batch.setup import Setup
from hsystem.core.errors import InputError

_DTYPES: dict[type, Any] = {str: "string", float: "float64", bool: "boolean", int: "Int64"}


def plan_frame(
    frame: pd.DataFrame,
    setup: Setup | None = None,
    options: BatchOptions | None = None,
    *,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """The table of `hsystem batch`, on the frame's own index unless rows are grouped by patient.

    Its `attrs["summary"]` is the summary.
    """
    if not isinstance(frame, pd.DataFrame):
        raise InputError("plan_frame takes a DataFrame; for a Series of notes, give series.to_frame('text')")
    names, options = list(map(str, frame.columns)), options or BatchOptions()
    if options.evidence:
        raise InputError("evidence is a sheet of a workbook: call plan_file, with an output named .xlsx")
    if len(set(names)) < len(names):
        raise InputError("two columns of the DataFrame have the same name")

    def rows() -> Iterator[ArchiveRow]:
        for number, (cells, gaps) in enumerate(zip(frame.itertuples(False, None), absent, strict=True), 1):
            listed = (cell.tolist() if isinstance(cell, np.ndarray) else cell for cell in cells)  # Parquet's lists.
            named = {name: None if gap else cell for name, cell, gap in zip(names, listed, gaps, strict=True)}
            yield ArchiveRow(number, named)

    absent = frame.isna().to_numpy()
    run = BatchRun(Archive("the DataFrame", "table", rows), JobSettings(setup or Setup(), "cells"), options)
    with closing(run.outputs(progress)) as outputs:
        planned = list(map(json.loads, outputs))
    results = {
        name: pd.array([cells.get(cell) for cells in planned], _DTYPES[kind])
        for cell, (name, kind) in run.result_columns(run.kept).items()
    }
    if options.patient_column:
        own = pd.DataFrame([[*map(row.cells.get, run.kept)] for row in run.survey.rows()], columns=run.kept)
    else:
        own = frame.loc[:, [name in run.kept for name in names]]
    table = pd.concat([own.reset_index(drop=True), pd.DataFrame(results)], axis=1).set_axis(own.index)
    table.attrs["summary"] = asdict(run.summary())
    return table
