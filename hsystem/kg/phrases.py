"""How a plan is said: its fixed words, the decisions that lead it, and the clauses of its sentences."""

from collections.abc import Mapping, Sequence
from math import inf
from typing import Literal, NamedTuple, cast, get_args

from hsystem.core.results import Source
from hsystem.kg.condition_compiler import ConditionCompiler
from hsystem.kg.conditions import Condition
from hsystem.kg.triples import Node, Texts, Triples, ranked
from hsystem.kg.weights import cite

Role = Literal["action", "manner", "timing", "deadline", "first", "note", "otherwise", "aside", "ground", "detail"]
_WORDLESS = ("ground", "detail")


class Topic(NamedTuple):
    """A question that the plan answers in one line."""

    key: str
    label: Texts
    leads: str | None
    covers: frozenset[str]
    covers_if_urgent: frozenset[str]
    covers_other_urgent: bool
    turns_on: tuple[str, ...]
    otherwise: Texts
    while_unknown: Texts


class Clause(NamedTuple):
    role: Role
    rank: float
    when: Condition
    text: Texts
    if_considered: Texts
    if_no_neurosurgery: Texts
    target: Texts  # Repeated in the order for its drug.
    conditional: bool  # It says when to act, and gives way to a rule that says to act now.
    stands: bool  # If another action is said in its place, its rule is still given as a caution.
    without_drugs: bool  # The measure's agents do not carry it out.
    under: str | None  # The decision that says it, if not its measure's.
    names: str | None  # The class of drugs that fills {taken}.
    source: Source | None  # Of what it says beyond its rule.
    local: bool


class Phrases(NamedTuple):
    texts: Mapping[str, Texts]
    topics: tuple[Topic, ...]
    of_rule: Mapping[str, Sequence[Clause]]
    of_measure: Mapping[str, Sequence[Clause]]
    background: frozenset[str]  # Findings that tell which rules apply, and are not the words that decided.
    risk_factors: Mapping[str, tuple[Condition, ...]]  # By study.
    lobes: tuple[tuple[tuple[str, ...], Texts], ...]  # Each one's stems and label.


def compile_phrases(triples: Triples, conditions: ConditionCompiler, profile: str) -> Phrases:
    of_rule: dict[str, list[Clause]] = {}
    of_measure: dict[str, list[Clause]] = {}
    for node in triples.all("Clause"):
        if is_for(node, profile):
            clause = _clause(node, conditions, profile)
            for owner in owners(node):
                (of_rule if owner.is_a("Rule") else of_measure).setdefault(owner.name, []).append(clause)
    background = [one for node in triples.all("Background") for one in node.nodes("of")]
    return Phrases(
        texts={node.name: node.texts("text") for node in triples.all("Phrase")},
        topics=tuple(map(_topic, ranked(triples.all("Decision")))),
        of_rule=of_rule,
        of_measure=of_measure,
        background=frozenset(node.name for node in background if conditions.kind(node.name)),
        risk_factors={
            node.name: tuple(map(conditions.compile, ranked(node.nodes("riskFactor")))) for node in triples.all("Study")
        },
        lobes=tuple((tuple(node.strings("stem")), node.texts("prefLabel")) for node in ranked(triples.all("Lobe"))),
    )


def is_for(node: Node, profile: str) -> bool:
    return profile in (names(node, "profile") or [profile])


def names(node: Node, name: str) -> tuple[str, ...]:
    return tuple(other.name for other in node.nodes(name))


def owners(node: Node) -> list[Node]:
    """The rules or measures that a clause or an order words."""
    for owner in (found := node.nodes("of")):
        if not (owner.is_a("Rule") or owner.is_a("Measure")):
            raise node.fault(f"is of {owner.identifier}, which is no rule or measure")
    return found


def template(node: Node, name: str, slots: tuple[str, ...] = (), required: bool = False) -> Texts:
    """A text whose braces hold only these slots."""
    texts = node.texts(name, required)
    try:
        for text in texts.values():
            text.format_map(dict.fromkeys(slots, ""))
    except (KeyError, ValueError, IndexError, AttributeError):
        raise node.fault(
            f"has braces in its {name} that are not one of: {', '.join(slots) or 'nothing'}", name
        ) from None
    return texts


def _topic(node: Node) -> Topic:
    return Topic(
        key=node.name,
        label=node.texts("prefLabel"),
        leads=next(iter(names(node, "leads")), None),
        covers=frozenset(names(node, "leads") + names(node, "covers")),
        covers_if_urgent=frozenset(names(node, "coversIfUrgent")),
        covers_other_urgent=node.flag("coversOtherUrgent"),
        turns_on=names(node, "turnsOn"),
        otherwise=node.texts("otherwise", required="leads" in node.properties),
        while_unknown=template(node, "whileUnknown", ("missing",)),
    )


def _clause(node: Node, conditions: ConditionCompiler, profile: str) -> Clause:
    if (role := node.string("role")) not in get_args(Role):
        raise node.fault(f"needs one of these as its role: {', '.join(get_args(Role))}", "role")
    slots = ("drugs", "taken", "measure", "site", "manner", "timing")
    return Clause(
        role=cast(Role, role),
        rank=node.number("rank", inf),
        when=conditions.all_of(node, "when"),
        text=template(node, "text", slots, required=role not in _WORDLESS),
        if_considered=template(node, "ifConsidered", slots),
        if_no_neurosurgery=template(node, "ifNoNeurosurgery", slots),
        target=node.texts("aim", required=False),
        conditional=node.flag("conditional"),
        stands=node.flag("stands"),
        without_drugs=node.flag("withoutDrugs"),
        under=next(iter(names(node, "under")), None),
        names=next(iter(names(node, "names")), None),
        source=next((cite(statement, profile) for statement in node.nodes("statement")), None),
        local=node.is_local,
    )
