"""Studies from a table, or from the folders that `risk validate` wrote."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from hsystem.core.errors import InputError
from hsystem.core.tables import bare, shown
from hsystem.core.tables.frames import Series, is_total, missing, read_frame
from hsystem.risk.evaluation.performance import METRICS, read_metrics
from hsystem.risk.pooling import cells, probast
from hsystem.risk.pooling.bivariate import Counts
from hsystem.risk.pooling.study import Study, rebuild

MOST_STUDIES = 2_000
_RATES = ("sensitivity", "specificity", "precision")
_ROUNDING = 0.015  # A rebuilt rate this far from the reported one is no mere rounding.


def read_studies(*sources: Path | str, by: str | None = None, encoding: str | None = None) -> list[Study]:
    """Tables, folders of `risk validate`, or a folder of such folders. `by` names a table's column of subgroups."""
    paths = [found for source in map(Path, sources) for found in _inside(source)]
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("a table or folder is given twice")
    folders, studies = [path for path in paths if path.is_dir()], []
    if by and folders:
        raise InputError("subgroups need a table of studies, with a column for them")
    wanted = cells.ROLES.names("study", "c", "tp", "sensitivity")
    for table in (path for path in paths if not path.is_dir()):
        studies += studies_of(read_frame(table, wanted, encoding), by=by)
    return studies + _validations(folders)


def studies_of(frame: pd.DataFrame, *, by: str | None = None) -> list[Study]:
    """`read_studies` for a table in pandas."""
    if len(frame) > MOST_STUDIES:
        raise InputError(f"the table has over {MOST_STUDIES:,} rows: give one row for each study")
    frame = frame if frame.index.is_unique else frame.reset_index(drop=True)
    labels = cells.column(frame, "study")
    frame = frame[~(frame.iloc[:, 0] if labels.name is None else labels).map(is_total).astype(bool)]
    figures, ratings = cells.c_indices(frame), cells.ratings(frame)
    for name in ("n", "events", "non_events", *Counts._fields, *_RATES):
        figures[name] = (cells.shares if name in _RATES else cells.counts)(cells.column(frame, name))
    group_column = next((name for name in frame if by and bare(name) == bare(by)), None)
    names, groups = _labels(labels), _labels(frame[group_column]) if group_column else {}
    by_bias = bool(by and ratings and bare(by) == "probast")
    if by and not by_bias and not group_column:
        raise InputError(f"the table has no column {shown(by)}")
    studies = []
    for number, (row, values) in enumerate(figures.iterrows(), 1):
        given = values.dropna().to_dict()
        rated = probast.completed({domain: column[row] for domain, column in ratings.items() if row in column})
        if given or rated or row in names:  # A name alone may be a study whose figures were forgotten.
            group = rated.get(probast.OVERALL, "unclear") if by_bias else groups.get(row)
            studies.append(replace(_study(names.get(row, f"Study {number}"), row, given), group=group, probast=rated))
    return studies


def _labels(column: Series) -> dict[Hashable, str]:
    """A control character would make a plot's SVG invalid."""
    text = column[~missing(column)].astype("str").str.replace(r"[\x00-\x1f\x7f]", " ", regex=True)
    return {row: " ".join(cell.split()) for row, cell in text.items()}


def _study(name: str, row: Hashable, given: Mapping[Any, Any]) -> Study:
    total, events, others = (int(given[key]) if key in given else None for key in ("n", "events", "non_events"))
    counts = Counts(*(int(given[key]) for key in Counts._fields)) if given.keys() >= set(Counts._fields) else None
    if total is not None:
        if (events or 0) + (others or 0) > total:
            raise InputError(f"row {row}: there are more events and non-events than patients")
        events = total - others if events is None and others is not None else events
        others = total - events if others is None and events is not None else others
    rates = [given.get(key) for key in _RATES]
    table, notes = counts or rebuild(rates[0], rates[1], rates[2], events, others, total), []
    if table and not (table.tp + table.fn and table.fp + table.tn):
        table, notes = None, ["its 2x2 table has no events or no non-events, and is left out"]
    elif table:
        tp, fn, fp, tn = table
        found = tp / (tp + fn), tn / (fp + tn), tp / max(tp + fp, 1)
        if any(rate is not None and abs(rate - ours) > _ROUNDING for rate, ours in zip(rates, found, strict=True)):
            notes.append("its rates do not fit its counts: check them against the paper")
        events, others = events or tp + fn, others or fp + tn
    elif given.keys() & {*_RATES, *Counts._fields}:
        notes.append("its figures do not fix a 2x2 table, so its sensitivity and specificity are left out")
    c, se, low, high = map(given.get, ("c", "se", "low", "high"))
    return Study(name, c, se, low, high, events, others, table, bool(table and not counts), notes=tuple(notes))


def _inside(path: Path) -> list[Path]:
    if path.name == METRICS:
        return [path.parent]
    below = sorted(found.parent for found in path.glob(f"[!.]*/{METRICS}"))
    return below if below and not (path / METRICS).exists() else [path]


def _validations(folders: Sequence[Path]) -> list[Study]:
    found = [read_metrics(folder) for folder in folders]
    alike = len({folder.resolve().name for folder in folders}) < len(folders)
    studies = []
    for place, (folder, metrics) in enumerate(zip(folders, found, strict=True)):
        if metrics in found[:place]:
            raise InputError(f"{folder} holds the same results as {folders[found.index(metrics)]}: give each once")
        test, table = metrics.test, metrics.test.at_threshold
        notes = {
            "it is a training run's own test set, not an external validation": metrics.kind == "training",
            f"it is of another model than {folders[0]}": metrics.model != found[0].model,
            f"its outcome is named differently from that of {folders[0]}": metrics.outcome != found[0].outcome,
        }
        study = Study(
            str(folder) if alike else folder.resolve().name,
            c_index=test.auc,
            se=test.auc_se,
            events=test.events,
            non_events=test.n - test.events,
            counts=Counts(table.tp, table.fn, table.fp, table.tn),
            simulated=metrics.simulated,
            notes=tuple(note for note, holds in notes.items() if holds),
        )
        studies.append(study)
    return studies
