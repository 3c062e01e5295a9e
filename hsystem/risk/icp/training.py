"""Fit a model, and judge the whole procedure on patients that it never saw."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from hsystem.core.errors import InputError
from hsystem.risk.evaluation.folders import METRICS, REPORT, ResultFolder
from hsystem.risk.icp.cohort import MonitoredCohort
from hsystem.risk.icp.course import CAUTION, PAPER_STEP, SIMULATED
from hsystem.risk.icp.fitting import Settings, fit, folds
from hsystem.risk.icp.model import MODEL_FILE, Model
from hsystem.risk.icp.record import Record
from hsystem.risk.icp.timeline import STEPS
from hsystem.risk.icp.training_report import training_report
from hsystem.risk.icp.validation import IcpMetrics, ScoredCohort

_FEWEST = 10  # Deaths, and survivors.


@dataclass(frozen=True, slots=True)
class IcpTraining(ResultFolder):
    model: Model
    metrics: IcpMetrics
    held_out: ScoredCohort
    external: ScoredCohort | None

    def files(self) -> dict[str, str]:
        model, metrics = self.model.model_dump_json(indent=1), self.metrics.model_dump_json(indent=1)
        page = training_report(self.model, self.metrics, [self.held_out, self.external])
        return {MODEL_FILE: model, METRICS: metrics, REPORT: page}


def train(
    records: Sequence[Record],
    external: Sequence[Record] | None = None,
    *,
    features: Literal["paper", "select"] = "paper",
    rows: Literal["every", "last"] = "every",
    threshold: float | None = None,
    max_false_positives: float | None = None,
    step: int | None = None,
    fold_count: int = 5,
    seed: int = 0,
) -> IcpTraining:
    """`max_false_positives` is a share of survivors, and sets the threshold, which is otherwise 0.5."""
    if threshold is not None and max_false_positives is not None:
        raise InputError("give a threshold or a cap on false positives, not both")
    if not all(share is None or 0 < share < 1 for share in (threshold, max_false_positives)):
        raise InputError("a threshold or a cap on false positives lies between 0 and 1, as 0.025")
    if not 2 <= fold_count <= 10 or not 0 <= seed < 2**32:
        raise InputError("give 2 to 10 folds, and a seed from 0 to 4294967295")
    if step not in (None, *STEPS):
        raise InputError(f"the step must be one of {', '.join(map(str, STEPS))} minutes")
    settings = Settings(
        features=features,
        rows=rows,
        threshold=threshold or 0.5,
        max_false_positives=max_false_positives,
        folds=fold_count,
        seed=seed,
    )
    cohort = _cohort(records, step or _step(records), max(_FEWEST, 2 * fold_count), "the cohort")
    outside = None if external is None else _cohort(external, cohort.step, 2, "the external cohort")
    _check_distinct(cohort, outside)

    model = fit(cohort, settings)
    risks, thresholds, chosen = np.empty(cohort.scored.shape), np.empty(len(cohort.died)), []
    for seen, held in folds(cohort, settings):
        blind = fit(cohort.part(seen), settings)
        risks[held], thresholds[held] = blind.risks(cohort.inputs[held]), blind.threshold
        chosen += [term.feature for term in blind.terms]
    held_out = ScoredCohort(cohort, risks, thresholds)
    tested = None
    if outside:
        tested = ScoredCohort(outside, model.risks(outside.inputs), np.full(len(outside.died), model.threshold))
    simulated = cohort.simulated or bool(outside and outside.simulated)
    metrics = IcpMetrics(
        simulated=simulated,
        settings=settings,
        threshold=model.threshold,
        folds_choosing={term.feature: chosen.count(term.feature) for term in model.terms},
        cross_validation=held_out.validation(model.threshold),
        external=tested.validation(model.threshold) if tested else None,
        notes=_notes(model, simulated),
    )
    return IcpTraining(model, metrics, held_out, tested)


def _step(records: Sequence[Record]) -> int:
    """Five minutes at least, so that exports of 1 to 5 minutes, like the paper's, all give comparable features."""
    usual = np.median([record.paired()["cpp"].interval for record in records] or [1])
    return next((step for step in STEPS if step >= max(usual, PAPER_STEP)), STEPS[-1])


def _cohort(records: Sequence[Record], step: int, fewest: int, name: str) -> MonitoredCohort:
    for field, what in (("died", "outcome"), ("age", "age")):
        if all(getattr(record, field) is None for record in records):
            raise InputError(f"{name} has no {what}: give a table of patients, or --column {what}=NAME")
    cohort = MonitoredCohort.of(records, step)
    survivors, deaths = np.bincount(cohort.died, minlength=2)
    if min(survivors, deaths) < fewest:
        reasons = "".join(f"; {count} left out: {why.replace('_', ' ')}" for why, count in cohort.left_out.items())
        raise InputError(
            f"{name} needs {fewest} deaths and {fewest} survivors, and has {deaths} and {survivors}{reasons}"
        )
    return cohort


def _check_distinct(*cohorts: MonitoredCohort | None) -> None:
    """By the pressures, since hospitals number their patients alike and an extract may renumber them."""
    pressures = np.concatenate([cohort.last[:, :-1] for cohort in cohorts if cohort])
    if repeats := len(pressures) - len(np.unique(pressures, axis=0)):
        raise InputError(f"{repeats} of the records repeat another's pressures: give each patient once, in one cohort")


def _notes(model: Model, simulated: bool) -> list[str]:
    events = min(model.deaths, model.patients - model.deaths)
    notes = {
        SIMULATED: simulated,
        CAUTION: True,
        f"{events} events for {len(model.terms)} features is under 10 each, so the coefficients are unsteady.": (
            events < 10 * len(model.terms)
        ),
        "Most patients died. Check that an outcome of 1 means death.": 2 * model.deaths > model.patients,
    }
    return [note for note, holds in notes.items() if holds]
