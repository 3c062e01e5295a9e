"""Weigh the rules of one measure or agent, over everything that is still unknown."""

from dataclasses import dataclass
from functools import lru_cache

from hsystem.core.results import ADVISED, Status, Weight
from hsystem.kg.conditions import Knowledge, Ranges, Reduced, atoms, bound_sum, can_hold, simplified
from hsystem.kg.weights import Measure, Rule

Outcomes = tuple[tuple[Rule, Reduced], ...]  # Rules, each with True or with what it still needs.


@dataclass(frozen=True, slots=True, eq=False)
class Weighing:
    status: Status
    could_change: bool
    weight: Weight
    shown: Outcomes  # The rules behind the status.
    live: Outcomes  # Every rule that holds, or still can.
    unknown: tuple[str, ...] = ()
    checks: tuple[str, ...] = ()


def weigh(rules: tuple[Rule, ...], measure: Measure, known: Knowledge) -> Weighing:
    outcomes, ranges = outcomes_of(rules, known)
    return weigh_outcomes(outcomes, measure, ranges)


def outcomes_of(rules: tuple[Rule, ...], known: Knowledge) -> tuple[Outcomes, Ranges]:
    """The rules that do not fail, and the ranges of just those findings that they could still wait for."""
    signature, outcomes = known.signature, []
    ranges: dict[str, tuple[float, float]] = {}
    for rule in rules:
        if rule.gate and signature is not None and not rule.gate & signature:
            continue
        if (outcome := rule.when.reduce(known)) is not False:
            outcomes.append((rule, outcome))
            if outcome is not True:
                ranges |= {key: limits for key, limits in known.ranges.items() if key in rule.keys}
    return tuple(outcomes), tuple(ranges.items()) if ranges else ()


@lru_cache(maxsize=8192)  # Patients differ endlessly, but a measure's rules come out in few ways.
def weigh_outcomes(outcomes: Outcomes, measure: Measure, ranges: Ranges) -> Weighing:
    holding = [rule for rule, outcome in outcomes if outcome is True]
    pending = [(rule, left) for rule, left in outcomes if not isinstance(left, bool) and can_hold(left, ranges)]
    live = (*((rule, True) for rule in holding), *pending)
    undecided = tuple((outcome, rule.weight) for rule, outcome in pending if rule.weight)
    settled = sum(rule.weight for rule in holding)
    low, high = (settled + bound for bound in bound_sum(undecided, dict(ranges)))
    weight = Weight(low=low, high=high, consider_at=measure.consider_at, recommend_at=measure.recommend_at)
    if vetoes := tuple((rule, True) for rule in holding if rule.veto):
        return Weighing("avoid", False, weight, vetoes, live)
    if moot := tuple((rule, True) for rule in holding if rule.moot):
        return Weighing("not_indicated", False, weight, moot, live)

    ceiling = measure.consider_at if any(rule.caution for rule in holding) else high
    least, most = _status(min(low, ceiling), measure), _status(min(high, ceiling), measure)
    status: Status = "needs_information" if least not in ADVISED and most in ADVISED else least
    holding.sort(key=lambda rule: (not rule.first, -rule.weight))
    shown = tuple((rule, True) for rule in holding if status != "not_indicated" or not rule.only_if_advised)
    if status == "not_indicated":
        return Weighing(status, False, weight, shown, live)
    unknown = tuple(atom.key for outcome, _ in undecided for atom in atoms(outcome))
    checks = tuple(atom.key for rule, outcome in pending if rule.veto for atom in atoms(outcome))
    waiting = ((rule, simplified(left)) for rule, left in pending if rule.weight)
    return Weighing(status, least != most, weight, (*shown, *waiting), live, unknown, checks)


def _status(total: float, measure: Measure) -> Status:
    if total >= measure.recommend_at:
        return "recommended"
    return "consider" if total >= measure.consider_at else "not_indicated"
