"""Which weights the cases can speak to, and what they say."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import isclose

from hsystem.core.errors import InputError
from hsystem.core.results import PlanItem
from hsystem.kg.graph import KnowledgeGraph
from hsystem.reasoning.assessment import PlannedCase
from hsystem.reasoning.fitting.logistic import WeighedDecision, most_likely

_FEWEST_EACH_WAY = 10  # Records that list only what was done would raise every weight.
_FEWEST_FOR_RULE = 10


@dataclass(frozen=True, slots=True)
class WeightChange:
    rule: str
    before: float
    after: float
    cases: int  # In which the rule held.
    stops_advising: bool  # On its own it met its measure's threshold, and no longer does.


def observations(cases: Sequence[PlannedCase]) -> dict[str, list[WeighedDecision]]:
    """For each measure that is recorded often enough both as done and as not done."""
    observed = defaultdict(list)
    for case in cases:
        for item in case.result.plan:
            if item.measure in case.done and _decided(item):
                rules = frozenset(reason.rule for reason in item.reasons if reason.weight)
                margin = item.weight.low - item.weight.consider_at
                observed[item.measure].append(WeighedDecision(rules, margin, case.done[item.measure]))
    return {
        measure: rows
        for measure, rows in observed.items()
        if _FEWEST_EACH_WAY <= sum(row.done for row in rows) <= len(rows) - _FEWEST_EACH_WAY
    }


def _decided(item: PlanItem) -> bool:
    """No veto holds or is in doubt, and the rules that hold are the whole sum."""
    if item.status == "avoid" or item.checks or any(reason.condition for reason in item.reasons):
        return False
    total = sum(reason.weight for reason in item.reasons)
    return isclose(total, item.weight.low) and isclose(total, item.weight.high)


def changes(observed: Mapping[str, Sequence[WeighedDecision]], graph: KnowledgeGraph) -> list[WeightChange]:
    """One fit over all measures, because a rule may serve several with one weight."""
    rows = [row for own in observed.values() for row in own]
    held = Counter(rule for row in rows for rule in row.rules)
    rules = {
        rule.name: (rule.weight, measure.consider_at)
        for measure in graph.rules.measures
        for rule in measure.rules
        if measure.key in observed and held[rule.name] >= _FEWEST_FOR_RULE
    }
    if not rules:
        raise InputError(
            f"too few cases to fit any weight: a measure must be recorded as done in {_FEWEST_EACH_WAY} cases and as "
            f"not done in {_FEWEST_EACH_WAY}, and one of its rules must hold in {_FEWEST_FOR_RULE}"
        )
    changed = []
    for name, weight in most_likely(rows, {name: before for name, (before, _) in rules.items()}).items():
        # Whole points, like the thresholds: finer figures would claim a precision that the cases lack.
        (before, threshold), after = rules[name], round(weight)
        if after and after != round(before):
            changed.append(WeightChange(name, before, after, held[name], after < threshold <= before))
    return changed
