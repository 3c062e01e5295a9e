"""`risk validate`: a saved model on a new cohort, with nothing refitted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from hsystem.core.errors import InputError
from hsystem.kg.graph import KnowledgeGraph
from hsystem.risk.evaluation.folders import ResultFolder, write_results
from hsystem.risk.model.card import CARD, Failure
from hsystem.risk.model.risk_model import RiskModel, digest
from hsystem.risk.tabular.assessment import SIMULATED_WARNING, Comparators, ModelAssessment, assess, participant_flow
from hsystem.risk.tabular.bedside import rivals
from hsystem.risk.tabular.cells import accepted
from hsystem.risk.tabular.headers import Headers
from hsystem.risk.tabular.inputs import read_inputs
from hsystem.risk.tabular.outcomes import check_events, with_outcome
from hsystem.risk.tabular.plausibility import from_training, miscalibrated, too_good
from hsystem.risk.tabular.records import ValidationMetrics
from hsystem.risk.tabular.reports import validation_files
from hsystem.risk.tabular.sample import Sample
from hsystem.risk.tabular.scopes import scope_warnings
from hsystem.risk.tabular.source import Source, is_simulated, open_table, patient_column, read_patients, with_findings
from hsystem.risk.tabular.subgroups import read_groups
from hsystem.risk.tabular.vocabulary import study

NEW_COHORT = "the new cohort"
_LEAST_EVENTS = 5


@dataclass(frozen=True, slots=True)
class Validation(ResultFolder):
    model: RiskModel
    metrics: ValidationMetrics
    assessment: ModelAssessment
    setting: Comparators
    failures: list[Failure]  # In this cohort.

    def files(self) -> dict[str, str]:
        return validation_files(self.model, self.metrics, self.assessment)

    def save(self, folder: str | Path, *, overwrite: bool = False) -> None:
        if Path(folder, CARD).exists():
            raise InputError(f"{folder} holds a model, whose own report would be lost: name another output folder")
        write_results(folder, self.files(), overwrite)


def validate(
    model: RiskModel | str | Path,
    cohort: Source,
    *,
    outcome: str | None = None,
    event: str | None = None,
    patient: str | None = None,
    columns: Mapping[str, str] | None = None,
    compare: Sequence[str] = (),
    subgroups: Sequence[str] = (),
    encoding: str | None = None,
    graph: KnowledgeGraph | None = None,
) -> Validation:
    """`outcome` and `event` are the model's unless given. `columns` has, for a finding or an input, its column."""
    model = model if isinstance(model, RiskModel) else RiskModel.load(model)
    card, headers = model.card, Headers(graph or KnowledgeGraph(), columns)
    outcome = outcome or card.outcome.column
    table = with_findings(open_table(cohort, [outcome], encoding), headers, card.inputs)
    outcomes = with_outcome(table, outcome, event, card.outcome)
    frame, read = outcomes.frame, read_inputs(outcomes.frame, card.inputs, headers)
    patients = read_patients(frame, patient_column(frame, patient))
    warnings = outcomes.warnings + accepted(read) + scope_warnings(frame, card.applies_to, NEW_COHORT)
    sample = Sample(card.inputs, np.column_stack([one.values for one in read]), outcomes.events, patients)
    check_events(sample.events, patients, outcome, _LEAST_EVENTS)
    if seen_before := fingerprint(sample) == card.cohort_sha256:
        warnings.append("This is the cohort that the model was trained on: these figures validate nothing.")
    scores, uncompared = rivals(frame, compare, study(card.recipe).scores, headers)
    setting = Comparators(scores, read_groups(frame, subgroups, headers))
    assessment = assess(model, sample, setting, NEW_COHORT)
    assessment = replace(assessment, warnings=warnings + uncompared + assessment.warnings)
    simulated, seen = card.simulated or is_simulated(frame), assessment.performance
    failures = [] if seen_before else miscalibrated(assessment, NEW_COHORT)
    if not seen_before and seen.auc_low > 0.9:  # A small cohort may reach any AUC by chance.
        failures += too_good(model, sample, seen.auc)
    metrics = ValidationMetrics(
        kind="validation",
        model=model.digest,
        outcome=card.outcome.text,
        simulated=simulated,
        test=seen,
        scores=assessment.scores,
        declined=assessment.declined,
        subgroups=assessment.subgroups,
        flow=participant_flow(sample, outcomes.unknown),
        failures=[failure.text for failure in from_training(model) + failures],
        warnings=[SIMULATED_WARNING] * simulated + assessment.warnings,
    )
    return Validation(model, metrics, assessment, setting, failures)


def fingerprint(sample: Sample) -> str:
    """The same for the same rows in any order."""
    rows = np.nan_to_num(np.column_stack([sample.values, sample.events]), nan=-1)
    return digest(np.unique(rows, axis=0).tobytes())
