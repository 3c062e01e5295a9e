"""A span with the concepts that it names, and its settled attributes."""

from enum import Enum, auto
from typing import NamedTuple

from hsystem.core.results import Doubt
from hsystem.core.spans import Link, Place
from hsystem.kg.concepts import Concept
from hsystem.kg.traits import Trait

LONGEST_MENTION = 200  # Characters. No reader looks farther, which keeps time linear.
NOT_ACTUAL = frozenset({"other", "hypothetical", "ordered", "refused", "allergy", "reference", "target"})
_NOT_AFFIRMED = NOT_ACTUAL | {"denied", "history", "stopped"}


class Recency(Enum):
    UNSAID = auto()
    NOW = auto()
    BEFORE = auto()  # On arrival, or yesterday: older than now, but perhaps the newest that there is.
    COMPARED = auto()  # What another value is compared with, and so older than it.


class Mention(NamedTuple):
    start: int
    end: int
    label: str
    words: str  # Folded.
    concepts: tuple[Concept, ...]
    sentence: int
    clause: int
    by_similarity: bool = False
    attributes: frozenset[str] = frozenset()
    doubt: Doubt | None = None
    earlier: float = 0.0  # The probability that something newer has replaced it.
    recency: Recency = Recency.UNSAID
    links: tuple[Link, ...] = ()
    cue: Place | None = None  # The words that bear out its attributes.
    cue_names: frozenset[str] = frozenset()  # Of every cue that reaches it.

    @property
    def place(self) -> Place:
        return self.start, self.end

    @property
    def is_actual(self) -> bool:
        """Said of this patient, and not merely supposed, planned or aimed at."""
        return self.attributes.isdisjoint(NOT_ACTUAL)

    @property
    def is_affirmed(self) -> bool:
        """Of this patient at some point in this illness, perhaps with doubt."""
        return self.attributes.isdisjoint(_NOT_AFFIRMED)

    @property
    def is_current(self) -> bool:
        """Affirmed, with no doubt."""
        return not self.doubt and self.attributes.isdisjoint(_NOT_AFFIRMED)

    @property
    def is_denied(self) -> bool:
        """Of this illness: "no history of seizures" denies none today."""
        return "denied" in self.attributes and "history" not in self.attributes and self.is_actual

    @property
    def is_history(self) -> bool:
        """It was so once, before this illness."""
        return not self.is_affirmed and self.is_actual and "denied" not in self.attributes

    def names(self, *keys: str) -> bool:
        for concept in self.concepts:  # noqa: SIM110  # Called so often that a generator shows.
            if not concept.lineage.isdisjoint(keys):
                return True
        return False

    def has(self, trait: Trait) -> bool:
        for concept in self.concepts:  # noqa: SIM110
            if trait in concept.traits:
                return True
        return False

    def target(self, kind: str) -> int | None:
        return next((link.target for link in self.links if link.kind == kind), None)
