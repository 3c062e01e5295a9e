"""An item of the plan as one sentence, composed from the clauses of the rules that hold."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import inf

from hsystem.core.results import ADVISED, PlanItem, Reason
from hsystem.formats.citing import Citation
from hsystem.formats.patient import Patient
from hsystem.formats.prescribing import Choice, choose
from hsystem.kg.phrases import Clause, Role


@dataclass(frozen=True, slots=True)
class Saying:
    """Some words of the report, with the findings that decided them and their sources."""

    text: str
    findings: tuple[str, ...] = ()
    citations: tuple[Citation, ...] = ()


@dataclass(frozen=True, slots=True)
class _Part:
    """A clause with the reason that brings it in. A measure's own clause has none, and a rule may have no clause."""

    role: Role
    reason: Reason | None
    clause: Clause | None


class Sentence:
    def __init__(self, item: PlanItem, patient: Patient) -> None:
        self.item, self._patient, self._words = item, patient, patient.words
        self._firm = [reason for reason in item.reasons if reason.condition is None]
        parts = [part for reason in self._firm for part in self._parts_of(reason)]
        self._parts = sorted((part for part in parts if not (part.clause and part.clause.under)), key=self._precedence)
        self._lent = [part for part in parts if part.clause and part.clause.under]
        self._action = action = self._choose_action()
        self.choice = Choice() if action and action.clause and action.clause.without_drugs else choose(item, patient)

    def main(self, hedged: bool = True) -> Saying:
        """What to do, how and how soon. Unhedged, it leaves "consider" for a heading to say."""
        words, action = self._words, self._action
        if self._is_over():
            return Saying(self._phrase("done", "already_done"))
        if action is None:
            return Saying(lowered(self.item.label))
        manner, timing, deadline = (self._leading(role) for role in ("manner", "timing", "deadline"))
        text = self._text(action, hedged, manner=self._text(manner), timing=self._text(timing))
        if deadline and not timing:
            text = words.listed([text, self._text(deadline)], "pause")
        used = [action, manner, timing or deadline]
        # A heavier rule that calls for another operation is no source for this one.
        said = [part.reason for part in used if part and part.reason and (part.reason.weight or part.reason.veto)]
        decided = max(said or self._firm, key=lambda reason: (reason.veto, reason.weight), default=None)
        cited = self._citations(used)
        if decided and not said:
            cited = (Citation.of(decided), *cited)
        findings = (*self._deciding(action, decided), *(self._deciding(manner, manner.reason) if manner else ()))
        return Saying(text, tuple(dict.fromkeys(findings)), cited)

    def riders(self) -> list[Saying]:
        """What must come first, and whatever else belongs in the same breath."""
        # What had to precede a test or an operation is past once that is done. A drug's follow-up is not.
        is_past = self._is_over() and self.item.group != "drugs"
        parts = [] if is_past else [part for role in ("first", "note") for part in self._having(role)]
        spoken = {reason.text for reason in self.item.reasons}
        # A line that no rule speaks, such as that every drug is barred.
        unruled = [line for line in self.item.advice if not any(text in line for text in spoken)]
        return [*(Saying(lowered(line)) for line in unruled), *map(self._saying, parts)]

    def aims(self) -> list[str]:
        """What an order for its drug must not lose: the target, and what comes first."""
        action, target = self._action, ""
        if action and action.clause:
            target = action.clause.target.get(self._words.language, "")
        elif action and action.reason:
            target = action.reason.text
        return [*filter(None, [target]), *(rider.text for rider in self.riders())]

    @property
    def is_conditional(self) -> bool:
        """Whether its hedge is a condition, and more than the word "consider"."""
        return bool(self._action and self._action.clause and self._action.clause.conditional)

    def otherwise(self) -> Saying | None:
        """Why a measure is not indicated, if a rule says."""
        part = self._leading("otherwise")
        return self._saying(part) if part else None

    def asides(self) -> list[Saying]:
        """Cautions that would crowd the sentence, and advice that hangs on an unknown."""
        pending = [
            Saying(line, (), (Citation.of(reason),))
            for reason in self.item.reasons
            for line in self.item.advice
            if reason.condition
            and self._patient.is_major(self.item)
            and reason.condition in line
            and reason.text in line
        ]
        others = [part for part in self._having("action") if part is not self._action]
        standing = [_Part("aside", part.reason, None) for part in others if not part.clause or part.clause.stands]
        return [*map(self._saying, [*standing, *self._having("aside")]), *pending]

    def lent(self) -> list[tuple[str | None, Saying]]:
        """What its rules say under another decision, with that decision's key."""
        return [(part.clause.under, self._saying(part)) for part in self._lent if part.clause]

    def _parts_of(self, reason: Reason) -> list[_Part]:
        """A rule that a hospital has changed is said in its own words, unless the clause is the hospital's too."""
        clauses = self._patient.graph.phrases.of_rule.get(reason.rule, ())
        usable = [c for c in clauses if (c.local or not reason.local) and self._patient.holds(c.when)]
        if usable:
            return [_Part(clause.role, reason, clause) for clause in usable]
        if reason.text not in self.item.advice:
            return []
        rule = self._patient.rule(self.item, reason)
        if rule and rule.moot:
            return [_Part("otherwise", reason, None)]
        if reason.weight > 0 or reason.veto:
            return [_Part("action", reason, None)]
        return [_Part("first" if rule and (rule.first or rule.caution) else "aside", reason, None)]

    def _precedence(self, part: _Part) -> tuple[float, float, bool]:
        """By rank, then by weight. A quiet rule, which the advice leaves out, follows its equals."""
        rank, reason = part.clause.rank if part.clause else inf, part.reason
        return (rank, -reason.weight, reason.text not in self.item.advice) if reason else (rank, 0, False)

    def _having(self, role: Role) -> list[_Part]:
        return [part for part in self._parts if part.role == role]

    def _leading(self, role: Role) -> _Part | None:
        return next(iter(self._having(role)), None)

    def _choose_action(self) -> _Part | None:
        carrying = {reason.rule for reason in self._firm if reason.weight > 0}
        conditional = {p.reason.rule for p in self._parts if p.reason and p.clause and p.clause.conditional}
        for part in self._having("action"):
            alone = not part.clause or not part.clause.conditional or carrying <= conditional
            is_local = part.reason is not None and part.reason.local
            if alone and (part.clause or is_local or not self._is_worded()):
                return part
        own = self._patient.graph.phrases.of_measure.get(self.item.measure, ()) if self.item.status in ADVISED else ()
        fallback = [_Part("action", None, clause) for clause in own]
        return next(iter([*fallback, *self._having("action"), *self._having("note")]), None)

    def _is_worded(self) -> bool:
        """Whether a rule with a clause carries the measure, whose own clause then says what to do."""
        roles = ("ground", "manner", "timing")
        return any(part.role in roles and part.reason and part.reason.weight > 0 for part in self._parts)

    def _is_over(self) -> bool:
        """Whether it was done, and leaves no drug to go on with."""
        return self.item.done and not self.choice.chosen

    def _saying(self, part: _Part) -> Saying:
        return Saying(self._text(part), self._deciding(part, part.reason), self._citations([part]))

    def _deciding(self, part: _Part, reason: Reason | None) -> tuple[str, ...]:
        if part.clause and part.clause.names:
            return tuple(self._patient.in_use(part.clause.names))
        return tuple(self._patient.deciding(self.item, reason)) if reason else ()

    def _citations(self, parts: Iterable[_Part | None]) -> tuple[Citation, ...]:
        citations = []
        for part in filter(None, parts):
            citations += [Citation.of(part.reason)] if part.reason else []
            citations += [Citation(part.clause.source)] if part.clause and part.clause.source else []
        return tuple(citations)

    def _text(self, part: _Part | None, hedged: bool = False, manner: str = "", timing: str = "") -> str:
        if part is None:
            return ""
        words, patient, clause = self._words, self._patient, part.clause
        considered = part.role == "action" and self.item.status == "consider"
        if clause is None:
            text = lowered(part.reason.text if part.reason else "")
            if part is self._action and part.reason and part.reason.local and lowered(self.item.label) not in text:
                text = words.listed([lowered(self.item.label), text], "colon")  # Its words may lean on the heading.
            if part is self._action and self.choice.chosen:
                text = words.phrase("in_brackets", what=text, aside=self._drugs())
            return (
                words.phrase("in_brackets", what=text, aside=words.phrase("to_consider"))
                if considered and hedged
                else text
            )
        texts = (considered and hedged and clause.if_considered) or clause.text
        if clause.if_no_neurosurgery and not patient.graph.rules.ordering.hospital.neurosurgery:
            texts = clause.if_no_neurosurgery
        text = texts.get(words.language, "").format(
            drugs=self._drugs(),
            taken=patient.taken(clause.names) if clause.names else "",
            measure=lowered(self.item.label),
            site=patient.site(),
            manner=manner,
            timing=timing,
        )
        text = " ".join(text.split())
        return words.phrase("considered", what=text) if considered and hedged and not clause.if_considered else text

    def _drugs(self) -> str:
        words, named = self._words, []
        for prescription in self.choice.chosen:
            first = prescription.dosings[0]
            given = " ".join(filter(None, [first.name, first.dose]))
            if prescription.optional:
                given = words.phrase("in_brackets", what=given, aside=words.phrase("to_consider"))
            named.append(words.phrase("continued", what=first.name) if prescription.started else given)
        return words.listed(named, "together") or self._phrase("unnamed", "unnamed_drug")

    def _phrase(self, kind: str, general: str) -> str:
        """The measure's own phrase of this kind, if it has one."""
        own = f"{kind}_{self.item.measure}"
        return self._words.phrase(
            own if own in self._words.graph.phrases.texts else general, what=lowered(self.item.label)
        )


def lowered(text: str) -> str:
    """For the middle of a sentence. An abbreviation keeps its capitals."""
    return text[0].lower() + text[1:] if text[1:2].islower() or text[:2] == "A " else text


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def joined(sayings: Sequence[Saying], joint: str) -> Saying:
    """Each wording once. The evidence is that of the first part that has any."""
    texts = dict.fromkeys(saying.text for saying in sayings if saying.text)
    findings = next((saying.findings for saying in sayings if saying.findings), ())
    return Saying(joint.join(texts), findings, tuple(one for saying in sayings for one in saying.citations))
