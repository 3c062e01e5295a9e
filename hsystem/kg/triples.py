"""Turtle files as nodes with typed properties, for the compilers in this package."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import pyoxigraph

from hsystem.core.errors import GraphError

Texts = dict[str, str]  # By language.


class Node:
    """Properties go by local name: `weight` is hs:weight, `prefLabel` is skos:prefLabel."""

    def __init__(self, identifier: str) -> None:
        self.identifier = identifier
        self.name = _local_name(identifier)
        self.properties: dict[str, list[Node | pyoxigraph.Literal]] = {}

    def fault(self, problem: str) -> GraphError:
        return GraphError(f"{self.identifier} {problem}")

    def is_a(self, kind: str) -> bool:
        return any(node.name == kind for node in self.nodes("type"))

    def nodes(self, name: str) -> list["Node"]:
        return [value for value in self.properties.get(name, ()) if isinstance(value, Node)]

    def node(self, name: str) -> "Node":
        if len(found := self.nodes(name)) != 1:
            raise self.fault(f"needs exactly one {name}")
        return found[0]

    def literals(self, name: str) -> list[pyoxigraph.Literal]:
        return [value for value in self.properties.get(name, ()) if not isinstance(value, Node)]

    def strings(self, name: str) -> list[str]:
        return [literal.value for literal in self.literals(name)]

    def string(self, name: str, default: str | None = None) -> str:
        if found := self.strings(name):
            return found[0]
        if default is None:
            raise self.fault(f"needs a {name}")
        return default

    def number(self, name: str, default: float | None = None) -> float:
        try:
            return float(self.string(name, None if default is None else str(default)))
        except ValueError:
            raise self.fault(f"needs a number as its {name}") from None

    def flag(self, name: str) -> bool:
        return self.string(name, "") == "true"

    def texts(self, name: str, required: bool = True) -> Texts:
        texts = {literal.language or "": literal.value for literal in self.literals(name)}
        if (texts or required) and not texts.keys() >= {"en", "zh"}:
            raise self.fault(f"needs a {name} in both en and zh")
        return texts


class Triples:
    def __init__(self, paths: Iterable[Path]) -> None:
        self._nodes: dict[object, Node] = {}
        self._kinds: dict[str, list[Node]] = defaultdict(list)
        for path in paths:
            try:
                self._add(pyoxigraph.parse(path=path, format=pyoxigraph.RdfFormat.TURTLE))
            except SyntaxError as error:
                raise GraphError(f"{path}: {error.msg}") from None

    def _add(self, triples: Iterable[pyoxigraph.Quad]) -> None:
        for triple in triples:
            subject, name, value = self._node(triple.subject), _local_name(triple.predicate.value), triple.object
            target = value if isinstance(value, pyoxigraph.Literal) else self._node(value)
            subject.properties.setdefault(name, []).append(target)
            if name == "type" and isinstance(target, Node):
                self._kinds[target.name].append(subject)

    def _node(self, term: object) -> Node:
        if term not in self._nodes:
            self._nodes[term] = Node(str(term))
        return self._nodes[term]

    def all(self, *kinds: str) -> list[Node]:
        return [node for kind in kinds for node in self._kinds[kind]]


def _local_name(identifier: str) -> str:
    return identifier.rstrip(">").rpartition("#")[2].rpartition(":")[2]
