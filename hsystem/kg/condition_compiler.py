"""Conditions from their Turtle form."""

from collections.abc import Mapping
from math import inf

from hsystem.kg.concepts import Concept
from hsystem.kg.conditions import NEARLY, Between, Condition, Is, Junction, Not
from hsystem.kg.triples import Node, Texts

MEASURE = "measure:"  # Prefixes the key under which a measure's own outcome is known.


class ConditionCompiler:
    def __init__(self, concepts: Mapping[str, Concept]) -> None:
        self._concepts = concepts
        self._choice_of = {option: concept.key for concept in concepts.values() for option in concept.options}
        self._compiled: dict[Node, Condition] = {}
        # By identity, because two equal conditions can rest on different grounds.
        self.conventions: dict[int, Texts] = {}

    def all_of(self, node: Node, name: str) -> Condition:
        return Junction(False, tuple(map(self.compile, node.nodes(name))))

    def compile(self, node: Node) -> Condition:
        if node not in self._compiled:
            condition = self._compiled[node] = self._compile(node)
            if convention := node.texts("convention", required=False):
                self.conventions[id(condition)] = convention
        return self._compiled[node]

    def _compile(self, node: Node) -> Condition:
        if node.is_a("Flag"):
            return Is(node.name, True)
        if node.is_a("Option"):
            return Is(self._choice_of[node.name], self._concepts[node.name].value)
        if node.is_a("Measure"):
            return Is(MEASURE + node.name, True)
        if "anyOf" in node.properties:
            return Junction(True, tuple(map(self.compile, node.nodes("anyOf"))))
        if "allOf" in node.properties:
            return self.all_of(node, "allOf")
        if "not" in node.properties:
            return Not(self.compile(node.node("not")))
        if "finding" not in node.properties:
            raise node.fault("is used as a condition, but is not one")
        if (concept := self._concepts.get(node.node("finding").name)) is None:
            raise node.node("finding").fault("is not a finding")
        if "is" in node.properties:
            options = node.nodes("is")
            return Is(concept.key, self._concepts[options[0].name].value if options else node.flag("is"))
        whole = "whole" in concept.traits
        step = 1 if whole else NEARLY
        low = max(node.number("atLeast", -inf), node.number("above", -inf) + step, concept.least)
        high = min(node.number("atMost", inf), node.number("below", inf) - step, concept.most)
        return Between(concept.key, low, high, whole)
