"""A saved model on rows that it has not seen."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy.stats import rankdata

from hsystem.core.tables import shown
from hsystem.risk.evaluation.decisions import at_threshold, youden
from hsystem.risk.evaluation.discrimination import area, auc, delong
from hsystem.risk.evaluation.estimates import Floats, rarer
from hsystem.risk.evaluation.performance import Performance, performance
from hsystem.risk.model.encoding import Places
from hsystem.risk.model.risk_model import RiskModel
from hsystem.risk.tabular.bedside import ComparedScore
from hsystem.risk.tabular.records import ParticipantFlow, ScoreComparison, Subgroup
from hsystem.risk.tabular.sample import Sample
from hsystem.risk.tabular.subgroups import Groups, subgroups

SIMULATED_WARNING = "SIMULATED: these figures come from simulated patients, and say nothing about real ones."

_ENOUGH_EVENTS = 100  # Collins et al., as Cai et al. cite them.


@dataclass(frozen=True, slots=True)
class Comparators:
    """What a model is judged against, for each row."""

    rivals: Mapping[str, ComparedScore]
    groups: Groups

    def rows(self, rows: Places) -> "Comparators":
        rivals = {key: replace(rival, scores=rival.scores[rows]) for key, rival in self.rivals.items()}
        return Comparators(rivals, {name: members[rows] for name, members in self.groups.items()})


@dataclass(frozen=True, slots=True)
class ModelAssessment:
    sample: Sample
    draws: Floats  # One row of risks, or the bootstrap's several.
    performance: Performance
    rivals: Mapping[str, ComparedScore]
    scores: dict[str, ScoreComparison]
    subgroups: list[Subgroup]
    declined: int
    warnings: list[str]


def assess(
    model: RiskModel, sample: Sample, setting: Comparators, name: str, draws: Floats | None = None
) -> ModelAssessment:
    """`sample` has the model's inputs. `name` says which rows these are. `draws` stand in for the model's risks."""
    own, outside = model.risks(sample.values), model.outside(sample.values)
    risks = np.atleast_2d(own if draws is None else draws)
    acted_on = _on_scale_of(own, risks) if len(risks) > 1 else risks
    seen = performance(sample.events, risks, model.card.threshold, sample.patients, acted_on)
    rivals = {key: _facing(rival, sample) for key, rival in setting.rivals.items()}
    scores = {key: compared for key, rival in rivals.items() if (compared := _compare(sample, risks, rival))}
    warnings = [
        f"{rival.label} is not compared in {name}: its inputs are missing."
        for key, rival in rivals.items()
        if key not in scores
    ]
    if (fewer := min(seen.events, seen.n - seen.events)) < _ENOUGH_EVENTS:
        warnings.append(f"Only {fewer} in {name} have the rarer outcome: a firm estimate takes {_ENOUGH_EVENTS}.")
    if seen.auc_low <= 0.5:
        warnings.append(f"In {name}, the model is not shown to do better than chance.")
    for column, share in zip(sample.names, outside.mean(axis=0), strict=True):
        if share > 0.25:
            warnings.append(f"In {name}, {share:.0%} of {shown(column)} is outside the training range: check its unit.")
    declined = int(np.sum(outside.any(axis=1) | model.too_incomplete(sample.values)))
    groups = subgroups(sample, risks, acted_on, model.card.threshold, setting.groups)
    return ModelAssessment(
        sample, risks, seen, {key: rivals[key] for key in scores}, scores, groups, declined, warnings
    )


def participant_flow(sample: Sample, without_outcome: int) -> ParticipantFlow:
    return ParticipantFlow(
        rows=len(sample.events) + without_outcome,
        without_outcome=without_outcome,
        analysed=len(sample.events),
        patients=len(np.unique(sample.patients)),
        events=sample.events.sum(),
        with_imputed_inputs=np.isnan(sample.values).any(axis=1).sum(),
    )


def _on_scale_of(own: Floats, draws: Floats) -> Floats:
    """Each draw's ranking, with the final model's risks, so that the threshold picks out the same share of patients.

    A round's model spreads its risks in its own way, and at the final model's threshold may call everyone or no one.
    """
    return np.asarray(np.sort(own)[rankdata(draws, axis=1).astype(int) - 1])


def _facing(rival: ComparedScore, sample: Sample) -> ComparedScore:
    """A low GCS is the bad one."""
    known = np.isfinite(rival.scores)
    if not rarer(sample.events[known]) or area(sample.events[known], rival.scores[known]) >= 0.5:
        return rival
    return replace(rival, scores=-rival.scores, basis=f"{rival.basis}; reversed, as lower goes with the event here")


def _compare(sample: Sample, risks: Floats, rival: ComparedScore) -> ScoreComparison | None:
    known = np.isfinite(rival.scores)
    events, patients, scores = sample.events[known], sample.patients[known], rival.scores[known]
    if rarer(events) < 2 or scores.min() == scores.max():
        return None
    return ScoreComparison(
        label=rival.label,
        basis=rival.basis,
        n=len(events),
        auc=auc(events, scores, patients),
        delong=delong(events, risks[:, known], scores, patients),
        at_threshold=at_threshold(events, scores, youden(events, scores), patients),
    )
