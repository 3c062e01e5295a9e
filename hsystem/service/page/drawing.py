"""A measure's rules and their sources, for the graph view."""

from dataclasses import dataclass

from hsystem.core.errors import InputError
from hsystem.core.results import Source
from hsystem.formats.citing import legend
from hsystem.kg.explaining import Explainer, Explanation
from hsystem.kg.weights import Rule
from hsystem.reasoning.wording import Wording
from hsystem.service.page.entries import works


@dataclass(frozen=True, slots=True)
class DrawnRule:
    rule: str
    agent: str | None
    agent_label: str | None
    figure: str
    remarks: list[str]  # What it does besides adding its weight, and to whom.
    when: Explanation
    always: str  # Said where it has no condition.
    text: str
    source: str
    cite: str


@dataclass(frozen=True, slots=True)
class Drawing:
    label: str
    consider_at: float
    recommend_at: float
    when: str | None  # Otherwise the measure is no part of the plan.
    rules: list[DrawnRule]
    terms: dict[str, Explanation]
    legend: str
    sources: list[Source]


def draw(key: str, guideline: str, words: Wording) -> Drawing:
    measure = next((one for one in words.graph.rules.measures_by_profile[guideline] if one.key == key), None)
    if measure is None:
        raise InputError("the graph has no such measure")
    rules: list[tuple[str | None, Rule]] = [(None, rule) for rule in measure.rules]
    rules += [(agent, rule) for agent, own in measure.agents.items() for rule in own]
    explainer = Explainer(words.graph, words.language)
    return Drawing(
        label=measure.label[words.language],
        consider_at=measure.consider_at,
        recommend_at=measure.recommend_at,
        when=explainer.sentence(explainer.explain(measure.when)) if measure.when else None,
        rules=[_drawn(rule, agent, words, explainer) for agent, rule in rules],
        terms=explainer.glossary(),
        legend=legend(words),
        sources=works(rule.source for _, rule in rules),
    )


def _drawn(rule: Rule, agent: str | None, words: Wording, explainer: Explainer) -> DrawnRule:
    remarks = [explainer.effect(rule)] * (rule.veto or rule.moot or rule.caution or not rule.weight)
    remarks += [words.phrase("rule_urgent")] * rule.urgent + [words.phrase("rule_if_advised")] * rule.only_if_advised
    remarks += [] if agent else [words.phrase("rule_for", what=explainer.scope(rule))]  # An agent follows its measure.
    return DrawnRule(
        rule=rule.name,
        agent=agent,
        agent_label=agent and words.label(agent),
        figure="✗" if rule.veto else "∅" if rule.moot else f"{rule.weight:+g}" if rule.weight else "0",
        remarks=remarks,
        when=explainer.explain_rule(rule),
        always=explainer.always(rule, of_agent=bool(agent)),
        text=words.rule(rule),
        source=rule.source.name,
        cite=f"{words.source(rule.source, rule.local)} §{rule.source.section}",
    )
