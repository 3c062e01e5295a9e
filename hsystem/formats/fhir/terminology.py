"""Which of the graph's concepts a CodeableConcept names: by a code, or else by the graph's labels."""

import re
import tomllib
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import TypeVar

from hsystem.core.folding import fold
from hsystem.core.resources import ONTOLOGY
from hsystem.formats.fhir.inputs import CodeableConcept
from hsystem.kg.concepts import Concept, Scale
from hsystem.kg.graph import KnowledgeGraph
from hsystem.kg.lexicon import Lexicon, Match, tokenise

T = TypeVar("T")

# By how a system's address or OID ends. Countries give ICD-10 and ATC addresses of their own.
_SYSTEMS = {
    "loinc": re.compile(r"loinc\.org/?$|113883\.6\.1$"),
    "atc": re.compile(r"\batc/?$|113883\.6\.73$"),
    "icd10": re.compile(r"icd-?10(?!-?pcs)[-a-z]*/?$|113883\.6\.(3|90)$"),
    "rxnorm": re.compile(r"rxnorm/?$|113883\.6\.88$"),
    "snomed": re.compile(r"snomed\.info/sct|113883\.6\.96$"),
    "consent": re.compile(r"consentcategorycodes$"),
}
_NESTED = ("atc", "icd10")  # A code stands for all that begin with it.
_LONGEST_CODE, _LONGEST_CLAUSE = 8, 200
_CLAUSE_END = re.compile(r"[;。\n]|\. ")
_DISEASES = frozenset({"CONDITION", "LESION", "SIGN", "BLEED", "SAH", "SEIZURE"})
_DENYING, _DOUBTING = ("absent", "family", "planned"), ("uncertain", "refused", "allergy")
_ANNOTATION = re.compile(r"\{[^{}]*\}|^[x×*](?= ?10)| ")
_AS_IT_IS = Scale("", 1, 0, 0, 0, "")


