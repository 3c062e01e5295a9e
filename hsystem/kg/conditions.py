"""Conditions on findings, in three-valued logic.

`reduce` gives True, False, or the condition that is left to find out. An atom is a comparison on one finding.
"""

from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple, TypeVar

from hsystem.core.results import Value
from hsystem.kg.triples import Texts

T = TypeVar("T")

NEARLY = 1e-6  # Turns "above" and "below" into closed bounds.
_MOST_REMEMBERED = 1024  # For each junction.


@dataclass(slots=True)
class Knowledge:
    """A finding is known (`values`), narrowed (`ranges`), `open`, or else counts as not there."""

    values: dict[str, Value]
    open: Container[str]
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    signature: int | None = None  # From `Signatures.sign`. Without it, no memo is used.


class Between(NamedTuple):
    key: str
    low: float
    high: float
    whole: bool
    possible: tuple[float, float]

    def reduce(self, known: Knowledge) -> "Reduced":
        if (value := known.values.get(self.key)) is not None:
            return self.low <= value <= self.high  # type: ignore[operator]
        if self.key in known.ranges:
            low, high = known.ranges[self.key]
            if self.low <= low and high <= self.high:
                return True
            if high < self.low or self.high < low:
                return False
        return self if self.key in known.open else False


class Is(NamedTuple):
    key: str
    value: bool | str

    def reduce(self, known: Knowledge) -> "Reduced":
        if (value := known.values.get(self.key)) is None:
            return self if self.key in known.open else False
        return self.value in value if isinstance(value, list) else value == self.value


class Not(NamedTuple):
    part: "Condition"

    def reduce(self, known: Knowledge) -> "Reduced":
        part = self.part.reduce(known)
        return not part if type(part) is bool else Not(part)


@dataclass(frozen=True, slots=True, eq=False)
class Gloss:
    """What the graph says about a condition. It changes the wording of a plan, and never an outcome."""

    term: Texts  # The name by which it is said.
    convention: Texts  # A cut-off of ours that it rests on.
    is_background: bool  # Its findings are never quoted as the words that decided.


class Grounds(NamedTuple):
    """The findings behind an outcome, and the conventions that it rests on."""

    findings: tuple[str, ...]
    conventions: tuple[Texts, ...]


@dataclass(frozen=True, slots=True, eq=False)
class Memo:
    """How a junction of the graph came out for earlier patients, by the bits of its atoms in their signatures.

    Patients differ endlessly, but those bits come in few patterns. `benchmarks/reasoning.py` gives the saving.
    """

    mask: int
    gate: int  # The junction fails unless one of these bits is set, as most do. 0 if there are no such bits.
    outcomes: "dict[int, Reduced]" = field(default_factory=dict)
    grounds: dict[int, Grounds] = field(default_factory=dict)


def remember(table: dict[int, T], bits: int, answer: T) -> T:
    if len(table) >= _MOST_REMEMBERED:
        table.clear()
    table[bits] = answer
    return answer


class Junction(NamedTuple):
    """Any of the parts, or all of them."""

    any: bool
    parts: tuple["Condition", ...]
    gloss: Gloss | None = None
    memo: Memo | None = None

    @property
    def term(self) -> Texts:
        return self.gloss.term if self.gloss else {}

    @property
    def convention(self) -> Texts:
        return self.gloss.convention if self.gloss else {}

    def reduce(self, known: Knowledge) -> "Reduced":
        memo, signature = self.memo, known.signature
        if memo is None or signature is None:
            return self._reduce(known)
        if memo.gate and not memo.gate & signature:
            return False
        outcome = memo.outcomes.get(bits := signature & memo.mask)
        return remember(memo.outcomes, bits, self._reduce(known)) if outcome is None else outcome

    def _reduce(self, known: Knowledge) -> "Reduced":
        decisive = self.any  # One part with this outcome settles the whole.
        left: list[Condition] = []
        for part in self.parts:
            if (outcome := part.reduce(known)) is decisive:
                return decisive
            if outcome is not True and outcome is not False:
                left += outcome.parts if type(outcome) is Junction and outcome.any is decisive else (outcome,)
        if not left:
            return not decisive
        distinct = tuple(dict.fromkeys(left))
        return Junction(decisive, distinct) if len(distinct) > 1 else distinct[0]


Atom = Between | Is
Condition = Atom | Not | Junction
Reduced = Condition | bool
Weighted = tuple[tuple[Condition, float], ...]
Ranges = tuple[tuple[str, tuple[float, float]], ...]  # `Knowledge.ranges`, as a cache's key.


def atoms(condition: Reduced) -> Iterator[Atom]:
    if isinstance(condition, Atom):
        yield condition
    elif isinstance(condition, Not):
        yield from atoms(condition.part)
    elif isinstance(condition, Junction):
        for part in condition.parts:
            yield from atoms(part)


def bare(condition: Condition) -> Condition:
    """Without the junctions of one part that enclose it."""
    return bare(condition.parts[0]) if isinstance(condition, Junction) and len(condition.parts) == 1 else condition


@lru_cache(maxsize=4096)
def can_hold(condition: Condition, ranges: Ranges = ()) -> bool:
    """Stops at the first way in which it can."""
    tests = list(atoms(condition))
    key, still_open = tests[0].key, {atom.key for atom in tests}
    values = _telling_values([atom for atom in tests if atom.key == key], dict(ranges).get(key))
    outcomes = [condition.reduce(Knowledge({key: value}, still_open)) for value in values]
    return True in outcomes or any(can_hold(left, ranges) for left in outcomes if not isinstance(left, bool))


@lru_cache(maxsize=4096)
def simplified(condition: Condition) -> Condition:
    """Without the parts that add nothing, as "GCS ≤8" does in "GCS ≤8 or GCS ≤13"."""
    if isinstance(condition, Not):
        return Not(simplified(condition.part))
    if not isinstance(condition, Junction):
        return condition
    parts = list(dict.fromkeys(map(simplified, condition.parts)))
    for part in parts[::-1]:
        if others := tuple(other for other in parts if other is not part):
            rest = Junction(condition.any, others)
            if not can_hold(Junction(False, (part, Not(rest)) if condition.any else (rest, Not(part)))):
                parts.remove(part)
    return Junction(condition.any, tuple(parts)) if len(parts) > 1 else parts[0]


def bound_sum(terms: Weighted, ranges: Mapping[str, tuple[float, float]]) -> tuple[float, float]:
    """The least and greatest total weight over every way in which the open findings could turn out."""
    return _bound_sum(terms, tuple(ranges.items())) if terms else (0, 0)


@lru_cache(maxsize=4096)
def _bound_sum(terms: Weighted, ranges: Ranges) -> tuple[float, float]:
    tests = [atom for condition, _ in terms for atom in atoms(condition)]
    key, still_open, totals = tests[0].key, {atom.key for atom in tests}, []
    for value in _telling_values([atom for atom in tests if atom.key == key], dict(ranges).get(key)):
        supposed = Knowledge({key: value}, still_open)
        reduced = [(condition.reduce(supposed), weight) for condition, weight in terms]
        settled = sum(weight for outcome, weight in reduced if outcome is True)
        left = tuple((outcome, weight) for outcome, weight in reduced if not isinstance(outcome, bool))
        totals += [settled + rest for rest in (_bound_sum(left, ranges) if left else (0,))]
    return min(totals), max(totals)


def _telling_values(tests: list[Atom], limits: tuple[float, float] | None) -> list[Value]:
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
