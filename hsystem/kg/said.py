"""Each rule in force, in plain language, as triples: SPARQL alone cannot word a condition."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import get_args

from pyoxigraph import BlankNode, Literal, NamedNode, Triple

from hsystem.core.results import Language, Value
from hsystem.kg.conditions import Junction, Knowledge, Not, can_hold
from hsystem.kg.explaining import Explainer
from hsystem.kg.graph import KnowledgeGraph
from hsystem.kg.prefixes import PREFIXES
from hsystem.kg.sources import GraphSource
from hsystem.kg.triples import local_name
from hsystem.kg.weights import Rule

_TYPE = NamedNode(PREFIXES["rdf"] + "type")


@dataclass
class _Use:
    """A rule with one of its statements, and where it is so used."""

    rule: Rule
    profiles: set[str] = field(default_factory=set)
    measures: set[str] = field(default_factory=set)
    agents: set[str] = field(default_factory=set)


def with_said(source: GraphSource) -> list[Triple]:
    """The graph's own triples, and then the derived ones."""
    graph = KnowledgeGraph(source=source)
    explainers = [Explainer(graph, language) for language in get_args(Language)]
    nodes = {
        (local_name(str(q.object)), local_name(str(q.subject))): q.subject for q in source.quads if q.predicate == _TYPE
    }
    concepts = {key: nodes[concept.kind, key] for key, concept in graph.terminology.concepts.items()}
    triples = [quad.triple for quad in source.quads]
    for use in _uses(graph):
        rule, node = use.rule, BlankNode()
        named = {
            "rule": [nodes["Rule", rule.name]],
            "profile": [nodes["Profile", key] for key in sorted(use.profiles)],
            "measure": [nodes["Measure", key] for key in sorted(use.measures)],
            "agent": [concepts[key] for key in sorted(use.agents)],
            "forAnticoagulant": [concepts[key] for key in _anticoagulants(rule, graph)] if use.agents else [],
        }
        triples += (Triple(node, _said(name), value) for name, values in named.items() for value in values)
        triples += (Triple(node, _said(name), Literal(value)) for name, value in _facts(use).items())
        for words in explainers:
            triples += _texts(node, words, **_wording(use, words))
    for condition in graph.rules.terms:
        node = BlankNode()
        for words in explainers:
            means = words.sentence(words.explain(condition))
            triples += _texts(node, words, term=condition.term[words.language], means=means)
    return triples


def _uses(graph: KnowledgeGraph) -> list[_Use]:
    uses: dict[tuple[str, ...], _Use] = {}
    for profile, measures in graph.rules.measures_by_profile.items():
        for measure in measures:
            for agent, rules in {"": measure.rules, **measure.agents}.items():
                for rule in rules:
                    key = rule.name, rule.source.name, rule.source.section, rule.text["en"]
                    use = uses.setdefault(key, _Use(rule))
                    use.profiles.add(profile)
                    use.measures.add(measure.key)
                    use.agents.update(filter(None, [agent]))
    return list(uses.values())


def _facts(use: _Use) -> dict[str, str | bool | float]:
    rule, source = use.rule, use.rule.source
    return {
        "profiles": " ".join(sorted(use.profiles)),
        "weight": int(rule.weight) if float(rule.weight).is_integer() else rule.weight,
        "veto": rule.veto,
        "decides": rule.decides,
        "dose": rule.is_dose,
        "source": source.name,
        "section": source.section,
        "grade": source.grade,
        "verified": source.verified,
    }


def _wording(use: _Use, words: Explainer) -> dict[str, str]:
    rule = use.rule
    condition = words.sentence(words.explain_rule(rule), words.always(rule, of_agent=bool(use.agents)))
    return {
        "effect": words.effect(rule),
        "advice": words.rule(rule),
        "condition": condition,
        "scope": words.scope(rule),
    }


def _anticoagulants(rule: Rule, graph: KnowledgeGraph) -> Iterator[str]:
    """Those that can make the rule hold where another anticoagulant would not."""
    drugs = {key: graph.terminology.concepts[key] for key in graph.terminology.narrower["anticoagulant"]}
    while_unnamed = {
        flag
        for flag, key in graph.rules.unknowns.while_open.items()
        if graph.terminology.concepts[key].is_a("anticoagulant")
    }
    others = set(rule.keys) - drugs.keys() - while_unnamed
    unnamed = rule.when.reduce(Knowledge({"anticoagulant": True}, others))
    for key, drug in drugs.items():
        if unnamed is not True and drugs.keys() & drug.lineage & set(rule.keys):
            taken: dict[str, Value] = dict.fromkeys(drug.lineage, True)
            alone = rule.when.reduce(Knowledge(taken, others))
            if not isinstance(unnamed, bool) and alone is not False:
                alone = Not(unnamed) if alone is True else Junction(False, (alone, Not(unnamed)))
            if alone if isinstance(alone, bool) else can_hold(alone):
                yield key


def _texts(node: BlankNode, words: Explainer, **texts: str) -> Iterator[Triple]:
    return (Triple(node, _said(name), Literal(text, language=words.language)) for name, text in texts.items())


def _said(name: str) -> NamedNode:
    return NamedNode(PREFIXES["said"] + name)
