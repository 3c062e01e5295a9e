"""Findings and conditions in words, in the plan's language."""

from datetime import timedelta

from hsystem.core.results import Finding, Reason, Source
from hsystem.kg.conditions import Between, Condition, Is, Junction, Not
from hsystem.kg.wording import GraphWording


def span(low: float, high: float) -> str:
    return f"{low:g}" if low == high else f"{low:g}-{high:g}"


class Wording(GraphWording):
    def contradiction(self, key: str, finding: Finding) -> str:
        values = dict.fromkeys(self.value(key, value) for value in (finding.value, *(o.value for o in finding.others)))
        quotes = [*finding.evidence, *(quote for other in finding.others for quote in other.evidence)]
        phrase = "record_conflict" if any(quote.resource for quote in quotes) else "contradiction"
        return self.phrase(phrase, finding=self.label(key), values=" / ".join(values))

    def section(self, reason: Reason) -> str:
        return f"{self.citation(reason)} §{reason.source.section}"

    def citation(self, reason: Reason) -> str:
        return self.source(reason.source, reason.local) + "†" * bool(reason.conventions)

    def source(self, source: Source, local: bool = False) -> str:
        marks = {"borrowed": source.borrowed, "unverified": not source.verified, "local": local}
        grade = "" if source.grade in ("text", "none") else f" {self.grade(source.grade)}"
        return self.listed([source.name + grade, *(self.phrase(mark) for mark in marks if marks[mark])], "pause")

    def grade(self, grade: str) -> str:
        """A class and level stay as printed. Shorthand such as "cond vlow" is spelled out."""
        parts = [f"grade_{part}" for part in grade.split()]
        spelled = all(part in self.graph.phrases.texts for part in parts)
        return "/".join(map(self.phrase, parts)) if spelled else grade

    def duration(self, length: timedelta) -> str:
        minutes = round(length.total_seconds() / 60)
        if minutes < 120 and minutes != 60:
            return self.phrase("span_minutes", count=minutes)
        unit, count = ("hours", minutes / 60) if minutes <= 48 * 60 else ("days", minutes / 60 / 24)
        return self.phrase(f"span_{unit}", count=f"{round(count, 1):g}")

    def condition(self, condition: Condition, nested: bool = False) -> str:
        if isinstance(condition, Between):
            return f"{self.label(condition.key)} {self.bounds(condition)}"
        if isinstance(condition, Is):
            if isinstance(condition.value, str):
                return self.value(condition.key, condition.value)
            label = self.label(condition.key)
            drug = (concept := self.graph.terminology.concepts.get(condition.key)) and "DRUG" in concept.mentioned_as
            template = "taking" if drug else "having" if concept else "as_is"
            return self.phrase(template, what=label) if condition.value else self.phrase("not", what=label)
        if isinstance(condition, Not):
            return self._negated(condition.part, nested)
        parts = list(dict.fromkeys(self.condition(part, nested=True) for part in condition.parts))
        joined = self.listed(parts, "or" if condition.any else "and")
        return f"({joined})" if nested and len(parts) > 1 else joined

    def _negated(self, condition: Condition, nested: bool) -> str:
        if isinstance(condition, Not):
            return self.condition(condition.part, nested)
        if isinstance(condition, Junction):
            return self.condition(Junction(not condition.any, tuple(map(Not, condition.parts))), nested)
        if isinstance(condition, Between):
            return f"{self.label(condition.key)} {self.bounds(condition, negated=True)}"
        if condition.value is False:
            return self.phrase("not_ruled_out", what=self.label(condition.key))
        if condition.value is True:
            return self.phrase("not", what=self.label(condition.key))
        return self.phrase("not_option", what=self.condition(condition))
