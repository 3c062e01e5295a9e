"""Conditions from their Turtle form."""

from collections.abc import Mapping, Sequence
from functools import reduce
from math import inf
from operator import or_
from typing import NamedTuple

from hsystem.core.limits import CONDITION_COMPARISONS, CONDITION_DEPTH
from hsystem.kg.concepts import KINDS, Concept
from hsystem.kg.conditions import NEARLY, Atom, Between, Condition, Gloss, Is, Junction, Memo, Not
from hsystem.kg.signatures import Signatures
from hsystem.kg.traits import Trait
from hsystem.kg.triples import Node, Triples

MEASURE = "measure:"  # Prefixes the key under which a measure's own outcome is known.
_BOUNDS = ("atLeast", "above", "atMost", "below")
# Of each group a condition can heed only one.
_EXCLUSIVE = (
    ("anyOf", "allOf", "not", "finding"),
    ("anyOf", "allOf", "not", "is", "atLeast", "above"),
    ("anyOf", "allOf", "not", "is", "atMost", "below"),
)


class Compiled(NamedTuple):
    condition: Condition
    keys: tuple[str, ...]  # The findings that it compares.
    mask: int  # Its atoms' bits in a signature.
    gate: int  # As in `Memo`.
    depth: int  # The levels beneath it.
    size: int  # Its atoms, with repeats.


class ConditionCompiler:
    def __init__(self, triples: Triples, concepts: Mapping[str, Concept]) -> None:
        self._concepts = concepts
        self._choice_of = {option: concept.key for concept in concepts.values() for option in concept.options}
        listed = (one for node in triples.all("Background") for one in node.nodes("of"))
        self._background = {node for node in listed if node.name not in concepts}
        self._compiled: dict[Node, Compiled] = {}
        self._local: dict[Node, bool] = {}
        self._path: list[Node] = []
        self.signatures = Signatures()
        self.terms: list[Junction] = []  # The conditions that have a name.

    def compile(self, node: Node) -> Condition:
        return self._visit(node).condition

    def all_of(self, node: Node, name: str) -> Condition:
        return self.described(node, name).condition

    def described(self, node: Node, name: str) -> Compiled:
        """`all_of`, with what the compiler knows of the result."""
        return _junction(False, [self._visit(part) for part in node.nodes(name)])

    def kind(self, key: str) -> str | None:
        return self._concepts[key].kind if key in self._concepts else None

    def is_local(self, node: Node) -> bool:
        """Whether an overlay changed a rule or condition, or any condition inside it."""
        parts = (part for name in ("when", "anyOf", "allOf", "not") for part in node.nodes(name))
        if node not in self._local:
            inside = (part for part in parts if part.name not in self._concepts or not any(map(part.is_a, KINDS)))
            self._local[node] = node.is_local or any(map(self.is_local, inside))
        return self._local[node]

    def _visit(self, node: Node) -> Compiled:
        compiled = self._compiled.get(node)
        if node in self._path or len(self._path) + (compiled.depth if compiled else 0) > CONDITION_DEPTH:
            outermost = node if node in self._path else self._path[0]
            raise outermost.fault(f"is a condition that holds itself, or is over {CONDITION_DEPTH} levels deep")
        if compiled is None:
            self._path.append(node)
            compiled = self._compiled[node] = self._glossed(node, self._compile(node))
            self._path.pop()
            if compiled.size > CONDITION_COMPARISONS:
                raise node.fault(f"is a condition that makes over {CONDITION_COMPARISONS:,} comparisons: simplify it")
        return compiled

    def _glossed(self, node: Node, compiled: Compiled) -> Compiled:
        if node.properties.keys().isdisjoint(("term", "convention")) and node not in self._background:
            return compiled
        term, convention = node.texts("term", required=False), node.texts("convention", required=False)
        gloss, plain = Gloss(term, convention, node in self._background), compiled.condition
        glossed = plain._replace(gloss=gloss) if isinstance(plain, Junction) else Junction(False, (plain,), gloss)
        if term:
            if any(term[key] == other.term[key] for other in self.terms for key in ("en", "zh")):
                raise node.fault("has the term of another condition", "term")
            self.terms.append(glossed)
        return compiled._replace(condition=glossed)

    def _compile(self, node: Node) -> Compiled:
        _check_form(node)
        if (atom := self._named(node)) is None:
            for name in node.properties.keys() & ("anyOf", "allOf"):
                return _junction(name == "anyOf", [self._visit(part) for part in node.nodes(name)])
            if "not" in node.properties:
                part = self._visit(node.node("not"))
                return part._replace(condition=Not(part.condition), gate=0, depth=part.depth + 1)
            atom = self._comparison(node)
        mask = self.signatures.mask(atom)
        return Compiled(atom, (atom.key,), mask, gate=mask, depth=0, size=1)

    def _is_value(self, test: Node, concept: Concept) -> bool:
        if len(test.properties["is"]) > 1:
            return False
        if concept.kind == "Flag":
            return test.string("is") in ("true", "false")
        return test.node("is").name in (concept.options or self._concepts)

    def _named(self, node: Node) -> Atom | None:
        """A flag, an option or a measure stands for the condition that it holds."""
        if node.is_a("Flag"):
            return Is(node.name, True)
        if node.is_a("Option"):
            if node.name not in self._choice_of:
                raise node.fault("is an option of no choice")
            return Is(self._choice_of[node.name], self._concepts[node.name].value)
        return Is(MEASURE + node.name, True) if node.is_a("Measure") else None

    def _comparison(self, node: Node) -> Atom:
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


def _junction(any_part: bool, parts: Sequence[Compiled]) -> Compiled:
    keys, mask, depth, size = dict[str, None](), 0, 0, 0
    for part in parts:
        keys |= dict.fromkeys(part.keys)
        mask, depth, size = mask | part.mask, max(depth, part.depth + 1), size + part.size
    gates = [part.gate for part in parts]
    if any_part:
        gate = reduce(or_, gates, 0) if all(gates) else 0
    else:  # Any part's gate would do; the narrowest rules out most patients.
        gate = min(filter(None, gates), key=int.bit_count, default=0)
    junction = Junction(any_part, tuple(part.condition for part in parts), memo=Memo(mask, gate))
    return Compiled(junction, tuple(keys), mask, gate, depth, size)


def _check_form(node: Node) -> None:
    for group in _EXCLUSIVE:
        if len(names := [name for name in node.properties if name in group]) > 1:
            raise node.fault(f"cannot have hs:{names[-1]} beside hs:{names[0]}", names[-1])
