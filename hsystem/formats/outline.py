"""What is said of a result and in what order, for the terminal and the page alike."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from hsystem.core.results import ADVISED, Agent, Evidence, PlanItem, Question, Result, Score, Status
from hsystem.formats.lines import document_name, printable, quote
from hsystem.reasoning.wording import Wording, span

DECIDED: tuple[Status, ...] = (*ADVISED, "avoid")
LEADING_QUESTIONS = 3
_WORD = re.compile(r"[A-Za-z]{3}|[\u3400-\u9fff]")
VITALS = ("age", "gcs", "sbp")
_NAMED_INPUTS, _QUOTES = 3, 2


@dataclass(frozen=True, slots=True)
class Offer:
    """A drug that may be given."""

    agent: Agent
    name: str
    directions: str


@dataclass(frozen=True, slots=True)
class Outline:
    result: Result
    words: Wording

    def vitals(self) -> list[str]:
        leading = [score for score in self.result.scores.values() if score.shown and is_begun(score)][:1]
        vitals = [self.finding(key) for key in VITALS if key in self.result.findings]
        return vitals + [f"{score.label} {span(score.low, score.high)}" for score in leading]

    def beside(self, measure: str) -> list[Score]:
        """The scores that are said with a measure. With no volume, a risk of growth could be nearly anything."""
        cards, scores = self.words.graph.rules.scores, self.result.scores
        own = (score for key, score in scores.items() if key in cards and cards[key].beside == measure)
        return [score for score in own if score.shown and "volume_ml" not in score.missing]

    def stakes(self, question: Question) -> tuple[list[PlanItem], list[str]]:
        """The urgent items that hang on this answer alone, and the names of the others that it bears on."""
        settled = [item for item in self.result.plan if item.measure in question.settles]
        settled.sort(key=lambda item: not item.urgent)
        alone = [i for i in settled if i.urgent and i.status == "needs_information" and i.missing == [question.finding]]
        return alone, [item.label for item in settled if item not in alone]

    def offers(self, item: PlanItem) -> list[Offer]:
        words, together = self.words, self.words.graph.rules.needs_every_agent(item.measure)
        offers = []
        for place, agent in enumerate(agent for agent in item.agents if agent.status != "avoid"):
            notes = [one.text for one in agent.reasons if not one.weight and one.text not in (agent.dose or "")]
            name = words.phrase("or_agent", what=agent.label) if place > 0 and not together else agent.label
            directions = words.listed([*dict.fromkeys([agent.dose or agent.reasons[0].text, *notes])], "semicolon")
            offers.append(Offer(agent, name, directions))
        return offers

    def exclusions(self, item: PlanItem) -> list[tuple[str, str]]:
        """The drugs to avoid, each group with its reason."""
        words = self.words
        excluded: dict[str, list[str]] = {}
        for agent in item.agents:
            if agent.status == "avoid":
                found = dict.fromkeys(self.finding(key) for reason in agent.reasons for key in reason.findings)
                why = words.phrase("allergy") if agent.allergy else words.listed([*found])
                excluded.setdefault(why, []).append(agent.label)
        return [
            (words.listed([words.phrase("avoid"), words.listed(labels)], "space"), why)
            for why, labels in excluded.items()
        ]

    def aside(self, item: PlanItem, details: bool = False) -> str:
        """In short, only the other profiles that would come down on the other side, and flips of surgery."""
        words = self.words
        asides = [
            words.phrase("elsewhere", profile=profile.upper(), status=words.phrase(f"would_{status}"))
            for profile, status in item.elsewhere.items()
            if details or (status != "needs_information" and (status in ADVISED) != (item.status in ADVISED))
        ]
        if item.flip and (details or item.measure == "evacuation"):
            asides.insert(0, item.flip.text)
        return "↔ " + words.listed(asides, "semicolon") if asides else ""

    def finding(self, key: str) -> str:
        words, label = self.words, self.words.label(key)
        if key in self.result.unknown:
            return f"{label} {words.phrase('unknown')} ({words.phrase('set_by_user')})"
        finding = self.result.findings[key]
        if isinstance(finding.value, bool):
            denial = f"no_{key}" if f"no_{key}" in words.graph.phrases.texts else "none_of"
            text = label if finding.value else words.phrase(denial, what=label)
        else:
            text = f"{label} {words.value(key, finding.value)}"
        marks = {
            "doubted": not finding.certain,
            "set_by_user": finding.origin == "user",
            "similar": finding.by_similarity,
        }
        return text + "".join(f" ({words.phrase(mark)})" for mark, applies in marks.items() if applies)

    def quote(self, evidence: Sequence[Evidence]) -> str:
        """The latest words, with their coded entry, or their document if there are several."""
        if not evidence:
            return ""
        last, documents = evidence[-1], self.result.documents
        named = [document_name(one, self.words) for one in documents if one.document == last.document]
        place = printable(last.resource) if last.resource else named[0] if len(documents) > 1 and named else ""
        return self.words.phrase("in_brackets", what=quote(evidence), aside=place) if place else quote(evidence)

    def quotes(self, keys: Sequence[str], most: int | None = _QUOTES) -> list[str]:
        """The note's words for the first findings. A bare figure gets its name, and a denial or an answer is named."""
        shown = []
        for key in keys:
            finding = self.result.findings[key]
            if not finding.evidence or finding.value is False:
                shown.append(self.finding(key))
            else:
                said = quote(finding.evidence)
                is_length = self.words.graph.terminology.concepts[key].unit_symbol in (
                    "mm",
                    "cm",
                )  # Of the shift, or a pupil?
                is_bare = not any(map(str.isalpha, said)) or (is_length and not _WORD.search(said))
                said = self.quote(finding.evidence)
                shown.append(f"{self.words.label(key)} {said}" if is_bare else said)
        return list(dict.fromkeys(shown))[:most]

    def check(self, keys: Sequence[str]) -> str:
        return self.words.phrase("check", what=named(keys, self.words)) if keys else ""


def is_begun(score: Score) -> bool:
    return not score.missing or any(item.findings for item in score.items)


def meaning(score: Score, words: Wording) -> str:
    parts = [*filter(None, [score.category, score.outcome.text if score.outcome else None])]
    return words.listed(parts, "semicolon") or words.phrase("no_rate")


def needs(score: Score, words: Wording, details: bool = False) -> str:
    """Why a score is a range."""
    most = None if details else _NAMED_INPUTS
    return words.phrase("needs", what=named(score.missing, words, most)) if score.missing else ""


def named(keys: Sequence[str], words: Wording, most: int | None = None) -> str:
    return words.listed([*map(words.label, keys[:most]), *["…"] * (len(keys[:most]) < len(keys))])
