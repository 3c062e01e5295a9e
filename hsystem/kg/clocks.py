"""Time targets, and the events that start and stop them."""

from datetime import timedelta
from typing import NamedTuple

from hsystem.core.results import Source
from hsystem.kg.condition_compiler import ConditionCompiler
from hsystem.kg.conditions import Between, Condition, bare
from hsystem.kg.phrases import is_for, names
from hsystem.kg.triples import Node, Texts, Triples, ranked
from hsystem.kg.weights import cite

_READERS = ("onset", "arrival", "scan")
_LONGEST_HOURS = 24 * 365


class Event(NamedTuple):
    """It has one of `read_as`, `done_by` and `reaches`."""

    label: Texts
    read_as: str
    done_by: frozenset[str]
    reaches: Between | None


class Target(NamedTuple):
    key: str
    label: Texts
    measure: str
    when: Condition
    at_first: Between | None  # What a finding's first value must have been.
    start: Event
    end: Event
    within: timedelta
    to_end_of_day: bool
    source: Source


def compile_trends(triples: Triples) -> list[str]:
    followed = [node for node in triples.all("Quantity") if "trend" in node.properties]
    return [node.name for node in sorted(followed, key=lambda node: node.number("trend"))]


def compile_clocks(triples: Triples, conditions: ConditionCompiler, profile: str) -> list[Target]:
    return [_target(node, conditions, profile) for node in ranked(triples.all("Clock")) if is_for(node, profile)]


def _target(node: Node, conditions: ConditionCompiler, profile: str) -> Target:
    if not 0 < (hours := node.number("withinHours")) <= _LONGEST_HOURS:
        raise node.fault(f"needs a withinHours above 0, and at most {_LONGEST_HOURS}")
    if not node.node("measure").is_a("Measure"):
        raise node.fault("needs a measure of the graph")
    return Target(
        key=node.name,
        label=node.texts("prefLabel"),
        measure=node.node("measure").name,
        when=conditions.all_of(node, "when"),
        at_first=_range(node, "atFirst", conditions),
        start=_event(node.node("from"), conditions),
        end=_event(node.node("until"), conditions),
        within=timedelta(hours=hours),
        to_end_of_day=node.flag("toEndOfDay"),
        source=cite(node.node("statement"), profile),
    )


def _event(node: Node, conditions: ConditionCompiler) -> Event:
    reader, done_by = node.string("readAs", ""), frozenset(names(node, "doneBy"))
    reaches = _range(node, "reaches", conditions)
    if (reader in _READERS) + bool(done_by) + bool(reaches) != 1 or not all(map(conditions.kind, done_by)):
        raise node.fault(f"needs one of: concepts as its doneBy, a reaches, or a readAs of {', '.join(_READERS)}")
    return Event(node.texts("prefLabel"), reader, done_by, reaches)


def _range(node: Node, name: str, conditions: ConditionCompiler) -> Between | None:
    if name not in node.properties:
        return None
    if not isinstance(found := bare(conditions.compile(node.node(name))), Between):
        raise node.fault(f"needs a range of one quantity as its {name}", name)
    return found
