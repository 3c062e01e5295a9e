"""What the page needs of the graph before it has a note: words, forms and examples."""

import tomllib
from dataclasses import dataclass
from math import isfinite
from pathlib import Path

from hsystem.core.spans import ATTRIBUTES, LINKS, TREATMENTS
from hsystem.findings.corrections import allowed_values, may_be_empty, settable
from hsystem.kg.concepts import Concept
from hsystem.kg.traits import Trait
from hsystem.reasoning.wording import Wording
from hsystem.service.limits import BODY_BYTES

_EXAMPLES = tomllib.loads(Path(__file__).with_name("examples.toml").read_text("utf-8"))["example"]


@dataclass(frozen=True, slots=True)
class Definition:
    """What a form needs in order to set a finding."""

    label: str
    kind: str
    names: tuple[str, ...]
    unit: str
    least: float | None
    most: float | None
    whole: bool
    many: bool
    may_be_empty: bool
    options: list[tuple[str, str]]
    broader: tuple[str, ...]
    grade_of: tuple[str, ...]
    mentioned_as: list[str]


@dataclass(frozen=True, slots=True)
class Vocabulary:
    phrases: dict[str, str]
    guideline: str
    guidelines: dict[str, str]
    measures: dict[str, str]
    findings: dict[str, Definition]
    attributes: dict[str, tuple[str, ...]]
    treatments: list[str]
    links: dict[str, tuple[list[str], list[str]]]  # The labels that each kind leads from, and to.
    examples: list[tuple[str, list[dict[str, str]]]]
    most_bytes: int


def vocabulary(words: Wording) -> Vocabulary:
    graph, language = words.graph, words.language
    examples = sorted(_EXAMPLES, key=lambda example: example["language"] != language)
    return Vocabulary(
        phrases={name: texts[language] for name, texts in graph.phrases.texts.items()},
        guideline=graph.profile,
        guidelines={name: texts[language] for name, texts in graph.profiles.items()},
        measures={one.key: one.label[language] for one in sorted(graph.rules.measures, key=lambda one: one.rank)},
        findings={key: _definition(concept, words) for key, concept in settable(graph).items()},
        attributes={attribute: values[1:] for attribute, values in ATTRIBUTES.items()},
        treatments=sorted(TREATMENTS),
        links={name: (sorted(kind.sources), sorted(kind.targets)) for name, kind in LINKS.items()},
        examples=[(one["title"][language], one.get("document") or [{"text": one["text"]}]) for one in examples],
        most_bytes=BODY_BYTES,
    )


def _definition(concept: Concept, words: Wording) -> Definition:
    values = allowed_values(concept, words.graph) if concept.kind == "Choice" else []
    if concept.key == "allergies":
        values = [
            key
            for key in values
            if "DRUG" in words.graph.terminology.concepts[key].mentioned_as and key != "any_medicine"
        ]
    return Definition(
        label=words.label(concept.key),
        kind=concept.kind,
        names=concept.names,
        unit=words.amount(concept.key, "").strip(),
        least=concept.least if isfinite(concept.least) else None,
        most=concept.most if isfinite(concept.most) else None,
        whole=Trait.WHOLE in concept.traits,
        many=Trait.MANY in concept.traits,
        may_be_empty=may_be_empty(concept),
        options=[(value, words.value(concept.key, value)) for value in values],
        broader=concept.ancestors,
        grade_of=concept.grade_of,
        mentioned_as=sorted(concept.mentioned_as),
    )
