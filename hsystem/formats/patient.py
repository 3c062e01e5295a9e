"""What a result says of its patient, as the composers of sentences and orders ask it."""

from functools import cached_property, lru_cache

from hsystem.core.results import PlanItem, Reason, Result, Value
from hsystem.kg.conditions import Condition, Junction, Knowledge, Not, atoms
from hsystem.kg.weights import Rule
from hsystem.reasoning.sites import name_site
from hsystem.reasoning.wording import Wording


class Patient:
    def __init__(self, result: Result, words: Wording) -> None:
        self.result, self.words, self.graph = result, words, words.graph
        self.values: dict[str, Value] = {key: one.value for key, one in result.findings.items() if one.certain}
        doubted = (result.findings.keys() - self.values.keys()) | set(result.unknown)
        self._known = Knowledge(self.values | {"scope": result.scope}, doubted)
        self._measures = {measure.key: measure for measure in self.graph.rules.measures}

    def holds(self, condition: Condition) -> bool:
        return condition.reduce(self._known) is True

    @cached_property
    def may_be_a_child(self) -> bool:
        scopes = self.graph.rules.scopes
        return any(scope.withholds_doses and scope.when.reduce(self._known) is not False for scope in scopes)

    @property
    def kg(self) -> float | None:
        """The weight to dose by. None is ever assumed."""
        weight = self.values.get("weight_kg")
        return (
            weight
            if isinstance(weight, int | float) and weight >= self.graph.rules.ordering.hospital.lightest_kg
            else None
        )

    def is_allergic(self, drug: str) -> bool:
        """Also if the allergy is in doubt."""
        found, concepts = self.result.findings.get("allergies"), self.graph.terminology.concepts
        named = found.value if found and isinstance(found.value, list) else []
        return any(concepts[name].is_a(drug) or concepts[drug].is_a(name) for name in named)

    def in_use(self, kind: str) -> list[str]:
        """The drugs of a class that the patient takes, each by its narrowest name."""
        concepts = self.graph.terminology.concepts
        return self._narrowest(
            [key for key, value in self.values.items() if value is True and concepts[key].is_a(kind)]
        )

    def taken(self, kind: str) -> str:
        return self.words.listed([self.words.label(key) for key in self.in_use(kind) or [kind]])

    def site(self) -> str:
        """For a surgeon. A side is given only if every site lies in one region, since it is read for one of them."""
        words, sites = self.words, self.values.get("site")
        if not isinstance(sites, list):
            return words.phrase("site_unknown")
        named = words.listed(
            [name_site(site, self.result.findings["site"], words, True) for site in sites], "site_joint"
        )
        regions = {self.graph.terminology.concepts[site].icd10 for site in sites}
        side = [words.value("side", self.values["side"])] if "side" in self.values and len(regions) == 1 else []
        return words.listed([*side, named], "space")

    def deciding(self, item: PlanItem, reason: Reason) -> list[str]:
        """The findings that made a rule hold: not those that merely failed to stop it, nor its background."""
        rule = self.rule(item, reason)
        against = _unwanted(rule) if rule else frozenset()
        keys = [key for key in reason.findings if key not in against]
        telling = [key for key in keys if key not in self.graph.phrases.background]
        return self._narrowest(telling) or [key for key in keys if key == "site"]

    def is_major(self, item: PlanItem) -> bool:
        return item.measure in self._measures and self._measures[item.measure].major

    def _narrowest(self, keys: list[str]) -> list[str]:
        broader = {ancestor for key in keys for ancestor in self.graph.terminology.concepts[key].ancestors}
        return [key for key in keys if key not in broader]

    def rule(self, item: PlanItem, reason: Reason, agent: str | None = None) -> Rule | None:
        """None if the result was made under another graph."""
        measure = self._measures.get(item.measure)
        rules = (measure.agents.get(agent, ()) if agent else measure.rules) if measure else ()
        return next((rule for rule in rules if rule.name == reason.rule), None)


@lru_cache(maxsize=1024)
def _unwanted(rule: Rule) -> frozenset[str]:
    return frozenset({atom.key for atom in atoms(rule.when)} - _wanted(rule.when))


def _wanted(condition: Condition, affirmed: bool = True) -> set[str]:
    """The findings that a condition wants to be so, and not those that it wants not to be."""
    if isinstance(condition, Not):
        return _wanted(condition.part, not affirmed)
    if isinstance(condition, Junction):
        if condition.gloss and condition.gloss.is_background:
            return set()
        return {key for part in condition.parts for key in _wanted(part, affirmed)}
    return {condition.key} if affirmed else set()
