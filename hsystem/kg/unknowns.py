"""What to do about a finding that the record leaves unknown, or cannot be trusted on."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from hsystem.kg.concepts import Concept
from hsystem.kg.condition_compiler import ConditionCompiler
from hsystem.kg.conditions import Between, Condition, bare
from hsystem.kg.estimates import RangeRule, compile_estimates
from hsystem.kg.traits import Trait
from hsystem.kg.triples import Node, Texts, Triples, ranked


class QuestionRule(NamedTuple):
    """While `when` holds, silence on a finding leaves it unknown, and the plan may ask for it."""

    when: Condition
    asked_as: str  # The finding to ask for in its place.
    question: Texts


class ConflictRule(NamedTuple):
    """When its condition holds, one finding cannot be trusted."""

    doubts: str
    when: Condition
    needs_stated_change: bool  # Coming later in the text is not enough to show that the patient changed.


class Unknowns(NamedTuple):
    """Each mapping is by finding."""

    asked: Mapping[str, QuestionRule]  # The most important first.
    impossible_when: Mapping[str, Condition]  # Then it need not be checked: pregnancy, in a man.
    masked_when: Mapping[str, Condition]  # Then the scores leave it out: a low GCS under sedation.
    while_open: Mapping[str, str]  # A flag that holds for as long as another finding is unknown.
    conflicts: Sequence[ConflictRule]
    estimates: Sequence[RangeRule]
    score_estimates: Sequence[RangeRule]
    stand_ins: Sequence[tuple[Condition, Between]]  # An option such as "coma", and the range that it implies.


def compile_unknowns(triples: Triples, conditions: ConditionCompiler, concepts: Mapping[str, Concept]) -> Unknowns:
    findings = triples.all("Quantity", "Flag", "Choice")

    def conditions_named(name: str) -> dict[str, Condition]:
        return {node.name: conditions.all_of(node, name) for node in findings if name in node.properties}

    asked = ranked([node for node in findings if "askedWhen" in node.properties])
    estimates = compile_estimates(triples, conditions, concepts)
    for_scores = {one.key for one in estimates if Trait.ESTIMATED_FOR_SCORES in concepts[one.key].traits}
    return Unknowns(
        asked={node.name: _question_rule(node, conditions) for node in asked},
        impossible_when=conditions_named("impossibleWhen"),
        masked_when=conditions_named("maskedWhen"),
        while_open={node.name: other.name for node in findings for other in node.nodes("whileOpen")},
        conflicts=[
            ConflictRule(node.node("doubts").name, conditions.all_of(node, "when"), node.flag("needsStatedChange"))
            for node in triples.all("Conflict")
        ],
        estimates=[one for one in estimates if one.key not in for_scores],
        score_estimates=[one for one in estimates if one.key in for_scores],
        stand_ins=[
            (bare(conditions.compile(node)), implied)
            for node in triples.all("Option")
            for implied in (bare(conditions.compile(one)) for one in node.nodes("standsInFor"))
            if isinstance(implied, Between)
        ],
    )


def _question_rule(node: Node, conditions: ConditionCompiler) -> QuestionRule:
    asked_as = next((other.name for other in node.nodes("askedAs")), node.name)
    return QuestionRule(conditions.all_of(node, "askedWhen"), asked_as, node.texts("question", required=False))
