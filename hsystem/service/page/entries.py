"""The one shape in which the page shows an item, a score, a study or a risk."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from hsystem.core.results import Source, Weight

Tone = Literal["agent", "predictor", "warning", "caution", "danger", "plain", "aside"]


@dataclass(frozen=True, slots=True)
class Remark:
    """A line under an entry's own."""

    tone: Tone
    text: str
    lead: str = ""
    aside: str = ""
    check: str = ""


@dataclass(frozen=True, slots=True)
class WorkingLine:
    """A line of the working: a rule with its weight, or an input with its points."""

    figure: str
    text: str
    findings: Sequence[str] = ()
    pending: str | None = None
    cite: str = ""
    rule: str = ""
    conventions: Sequence[str] = ()


@dataclass(frozen=True, slots=True)
class SheetEntry:
    key: str
    kind: str  # An item's status, or "score", "criterion", "study" or "risk".
    badge: str
    title: str
    text: str
    cite: str = ""
    done: str = ""
    remarks: Sequence[Remark] = ()
    findings: Sequence[str] = ()  # Lit in the note when the entry is selected.
    missing: Sequence[str] = ()
    weight: Weight | None = None
    steps: Sequence[WorkingLine] = ()
    footnotes: Sequence[str] = ()
    sources: Sequence[Source] = ()
    quotes: Sequence[str] = ()  # The words that decided.
    parts: Sequence["SheetEntry"] = ()  # The items behind a decision.
    answers: Sequence[str] = ()  # Those that a conflict asks the doctor to keep or drop.


def distinct(groups: Iterable[Iterable[str]]) -> list[str]:
    return list(dict.fromkeys(one for group in groups for one in group))


def works(sources: Iterable[Source | None]) -> list[Source]:
    """Each work once, whichever of its sections are cited."""
    return list({source.name: source for source in sources if source}.values())
