"""The first layer: concepts, their labels and their units."""

from dataclasses import dataclass
from math import inf
from typing import NamedTuple

from hsystem.kg.traits import INHERITED, Trait
from hsystem.kg.triples import Node, Texts, Triples

KINDS = ("Quantity", "Flag", "Choice", "Option", "Time", "Term", "Score")
_TRAITS = {trait.value: trait for trait in Trait}
NONE = "none"  # The lowest option of a choice that grades a flag.


class Scale(NamedTuple):
    unit: str
    factor: float
    offset: float
    bare_from: float
    bare_to: float
    bare_in: str


@dataclass(frozen=True, slots=True, eq=False)
class Concept:
    """Quantities, flags, choices and times are findings; an option is a choice's value; a term is only recognised."""

    key: str
    kind: str
    label: Texts
    names: tuple[str, ...]  # Safe to look for anywhere in a note.
    stems: tuple[str, ...]  # Meaningful only inside a mention.
    ancestors: tuple[str, ...]
    lineage: frozenset[str]  # Its key and theirs.
    mentioned_as: frozenset[str]
    default_for: frozenset[str]
    traits: frozenset[Trait]
    value: str
    options: tuple[str, ...]
    icd10: str
    loinc: str
    atc: str
    recorded_as: str
    parts: tuple[str, ...]
    follows: tuple[str, ...]  # Findings whose correction makes this one stale.
    grade_of: tuple[str, ...]  # The flags whose degree it gives.
    refused_as: tuple[str, ...]  # The wishes that a refusal of it expresses.
    implies: tuple[tuple[str, bool | int], ...]  # The findings that its words state, with their values.
    rise_as: tuple[str, ...]  # The findings that hold a difference in it.
    fall_as: tuple[str, ...]
    unit_symbol: str
    least: float
    most: float
    scales: tuple[Scale, ...]

    def is_a(self, key: str) -> bool:
        return key in self.lineage

    @property
    def is_lasting(self) -> bool:
        """It still holds if it is in the past history."""
        return Trait.LASTING in self.traits or ("CONDITION" in self.mentioned_as and Trait.EPISODIC not in self.traits)

    def allows(self, number: float) -> bool:
        return self.least <= number <= self.most


def names_of(node: Node) -> tuple[str, ...]:
    return (*node.strings("prefLabel"), *node.strings("altLabel"))


def compile_concepts(triples: Triples) -> dict[str, Concept]:
    return {node.name: _concept(node, kind) for kind in KINDS for node in triples.all(kind)}


def _concept(node: Node, kind: str) -> Concept:
    lineage = _lineage(node)
    traits = {_TRAITS[name] for name in node.properties.keys() & _TRAITS.keys() if node.flag(name)}
    traits |= {trait for ancestor in lineage for trait in INHERITED if ancestor.flag(trait)}
    return Concept(
        key=node.name,
        kind=kind,
        label=node.texts("prefLabel"),
        names=names_of(node),
        stems=tuple(node.strings("hiddenLabel")),
        ancestors=tuple(ancestor.name for ancestor in lineage),
        lineage=frozenset(one.name for one in (node, *lineage)),
        mentioned_as=frozenset(node.strings("mentionedAs") + node.strings("defaultFor")),
        default_for=frozenset(node.strings("defaultFor")),
        traits=frozenset(traits),
        value=node.string("value", node.name),
        options=tuple(option.name for option in node.nodes("option")),
        icd10=node.string("icd10", ""),
        loinc=node.string("loinc", ""),
        atc=node.string("atc", ""),
        recorded_as=next((other.name for other in node.nodes("recordedAs")), node.name),
        parts=tuple(part.name for part in node.nodes("sumOf")),
        follows=tuple(other.name for other in node.nodes("follows")),
        grade_of=tuple(sorted(other.name for other in node.nodes("gradeOf"))),
        refused_as=tuple(wish.name for wish in node.nodes("refusedAs")),
        implies=tuple((one.node("finding").name, _implied_value(one)) for one in node.nodes("implies")),
        rise_as=tuple(other.name for other in node.nodes("riseAs")),
        fall_as=tuple(other.name for other in node.nodes("fallAs")),
        unit_symbol=node.string("unitSymbol", ""),
        least=node.number("least", -inf),
        most=node.number("most", inf),
        scales=tuple(sorted(map(_scale, node.nodes("scale")), key=lambda scale: (scale.factor != 1, scale.unit))),
    )


def _implied_value(node: Node) -> bool | int:
    return node.flag("is") if node.node("finding").is_a("Flag") else int(node.number("is"))


def _lineage(node: Node) -> list[Node]:
    lineage = node.nodes("broader")
    for ancestor in lineage:
        lineage += [further for further in ancestor.nodes("broader") if further not in lineage]
    return lineage


def _scale(node: Node) -> Scale:
    bare = node.number("bareFrom", inf), node.number("bareTo", -inf), node.one_of("bareIn", ("en", "zh"), "")
    return Scale(node.node("unit").name, node.number("factor"), node.number("offset", 0), *bare)
