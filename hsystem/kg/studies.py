"""Published studies, with the figures of each predictor in those who had the outcome and those who did not."""

from typing import NamedTuple

from hsystem.core.results import Source, Value
from hsystem.kg.condition_compiler import ConditionCompiler
from hsystem.kg.conditions import Condition
from hsystem.kg.triples import Node, Texts, Triples, ranked
from hsystem.kg.weights import cite


class Figures(NamedTuple):
    finding: str
    groups: tuple[str, str] | None  # Of a measurement, as printed: with the outcome, and without.
    counts: dict[Value, tuple[int, int]]  # Of each level, likewise.
    unknown_as: Texts


class Cohort(NamedTuple):
    key: str
    label: Texts
    measure: str
    when: Condition
    text: Texts
    convention: Texts
    needs: tuple[str, ...]  # To tell whether the study would have taken a patient.
    exclusions: tuple[tuple[Condition, Texts], ...]
    predictors: tuple[Figures, ...]
    groups_as: Texts
    counts_as: Texts
    source: Source


def compile_studies(triples: Triples, conditions: ConditionCompiler, profile: str) -> list[Cohort]:
    return [
        Cohort(
            key=node.name,
            label=node.texts("prefLabel"),
            measure=node.node("beside").name,
            when=conditions.all_of(node, "when"),
            text=node.texts("text"),
            convention=node.texts("convention", required=False),
            needs=tuple(sorted(finding.name for finding in node.nodes("needs"))),
            exclusions=tuple(
                (conditions.all_of(one, "when"), one.texts("text")) for one in ranked(node.nodes("excludes"))
            ),
            predictors=tuple(map(_figures, ranked(node.nodes("predictor")))),
            groups_as=node.texts("groupsAs"),
            counts_as=node.texts("countsAs"),
            source=cite(node, profile, "results"),
        )
        for node in ranked(triples.all("Study"))
    ]


def _figures(node: Node) -> Figures:
    finding = node.node("of")
    counts: dict[Value, tuple[int, int]] = {
        count.flag("value") if finding.is_a("Flag") else count.string("value"): (
            int(count.number("withOutcome")),
            int(count.number("withoutOutcome")),
        )
        for count in ranked(node.nodes("count"))
    }
    groups = None if counts else (node.string("withOutcome"), node.string("withoutOutcome"))
    return Figures(finding.name, groups, counts, node.texts("unknownAs", required=False))
