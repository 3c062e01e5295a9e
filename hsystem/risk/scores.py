"""Scores, as a range over whatever is unknown. Notes and the rows of a table go through the same code."""

from collections.abc import Container, Iterable, Mapping
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

from hsystem.core.results import Value
from hsystem.kg.conditions import Condition, Junction, Knowledge, Not, Ranges, Reduced, Weighted, atoms, bound_sum
from hsystem.kg.formulas import Formula
from hsystem.kg.graph import KnowledgeGraph
from hsystem.kg.scores import ChartRow, Checklist, Scorecard


class Tally(NamedTuple):
    low: float
    high: float
    missing: tuple[str, ...]
    rows: tuple["Tally", ...] = ()


def score_row(values: Mapping[str, Any], graph: KnowledgeGraph, names: Iterable[str] | None = None) -> dict[str, Tally]:
    """Score one row of a table, by finding key and in the graph's units. None and NaN are unknown."""
    known: dict[str, Value] = {}
    for key, value in values.items():
        if (concept := graph.terminology.concepts.get(key)) and value is not None and value == value:
            known[key] = {"Flag": bool, "Quantity": float}.get(concept.kind, lambda same: same)(value)
    scorer = Scorer(known, graph)
    return {name: scorer.tally(name) for name in (graph.rules.scores if names is None else names)}


class Scorer:
    """Unlike a rule, a score takes no silence for a no, and lets only its own estimates stand in for an input."""

    def __init__(self, values: Mapping[str, Value], graph: KnowledgeGraph, doubted: Container[str] = ()) -> None:
        self._graph, self._doubted, self._tallies = graph, doubted, dict[str, Tally]()
        self._values = {key: value for key, value in values.items() if key not in graph.rules.scores}
        self._ranges: dict[str, tuple[float, float]] = {}
        for key, value in values.items():
            if isinstance(value, bool):
                self._infer(key, value)
        self._stated = Knowledge(self._values, ())
        for estimate in graph.rules.unknowns.score_estimates:
            numbers = {key: one for key in estimate.inputs if isinstance(one := values.get(key), int | float)}
            if len(numbers) == len(estimate.inputs) and estimate.low and estimate.high:
                self._ranges[estimate.key] = estimate.low.value(numbers), estimate.high.value(numbers)

    def _infer(self, key: str, present: bool) -> None:
        """Cirrhosis is liver disease, and no liver disease is no cirrhosis. Ascites has a grade above 0."""
        graph = self._graph
        for other in graph.terminology.concepts[key].ancestors if present else graph.terminology.narrower.get(key, ()):
            if other not in self._doubted:
                self._values.setdefault(other, present)
        if (
            (grade := graph.terminology.grade_of.get(key))
            and not grade.options
            and (present or grade.key not in self._ranges)
        ):
            self._ranges[grade.key] = (1, grade.most) if present else (0, 0)

    def tally(self, name: str) -> Tally:
        if name not in self._tallies:
            score = self._graph.rules.scores[name]
            used = {other: self.tally(other) for other in score.uses}
            known = self._knowledge(score)
            rows = tuple(self._highest(row, known) if row.tiered else self._sum(row, known) for row in score.rows)
            if score.formula:
                low, high, missing, _ = self._formula(score.formula, score.turns_at, known)
            else:
                low, high = round(sum(row.low for row in rows), 6), round(sum(row.high for row in rows), 6)
                missing = tuple(key for row in rows for key in row.missing)
            low, high = self._as_stated(score, low, high)
            needed = (own for key in missing for own in (used[key].missing if key in used else (key,)))
            self._ranges[name] = low, high
            self._tallies[name] = Tally(low, high, tuple(dict.fromkeys(needed)) if low < high else (), rows)
        return self._tallies[name]

    def meets(self, criterion: Checklist) -> Reduced:
        return criterion.when.reduce(self._knowledge(criterion))

    def _knowledge(self, card: Scorecard | Checklist) -> Knowledge:
        silent = {
            key
            for when, keys in card.silences
            if when.reduce(self._stated) is True
            for key in keys
            if key not in self._doubted
        }
        return Knowledge(self._values, set(card.inputs) - silent | self._ranges.keys(), self._ranges)

    def _sum(self, row: ChartRow, known: Knowledge) -> Tally:
        reduced = [(when.reduce(known), points) for when, points in row.items]
        settled = sum(points for left, points in reduced if left is True)
        pending = tuple((left, points) for left, points in reduced if not isinstance(left, bool))
        return _bound(pending, settled, self._row_ranges(row)) if pending else Tally(settled, settled, ())

    def _highest(self, row: ChartRow, known: Knowledge) -> Tally:
        pending: list[tuple[Condition, float]] = []
        floor = 0.0
        for when, points in row.items:
            if (left := when.reduce(known)) is True:
                floor = points
                break
            if left is not False:
                pending.append((left, points))
        if not pending:
            return Tally(floor, floor, ())
        return _bound_tiers(tuple(pending), floor, self._row_ranges(row))

    def _row_ranges(self, row: ChartRow) -> Ranges:
        return tuple((key, self._ranges[key]) for key in row.inputs if key in self._ranges)

    def _formula(self, formula: Formula, turns_at: Iterable[tuple[str, float]], known: Knowledge) -> Tally:
        """A formula's bounds lie at those of its inputs, or where it turns between them."""
        limits = [self._limits(key, known) for key in formula.inputs]
        for key, ends in zip(formula.inputs, limits, strict=True):
            ends |= {value for turning, value in turns_at if turning == key and min(ends) < value < max(ends)}
        totals = [formula.value(dict(zip(formula.inputs, corner, strict=True))) for corner in product(*limits)]
        missing = tuple(key for key, ends in zip(formula.inputs, limits, strict=True) if len(ends) > 1)
        return Tally(min(totals), max(totals), missing)

    def _limits(self, key: str, known: Knowledge) -> set[float]:
        if isinstance(value := self._values.get(key), int | float):
            return {value}
        if (concept := self._graph.terminology.concepts[key]).kind == "Flag":
            return {0, 1} if key in known.open else {0}
        return set(self._ranges.get(key, (concept.least, concept.most)))

    def _as_stated(self, score: Scorecard, low: float, high: float) -> tuple[float, float]:
        """A total or a class that the note gives narrows the range, unless the inputs rule it out."""
        stated = [
            (narrowed.low, narrowed.high)
            for when, narrowed in self._graph.rules.unknowns.stand_ins
            if narrowed.key == score.key and when.reduce(self._stated) is True
        ]
        if isinstance(total := self._values.get(score.stated_as), int | float):
            stated.append((total, total))
        for least, most in stated:
            if max(low, least) <= min(high, most):
                low, high = max(low, least), min(high, most)
        return low, high


@lru_cache(maxsize=1024)
def _bound_tiers(tiers: Weighted, floor: float, ranges: Ranges) -> Tally:
    exclusive = tuple(
        (Junction(False, (left, *(Not(higher) for higher, _ in tiers[:at]))), points - floor)
        for at, (left, points) in enumerate(tiers)
    )
    return _bound(exclusive, floor, ranges)


@lru_cache(maxsize=1024)
def _bound(terms: Weighted, floor: float, ranges: Ranges) -> Tally:
    low, high = bound_sum(terms, dict(ranges))
    missing = tuple(dict.fromkeys(atom.key for left, _ in terms for atom in atoms(left)))
    return Tally(round(floor + low, 6), round(floor + high, 6), missing if low < high else ())
