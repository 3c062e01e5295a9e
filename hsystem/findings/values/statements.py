"""What is affirmed or denied by name: signs, diseases, sex, consciousness and midline shift."""

from collections.abc import Iterator, Sequence

from hsystem.findings.mentions.mention import Mention
from hsystem.findings.observations import Observation, observe
from hsystem.findings.values.degree import degree_of
from hsystem.findings.values.quantities import Quantities
from hsystem.kg.concepts import Concept
from hsystem.kg.graph import KnowledgeGraph
from hsystem.kg.traits import Trait

_READ_ELSEWHERE = {"BLEED", "PUPIL", "REFLEX", "SHIFT", "DRUG", "PROCEDURE"}
_WORST_FIRST = ("coma", "stupor", "somnolent", "alert")
_SAME_BREATH = 14  # Characters, as in "alert but confused".


def read_flags(mentions: Sequence[Mention], graph: KnowledgeGraph) -> Iterator[Observation]:
    for mention in mentions:
        for concept in mention.concepts if mention.label not in _READ_ELSEWHERE and mention.is_actual else ():
            if mention.is_affirmed or (mention.is_history and concept.is_lasting):
                yield from affirm(mention, concept, graph)
            elif mention.is_denied or ("denied" in mention.attributes and concept.is_lasting):
                yield from deny(mention, concept, graph)


def affirm(mention: Mention, concept: Concept, graph: KnowledgeGraph) -> Iterator[Observation]:
    """The concept, each broader flag, and what it implies."""
    flags = ((key, True) for key in (concept.key, *concept.ancestors) if graph.terminology.concepts[key].kind == "Flag")
    for key, value in (*flags, *concept.implies):
        yield observe(mention, key, value, basis=(concept.key,))


def deny(mention: Mention, concept: Concept, graph: KnowledgeGraph) -> Iterator[Observation]:
    if mention.by_similarity:  # A guess at a word can raise a question, but cannot answer one.
        return
    broader = concept.ancestors if Trait.DENIES_BROADER in concept.traits else ()
    classes = (other.key for other in graph.terminology.having(Trait.DENIED_WITH_CLASS) if other.is_a(concept.key))
    for key in dict.fromkeys((concept.key, *broader, *classes)):
        if graph.terminology.concepts[key].kind == "Flag":
            yield observe(mention, key, False)


def read_sex(mentions: Sequence[Mention]) -> Iterator[Observation]:
    """The first mention only: a later "he" may be anyone."""
    for mention in mentions:
        if mention.label == "SEX" and mention.names("male", "female") and "other" not in mention.attributes:
            yield Observation("sex", "female" if mention.names("female") else "male", (mention.place,))
            return


def read_consciousness(mentions: Sequence[Mention], graph: KnowledgeGraph) -> Iterator[Observation]:
    levels: list[Observation] = []
    for mention in mentions:
        if mention.label in ("CONSCIOUSNESS", "DECLINE") and mention.is_affirmed:
            named = {
                concept.key for concept in graph.language.linker.link("CONSCIOUSNESS", mention.words)
            }  # "More drowsy."
            level = next((level for level in _WORST_FIRST if level in named), None)
            vague = mention.names("altered_consciousness")
            if level and not (level == "alert" and (vague or mention.label == "DECLINE")):
                levels.append(observe(mention, "consciousness", level))
            elif vague and mention.is_current and "earlier" not in mention.attributes:
                # "Alert at first, now unresponsive" has no level, and is not alert.
                while levels and levels[-1].value == "alert" and mention.start - levels[-1].end > _SAME_BREATH:
                    levels.pop()
    return iter(levels)


def read_shift(mentions: Sequence[Mention], quantities: Quantities) -> Iterator[Observation]:
    named, found = {mention.sentence for mention in mentions if mention.label == "SHIFT"}, []
    for mention in mentions:
        if mention.label == "SHIFT":
            if mention.is_denied or (mention.is_affirmed and mention.names("midline_central")):
                found += [observe(mention, "midline_shift", False), observe(mention, "midline_shift_mm", 0)]
            elif mention.is_affirmed:
                found.append(observe(mention, "midline_shift", True))
                found += degree_of(mention, (), "marked_midline_shift", quantities)
        elif mention.label == "SHIFT_SIZE" and mention.is_affirmed and mention.sentence in named:
            for size in quantities.read(mention, mention.concepts[0]):
                found += [size, observe(mention, "midline_shift", size.value != 0)]
    shifted = any(one.value is True and not one.is_earlier for one in found)
    return (one for one in found if not (shifted and one.key == "midline_shift_mm" and one.value == 0))
