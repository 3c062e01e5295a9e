"""Conditions from their Turtle form."""

from collections import Counter
from collections.abc import Mapping
from functools import reduce
from math import inf
from operator import or_

from hsystem.core.limits import CONDITION_DEPTH
from hsystem.kg.concepts import KINDS, Concept
from hsystem.kg.conditions import NEARLY, Between, Condition, Is, Junction, Memory, Not
from hsystem.kg.traits import Trait
from hsystem.kg.triples import Node, Texts

MEASURE = "measure:"  # Prefixes the key under which a measure's own outcome is known.
_BOUNDS = ("atLeast", "above", "atMost", "below")
# Of each group a condition can heed only one.
_EXCLUSIVE = (
    ("anyOf", "allOf", "not", "finding"),
    ("anyOf", "allOf", "not", "is", "atLeast", "above"),
    ("anyOf", "allOf", "not", "is", "atMost", "below"),
)


class ConditionCompiler:
    def __init__(self, concepts: Mapping[str, Concept]) -> None:
        self._concepts = concepts
        self._choice_of = {option: concept.key for concept in concepts.values() for option in concept.options}
        self._compiled: dict[Node, Condition] = {}
        self._local: dict[Node, bool] = {}
        self._keys: dict[int, tuple[str, ...]] = {}
        self._path: list[Node] = []
        self._levels: Counter[Node] = Counter()  # Beneath each compiled condition.
        self.memory = Memory()
        # By identity, because two equal conditions can rest on different grounds.
        self.conventions: dict[int, Texts] = {}
        self.terms: dict[int, tuple[Condition, Texts]] = {}

    def all_of(self, node: Node, name: str) -> Junction:
        return self._junction(False, node.nodes(name))

    def _junction(self, any_part: bool, nodes: list[Node]) -> Junction:
        parts = tuple(map(self.compile, nodes))
        gates = [self._gate(part) for part in parts]
        if any_part:
            gate = reduce(or_, gates, 0) if all(gates) else 0
        else:
            gate = min(filter(None, gates), key=int.bit_count, default=0)
        return Junction(any_part, parts, reduce(or_, map(self.memory.mask, parts), 0), gate)

    def _gate(self, part: Condition) -> int:
        if isinstance(part, Junction):
            return part.gate
        return 0 if isinstance(part, Not) else self.memory.mask(part)

    def keys(self, condition: Condition) -> tuple[str, ...]:
        """The findings that it tests. Shared conditions are walked once."""
        if isinstance(condition, Not):
            return self.keys(condition.part)
        if not isinstance(condition, Junction):
            return (condition.key,)
        if id(condition) not in self._keys:
            self._keys[id(condition)] = tuple(dict.fromkeys(key for part in condition.parts for key in self.keys(part)))
        return self._keys[id(condition)]

    def kind(self, key: str) -> str | None:
        return self._concepts[key].kind if key in self._concepts else None

    def is_local(self, node: Node) -> bool:
        """Whether an overlay changed a rule or condition, or any condition inside it."""
        parts = (part for name in ("when", "anyOf", "allOf", "not") for part in node.nodes(name))
        if node not in self._local:
            inside = (part for part in parts if part.name not in self._concepts or not any(map(part.is_a, KINDS)))
            self._local[node] = node.is_local or any(map(self.is_local, inside))
        return self._local[node]

    def compile(self, node: Node) -> Condition:
        if node in self._path or len(self._path) + self._levels[node] > CONDITION_DEPTH:
            outermost = node if node in self._path else self._path[0]
            raise outermost.fault(f"is a condition that holds itself, or is over {CONDITION_DEPTH} levels deep")
        for distance, outer in enumerate(reversed(self._path), 1):
            self._levels[outer] = max(self._levels[outer], distance + self._levels[node])
        if node not in self._compiled:
            self._path.append(node)
            condition = self._compiled[node] = self._compile(node)
            self._path.pop()
            self.memory.mask(condition)
            if convention := node.texts("convention", required=False):
                self.conventions[id(condition)] = convention
            if term := node.texts("term", required=False):
                if any(term[key] == other[key] for _, other in self.terms.values() for key in ("en", "zh")):
                    raise node.fault("has the term of another condition", "term")
                self.terms[id(condition)] = condition, term
        return self._compiled[node]

    def _is_value(self, test: Node, concept: Concept) -> bool:
        if len(test.properties["is"]) > 1:
            return False
        if concept.kind == "Flag":
            return test.string("is") in ("true", "false")
        return test.node("is").name in (concept.options or self._concepts)

    def _compile(self, node: Node) -> Condition:
        _check_form(node)
        if node.is_a("Flag"):
            return Is(node.name, True)
        if node.is_a("Option"):
            if node.name not in self._choice_of:
                raise node.fault("is an option of no choice")
            return Is(self._choice_of[node.name], self._concepts[node.name].value)
        if node.is_a("Measure"):
            return Is(MEASURE + node.name, True)
        if "anyOf" in node.properties:
            return self._junction(True, node.nodes("anyOf"))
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
            if concept.kind != ("Choice" if options else "Flag") or not self._is_value(node, concept):
                raise node.fault(f"needs a value that {concept.key} can have", "is")
            return Is(concept.key, options[0].string("value", options[0].name) if options else node.flag("is"))
        bounded = node.properties.keys() & _BOUNDS
        if concept.kind not in ("Quantity", "Score") or not bounded:
            raise node.node("finding").fault("needs hs:is, or if it is a quantity a bound, to make a condition")
        whole = Trait.WHOLE in concept.traits
        step = 1 if whole else NEARLY
        low = max(node.number("atLeast", -inf), node.number("above", -inf) + step, concept.least)
        high = min(node.number("atMost", inf), node.number("below", inf) - step, concept.most)
        return Between(concept.key, low, high, whole, (concept.least, concept.most))


def _check_form(node: Node) -> None:
    for group in _EXCLUSIVE:
        if len(names := [name for name in node.properties if name in group]) > 1:
            raise node.fault(f"cannot have hs:{names[-1]} beside hs:{names[0]}", names[-1])
