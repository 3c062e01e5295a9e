"""A weighed measure as an item of the plan, with its reasons, agents and doses."""

from collections.abc import Sequence
from dataclasses import dataclass

from hsystem.core.results import ADVISED, Agent, Flip, PlanItem, Reason, Status, Weight
from hsystem.kg.conditions import Reduced, atoms
from hsystem.kg.weights import Measure, Rule
from hsystem.reasoning.case import Case
from hsystem.reasoning.weighing import Weighing, weigh
from hsystem.reasoning.wording import Wording

_STRONGEST_FIRST: tuple[Status, ...] = ("recommended", "consider", "needs_information", "avoid")


@dataclass(frozen=True, slots=True)
class ItemWriter:
    case: Case
    wording: Wording

    def item(self, measure: Measure, weighing: Weighing, elsewhere: dict[str, Status], flip: Flip | None) -> PlanItem:
        status = weighing.status
        reasons = [self._reason(rule, outcome) for rule, outcome in weighing.shown]
        agents = [self._agent(key, measure, status) for key in measure.agents] if status in _STRONGEST_FIRST[:3] else []
        present = sorted(filter(None, agents), key=lambda agent: _STRONGEST_FIRST.index(agent.status))
        decisive = _decisive(weighing)
        return PlanItem(
            measure=measure.key,
            label=measure.label[self.wording.language],
            group=measure.group,
            status=status,
            urgent=status != "not_indicated" and any(rule.urgent for rule, _ in decisive),
            done=self._is_done(measure, weighing, present),
            advice=list(dict.fromkeys(self._conditional(self._text(rule), outcome) for rule, outcome in decisive)),
            weight=Weight(
                low=weighing.low, high=weighing.high, consider_at=measure.consider_at, recommend_at=measure.recommend_at
            ),
            missing=list(dict.fromkeys(weighing.missing + [key for agent in present for key in agent.missing])),
            checks=weighing.checks,
            agents=present,
            reasons=reasons,
            elsewhere=elsewhere,
            flip=flip,
        )

    def _agent(self, key: str, measure: Measure, measure_status: Status) -> Agent | None:
        rules = measure.agents[key]
        weighing = weigh(rules, measure, self.case)
        if weighing.status == "not_indicated":
            return None
        allergy = self._listed("allergies", key)
        status = "avoid" if allergy else max(weighing.status, measure_status, key=_STRONGEST_FIRST.index)
        doses = [self._conditional(self._dose(rule), left) for rule, left in weighing.shown if _shows_dose(rule)]
        # A contraindication that the note is silent on is for the doctor to rule out.
        unstated = [atom.key for rule in rules if rule.veto for atom in atoms(rule.when)]
        return Agent(
            agent=key,
            label=self.wording.label(key),
            status=status,
            dose=self.wording.listed(doses, "semicolon") if doses and status != "avoid" else None,
            done=self._listed("given", key),
            allergy=allergy,
            missing=weighing.missing,
            checks=[] if status == "avoid" else [k for k in dict.fromkeys(unstated) if k not in self.case.known.values],
            reasons=[self._reason(rule, outcome) for rule, outcome in weighing.shown],
        )

    def _reason(self, rule: Rule, outcome: Reduced) -> Reason:
        language = self.wording.language
        findings, conventions = self.case.explain(rule.when, language)
        return Reason(
            rule=rule.name,
            weight=rule.weight,
            veto=rule.veto,
            findings=findings,
            condition=None if isinstance(outcome, bool) else self.wording.condition(outcome),
            text=self._text(rule),
            conventions=[rule.convention[language], *conventions] if rule.convention else conventions,
            local=rule.local,
            source=rule.source,
        )

    def _text(self, rule: Rule) -> str:
        if rule.is_dose and not rule.source.verified:
            return self.wording.phrase("dose_withheld")
        return rule.text[self.wording.language]

    def _dose(self, rule: Rule) -> str:
        weight, per_kg = self.case.known.values.get("weight_kg"), rule.per_kg
        if not per_kg or not isinstance(weight, int | float):
            return self._text(rule)
        kg = min(weight, per_kg.most_kg)
        total = "-".join(dict.fromkeys(f"{round(kg * amount):g}" for amount in (per_kg.low, per_kg.high)))
        template = "total_dose_capped" if kg < weight else "total_dose"
        return self.wording.phrase(template, dose=self._text(rule), total=f"{total} {per_kg.unit}", kg=f"{kg:.0f}")

    def _conditional(self, text: str, outcome: Reduced) -> str:
        if isinstance(outcome, bool):
            return text
        return self.wording.phrase("if", condition=self.wording.condition(outcome), advice=text)

    def _listed(self, finding: str, key: str) -> bool:
        """Whether a list of drugs or procedures holds this one, a member of its class, or its class."""
        named, concepts = self.case.known.values.get(finding), self.case.graph.concepts
        return isinstance(named, list) and any(
            concepts[name].is_a(key) or (finding == "allergies" and concepts[key].is_a(name)) for name in named
        )

    def _is_done(self, measure: Measure, weighing: Weighing, agents: Sequence[Agent]) -> bool:
        begun = any(self._listed("given", key) or self.case.known.values.get(key) is True for key in measure.done_by)
        owed = measure.needs_every_agent and any(not agent.done and agent.status != "avoid" for agent in agents)
        further = any(rule.further_step for rule, _ in weighing.shown)
        return begun and not owed and not further and weighing.status != "avoid"


def _decisive(weighing: Weighing) -> Sequence[tuple[Rule, Reduced]]:
    """The rules whose words make the advice."""
    firm = [(rule, outcome) for rule, outcome in weighing.shown if outcome is True]
    pending = [(rule, outcome) for rule, outcome in weighing.shown if outcome is not True and rule.weight > 0]
    if weighing.status == "needs_information":
        return pending
    carrying = [rule for rule, _ in firm if rule.weight > 0]
    if weighing.status in ADVISED and not carrying:  # Advised whichever way an unknown falls.
        return [*firm, *pending]
    return [(rule, outcome) for rule, outcome in firm if not rule.quiet or all(other.quiet for other in carrying)]


def _shows_dose(rule: Rule) -> bool:
    return rule.is_dose and rule.source.verified
