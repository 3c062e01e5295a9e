"""Conditions on findings, in three-valued logic."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from hsystem.core.results import Value

NEARLY = 1e-6  # Turns "above" and "below" into closed bounds.


@dataclass(slots=True)
class Knowledge:
    """A finding is known (`values`), narrowed (`ranges`), `open`, or else counts as not there."""

    values: dict[str, Value]
    open: Container[str]
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Between:
    key: str
    low: float
    high: float
    whole: bool
    possible: tuple[float, float]

    def reduce(self, known: Knowledge) -> "Reduced":
        if isinstance(value := known.values.get(self.key), int | float):
            return self.low <= value <= self.high
        if self.key in known.ranges:
            low, high = known.ranges[self.key]
            if self.low <= low and high <= self.high:
                return True
            if high < self.low or self.high < low:
                return False
        return self if self.key in known.open else False


@dataclass(frozen=True, slots=True)
class Is:
    key: str
    value: bool | str

    def reduce(self, known: Knowledge) -> "Reduced":
        if (value := known.values.get(self.key)) is None:
            return self if self.key in known.open else False
        return self.value in value if isinstance(value, list) else value == self.value


@dataclass(frozen=True, slots=True)
class Not:
    part: "Condition"

    def reduce(self, known: Knowledge) -> "Reduced":
        part = self.part.reduce(known)
        return not part if isinstance(part, bool) else Not(part)


@dataclass(frozen=True, slots=True)
class Junction:
    """Any of the parts, or all of them."""

    any: bool
    parts: tuple["Condition", ...]

    def reduce(self, known: Knowledge) -> "Reduced":
        """True, false, or what is left to find out."""
        left: list[Condition] = []
        for part in self.parts:
            reduced = part.reduce(known)
            if reduced is self.any:
                return self.any
            if not isinstance(reduced, bool):
                same_kind = isinstance(reduced, Junction) and reduced.any == self.any
                left += reduced.parts if same_kind and isinstance(reduced, Junction) else [reduced]
        if not left:
            return not self.any
        left = list(dict.fromkeys(left))
        return left[0] if len(left) == 1 else Junction(self.any, tuple(left))


Condition = Between | Is | Not | Junction
Reduced = Condition | bool
Weighted = tuple[tuple[Condition, float], ...]


def atoms(condition: Reduced) -> Iterator[Between | Is]:
    if isinstance(condition, Between | Is):
        yield condition
    elif isinstance(condition, Not):
        yield from atoms(condition.part)
    elif isinstance(condition, Junction):
        for part in condition.parts:
            yield from atoms(part)


def grounds(condition: Condition, known: Knowledge) -> Iterator[Condition]:
    """The parts of a condition, itself included, that agree with how it came out."""
    yield condition
    if isinstance(condition, Not):
        yield from grounds(condition.part, known)
    elif isinstance(condition, Junction):
        outcome = condition.reduce(known)
        for part in condition.parts:
            reduced = part.reduce(known)
            if reduced is outcome or (not isinstance(outcome, bool) and reduced is not False):
                yield from grounds(part, known)


def bound_sum(terms: Weighted, ranges: Mapping[str, tuple[float, float]]) -> tuple[float, float]:
    """The least and greatest total weight over every way in which the open findings could turn out."""
    return _bound_sum(terms, tuple(ranges.items())) if terms else (0, 0)


@lru_cache(maxsize=4096)
def _bound_sum(terms: Weighted, ranges: tuple[tuple[str, tuple[float, float]], ...]) -> tuple[float, float]:
    tests = [atom for condition, _ in terms for atom in atoms(condition)]
    key, still_open, totals = tests[0].key, {atom.key for atom in tests}, []
    for value in _telling_values([atom for atom in tests if atom.key == key], dict(ranges).get(key)):
        supposed = Knowledge({key: value}, still_open)
        reduced = [(condition.reduce(supposed), weight) for condition, weight in terms]
        settled = sum(weight for outcome, weight in reduced if outcome is True)
        left = tuple((outcome, weight) for outcome, weight in reduced if not isinstance(outcome, bool))
        totals += [settled + rest for rest in (_bound_sum(left, ranges) if left else (0,))]
    return min(totals), max(totals)


def _telling_values(tests: list[Between | Is], limits: tuple[float, float] | None) -> list[Value]:
    """One value for each way in which the tests on a finding can come out."""
    candidates: list[Value] = [False, True, "unstated"] if isinstance(tests[0], Is) else []
    for test in tests:
        if isinstance(test, Is):
            candidates.append(test.value)
        else:
            step = 1 if test.whole else NEARLY
            least, most = limits or test.possible
            edges = (least, test.low - step, test.low, test.high, test.high + step)
            candidates += [edge for edge in edges if least <= edge <= most]
    supposed = (Knowledge({tests[0].key: value}, ()) for value in candidates)
    return list({tuple(test.reduce(one) for test in tests): one.values[tests[0].key] for one in supposed}.values())
