"""The unit that is scored: one measure in one case, with what was advised and what was done."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from math import inf

from hsystem.core.results import ADVISED, Result


@dataclass(frozen=True, slots=True)
class PlannedCase:
    id: str
    result: Result
    done: Mapping[str, bool]
    centre: str | None = None
    raters: Mapping[str, Mapping[str, bool]] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class RecordedDecision:
    case: str
    measure: str
    group: str
    done: bool
    advised: bool | None  # None: the plan asked instead.
    margin: float | None = None  # The weight over its threshold, which a rater does not have.


def own_decisions(case: PlannedCase) -> Iterator[RecordedDecision]:
    for item in case.result.plan:
        if item.measure in case.done:
            advised = None if item.status == "needs_information" else item.status in ADVISED
            # A veto outweighs any sum.
            margin = -inf if item.status == "avoid" else item.weight.low - item.weight.consider_at
            yield RecordedDecision(case.id, item.measure, item.group, case.done[item.measure], advised, margin)


def rater_decisions(case: PlannedCase, rater: str) -> Iterator[RecordedDecision]:
    """Only on measures that our plan is scored on, so that the two can be compared."""
    plan = case.raters.get(rater, {})
    for own in own_decisions(case):
        if own.measure in plan:
            yield RecordedDecision(own.case, own.measure, own.group, own.done, plan[own.measure])
