"""The nearest change in one measurement that would turn a major decision."""

from functools import lru_cache

from hsystem.core.results import ADVISED, Flip, Status
from hsystem.kg.concepts import Concept
from hsystem.kg.conditions import NEARLY, Between, Knowledge, Ranges, atoms
from hsystem.kg.traits import Trait
from hsystem.kg.weights import Measure
from hsystem.reasoning.case import Case
from hsystem.reasoning.weighing import Outcomes, outcomes_of, weigh_outcomes
from hsystem.reasoning.wording import Wording


def nearest_flip(measure: Measure, status: Status, case: Case, wording: Wording) -> Flip | None:
    """Nearest in proportion to the value, so that millilitres and GCS points can be compared."""
    flips = []
    for key in measure.measurements:
        now, concept = case.known.values.get(key), case.graph.terminology.concepts[key]
        if isinstance(now, int | float) and Trait.CONSTANT not in concept.traits and not concept.follows:
            left, ranges = outcomes_of(measure.deciding[case.scope], case.without(key))
            edges = _edges(concept, left, measure, ranges)
            if turning := [edge for edge in edges if (edge[1] in ADVISED) != (status in ADVISED)]:
                value, flipped = min(turning, key=lambda edge: abs(edge[0] - now))
                flips.append((abs(value - now) / max(value, now), concept, value, value > now, flipped))
    if not flips:
        return None
    _, concept, value, rises, flipped = min(flips, key=lambda flip: flip[0])
    low, high = (value, concept.most) if rises else (concept.least, value)
    change = Between(concept.key, low, high, Trait.WHOLE in concept.traits, (concept.least, concept.most))
    text = wording.phrase("flip", change=wording.condition(change), status=wording.phrase(f"would_{flipped}"))
    return Flip(finding=concept.key, value=round(value, 3), status=flipped, text=text)


@lru_cache(maxsize=4096)
def _edges(concept: Concept, left: Outcomes, measure: Measure, ranges: Ranges) -> tuple[tuple[float, Status], ...]:
    """The settled status on each side of every cut-off that the rules still hold for a measurement."""
    tests = [atom for _, outcome in left for atom in atoms(outcome)]
    step, still_open, edges = 1 if Trait.WHOLE in concept.traits else NEARLY, {test.key for test in tests}, []
    own = (test for test in tests if isinstance(test, Between) and test.key == concept.key)
    for value in sorted({edge for t in own for edge in (t.low - step, t.low, t.high, t.high + step)}):
        supposed = Knowledge({concept.key: value}, still_open, dict(ranges))
        outcomes = tuple((rule, one if isinstance(one, bool) else one.reduce(supposed)) for rule, one in left)
        if (
            concept.allows(value)
            and (status := weigh_outcomes(outcomes, measure, ranges).status) != "needs_information"
        ):
            edges.append((value, status))
    return tuple(edges)
