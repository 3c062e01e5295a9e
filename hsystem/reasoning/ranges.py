"""The range of each measurement that is missing, yet not wholly unknown."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass

from hsystem.core.results import Finding, Value
from hsystem.findings.state import Findings
from hsystem.kg.conditions import Is, Knowledge, atoms
from hsystem.kg.estimates import RangeRule
from hsystem.kg.graph import KnowledgeGraph
from hsystem.kg.triples import Texts


@dataclass(frozen=True, slots=True)
class Range:
    low: float
    high: float
    findings: tuple[str, ...] = ()  # Those that it rests on.
    conventions: tuple[Texts, ...] = ()


def narrow(
    values: dict[str, Value], graph: KnowledgeGraph, impossible: Container[str], doubted: Container[str]
) -> dict[str, Range]:
    """By a total's parts, then by the words that stand in for it, then by the graph's estimates."""
    found: dict[str, Range] = {}
    limits: dict[str, tuple[float, float]] = {}
    known = Knowledge(values, (), limits)

    def tighten(key: str, bound: Range) -> bool:
        """A bound that the earlier ones rule out is ignored."""
        before = found.get(key) or Range(graph.terminology.concepts[key].least, graph.terminology.concepts[key].most)
        low, high = max(before.low, bound.low), min(before.high, bound.high)
        if low > high or (low, high) == (before.low, before.high):
            return False
        found[key] = Range(low, high, before.findings + bound.findings, before.conventions + bound.conventions)
        limits[key] = low, high
        return True

    for key, bound in _stand_ins(known, graph):
        if key not in known.values and key not in impossible:
            tighten(key, bound)
    estimated: set[tuple[str, bool]] = set()  # Each end of a range takes only its most trusted estimate.
    for estimate in graph.rules.unknowns.estimates:
        key = estimate.key
        if key not in known.values and key not in impossible and not (estimate.reassuring and key in doubted):
            for upper, bound in _ends(estimate, known, graph):
                if (key, upper) not in estimated and tighten(key, bound):
                    estimated.add((key, upper))
    return found


def between_readings(found: Mapping[str, Finding]) -> dict[str, Range]:
    """Values that cannot be put in order: the plan decides what they all call for, and asks about the rest."""
    ranges = {}
    for key, finding in found.items():
        if finding.doubt == "order" and not isinstance(finding.value, bool):
            values = (finding.value, *(other.value for other in finding.others))
            if numbers := [value for value in values if isinstance(value, int | float)]:
                ranges[key] = Range(min(numbers), max(numbers), (key,))
    return ranges


def run_on(values: dict[str, Value], findings: Findings, graph: KnowledgeGraph) -> dict[str, Range]:
    """Bring each length of time in `values` up to the newest document. One that is unknown is at least that long."""
    ranges = {}
    for key, hours in findings.hours_since.items():
        if not isinstance(stated := values.get(key), int | float):
            ranges[key] = Range(hours, graph.terminology.concepts[key].most)
        elif findings.found[key].origin != "user":
            values[key] = stated + hours
    return ranges


def _stand_ins(known: Knowledge, graph: KnowledgeGraph) -> Iterator[tuple[str, Range]]:
    for condition, narrowed in graph.rules.unknowns.stand_ins:
        if (total := graph.terminology.concepts[narrowed.key]).kind == "Score":
            continue
        if len(parts := _numbers(total.parts, known)) > 1:
            low = sum(parts.get(key, graph.terminology.concepts[key].least) for key in total.parts)
            high = sum(parts.get(key, graph.terminology.concepts[key].most) for key in total.parts)
            yield total.key, Range(low, high, tuple(parts))
        if isinstance(condition, Is) and condition.reduce(known) is True:
            yield total.key, Range(narrowed.low, narrowed.high, (condition.key,))


def _ends(estimate: RangeRule, known: Knowledge, graph: KnowledgeGraph) -> Iterator[tuple[bool, Range]]:
    """Each end that it gives, and whether that is the upper one."""
    if len(numbers := _numbers(estimate.inputs, known)) < len(estimate.inputs) or not estimate.when.reduce(known):
        return
    concept, holding = (
        graph.terminology.concepts[estimate.key],
        (test for test in atoms(estimate.when) if test.reduce(known)),
    )
    grounds = (*numbers, *(test.key for test in holding)), (estimate.convention,) if estimate.convention else ()
    if estimate.low:
        yield False, Range(round(estimate.low.value(numbers), 1), concept.most, *grounds)
    if estimate.high:
        yield True, Range(concept.least, round(estimate.high.value(numbers), 1), *grounds)


def _numbers(keys: tuple[str, ...], known: Knowledge) -> Mapping[str, float]:
    return {key: value for key in keys if isinstance(value := known.values.get(key), int | float)}
