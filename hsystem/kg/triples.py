"""Triples as nodes with typed properties, for the compilers in this package."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import inf

import pyoxigraph

from hsystem.core.errors import GraphError

Texts = dict[str, str]  # By language.


class NodeFault(GraphError):
    """Knows its node and property, so that the line of an overlay can be found."""

    identifier = name = ""


class Node:
    """Properties go by local name: `weight` is hs:weight, `prefLabel` is skos:prefLabel."""

    __slots__ = ("identifier", "is_local", "kinds", "name", "properties")

    def __init__(self, identifier: str) -> None:
        self.identifier = identifier
        self.name = local_name(identifier)
        self.is_local = False
        self.kinds: tuple[str, ...] = ()
        self.properties: dict[str, list[Node | pyoxigraph.Literal]] = {}

    def fault(self, problem: str, name: str = "") -> NodeFault:
        """`name` is the property at fault."""
        fault = NodeFault(f"{'[ … ]' if self.identifier.startswith('_:') else self.identifier} {problem}")
        fault.identifier, fault.name = self.identifier, name
        return fault

    def is_a(self, kind: str) -> bool:
        return kind in self.kinds

    def nodes(self, name: str) -> list["Node"]:
        values = self.properties.get(name)
        return [value for value in values if isinstance(value, Node)] if values else []

    def node(self, name: str) -> "Node":
        if len(found := self.nodes(name)) != 1:
            raise self.fault(f"needs exactly one {name}", name)
        return found[0]

    def literals(self, name: str) -> list[pyoxigraph.Literal]:
        values = self.properties.get(name)
        return [value for value in values if not isinstance(value, Node)] if values else []

    def strings(self, name: str) -> list[str]:
        return [literal.value for literal in self.literals(name)] if name in self.properties else []

    def string(self, name: str, default: str | None = None) -> str:
        for value in self.properties.get(name, ()):
            if not isinstance(value, Node):
                return value.value
        if default is None:
            raise self.fault(f"needs a {name}")
        return default

    def among(self, name: str, allowed: Sequence[str]) -> list[str]:
        """The strings of a property that takes only certain words."""
        for word in (words := self.strings(name)):
            if word not in allowed:
                raise self.fault(f'has an unknown {name}, "{word}": use one of {", ".join(allowed)}', name)
        return words

    def one_of(self, name: str, allowed: Sequence[str], default: str | None = None) -> str:
        if len(self.among(name, allowed)) > 1:
            raise self.fault(f"needs exactly one {name}", name)
        return self.string(name, default)

    def number(self, name: str, default: float | None = None) -> float:
        if default is not None and name not in self.properties:
            return float(default)
        try:
            return float(self.string(name, None if default is None else str(default)))
        except ValueError:
            raise self.fault(f"needs a number as its {name}", name) from None

    def flag(self, name: str) -> bool:
        return name in self.properties and self.string(name, "") == "true"

    def texts(self, name: str, required: bool = True) -> Texts:
        if not required and name not in self.properties:
            return {}
        texts = {literal.language or "": literal.value for literal in self.literals(name)}
        if (texts or required) and not ("en" in texts and "zh" in texts):
            raise self.fault(f"needs a {name} in both en and zh", name)
        return texts


class _Nodes(dict[object, Node]):
    def __missing__(self, term: object) -> Node:
        node = self[term] = Node(str(term))
        return node


class Triples:
    def __init__(self, quads: Iterable[pyoxigraph.Quad], local: Iterable[object] = ()) -> None:
        nodes, self._kinds = _Nodes(), defaultdict[str, dict[Node, None]](dict)
        for quad in quads:
            subject, name, value = nodes[quad.subject], local_name(quad.predicate.value), quad.object
            target = value if isinstance(value, pyoxigraph.Literal) else nodes[value]
            subject.properties.setdefault(name, []).append(target)
            if name == "type" and isinstance(target, Node):
                subject.kinds += (target.name,)
                self._kinds[target.name][subject] = None
        for term in local:
            nodes[term].is_local = True

    def all(self, *kinds: str) -> list[Node]:
        return [node for kind in kinds for node in self._kinds[kind] if not node.flag("disabled")]


def ranked(nodes: list[Node]) -> list[Node]:
    return sorted(nodes, key=lambda node: node.number("rank", inf))


@lru_cache(maxsize=256)
def local_name(identifier: str) -> str:
    return identifier.rstrip(">").rpartition("#")[2].rpartition(":")[2]
