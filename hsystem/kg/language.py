"""How notes say things: the words that name, qualify and grade the concepts."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from hsystem.kg.concepts import Concept, names_of
from hsystem.kg.cues import CueWords, compile_cues
from hsystem.kg.grades import GradeWords, compile_grades
from hsystem.kg.lexicon import Lexicon, tokenise
from hsystem.kg.linking import Linker
from hsystem.kg.terminology import Terminology
from hsystem.kg.traits import Trait
from hsystem.kg.triples import Triples


class SoughtNames(NamedTuple):
    """Names that are looked for in the text itself, in case the tagger misses or mislabels them."""

    back_up: Lexicon[Concept]  # With the decoys, so that "disc herniation" hides "herniation".
    looked_up: Lexicon[Concept]
    sites: Lexicon[Concept]
    calcification: Lexicon[Concept]
    normal_scan: Lexicon[Concept]
    vitals: Lexicon[str]  # Each gives the tagger's label for its value.
    vital_labels: frozenset[str]


@dataclass(frozen=True, slots=True, eq=False)
class NoteLanguage:
    linker: Linker
    cues: CueWords
    sought: SoughtNames
    units: Lexicon[str]
    grades: GradeWords
    degrees: Mapping[str, Lexicon[Concept]]  # By finding, the words such as "massive" that give it.
    other_tests: Lexicon[str]  # Words such as "urine", which make a test's name that of another test.
    _result_links: Lexicon[str]

    def only_links(self, folded: str) -> bool:
        """Whether these words only tie a test to its value, as "level was low at" does."""
        tokens = tokenise(folded)
        links = list(self._result_links.find(tokens))
        return all(any(link.start <= start < link.end for link in links) for _, start, _ in tokens)


def compile_language(triples: Triples, terminology: Terminology) -> NoteLanguage:
    concepts = terminology.concepts
    links = concepts["result_link"].stems + concepts["test_qualifier"].stems
    return NoteLanguage(
        linker=Linker(concepts.values()),
        cues=compile_cues(triples),
        sought=_sought_names(terminology),
        units=Lexicon((name, node.name) for node in triples.all("Unit") for name in names_of(node)),
        grades=compile_grades(triples, concepts),
        degrees={
            one.key: Lexicon((word, concepts[key]) for key in one.options or [one.key] for word in concepts[key].stems)
            for one in terminology.having(Trait.SAID_IN_WORDS)
        },
        other_tests=Lexicon((word, word) for word in concepts["other_test"].stems),
        _result_links=Lexicon((word, word) for word in links if word not in ",."),
    )


def _sought_names(terminology: Terminology) -> SoughtNames:
    concepts, having = terminology.concepts, terminology.having
    tests = [one for one in concepts.values() if "TEST" in one.mentioned_as and one.kind != "Term"]
    vitals = {label: concept for concept in having(Trait.VITAL_SIGN) for label in concept.default_for}
    return SoughtNames(
        back_up=_by_name([*having(Trait.BACK_UP), *having(Trait.DECOY)]),
        looked_up=Lexicon(
            (name, concept)
            for concept in (*having(Trait.LOOKED_UP), *tests)
            for name in (concept.stems if Trait.CLASSED in concept.traits else concept.names)
            if len(name) > 1
        ),
        sites=_by_name(one for one in concepts.values() if "SITE" in one.mentioned_as),
        calcification=_by_name([concepts["calcification"]]),
        normal_scan=_by_name([concepts["normal_scan"]]),
        vitals=Lexicon(
            (name, label) for label, one in vitals.items() for name in one.names + one.stems if len(name) > 1
        ),
        vital_labels=frozenset(vitals),
    )


def _by_name(concepts: Iterable[Concept]) -> Lexicon[Concept]:
    return Lexicon((name, concept) for concept in concepts for name in concept.names)
