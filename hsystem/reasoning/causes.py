"""Rank the causes of a bleed, by rules and by Word2vec similarity together."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from hsystem.core.results import Cause
from hsystem.kg.conditions import atoms
from hsystem.kg.traits import Trait
from hsystem.kg.triples import Texts
from hsystem.kg.vectors import Vectors
from hsystem.reasoning.case import Case

_KEY = "leading_cause"
_CLEAR_LEAD = 0.2


@dataclass(frozen=True, slots=True)
class Causes:
    ranking: list[Cause]
    likeliest: str  # Similarity alone names no cause.
    text: Texts


def describe(case: Case, for_cause: bool = False) -> str:
    """The patient's findings in the graph's English words, whatever the note's language."""
    graph, words = case.graph, []
    for key, value in case.stated.values.items():
        concept = graph.terminology.concepts.get(key)
        # Drugs speak to the cause through rules. Left out here, an answer about them cannot reorder the rest.
        if concept and value is True and Trait.COMMONPLACE not in concept.traits:
            words += [concept.label["en"]] * (not for_cause or "DRUG" not in concept.mentioned_as)
        elif key == "site" and isinstance(value, list):
            words += [graph.terminology.concepts[site].label["en"] for site in value]
    features = (feature for feature in graph.rules.causes.features if feature.about_cause or not for_cause)
    words += [feature.description for feature in features if feature.when.reduce(case.stated) is True]
    return ", ".join(words).lower()


def rank_causes(case: Case, vectors: Vectors | None) -> Causes:
    """Also tells the case which underlying cause leads, for the rules on imaging."""
    model = case.graph.rules.causes
    holding = sorted((rule for rule in model.rules if rule.when.reduce(case.stated) is True), key=lambda r: r.weight)
    strongest = {rule.cause: rule for rule in holding}
    cosines = dict.fromkeys(model.descriptions, 0.0)
    if vectors:
        causes = _directions(vectors, *model.descriptions.values())
        products = causes @ vectors.directions([describe(case, for_cause=True)])[0]
        cosines = {name: round(max(product, 0), 3) for name, product in zip(cosines, products.tolist(), strict=True)}
    ranking = [
        Cause(cause=name, weight=weight, similarity=cosine, score=round(weight + model.similarity_weight * cosine, 3))
        for name, cosine in cosines.items()
        for weight in [strongest[name].weight if name in strongest else 0]
    ]
    ranking.sort(key=lambda cause: (-cause.score, cause.cause))
    _lead(case, [cause for cause in ranking if cause.cause not in model.coexisting])
    if rule := strongest.get(ranking[0].cause):
        return Causes(ranking, rule.cause, rule.text)
    return Causes(ranking, "undetermined", case.graph.phrases.texts["undetermined"])


@lru_cache(maxsize=8)
def _directions(vectors: Vectors, *descriptions: str) -> NDArray[np.float32]:
    return vectors.directions(descriptions)


def _lead(case: Case, underlying: list[Cause]) -> None:
    model, (first, second, *_) = case.graph.rules.causes, underlying
    rules = [rule for rule in model.rules if rule.cause not in model.coexisting]
    pending = [(rule, left) for rule in rules if not isinstance(left := rule.when.reduce(case.known), bool)]
    rival = max([second.weight, *(rule.weight for rule, _ in pending if rule.cause != first.cause)])
    tests = [left for _, left in pending] + [f.when.reduce(case.known) for f in model.features if f.about_cause]
    unknown = [atom.key for test in tests for atom in atoms(test)] + ["site"] * ("site" in case.open)
    if unknown and first.weight < rival + model.similarity_weight:
        case.leave_open(_KEY, case.to_ask(unknown))
    elif first.weight or first.score - second.score >= _CLEAR_LEAD:
        case.settle(_KEY, first.cause)
