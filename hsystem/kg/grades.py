"""The words that give a grade, a class or a past event."""

from collections.abc import Mapping
from typing import NamedTuple

from hsystem.kg.concepts import Concept
from hsystem.kg.lexicon import Lexicon
from hsystem.kg.triples import Node, Triples


class GradeWords(NamedTuple):
    levels: Mapping[str, Lexicon[int]]  # By grade. A choice's level is the place of its option.
    numbering: Lexicon[str]  # "Grade", "stage" and 期 make a numeral a grade.
    joints: Lexicon[str]  # What may stand between a grade and its mention.
    past_of: Mapping[str, tuple[str, ...]]


def compile_grades(triples: Triples, concepts: Mapping[str, Concept]) -> GradeWords:
    findings = triples.all("Quantity", "Choice", "Flag")
    numbering, joints = concepts["grade_numbering"].stems, concepts["grade_joint"].stems
    return GradeWords(
        levels={node.name: _levels(node) for node in findings if "gradeOf" in node.properties},
        numbering=Lexicon((word, word) for word in numbering),
        joints=Lexicon((word, word) for word in numbering + joints),
        past_of={node.name: events for node in findings if (events := tuple(e.name for e in node.nodes("pastOf")))},
    )


def _levels(grade: Node) -> Lexicon[int]:
    return Lexicon((word, int(one.number("value"))) for one in grade.nodes("level") for word in one.strings("label"))
