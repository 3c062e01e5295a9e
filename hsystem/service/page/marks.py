"""Which words of the note to highlight."""

from dataclasses import dataclass
from typing import Literal

from hsystem.core.results import Evidence, Result
from hsystem.findings.state import Findings

Kind = Literal["stated", "denied", "doubted", "overruled", "earlier"]


@dataclass(frozen=True, slots=True)
class Highlight:
    document: int | None
    start: int
    end: int
    finding: str
    kind: Kind


def kind_of(value: object, certain: bool) -> Kind:
    return "doubted" if not certain else "denied" if value is False else "stated"


def marks(result: Result, uncorrected: Findings | None) -> list[Highlight]:
    """What a correction has replaced stays marked, as overruled."""
    quotes: list[tuple[str, Kind, list[Evidence]]] = [(q.finding, "doubted", q.evidence) for q in result.questions]
    quotes += [(trend.finding, "earlier", point.evidence) for trend in result.trends for point in trend.points]
    for key, finding in result.findings.items():
        kind = kind_of(finding.value, finding.certain)
        quotes.append((key, kind, finding.evidence if kind == "stated" else finding.evidence + finding.cues))
        quotes += [(key, "doubted", other.evidence) for other in finding.others if finding.contradicted]
    if uncorrected:
        kept = {key for key, finding in result.findings.items() if finding.origin == "note"}
        kept |= {question.finding for question in result.questions if question.evidence}
        for key, finding in uncorrected.found.items():
            if key not in kept:
                agrees = key in result.findings and result.findings[key].value == finding.value
                quotes.append((key, kind_of(finding.value, True) if agrees else "overruled", finding.evidence))
        quotes += [(key, "overruled", words) for key, words in uncorrected.impossible.items() if key not in kept]
    placed = (Highlight(one.document, one.start, one.end, key, kind) for key, kind, words in quotes for one in words)
    return list(dict.fromkeys(placed))
