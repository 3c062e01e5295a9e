"""A plan in brief, for the terminal, the page and cards alike: its decisions, their cautions, and the rest."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from hsystem.core.results import ADVISED, PlanItem, Result, Status, Study
from hsystem.formats.citing import Citation
from hsystem.formats.lines import quote
from hsystem.formats.outline import DECIDED, Outline, named
from hsystem.formats.patient import Patient
from hsystem.formats.prescribing import Prescription
from hsystem.formats.sentences import Saying, Sentence, capitalised, joined, lowered
from hsystem.kg.conditions import atoms
from hsystem.kg.phrases import Topic
from hsystem.reasoning.wording import Wording, span

DOSING_FINDINGS = ("weight_kg", "inr", "allergies", "given")
_SHORT_CONDITION = 30
_OPERATION = "evacuation"  # The one choice for which the brief says what would turn it.
_DRUGS_NAMED = 12
_FIRMEST_FIRST: tuple[Status, ...] = ("recommended", "consider", "needs_information", "avoid", "not_indicated")


@dataclass(frozen=True, slots=True)
class Decision:
    key: str
    label: str
    status: Status
    saying: Saying
    items: tuple[PlanItem, ...]
    quotes: tuple[str, ...] = ()  # The note's words that decided.


@dataclass(frozen=True, slots=True)
class Caution:
    """What goes with an item: how its drug is given, what is barred, what to bear in mind."""

    kind: Literal["drug", "barred", "aside"]
    lead: str
    saying: Saying


class Brief:
    def __init__(self, result: Result, words: Wording) -> None:
        self.outline, self.patient = Outline(result, words), Patient(result, words)
        self._result, self._words = result, words
        self.sentences = {item.measure: Sentence(item, self.patient) for item in result.plan}
        topics = words.graph.phrases.topics
        self._topic_of = {item.measure: _topic(item, topics) for item in result.plan}
        self._lent = [lent for sentence in self.sentences.values() for lent in sentence.lent()]
        self.decisions = list(self._quoting(filter(None, map(self._decide, topics))))

    def rest(self) -> list[PlanItem]:
        """What is decided and is in no decision, the firmest first."""
        rest = (item for item in self._result.plan if item.status in DECIDED and not self._topic_of[item.measure])
        said = " ".join(lowered(decision.saying.text) for decision in self.decisions)
        rest = (item for item in rest if item.status != "avoid" or self.sentence(item).text not in said)
        return sorted(rest, key=lambda item: DECIDED.index(item.status))

    def sentence(self, item: PlanItem, hedged: bool = True) -> Saying:
        sentence = self.sentences[item.measure]
        return joined([sentence.main(hedged), *sentence.riders()], self._words.phrase("pause"))

    def cautions(self) -> list[Caution]:
        """In the order of the decisions."""
        items = [*(item for decision in self.decisions for item in decision.items), *self.rest()]
        items += [item for item in self._result.plan if item.status == "not_indicated" and item.advice]
        return list(dict.fromkeys([*self.unrecognised(), *(one for item in items for one in self.cautions_of(item))]))

    def unrecognised(self) -> list[Caution]:
        """The drugs that the plan could take no account of, if there are any."""
        words, drugs = self._words, self._result.unrecognised
        named = [quote([drug]) for drug in drugs[:_DRUGS_NAMED]] + [f"+{len(drugs) - _DRUGS_NAMED}"] * (
            len(drugs) > _DRUGS_NAMED
        )
        text = words.phrase("unrecognised_drugs", what=words.listed(named))
        return [Caution("aside", words.phrase("not_recognised"), Saying(text))] if drugs else []

    def cautions_of(self, item: PlanItem) -> Iterator[Caution]:
        words, outline, sentence = self._words, self.outline, self.sentences[item.measure]
        choice = sentence.choice
        spare = words.phrase("or_others", what=words.listed([a.label for a in choice.spare])) if choice.spare else ""
        for prescription in choice.chosen:
            yield self._drug(prescription, spare if prescription is choice.chosen[-1] else "")
        for drugs, why in outline.exclusions(item):
            yield Caution("barred", drugs, Saying(why))
        asides = sentence.asides() if item.status != "needs_information" else []
        asides += [Saying(outline.check(item.checks))] * (item.status in ADVISED and bool(item.checks))
        asides += [Saying(outline.aside(item))] * (item.measure == _OPERATION and bool(outline.aside(item)))
        if choice.lacking:
            asides.insert(0, Saying(self.shortage(item)))
        if asides:
            yield Caution("aside", item.label, replace(joined(asides, words.phrase("semicolon")), findings=()))

    def findings(self) -> set[str]:
        """Those that decided something, or that a dose or a choice of drug rests on."""
        sayings = [*(decision.saying for decision in self.decisions), *map(self.sentence, self.rest())]
        return {key for saying in sayings for key in saying.findings} | set(DOSING_FINDINGS)

    def shortage(self, item: PlanItem) -> str:
        words, choice = self._words, self.sentences[item.measure].choice
        lacking = words.phrase("not_stocked", what=words.listed([agent.label for agent in choice.lacking]))
        return lacking if choice.replaced else words.listed([lacking, words.phrase("nothing_stocked")], "pause")

    def risk_factors(self, study: Study) -> Saying:
        """Those of a study's predictors that this patient has."""
        words, factors = self._words, self._words.graph.phrases.risk_factors.get(study.study, ())
        keys = [atom.key for factor in factors if self.patient.holds(factor) for atom in atoms(factor)]
        had = words.listed(list(map(self.outline.finding, keys))) or words.phrase("none_recorded")
        text = words.phrase("risk_factors", outcome=study.label, what=had)
        if study.outside:
            text = words.phrase(
                "in_brackets", what=text, aside=words.phrase("outside_study_in_short", why=words.listed(study.outside))
            )
        return Saying(text, (), (Citation(study.source, convention=True),))

    def _quoting(self, decisions: Iterable[Decision]) -> Iterator[Decision]:
        """Each gets one quote, and a second only if that has not been read already."""
        seen: set[str] = set()
        for decision in decisions:
            quotes = self.outline.quotes(decision.saying.findings)
            shown = tuple(quote for quote in quotes if quote not in seen) or tuple(quotes[:1])
            seen.update(shown)
            yield replace(decision, quotes=shown)

    def _drug(self, prescription: Prescription, spare: str) -> Caution:
        words, dosing = self._words, prescription.dosings[0]
        said = [dosing.basis if dosing.dose else "", dosing.summary or dosing.directions, *prescription.notes]
        said += [self.outline.check(prescription.checks), spare]
        text = words.listed([lowered(part) for part in said if part], "semicolon")
        return Caution("drug", " ".join(filter(None, [dosing.name, dosing.dose])), Saying(text, (), dosing.citations))

    def _decide(self, topic: Topic) -> Decision | None:
        words = self._words
        items = [item for item in self._result.plan if self._topic_of[item.measure] is topic]
        lead = next((item for item in items if item.measure == topic.leads), None)
        decided = sorted((item for item in items if item.status in DECIDED), key=lambda item: item is not lead)
        sentences = [self.sentences[item.measure] for item in decided]
        sayings = [sentence.main() for sentence in sentences]
        riders = [sentence.riders() for sentence in sentences]
        if topic.leads == _OPERATION:  # What comes first holds for every operation, so it is said once, after them.
            sayings += [rider for own in riders for rider in own]
        else:
            sayings = [joined([main, *own], words.phrase("pause")) for main, own in zip(sayings, riders, strict=True)]
        waiting = [item for item in items if item.status == "needs_information"]
        if lead and lead.status not in DECIDED and (lead in waiting or self._result.scope == "ich"):
            answer = self._undecided(topic, lead) if lead in waiting else self._otherwise(topic, lead)
            advised = any(item.status == "recommended" and _is_operation(item) for item in decided)
            sayings.insert(len(sayings) if advised else 0, answer)
        elif not lead:
            sayings += [self._depends(item) for item in waiting if item.urgent and self._is_asked(item) and not decided]
        sayings += [saying for under, saying in self._lent if under == topic.key]
        sayings += [self._chances(lead)] if lead and lead.status != "not_indicated" else []
        saying = joined(sayings, words.phrase("semicolon"))
        if not saying.text:
            return None
        text = saying.text
        if not words.graph.rules.ordering.hospital.neurosurgery and any(_is_operation(item) for item in decided):
            text = words.phrase("after_transfer", what=text)
        statuses = {item.status for item in [*decided, *([lead] if lead else waiting)]}
        status: Status = next((one for one in _FIRMEST_FIRST if one in statuses), "recommended")
        return Decision(
            topic.key, topic.label[words.language], status, replace(saying, text=capitalised(text)), tuple(items)
        )

    def _chances(self, item: PlanItem) -> Saying:
        """The rates of the scores that stand beside a measure."""
        words, outcomes = self._words, [score.outcome for score in self.outline.beside(item.measure) if score.outcome]
        if not outcomes:
            return Saying("")
        rates = [(f"{span(round(one.low), round(one.high))}%", words.source(one.source)) for one in outcomes]
        listed = words.listed([words.phrase("in_brackets", what=rate, aside=source) for rate, source in rates])
        name = f"chances_{item.measure}"
        text = words.phrase(name if name in words.graph.phrases.texts else "chances", what=listed)
        return Saying(text, (), tuple(Citation(one.source, convention=True) for one in outcomes))

    def _is_asked(self, item: PlanItem) -> bool:
        """Whether it waits on a doubt about something that the note does say."""
        return any(key in self._result.findings for key in item.missing)

    def _otherwise(self, topic: Topic, lead: PlanItem) -> Saying:
        stated = tuple(key for key in topic.turns_on if key in self._result.findings)
        if ruled := self.sentences[lead.measure].otherwise():
            telling = tuple(key for key in ruled.findings if key in stated)
            return replace(ruled, findings=telling or ruled.findings or stated)
        return Saying(topic.otherwise[self._words.language], stated)

    def _undecided(self, topic: Topic, lead: PlanItem) -> Saying:
        """A topic's own words name our thresholds, so they serve only for its own findings and our rules."""
        text = topic.while_unknown.get(self._words.language, "")
        fits = "{missing}" in text or set(lead.missing) <= set(topic.turns_on)
        if not text or not fits or any(reason.local for reason in lead.reasons):
            return self._depends(lead)
        pending = max((one for one in lead.reasons if one.condition), key=lambda one: one.weight, default=None)
        return Saying(
            text.format(missing=named(lead.missing, self._words)), (), (Citation.of(pending),) if pending else ()
        )

    def _depends(self, item: PlanItem) -> Saying:
        return Saying(depends(item, self._words))


def depends(item: PlanItem, words: Wording) -> str:
    """By the very condition that would bring it in, if there is one only and it is short."""
    conditions = [*{reason.condition for reason in item.reasons if reason.condition}]
    if len(conditions) == len(item.missing) == 1 and len(conditions[0]) <= _SHORT_CONDITION:
        return words.phrase("turns_on", what=lowered(item.label), condition=conditions[0])
    return words.phrase("depends_on", what=lowered(item.label), missing=named(item.missing, words))


def _topic(item: PlanItem, topics: tuple[Topic, ...]) -> Topic | None:
    pressing = item.urgent and item.status in DECIDED
    for topic in topics:
        if item.measure in topic.covers or (pressing and item.measure in topic.covers_if_urgent):
            return topic
    return next((topic for topic in topics if pressing and topic.covers_other_urgent), None)


def _is_operation(item: PlanItem) -> bool:
    return item.group == "surgery" and item.status in ADVISED and not item.done
