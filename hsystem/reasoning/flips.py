"""The nearest change in one measurement that would turn a major decision."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from hsystem.core.results import ADVISED, Flip, Status
from hsystem.kg.conditions import NEARLY, Between, Knowledge, atoms
from hsystem.kg.weights import Measure, Rule
from hsystem.reasoning.case import Case
from hsystem.reasoning.weighing import weigh_outcomes
from hsystem.reasoning.wording import Wording


def nearest_flip(measure: Measure, rules: Sequence[Rule], status: Status, case: Case, wording: Wording) -> Flip | None:
    """Nearest in proportion to the value, so that millilitres and GCS points can be compared."""
    deciding = [rule for rule in rules if rule.weight or rule.veto]
    flips = [flip for key in measure.measurements for flip in _flips(key, measure, deciding, status, case)]
    if not flips:
        return None
    _, change, value, flipped = min(flips, key=lambda flip: flip[0])
    text = wording.phrase("flip", change=wording.condition(change), status=wording.phrase(f"would_{flipped}"))
    return Flip(finding=change.key, value=round(value, 3), status=flipped, text=text)


def _flips(
    key: str, measure: Measure, rules: Sequence[Rule], status: Status, case: Case
) -> Iterator[tuple[float, Between, float, Status]]:
    now, concept = case.known.values.get(key), case.graph.concepts[key]
    if not isinstance(now, int | float) or "constant" in concept.traits or concept.follows:
        return
    others = {name: value for name, value in case.known.values.items() if name != key}
    without = Knowledge(others, case.open | {key}, case.known.ranges)
    left = [(rule, rule.when.reduce(without)) for rule in rules]
    tests = [atom for _, outcome in left for atom in atoms(outcome) if isinstance(atom, Between) and atom.key == key]
    step = 1 if "whole" in concept.traits else NEARLY
    edges = {edge for test in tests for edge in (test.low - step, test.low, test.high, test.high + step)}
    for value in sorted(filter(concept.allows, edges), key=lambda edge: abs(edge - now)):
        supposed = Knowledge({key: value}, without.open, without.ranges)
        outcomes = [
            (rule, outcome if isinstance(outcome, bool) else outcome.reduce(supposed)) for rule, outcome in left
        ]
        flipped = weigh_outcomes(outcomes, measure, case).status
        if flipped != "needs_information" and (flipped in ADVISED) != (status in ADVISED):
            low, high = (value, concept.most) if value > now else (concept.least, value)
            yield abs(value - now) / max(value, now), replace(tests[0], low=low, high=high), value, flipped
            return
