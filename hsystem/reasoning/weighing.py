"""Weigh the rules of one measure or agent, over everything that is still unknown."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from hsystem.core.results import ADVISED, Status
from hsystem.kg.conditions import Reduced, atoms, bound_sum
from hsystem.kg.weights import Measure, Rule
from hsystem.reasoning.case import Case


@dataclass(frozen=True, slots=True)
class Weighing:
    status: Status
    could_change: bool
    low: float
    high: float
    shown: list[tuple[Rule, Reduced]]  # The rules behind the status, each with True or with what it still needs.
    missing: list[str]
    checks: list[str]


def weigh(rules: Iterable[Rule], measure: Measure, case: Case) -> Weighing:
    return weigh_outcomes([(rule, rule.when.reduce(case.known)) for rule in rules], measure, case)


def weigh_outcomes(reduced: Sequence[tuple[Rule, Reduced]], measure: Measure, case: Case) -> Weighing:
    holding = [rule for rule, outcome in reduced if outcome is True]
    pending = [(rule, outcome) for rule, outcome in reduced if not isinstance(outcome, bool)]
    undecided = tuple((outcome, rule.weight) for rule, outcome in pending if rule.weight)
    settled = sum(rule.weight for rule in holding)
    low, high = (settled + bound for bound in bound_sum(undecided, case.known.ranges))
    if vetoes := [rule for rule in holding if rule.veto]:
        return Weighing("avoid", False, low, high, [(rule, True) for rule in vetoes], [], [])

    ceiling = measure.consider_at if any(rule.caution for rule in holding) else high
    least, most = _status(min(low, ceiling), measure), _status(min(high, ceiling), measure)
    status: Status = "needs_information" if least not in ADVISED and most in ADVISED else least
    shown: list[tuple[Rule, Reduced]] = [
        (r, True) for r in holding if status != "not_indicated" or not r.only_if_advised
    ]
    shown.sort(key=lambda entry: (not entry[0].first, -entry[0].weight))
    if status == "not_indicated":
        return Weighing(status, False, low, high, shown, [], [])
    shown += [(rule, left) for rule, left in pending if rule.weight]
    missing = case.to_ask(atom.key for outcome, _ in undecided for atom in atoms(outcome))
    checks = case.to_ask(atom.key for rule, outcome in pending if rule.veto for atom in atoms(outcome))
    return Weighing(status, least != most, low, high, shown, missing, checks)


def _status(total: float, measure: Measure) -> Status:
    if total >= measure.recommend_at:
        return "recommended"
    return "consider" if total >= measure.consider_at else "not_indicated"
