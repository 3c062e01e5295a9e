"""The graph's phrases, labels and values, in one language."""

from typing import NamedTuple

from hsystem.core.results import Language, Value
from hsystem.kg.condition_compiler import MEASURE
from hsystem.kg.conditions import Between
from hsystem.kg.graph import KnowledgeGraph
from hsystem.kg.weights import Rule


class GraphWording(NamedTuple):
    graph: KnowledgeGraph
    language: Language

    def phrase(self, name: str, **parts: object) -> str:
        return self.graph.phrases.texts[name][self.language].format(**parts)

    def listed(self, items: list[str], joint: str = "comma") -> str:
        return self.phrase(joint).join(items)

    def rule(self, rule: Rule) -> str:
        """An unverified dose is never shown."""
        return self.phrase("dose_withheld") if rule.is_dose and not rule.source.verified else rule.text[self.language]

    def label(self, key: str) -> str:
        if key.startswith(MEASURE):
            return self.phrase("measure_advised", measure=self.measure(key.removeprefix(MEASURE)).lower())
        return self.graph.terminology.concepts[key].label[self.language]

    def measure(self, key: str) -> str:
        """A rule may still name a measure that an overlay has switched off."""
        return next((one.label[self.language] for one in self.graph.rules.measures if one.key == key), key)

    def value(self, key: str, value: Value) -> str:
        if isinstance(value, bool):
            return self.phrase("yes" if value else "no")
        if isinstance(value, list):
            return self.listed([self.value(key, part) for part in value]) or self.phrase("none")
        if isinstance(value, str):
            return (
                value
                if self.graph.terminology.concepts[key].kind == "Time"
                else self.label(self.graph.terminology.option(key, value))
            )
        return self.amount(key, f"{round(value, 2):g}")

    def amount(self, key: str, figures: str) -> str:
        unit = self.graph.terminology.concepts[key].unit_symbol
        if unit in self.graph.phrases.texts:
            return figures + self.phrase(unit)
        return f"{figures} {unit}" if unit[:1].isalpha() else figures + unit

    def bounds(self, condition: Between, negated: bool = False) -> str:
        concept = self.graph.terminology.concepts[condition.key]
        low, high = round(condition.low, 3), round(condition.high, 3)
        if condition.high >= concept.most:
            sign, figure = (">≤" if condition.low > low else "≥<")[negated], low
        elif condition.low <= concept.least:
            sign, figure = ("<≥" if condition.high < high else "≤>")[negated], high
        else:
            between = self.amount(condition.key, f"{low:g}-{'<' * (condition.high < high)}{high:g}")
            return self.phrase("outside", what=between) if negated else between
        return self.amount(condition.key, f"{sign}{figure:g}")
