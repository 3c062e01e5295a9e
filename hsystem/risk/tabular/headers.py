"""The finding and the unit that a column's name stands for."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from hsystem.core.folding import fold
from hsystem.core.tables import column_key
from hsystem.kg.concepts import Concept, Scale
from hsystem.kg.graph import KnowledgeGraph
from hsystem.kg.lexicon import tokenise
from hsystem.kg.traits import Trait
from hsystem.risk.tabular.vocabulary import squashed, vocabulary

OWN_UNIT = Scale("", 1, 0, 0, 0, "")
PRESSURES = ("sbp", "dbp")  # A column of 180/90 becomes NAME.sbp and NAME.dbp.


@dataclass(frozen=True, slots=True)
class Meaning:
    concept: Concept
    scale: Scale | None  # None: the name gives no unit.


class Headers:
    """`given` has, for a finding with or without its unit, the column that the user says holds it."""

    def __init__(self, graph: KnowledgeGraph, given: Mapping[str, str] | None = None) -> None:
        self.graph, self.given = graph, given or {}
        self._aliases = {column_key(header): meant for meant, header in self.given.items()}
        findings = [
            concept
            for concept in graph.terminology.concepts.values()
            if (concept.kind in ("Quantity", "Flag") or concept.options) and Trait.DERIVED not in concept.traits
        ]
        self._named = {squashed(concept.key): [concept] for concept in findings}
        for concept in findings:
            for name in map(squashed, (*concept.names, *vocabulary().names.get(concept.key, ()))):
                if len(name) > 1 and concept not in self._named.setdefault(name, []):  # "T" may be anything.
                    self._named[name].append(concept)

    def meanings(self, header: str) -> list[Meaning]:
        """The likeliest first. "Albumin (g/dL)", albumin_g_dl and 白蛋白 all mean albumin_g_l."""
        whole, _, part = header.rpartition(".")
        if part in PRESSURES and (pressure := self.pressure(whole)):
            return [Meaning(self.graph.terminology.concepts[part], pressure.scale)]
        return next(filter(None, self._readings(fold(self.alias(header) or header))), [])

    def alias(self, header: str) -> str | None:
        return self._aliases.get(column_key(header))

    def pressure(self, header: str) -> Meaning | None:
        return next((meaning for meaning in self.meanings(header) if meaning.concept.key == PRESSURES[0]), None)

    def _readings(self, header: str) -> Iterator[list[Meaning]]:
        """As it is written; without "admission" and the like; and for a lasting condition, without "history"."""
        yield self._exact(header)
        plain, history = ("|".join(words) for words in (vocabulary().plain_prefixes, vocabulary().history))
        header = re.sub(f"^(?:(?:{plain})[ _-]*)+", "", header)
        yield self._exact(header)
        condition = re.sub(f"^(?:{history}) ?| ?(?:{history})$", "", header.replace("_", " "))
        for name in (condition, condition.removesuffix("病")):  # 糖尿病史 is of 糖尿病, and 房颤病史 of 房颤.
            yield [meaning for meaning in self._exact(name) if meaning.concept.is_lasting]

    def _exact(self, header: str) -> list[Meaning]:
        name = squashed(header)
        found = [
            Meaning(concept, OWN_UNIT if "_" in concept.key and name == squashed(concept.key) else None)
            for concept in self._named.get(name, ())
        ]
        for gap in reversed(list(re.finditer(r"[ _(\[,/]|(?=评分|计数|值|水平)", header))):
            for concept in self._named.get(squashed(header[: gap.start()]), ()):
                found += self._with_suffix(concept, header[gap.end() :])
        return found

    def score(self, header: str) -> str | None:
        header = self.alias(header) or header
        if any(concept.kind == "Flag" for concept in self._named.get(squashed(header), ())):
            return None  # "ICH" is the bleed, and not its score.
        name = squashed(header).removesuffix("score")
        for key, score in self.graph.rules.scores.items():
            names = (key, *score.label.values(), *vocabulary().scores.get(key, ()))
            if name in (squashed(other).removesuffix("score") for other in names):
                return key
        return None

    def _with_suffix(self, concept: Concept, suffix: str) -> list[Meaning]:
        if squashed(suffix) in vocabulary().plain_suffixes:
            return [Meaning(concept, None)]
        if concept.unit_symbol and squashed(suffix) == squashed(concept.unit_symbol):
            return [Meaning(concept, OWN_UNIT)]
        written = fold(suffix).strip(" ()[]")
        matches = self.graph.language.units.find(tokenise(written))
        units = {unit for match in matches if match.end - match.start == len(written) for unit in match.entries}
        named = [scale for scale in concept.scales if scale.unit in units or squashed(scale.unit) == squashed(suffix)]
        return [Meaning(concept, scale) for scale in named]
