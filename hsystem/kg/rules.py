"""What follows from the findings, under one guideline profile."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from hsystem.kg.causes import CauseModel, compile_causes
from hsystem.kg.clocks import Target, compile_clocks, compile_trends
from hsystem.kg.concepts import Concept
from hsystem.kg.condition_compiler import ConditionCompiler
from hsystem.kg.conditions import Condition, Junction
from hsystem.kg.orders import Ordering, compile_ordering
from hsystem.kg.scores import Checklist, Scorecard, compile_criteria, compile_scores
from hsystem.kg.signatures import Signatures
from hsystem.kg.studies import Cohort, compile_studies
from hsystem.kg.triples import Node, Texts, Triples, ranked
from hsystem.kg.unknowns import Unknowns, compile_unknowns
from hsystem.kg.weights import Measure, compile_measures, differing


class ScopeRule(NamedTuple):
    scope: str
    text: Texts
    when: Condition
    when_doubted: tuple[str, ...]  # Findings that must also be in doubt.
    withholds_doses: bool  # The graph's doses are for adults.


class AlertRule(NamedTuple):
    key: str
    text: Texts
    when: Condition


class Rules(NamedTuple):
    measures: Sequence[Measure]  # Each comes after those whose outcome it uses.
    measures_by_profile: Mapping[str, Sequence[Measure]]
    elsewhere: Mapping[str, Sequence[Measure]]  # By other profile, the measures that it could decide otherwise.
    scopes: Sequence[ScopeRule]  # The first that holds gives the scope.
    alerts: Sequence[AlertRule]
    unknowns: Unknowns
    causes: CauseModel
    scores: Mapping[str, Scorecard]
    criteria: Sequence[Checklist]
    studies: Sequence[Cohort]
    ordering: Ordering
    clocks: Sequence[Target]
    trends: Sequence[str]  # The quantities that are followed from one document to the next.
    terms: Sequence[Junction]  # The conditions that have a name.
    signatures: Signatures

    def needs_every_agent(self, measure: str) -> bool:
        """If not, its agents are alternatives."""
        return any(one.needs_every_agent for one in self.measures if one.key == measure)


def compile_rules(
    triples: Triples,
    conditions: ConditionCompiler,
    concepts: Mapping[str, Concept],
    profile: str,
    profiles: Collection[str],
) -> Rules:
    by_profile = compile_measures(triples, conditions, profiles)
    measures = by_profile[profile]
    return Rules(
        measures=measures,
        measures_by_profile=by_profile,
        elsewhere={name: differing(measures, theirs) for name, theirs in by_profile.items() if name != profile},
        scopes=[_scope_rule(node, conditions) for node in ranked(triples.all("ScopeRule"))],
        causes=compile_causes(triples, conditions),
        alerts=[
            AlertRule(node.name, node.texts("prefLabel"), conditions.compile(node))
            for node in ranked(triples.all("Alert"))
        ],
        unknowns=compile_unknowns(triples, conditions, concepts),
        scores=compile_scores(triples, conditions, concepts, profile),
        studies=compile_studies(triples, conditions, profile),
        criteria=compile_criteria(triples, conditions, profile),
        ordering=compile_ordering(triples, conditions, profile),
        clocks=compile_clocks(triples, conditions, profile),
        trends=compile_trends(triples),
        terms=conditions.terms,
        signatures=conditions.signatures,
    )


def _scope_rule(node: Node, conditions: ConditionCompiler) -> ScopeRule:
    return ScopeRule(
        scope=node.node("gives").string("value"),
        text=node.texts("text"),
        when=conditions.all_of(node, "when"),
        when_doubted=tuple(finding.name for finding in node.nodes("whenDoubted")),
        withholds_doses=node.flag("withholdsDoses"),
    )
