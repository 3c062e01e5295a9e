"""Agreement between advice and treatment. Positive means advised, and the treatment given is the truth."""

from collections.abc import Iterable, Sequence

import numpy as np
from pydantic import BaseModel

from hsystem.reasoning.assessment.decisions import RecordedDecision
from hsystem.reasoning.assessment.intervals import UNDEFINED, CaseResamples, JsonEstimate
from hsystem.risk.evaluation.discrimination import auc_of_counts
from hsystem.risk.evaluation.estimates import Estimate, Floats


class Agreement(BaseModel, frozen=True):
    questions: int  # In none of the figures below.
    decided: int = 0
    agreed: int = 0
    done: int = 0
    accuracy: JsonEstimate = UNDEFINED
    sensitivity: JsonEstimate = UNDEFINED
    specificity: JsonEstimate = UNDEFINED
    ppv: JsonEstimate = UNDEFINED
    npv: JsonEstimate = UNDEFINED
    auc: JsonEstimate = UNDEFINED
    kappa: JsonEstimate = UNDEFINED


def metrics(decisions: Sequence[RecordedDecision]) -> Agreement:
    decided = [decision for decision in decisions if decision.advised is not None]
    if not decided:
        return Agreement(questions=len(decisions))
    sample = CaseResamples(_tables(decided, (1 if decision.advised else 0 for decision in decided), 2))
    return Agreement(
        questions=len(decisions) - len(decided),
        decided=len(decided),
        agreed=sum(decision.advised == decision.done for decision in decided),
        done=sum(decision.done for decision in decided),
        accuracy=sample.proportion(_agreed, _all),
        sensitivity=sample.proportion(lambda t: t[:, 1, 1], lambda t: t[:, 1, 1] + t[:, 1, 0]),
        specificity=sample.proportion(lambda t: t[:, 0, 0], lambda t: t[:, 0, 0] + t[:, 0, 1]),
        ppv=sample.proportion(lambda t: t[:, 1, 1], lambda t: t[:, 1, 1] + t[:, 0, 1]),
        npv=sample.proportion(lambda t: t[:, 0, 0], lambda t: t[:, 0, 0] + t[:, 1, 0]),
        auc=_ranking(decided),
        kappa=sample.estimate(_kappa, least=-1),
    )


def _tables(decisions: Sequence[RecordedDecision], columns: Iterable[int], width: int) -> Floats:
    """Counts by case, by whether the measure was done, and by column."""
    cases, rows = np.unique([decision.case for decision in decisions], return_inverse=True)
    tables = np.zeros((len(cases), 2, width))
    for row, decision, column in zip(rows, decisions, columns, strict=True):
        tables[row, int(decision.done), column] += 1
    return tables


def _agreed(tables: Floats) -> Floats:
    return tables[:, 0, 0] + tables[:, 1, 1]


def _all(tables: Floats) -> Floats:
    return np.asarray(tables.sum(axis=(1, 2)))


def _kappa(tables: Floats) -> Floats:
    by_chance = (tables.sum(axis=1) * tables.sum(axis=2)).sum(axis=1) / _all(tables)
    return np.asarray((_agreed(tables) - by_chance) / (_all(tables) - by_chance))


def _ranking(decisions: Sequence[RecordedDecision]) -> Estimate:
    margins = [decision.margin for decision in decisions if decision.margin is not None]
    if not margins:
        return UNDEFINED
    levels, ranks = np.unique(margins, return_inverse=True)
    return CaseResamples(_tables(decisions, ranks, len(levels))).estimate(auc_of_counts)
