"""The second and third layers: guideline statements, and the rules that weigh them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from math import inf
from typing import NamedTuple, get_args

from hsystem.core.results import Scope, Source
from hsystem.kg.condition_compiler import MEASURE, ConditionCompiler
from hsystem.kg.conditions import Condition
from hsystem.kg.triples import Node, Texts, Triples

_GROUPS = ("diagnostic", "surgery", "rescue", "drugs")


class PerKg(NamedTuple):
    low: float
    high: float
    unit: str
    most_kg: float


@dataclass(frozen=True, slots=True, eq=False)
class Rule:
    name: str
    when: Condition
    gate: int  # Its condition's, so that a rule which the patient does not touch is skipped without a call.
    keys: tuple[str, ...]  # Of the findings and measures that it tests.
    scopes: frozenset[str]  # Empty means every scope.
    weight: float
    veto: bool
    moot: bool  # Makes the measure not indicated, whatever else holds.
    urgent: bool
    first: bool
    only_if_advised: bool
    quiet: bool
    caution: bool  # Holds the status down to "consider".
    local: bool
    further_step: bool  # Not done yet, even if an earlier step of the measure was.
    text: Texts
    convention: Texts
    source: Source
    written_for: frozenset[str]  # The scopes that its source addresses. Empty means every scope.
    is_dose: bool
    per_kg: PerKg | None

    @property
    def decides(self) -> bool:
        """Otherwise it is a note."""
        return bool(self.weight or self.veto or self.moot or self.caution)


@dataclass(frozen=True, slots=True, eq=False)
class Measure:
    key: str
    label: Texts
    when: Condition | None  # Otherwise it is no part of the plan.
    group: str
    rank: float
    consider_at: float
    recommend_at: float
    done_by: frozenset[str]
    rules: tuple[Rule, ...]
    agents: dict[str, tuple[Rule, ...]]
    major: bool
    needs_every_agent: bool
    needs: tuple[str, ...]  # The other measures whose outcome its rules use.
    measurements: tuple[str, ...]
    scores: tuple[str, ...]
    rules_in: dict[str, tuple[Rule, ...]]  # By scope.
    deciding: dict[str, tuple[Rule, ...]]  # The same, less the notes.
    vetoed_by: dict[str, tuple[str, ...]]  # For each agent, the findings that could rule it out.


def compile_measures(
    triples: Triples, conditions: ConditionCompiler, profiles: Iterable[str]
) -> dict[str, list[Measure]]:
    """By profile, in an order in which each measure comes after those whose outcome its rules use."""
    compiled: dict[tuple[Node, Node], Rule] = {}

    def rule_for(node: Node, profile: str) -> Rule:
        """Most rules differ between profiles only in whether their source is borrowed."""
        statement = _statement(node, profile)
        if (node, statement) not in compiled:
            compiled[node, statement] = _rule(node, statement, conditions, profile)
        rule, borrowed = compiled[node, statement], _is_borrowed(statement, profile)
        if rule.source.borrowed == borrowed:
            return rule
        return replace(rule, source=rule.source.model_copy(update={"borrowed": borrowed}))

    return {profile: _measures(triples, conditions, profile, rule_for) for profile in profiles}


def differing(own: list[Measure], theirs: list[Measure]) -> list[Measure]:
    """Those of another profile's measures that it could decide otherwise, without their notes."""
    names = {measure.key: [rule.name for rule in _deciding(measure.rules)] for measure in own}
    found: dict[str, Measure] = {}
    for measure in theirs:
        deciding = _deciding(measure.rules)
        if names[measure.key] != [rule.name for rule in deciding] or any(found.keys() & r.keys for r in deciding):
            found[MEASURE + measure.key] = replace(measure, rules_in=measure.deciding)
    return list(found.values())


def _measures(
    triples: Triples, conditions: ConditionCompiler, profile: str, rule_for: Callable[[Node, str], Rule]
) -> list[Measure]:
    rules: dict[Node, dict[str, list[Rule]]] = {node: {"": []} for node in triples.all("Measure")}
    for node in triples.all("Rule"):
        profiles = node.nodes("profile")
        if unknown := [one for one in profiles if not one.is_a("Profile")]:
            raise unknown[0].fault("is not a profile")
        if profiles and profile not in (one.name for one in profiles):
            continue
        agents = [agent.name for agent in node.nodes("agent")]
        if unknown := [agent for agent in node.nodes("agent") if not (agent.is_a("Term") or agent.is_a("Flag"))]:
            raise unknown[0].fault("is not a drug of the graph")
        rule = rule_for(node, profile)
        for measure in node.nodes("measure") or [node.node("measure")]:
            if not measure.is_a("Measure"):
                raise measure.fault("is not a measure")
            for agent in (agents or [""]) if measure in rules else ():
                rules[measure].setdefault(agent, []).append(rule)

    measures = {MEASURE + node.name: _measure(node, by_agent, conditions) for node, by_agent in rules.items()}
    needs = {key: [other for other in measure.needs if other in measures] for key, measure in measures.items()}
    try:
        return [measures[key] for key in TopologicalSorter(needs).static_order()]
    except CycleError as error:
        circle = [measures[key] for key in error.args[1][1:]]
        closing = [rule for one in circle for rule in one.rules if any(key in rule.keys for key in error.args[1])]
        name = max(closing, key=lambda rule: rule.local).name
        problem = f"makes these measures depend on each other: {', '.join(one.key for one in circle)}"
        raise next(node for node in triples.all("Rule") if node.name == name).fault(problem, "when") from None


