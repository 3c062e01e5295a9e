"""The 100-point plan score of Xia et al., J Med Internet Res 2025;27:e66055."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from hsystem.reasoning.assessment.decisions import RecordedDecision
from hsystem.reasoning.assessment.intervals import UNDEFINED, CaseResamples, JsonEstimate

# The paper gives 15 diagnostic and 85 therapeutic points. The split of the 85 is ours.
POINTS = {"diagnostic": 15, "surgery": 35, "rescue": 25, "drugs": 25}


class PlanScore(BaseModel, frozen=True):
    total: JsonEstimate = UNDEFINED
    out_of: int = 0  # Under 100 when the cases record nothing of a group.
    groups: dict[str, float] = {}
    asked: float = 0  # The points that questions left unearned.


def plan_score(decisions: Sequence[RecordedDecision]) -> PlanScore:
    """A group earns its points times the share of its recorded measures that agree, averaged over cases."""
    by_case: dict[str, dict[str, list[RecordedDecision]]] = defaultdict(lambda: defaultdict(list))
    for decision in decisions:
        if decision.group in POINTS:
            by_case[decision.case][decision.group].append(decision)
    groups = [group for group in POINTS if any(group in recorded for recorded in by_case.values())]
    if not groups:
        return PlanScore()
    points = np.array([POINTS[group] for group in groups])
    shares = np.array([[_shares(recorded[group]) for group in groups] for recorded in by_case.values()])
    cases, agreed, asked = shares.sum(axis=0).T
    return PlanScore(
        total=CaseResamples(shares).estimate(
            lambda totals: totals[..., 1] / totals[..., 0] @ points, most=points.sum()
        ),
        out_of=int(points.sum()),
        groups=dict(zip(groups, points * agreed / cases, strict=True)),
        asked=asked / cases @ points,
    )


def _shares(decisions: Sequence[RecordedDecision]) -> tuple[float, float, float]:
    """Whether anything is recorded, the share that agrees, and the share that the plan asked about."""
    if not decisions:
        return 0, 0, 0
    agreed = sum(decision.advised == decision.done for decision in decisions)
    return 1, agreed / len(decisions), sum(decision.advised is None for decision in decisions) / len(decisions)
