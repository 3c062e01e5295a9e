"""Bounds on a measurement that the note does not give, from what it does say."""

from collections.abc import Mapping
from typing import NamedTuple

from hsystem.kg.concepts import Concept
from hsystem.kg.condition_compiler import ConditionCompiler
from hsystem.kg.conditions import Condition
from hsystem.kg.formulas import Formula, compile_formula
from hsystem.kg.triples import Node, Texts, Triples, ranked


class RangeRule(NamedTuple):
    key: str
    when: Condition
    low: Formula | None
    high: Formula | None
    inputs: tuple[str, ...]  # Of both formulas.
    convention: Texts
    reassuring: bool  # It must not settle a value that is in doubt.


def compile_estimates(
    triples: Triples, conditions: ConditionCompiler, concepts: Mapping[str, Concept]
) -> list[RangeRule]:
    """The most trusted first."""
    quantities = {key for key, concept in concepts.items() if concept.kind == "Quantity"}
    return [_estimate(node, conditions, quantities) for node in ranked(triples.all("Estimate"))]


def _estimate(node: Node, conditions: ConditionCompiler, quantities: set[str]) -> RangeRule:
    if (measurement := node.node("of")).name not in quantities:
        raise measurement.fault("is estimated, but is not a quantity")
    low, high = (
        compile_formula(node.node(end), quantities) if end in node.properties else None for end in ("lower", "upper")
    )
    inputs = tuple(dict.fromkeys(key for formula in (low, high) if formula for key in formula.inputs))
    when = conditions.all_of(node, "when")
    convention = node.texts("convention", required=False)
    return RangeRule(measurement.name, when, low, high, inputs, convention, node.flag("reassuring"))