def _measure(node: Node, rules: dict[str, list[Rule]], conditions: ConditionCompiler) -> Measure:
    keys = sorted({key for rule in rules[""] for key in rule.keys})
    if not 0 < node.number("considerAt") <= node.number("recommendAt"):
        raise node.fault("needs a considerAt that is over 0, and no higher than its recommendAt", "considerAt")
    rules_in = {scope: _in_scope(rules[""], scope) for scope in get_args(Scope)}
    return Measure(
        key=node.name,
        label=node.texts("prefLabel"),
        when=conditions.all_of(node, "when") if "when" in node.properties else None,
        group=node.one_of("group", _GROUPS),
        rank=node.number("rank"),
        consider_at=node.number("considerAt"),
        recommend_at=node.number("recommendAt"),
        done_by=frozenset(concept.name for concept in node.nodes("doneBy")),
        rules=tuple(rules[""]),
        agents={agent: tuple(own) for agent, own in rules.items() if agent},
        needs_every_agent=node.flag("needsEveryAgent"),
        major=node.flag("major"),
        needs=tuple(key for key in keys if key.startswith(MEASURE)),
        measurements=tuple(key for key in keys if conditions.kind(key) == "Quantity"),
        scores=tuple(key for key in keys if conditions.kind(key) == "Score"),
        rules_in=rules_in,
        deciding={scope: _deciding(own) for scope, own in rules_in.items()},
        vetoed_by={agent: _contraindications(own, conditions) for agent, own in rules.items()},
    )


def _contraindications(rules: list[Rule], conditions: ConditionCompiler) -> tuple[str, ...]:
    """The flags and measurements in an agent's vetoes, less those that call for the agent."""
    grounds = {key for rule in rules if rule.weight for key in rule.keys}
    named = dict.fromkeys(key for rule in rules if rule.veto for key in rule.keys)
    return tuple(key for key in named if key not in grounds and conditions.kind(key) != "Choice")


def _deciding(rules: Iterable[Rule]) -> tuple[Rule, ...]:
    return tuple(rule for rule in rules if rule.decides)


def _in_scope(rules: list[Rule], scope: str) -> tuple[Rule, ...]:
    """A rule that makes a measure moot is no reason to list it."""
    applying = tuple(rule for rule in rules if not rule.scopes or scope in rule.scopes)
    return () if all(rule.moot for rule in applying) else applying


def _rule(node: Node, statement: Node, conditions: ConditionCompiler, profile: str) -> Rule:
    veto, moot = node.flag("veto"), node.flag("moot")
    # An agent follows its measure, so it needs no scope of its own.
    default = [] if node.nodes("agent") else ["ich"]
    named = ["" if scope.name == "any" else scope.string("value", "?") for scope in node.nodes("scope")]
    if not set(named) <= {"", *get_args(Scope)}:
        raise node.fault("needs c:scope_ich, c:scope_suspected, c:scope_other or hs:any as its scope", "scope")
    if node.nodes("agent") and any(named):
        raise node.fault("is an agent's rule, and so follows its measure: put the scope in hs:when", "scope")
    if (veto or moot) and node.number("weight", 0):
        raise node.fault("has a weight, which does nothing beside hs:veto or hs:moot: set that to false", "weight")
    per_kg = None
    if "perKgFrom" in statement.properties:
        amounts = statement.number("perKgFrom"), statement.number("perKgTo")
        per_kg = PerKg(*amounts, statement.string("doseUnit"), statement.number("mostKg", inf))
    when = conditions.described(node, "when")
    return Rule(
        name=node.name,
        when=when.condition,
        gate=when.gate,
        keys=when.keys,
        scopes=frozenset(filter(None, named or default)),
        weight=0 if veto or moot else node.number("weight"),
        veto=veto,
        moot=moot,
        urgent=node.flag("urgent"),
        first=node.flag("first"),
        only_if_advised=node.flag("onlyIfAdvised"),
        caution=node.flag("caution"),
        local=statement.is_local or conditions.is_local(node) or any(m.is_local for m in node.nodes("measure")),
        further_step=node.flag("furtherStep"),
        quiet=node.flag("quiet"),
        text=node.texts("text", required=False) or statement.texts("text"),
        convention=node.texts("convention", required=False) or statement.texts("convention", required=False),
        source=cite(statement, profile),
        written_for=frozenset(scope.string("value") for scope in statement.node("source").nodes("scope")),
        is_dose=statement.is_a("Dose"),
        per_kg=per_kg,
    )


def _statement(rule: Node, profile: str) -> Node:
    """Of a rule's statements, the profile's own; failing that, the first by name."""
    if not (statements := sorted(rule.nodes("statement"), key=lambda statement: statement.name)):
        raise rule.fault("needs a statement: a rule with no source does not load")
    owners = {one: [owner.name for owner in one.node("source").nodes("profile")] for one in statements}
    return next((one for one in statements if profile in owners[one]), statements[0])


def cite(statement: Node, profile: str, section: str | None = None) -> Source:
    """What is no guideline's statement gives its own `section`, and needs no grade."""
    source = statement.node("source")
    return Source(
        name=source.string("notation"),
        citation=source.string("citation"),
        doi=source.string("doi", "") or None,
        section=statement.string("section", section),
        grade=statement.string("grade", section and "none"),
        verified=statement.flag("verified"),
        borrowed=_is_borrowed(statement, profile),
    )


def _is_borrowed(statement: Node, profile: str) -> bool:
    return any(owner.name != profile for owner in statement.node("source").nodes("profile"))