class CodeBook:
    def __init__(self, graph: KnowledgeGraph) -> None:
        data, concepts = tomllib.loads((ONTOLOGY / "codes.toml").read_text("utf-8")), graph.terminology.concepts
        self.graph, self.afterwards = graph, dict[str, str](data["afterwards"])
        self.words = {name: re.compile(pattern) for name, pattern in data["words"].items()}
        self._codes = {
            (system, _plain(getattr(concept, system))): concept
            for concept in concepts.values()
            for system in ("loinc", *_NESTED)
            if getattr(concept, system) and concept.kind != "Option" and concept.key != "multiple_bleeds"
        }
        for system in _SYSTEMS:
            self._codes |= {(system, _plain(c)): concepts[key] for key, codes in data[system].items() for c in codes}
        self._units = {unit: set(map(_unit, spellings)) for unit, spellings in data["units"].items()}
        results = {c for (system, _), c in self._codes.items() if system == "loinc" and c.kind == "Quantity"}
        results |= {concepts[key] for key in data["results"]}
        filler = concepts["test_qualifier"]
        self._results = Lexicon(
            [(name, c) for c in results for name in (*c.names, *data["results"].get(c.key, ()))]
            + [(word, filler) for word in (*filler.stems, ":")]
        )
        # A stem such as "contrast" or "mechanical" means its concept only where a tagger has found a mention.
        drugs = [c for c in concepts.values() if "DRUG" in c.mentioned_as and c.key != "any_medicine"]
        self._drugs = Lexicon((name, c) for c in drugs for name in c.names + c.stems * _has_safe_stems(c))
        diseases = [c for c in concepts.values() if c.mentioned_as & _DISEASES]
        self._diseases = Lexicon((name, c) for c in diseases for name in c.names + c.stems * (c.kind == "Term"))

    def coded(self, what: CodeableConcept) -> list[Concept]:
        found = []
        for system, code in self._known_systems(what):
            starts = [code[:end] for end in range(_LONGEST_CODE, 2, -1)] if system in _NESTED else [code]
            found += [self._codes[system, start] for start in starts if (system, start) in self._codes][:1]
        return list(dict.fromkeys(found))

    def has_code(self, what: CodeableConcept, system: str) -> bool:
        return any(name == system for name, _ in self._known_systems(what))

    def _known_systems(self, what: CodeableConcept) -> Iterator[tuple[str, str]]:
        for coding in what.coding:
            address = coding.system.lower()
            yield from ((name, _plain(coding.code)) for name, ends in _SYSTEMS.items() if ends.search(address))

    def drugs(self, what: CodeableConcept) -> list[Concept]:
        """Both ways, since the code of a class or a mixture says less than its name."""
        named = (c for label in what.labels for match in self._drugs.find(tokenise(fold(label))) for c in match.entries)
        found = dict.fromkeys([*(c for c in self.coded(what) if "DRUG" in c.mentioned_as), *named])
        return list(found) or self._whole("DRUG", what)

    def procedures(self, what: CodeableConcept) -> list[Concept]:
        lexicon = self.graph.language.linker.lexicon("PROCEDURE")
        matches = [(fold(label), m) for label in what.labels for m in lexicon.find(tokenise(fold(label)))]
        named = (c for text, m in matches for c in m.entries if text[m.start : m.end] not in map(fold, c.stems))
        return list(dict.fromkeys(named)) or self._whole("PROCEDURE", what)

    def diseases(self, what: CodeableConcept) -> list[tuple[Concept, bool]]:
        """Each with whether it is sure. What its own words deny, or give to a relative, is left out."""
        if coded := self.coded(what):
            return [(concept, True) for concept in coded]
        for text in map(fold, what.labels):
            if any(self._diseases.find(tokenise(text))):
                return [one for clause in _CLAUSE_END.split(text) for one in self._diseases_in(clause)]
        return [(concept, True) for concept in self._whole("CONDITION", what)]

    def _diseases_in(self, clause: str) -> Iterator[tuple[Concept, bool]]:
        matches = list(self._diseases.find(tokens := tokenise(clause)))
        if len(clause) > _LONGEST_CLAUSE:  # Prose, in which the reach of a cue cannot be told.
            yield from ((concept, False) for match in matches for concept in match.entries)
            return
        named = _covered(matches)
        cues = [cue for cue in self.graph.language.cues.triggers.find(tokens) if named.isdisjoint(_covered([cue]))]
        for match in matches:
            near, far = set[str](), set[str]()
            for cue in cues:
                away = "forward" if cue.start > match.start else "backward"
                is_apart = "," in clause[min(cue.end, match.end) : max(cue.start, match.start)]
                (far if is_apart else near).update(one.effect for one in cue.entries if one.direction != away)
            is_sure = near.isdisjoint(_DOUBTING) and far.isdisjoint(_DOUBTING + _DENYING)
            is_whole = not (clause[: match.start] + clause[match.end :]).strip(" .")
            for concept in match.entries if near.isdisjoint(_DENYING) else ():
                # "Aneurysm" or "infarct" among other words may be in any organ.
                yield concept, is_sure and (is_whole or "LESION" not in concept.mentioned_as)

    def _whole(self, label: str, what: CodeableConcept) -> list[Concept]:
        return [
            c for text in what.labels[:1] for c in _as_a_whole(self.graph.language.linker.lexicon(label), fold(text))
        ]

    def result(self, what: CodeableConcept, specimens: Iterable[str]) -> tuple[Concept | None, bool]:
        """The quantity, and whether words that were not understood stand beside its name."""
        if coded := [concept for concept in self.coded(what) if concept.kind == "Quantity"]:
            return coded[0], False
        nearly = None
        texts = [self.words["loinc_detail"].sub("", fold(label)) for label in what.labels]
        for text in (*texts, *map(fold, specimens)):
            known = _covered(self._results.find(tokens := tokenise(text)))
            if any(one.start not in known for one in self.graph.language.other_tests.find(tokens)):
                return None, False
        for text in texts:
            names = list(self._results.find(tokens := tokenise(text)))
            named = list(dict.fromkeys(c for one in names for c in one.entries if c.kind == "Quantity"))
            if len(named) == 1 and _covered(names).issuperset(start for _, start, _ in tokens):
                return named[0], False
            nearly = nearly or next((c for one in names for c in one.entries if c in named and _is_long(one)), None)
        # A LOINC code that is not ours, with a name that is not quite ours, is another test.
        return (None, False) if self.has_code(what, "loinc") else (nearly, True)

    def scale(self, concept: Concept, unit: str, number: float) -> Scale | None:
        """None if the unit is not one of this quantity's, or is missing and cannot be told from the number."""
        if not (spelt := _unit(unit)):
            fitting = [scale for scale in concept.scales if scale.bare_from <= number <= scale.bare_to]
            return _AS_IT_IS if len(concept.scales) < 2 else fitting[0] if len(fitting) == 1 else None
        names = {name for name, spellings in self._units.items() if spelt in spellings}
        names.update(_as_a_whole(self.graph.language.units, fold(unit)))
        own = _AS_IT_IS if concept.unit_symbol in names or spelt == _unit(concept.unit_symbol) else None
        return next((scale for scale in concept.scales if scale.unit in names), own)


@lru_cache(maxsize=8)
def terminology_of(graph: KnowledgeGraph) -> CodeBook:
    return CodeBook(graph)


def _as_a_whole(lexicon: Lexicon[T], text: str) -> list[T]:
    first = next(lexicon.find(tokenise(text := text.strip())), None)
    return first.entries if first and (first.start, first.end) == (0, len(text)) else []


def _has_safe_stems(drug: Concept) -> bool:
    return drug.kind == "Flag" or drug.key in ("other_drug", "oral_antihypertensive")


def _covered(matches: Iterable[Match[T]]) -> set[int]:
    return {position for one in matches for position in range(one.start, one.end)}


def _is_long(name: Match[Concept]) -> bool:
    """The T of "troponin T" is no temperature."""
    return name.end - name.start > 2


def _plain(code: str) -> str:
    return code.replace(".", "").upper()


def _unit(spelling: str) -> str:
    return _ANNOTATION.sub("", fold(spelling).replace("μ", "u"))
