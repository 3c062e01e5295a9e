"""A number and its unit, converted to the unit in which the graph keeps the quantity."""

import re
from dataclasses import dataclass

from hsystem.findings.language import MEASUREMENTS
from hsystem.findings.mentions.mention import Mention
from hsystem.findings.observations import Observation, observe, tidy
from hsystem.findings.values.numbers import AMOUNT, in_digits, midpoint
from hsystem.kg.concepts import Concept, Scale
from hsystem.kg.graph import KnowledgeGraph
from hsystem.kg.lexicon import tokenise
from hsystem.kg.traits import Trait
from hsystem.notes.note import Note

_NUMBER_BEFORE = re.compile(r"[0-9]*\.\Z")
_TAIL = 16


@dataclass(frozen=True, slots=True)
class Quantities:
    note: Note
    graph: KnowledgeGraph

    def digits(self, mention: Mention) -> str:
        """The mention in digits, made whole where the tagger cut a decimal or left the unit out."""
        folded = self.note.folded
        cut = _NUMBER_BEFORE.search(folded, max(mention.start - 4, 0), mention.start)
        head = cut[0] if cut and len(cut[0]) > 1 and mention.words[0].isdigit() else ""
        return (in_digits(head + mention.words) + folded[mention.end : mention.end + _TAIL]).replace("\n", " ")

    def units(self, text: str, position: int) -> list[str]:
        """What the unit that follows a number could be."""
        tail = text[position : position + _TAIL + 8]
        match = next(self.graph.language.units.find(tokenise(tail)), None)
        return match.entries if match and MEASUREMENTS.before_unit.fullmatch(tail, 0, match.start) else []

    def read(self, mention: Mention, concept: Concept, *others: Mention) -> list[Observation]:
        amount = self.amount(mention)
        return self.observe(mention, concept, *amount, *others) if amount else []

    def amount(self, mention: Mention) -> tuple[float, list[str]] | None:
        """Its number, and what its unit could be."""
        text = self.digits(mention)
        amount = AMOUNT.search(text)
        if not amount or amount.start() >= len(in_digits(mention.words)):
            return None
        return midpoint(amount), self.units(text, amount.end())

    def observe(
        self, mention: Mention, concept: Concept, number: float, units: list[str], *others: Mention
    ) -> list[Observation]:
        """Nothing when the unit belongs to another kind of quantity; uncertain when it is missing and matters."""
        # What follows the mention may only look like a unit, as the HR in "BP152/82 HR74".
        foreign = bool(units) and not any(scale.unit in units for scale in concept.scales)
        if (
            foreign
            and concept.scales
            and any(one.entries == units for one in self.graph.language.units.find(tokenise(mention.words)))
        ):
            return []
        scales = self.scales(concept, number, units)
        if concept.scales and not scales:
            return []
        value = round(number * scales[0].factor + scales[0].offset if scales else number, 4)
        key = concept.recorded_as
        observation = observe(mention, key, tidy(value), *others).doubted("ambiguous" if len(scales) > 1 else None)
        if direction := ("rise" in mention.attributes) - ("fall" in mention.attributes):
            return [observation._replace(value=tidy(direction * value), is_difference=True)]
        impossible = not concept.allows(value) or (Trait.WHOLE in concept.traits and not value.is_integer())
        places = observation.places if others else ((self._name_start(mention), mention.end),)
        bare = places == (mention.place,) and not re.search(r"[^0-9./ -]", mention.words)
        if impossible and bare:
            return []  # More likely a date than a slip.
        observation = observation._replace(places=places, impossible=impossible, is_bare=bare)
        # The other reading of an ambiguous number goes first, so that it is kept among the finding's others.
        return [*(observation._replace(value=round(number * other.factor, 2)) for other in scales[1:]), observation]

    def scales(self, concept: Concept, number: float, units: list[str]) -> list[Scale]:
        named = next((scale for scale in concept.scales if scale.unit in units), None)
        if named and (Trait.UNIT_SLIPS not in concept.traits or concept.allows(number * named.factor + named.offset)):
            return [named]
        possible = [scale for scale in concept.scales if scale.bare_from <= number <= scale.bare_to]
        customary = [scale for scale in possible if scale.bare_in == self.note.language]
        return customary or (possible if number.is_integer() else possible[:1])

    def _name_start(self, mention: Mention) -> int:
        """Evidence reads better as "GCS 7" than as "7"."""
        start = max(mention.start - 24, 0)
        names = list(
            self.graph.language.linker.lexicon(mention.label).find(tokenise(self.note.folded[start : mention.start]))
        )
        if names and (names[-1].start or not start):
            between = self.note.folded[start + names[-1].end : mention.start]
            if not re.search(r"[0-9,.;。\n]", between):
                return start + names[-1].start
        return mention.start
