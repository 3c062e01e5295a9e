"""The figures of training itself: the leaderboard, and events per variable."""

from collections.abc import Sequence

from sklearn import metrics

from hsystem.risk.evaluation.decisions import at_threshold
from hsystem.risk.evaluation.discrimination import delong
from hsystem.risk.evaluation.estimates import rarer
from hsystem.risk.tabular.comparison import FittedCandidate
from hsystem.risk.tabular.folds import USABLE, PreparedFold
from hsystem.risk.tabular.records import LeaderboardRow, SampleSize
from hsystem.risk.tabular.sample import Sample


def leaderboard(entries: Sequence[FittedCandidate], chosen: FittedCandidate, sample: Sample) -> list[LeaderboardRow]:
    """Yes-or-no figures are at each learner's own cut. Brier and log loss are of its recalibrated risks."""
    placings, events = [], sample.events
    for entry in entries:
        called = entry.margins > 0
        table = at_threshold(events, called, 1)
        placings.append(
            LeaderboardRow(
                learner=entry.learner,
                selector=entry.selector,
                tuned=dict(entry.tuned),
                chosen=entry is chosen,
                auc=entry.auc,
                auc_sd=entry.fold_aucs.std(ddof=1),
                p_against_best=delong(events, entries[0].risks, entry.risks, sample.patients).p,
                accuracy=table.accuracy,
                recall=table.tp / events.sum(),
                precision=table.tp / max(called.sum(), 1),
                f1=table.f1 or 0,
                kappa=metrics.cohen_kappa_score(events, called),
                mcc=metrics.matthews_corrcoef(events, called),
                log_loss=metrics.log_loss(events, entry.risks),
                brier=metrics.brier_score_loss(events, entry.risks),
            )
        )
    return placings


def size(sample: Sample, whole: PreparedFold) -> SampleSize:
    def parameters(names: Sequence[str]) -> int:
        return sum(max(1, len(column.levels) - 1) for column in sample.only(names).columns)

    candidates, selected = parameters(whole.trail[USABLE]), parameters(whole.names)
    return SampleSize(
        n=len(sample.events),
        events=sample.events.sum(),
        candidate_parameters=candidates,
        parameters=selected,
        events_per_candidate=rarer(sample.events) / candidates,
        events_per_variable=rarer(sample.events) / selected,
    )
