"""What exists: the concepts, and how they relate."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from hsystem.kg.concepts import Concept, compile_concepts
from hsystem.kg.traits import Trait
from hsystem.kg.triples import Triples


@dataclass(frozen=True, slots=True, eq=False)
class Terminology:
    concepts: Mapping[str, Concept]
    narrower: Mapping[str, Sequence[str]]  # All of a concept's descendants.
    grade_of: Mapping[str, Concept]  # By flag, the finding that gives its degree.
    _by_trait: Mapping[Trait, Sequence[Concept]]

    def having(self, trait: Trait) -> Sequence[Concept]:
        return self._by_trait[trait]

    def option(self, choice: str, value: str) -> str:
        """The concept that a choice's value stands for. A drug or a procedure is its own."""
        return next((key for key in self.concepts[choice].options if self.concepts[key].value == value), value)

    def names_by_label(self) -> dict[str, list[str]]:
        """The proper names of what each tagger label can mention."""
        names: dict[str, list[str]] = {}
        for concept in self.concepts.values():
            for label in concept.mentioned_as - concept.default_for:
                names.setdefault(label, []).extend(name for name in concept.names if "_" not in name)
        return names


def compile_terminology(triples: Triples) -> Terminology:
    concepts = compile_concepts(triples)
    narrower: dict[str, list[str]] = {}
    by_trait: dict[Trait, list[Concept]] = {trait: [] for trait in Trait}
    for concept in concepts.values():
        for ancestor in concept.ancestors:
            narrower.setdefault(ancestor, []).append(concept.key)
        for trait in concept.traits:
            by_trait[trait].append(concept)
    grade_of = {flag: concept for concept in concepts.values() for flag in concept.grade_of}
    return Terminology(concepts, narrower, grade_of, by_trait)
