"""A rule in plain language, for the page's drawing and for the named questions."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import filterfalse

from hsystem.kg.condition_compiler import MEASURE
from hsystem.kg.conditions import Between, Condition, Is, Junction, Not
from hsystem.kg.weights import Rule
from hsystem.kg.wording import GraphWording

_ARTICLE = re.compile(r"^(an?|the) ")
_OWN_PHRASE = ("given", "allergies", "scope")
_Signed = tuple[Condition, bool]  # With whether it must hold, or fail.


@dataclass(frozen=True, slots=True)
class Explanation:
    """A condition holds if all of `needs` do, and none of `unless`."""

    needs: list[str]
    unless: list[str]
    conventions: list[str]  # Less those that lie inside its terms.
    terms: list[str]


class Explainer(GraphWording):
    """A condition with an hs:term is said by that name, and explained once, apart."""

    def effect(self, rule: Rule) -> str:
        if rule.veto or rule.moot:
            return self.phrase("rule_veto" if rule.veto else "rule_moot")
        effects = [f"{rule.weight:+g}"] * bool(rule.weight) + [self.phrase("rule_caution")] * rule.caution
        return self.listed(effects, "pause") or self.phrase("rule_note")

    def scope(self, rule: Rule) -> str:
        named = [self.phrase(f"rule_scope_{scope}") for scope in sorted(rule.scopes)]
        return self.listed(named, "semicolon") or self.phrase("rule_scope_any")

    def explain(self, condition: Condition, own: Iterable[str] = ()) -> Explanation:
        """`own` are conventions of the rule that has the condition."""
        opened = condition._replace(gloss=None) if isinstance(condition, Junction) else condition  # Without its term.
        needs, unless = list[_Signed](), list[_Signed]()
        for part, holds in self._operands(opened, True, any_of=False):
            if holds:
                needs.append((part, True))
            else:
                unless += self._operands(part, True, any_of=True)
        inside = list(self._walk(opened))
        spelled_out = condition, *filterfalse(self._term, inside)
        rested_on = (one.convention for one in spelled_out if isinstance(one, Junction))
        return Explanation(
            needs=[self._said(*operand) for operand in needs],
            unless=self._alternatives(unless, holds=True),
            conventions=list(dict.fromkeys([*own, *(texts[self.language] for texts in rested_on if texts)])),
            terms=list(dict.fromkeys(filter(None, map(self._term, inside)))),
        )

    def explain_rule(self, rule: Rule) -> Explanation:
        return self.explain(rule.when, [rule.convention[self.language]] if rule.convention else [])

    def always(self, rule: Rule, of_agent: bool) -> str:
        """When a rule that needs nothing applies."""
        return self.phrase(("rule_with_measure" if rule.weight else "rule_with_agent") if of_agent else "rule_always")

    def glossary(self) -> dict[str, Explanation]:
        return {self._term(named): self.explain(named) for named in self.graph.rules.terms}

    def sentence(self, explanation: Explanation, always: str = "") -> str:
        needs = self.listed(explanation.needs, "rule_and") or always or self.phrase("rule_always")
        if not explanation.unless:
            return needs
        return self.phrase("rule_unless", needs=needs, unless=self.listed(explanation.unless, "rule_or"))

    def _term(self, condition: Condition) -> str:
        return condition.term.get(self.language, "") if isinstance(condition, Junction) else ""

    def _walk(self, condition: Condition) -> Iterator[Condition]:
        """It and its parts, down to the terms."""
        yield condition
        if not self._term(condition) and isinstance(condition, Junction | Not):
            for part in condition.parts if isinstance(condition, Junction) else [condition.part]:
                yield from self._walk(part)

    def _operands(self, condition: Condition, holds: bool, any_of: bool) -> Iterator[_Signed]:
        """The parts that one "or", or one "and", joins, once each "not" is moved inwards."""
        if isinstance(condition, Not):
            yield from self._operands(condition.part, not holds, any_of)
        elif isinstance(condition, Junction) and self._joins(condition, any_of == holds):
            yield from (operand for part in condition.parts for operand in self._operands(part, holds, any_of))
        else:
            yield condition, holds

    def _joins(self, junction: Junction, any_of: bool) -> bool:
        return not self._term(junction) and (junction.any == any_of or len(junction.parts) == 1)

    def _said(self, condition: Condition, holds: bool, nested: bool = False) -> str:
        if term := self._term(condition):
            return term if holds else self.phrase("none_of", what=term)
        if isinstance(condition, Not):
            return self._said(condition.part, not holds, nested)
        if isinstance(condition, Between):
            return self._range(condition, holds)
        if isinstance(condition, Is):
            return (
                self._options([condition], holds) if isinstance(condition.value, str) else self._flag(condition, holds)
            )
        any_of = condition.any == holds
        parts = self._alternatives(self._operands(condition, holds, any_of), holds=any_of, nested=True)
        joined = self.listed(parts, "or" if any_of else "and")
        return self.phrase("rule_brackets", what=joined) if nested and len(parts) > 1 else joined

    def _alternatives(self, operands: Iterable[_Signed], holds: bool, nested: bool = False) -> list[str]:
        """Options of one finding that all hold, or all fail, as `holds` says, are said in one breath."""
        options: dict[str, list[Is]] = {}
        said: list[str | list[Is]] = []
        for part, sign in operands:
            if isinstance(part, Is) and isinstance(part.value, str) and sign == holds:
                if part.key not in options:
                    said.append(options.setdefault(part.key, []))
                options[part.key].append(part)
            else:
                said.append(self._said(part, sign, nested))
        return list(dict.fromkeys(one if isinstance(one, str) else self._options(one, holds) for one in said))

    def _range(self, test: Between, holds: bool) -> str:
        text = f"{self.label(test.key)} {self.bounds(test, negated=not holds)}"
        # A measurement that the plan does not ask for fails every test while the note is silent on it.
        return (
            text if holds or test.key in self.graph.rules.unknowns.asked else self.phrase("rule_or_unstated", what=text)
        )

    def _options(self, tests: list[Is], holds: bool) -> str:
        key = tests[0].key
        values = [
            self.phrase(f"rule_scope_{one.value}") if key == "scope" else self.value(key, one.value) for one in tests
        ]
        name = f"rule_{key if key in _OWN_PHRASE else 'option'}{'' if holds else '_not'}"
        return self.phrase(name, finding=self.label(key), what=self.listed(values, "rule_slash"))

    def _flag(self, test: Is, holds: bool) -> str:
        if test.key.startswith(MEASURE):
            measure = self.measure(test.key.removeprefix(MEASURE))
            return self.phrase("rule_advised" if holds else "rule_advised_not", what=measure)
        label, labels = self.label(test.key), self.graph.terminology.concepts[test.key].mentioned_as
        if not test.value:
            return self.phrase("ruled_out" if holds else "not_ruled_out", what=label)
        if "DRUG" in labels and "CONDITION" not in labels:
            return self.phrase("taking" if holds else "rule_not_taking", what=label)
        return label if holds else self.phrase("none_of", what=_ARTICLE.sub("", label))
