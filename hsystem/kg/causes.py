"""The causes of a bleed: rules that point to each, and descriptions to compare a patient with."""

from typing import NamedTuple

from hsystem.kg.condition_compiler import ConditionCompiler
from hsystem.kg.conditions import Condition
from hsystem.kg.triples import Texts, Triples


class CauseRule(NamedTuple):
    cause: str
    weight: float
    when: Condition
    text: Texts


class Feature(NamedTuple):
    description: str
    when: Condition
    about_cause: bool


class CauseModel(NamedTuple):
    rules: list[CauseRule]
    features: list[Feature]
    descriptions: dict[str, str]
    coexisting: frozenset[str]  # Causes that leave room for another beneath them.
    similarity_weight: float


def compile_causes(triples: Triples, conditions: ConditionCompiler) -> CauseModel:
    (choice,) = (node for node in triples.all("Choice") if "similarityWeight" in node.properties)
    causes = choice.nodes("option")
    return CauseModel(
        rules=[
            CauseRule(
                node.node("gives").string("value"),
                node.number("weight"),
                conditions.all_of(node, "when"),
                node.texts("text"),
            )
            for node in triples.all("CauseRule")
        ],
        features=[
            Feature(node.string("description"), conditions.compile(node), node.flag("aboutCause"))
            for node in triples.all("Feature")
        ],
        descriptions={cause.string("value"): cause.string("description") for cause in causes},
        coexisting=frozenset(cause.string("value") for cause in causes if cause.flag("coexists")),
        similarity_weight=choice.number("similarityWeight"),
    )
