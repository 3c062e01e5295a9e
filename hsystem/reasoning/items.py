"""A weighed measure as an item of the plan, with its reasons, agents and doses."""

from collections.abc import Sequence
from functools import lru_cache

from hsystem.core.results import ADVISED, Agent, Flip, PlanItem, Reason, Status
from hsystem.kg.conditions import Reduced
from hsystem.kg.weights import Measure, Rule
from hsystem.reasoning.case import Case
from hsystem.reasoning.weighing import Weighing, weigh
from hsystem.reasoning.wording import Wording

_STRONGEST_FIRST: tuple[Status, ...] = ("recommended", "consider", "needs_information", "avoid")


class ItemWriter:
    def __init__(self, case: Case, wording: Wording) -> None:
        self.case, self.wording = case, wording
        self._is_child = case.scope_rule.withholds_doses
        given, concepts = case.known.values.get("given"), case.graph.terminology.concepts
        self._given = (
            {key for name in given for key in (name, *concepts[name].ancestors)} if isinstance(given, list) else set()
        )
        self._done = self._given | {key for key, value in case.known.values.items() if value is True}

    def item(self, measure: Measure, weighing: Weighing, elsewhere: dict[str, Status], flip: Flip | None) -> PlanItem:
        status = weighing.status
        reasons = [self._reason(rule, outcome) for rule, outcome in weighing.shown]
        agents = [self._agent(key, measure, status) for key in measure.agents] if status in _STRONGEST_FIRST[:3] else []
        present = sorted(filter(None, agents), key=_preference)
        (urgent, advice), missing = _advice(weighing, self.wording), self.case.to_ask(weighing.unknown)
        if status in ADVISED and present and all(agent.status == "avoid" for agent in present):
            advice = (self.wording.phrase("no_usable_agent"), *advice)
        return PlanItem(
            measure=measure.key,
            label=measure.label[self.wording.language],
            group=measure.group,
            status=status,
            urgent=urgent,
            done=self._is_done(measure, weighing, present),
            advice=list(advice),
            weight=weighing.weight,
            missing=list(dict.fromkeys(missing + [key for agent in present for key in agent.missing]))
            if present
            else missing,
            checks=self.case.to_ask(weighing.checks),
            agents=present,
            reasons=reasons,
            elsewhere=elsewhere,
            flip=flip,
        )

    def _agent(self, key: str, measure: Measure, measure_status: Status) -> Agent | None:
        weighing = weigh(measure.agents[key], measure, self.case.known)
        if weighing.status == "not_indicated":
            return None
        allergy = self._is_allergic(key)
        status = "avoid" if allergy else max(weighing.status, measure_status, key=_STRONGEST_FIRST.index)
        doses = [
            _conditional(self._dose(rule), left, self.wording)
            for rule, left in weighing.shown
            if _shows_dose(rule) and not self._is_child
        ]
        # A contraindication that the note is silent on is for the doctor to rule out.
        known, impossible = self.case.known, self.case.graph.rules.unknowns.impossible_when
        unstated = [
            finding
            for finding in measure.vetoed_by[key]
            if finding not in known.values and not (finding in impossible and impossible[finding].reduce(known) is True)
        ]
        return Agent(
            agent=key,
            label=self.wording.label(key),
            status=status,
            dose=self.wording.listed(doses, "semicolon") if doses and status != "avoid" else None,
            done=key in self._given,
            allergy=allergy,
            missing=self.case.to_ask(weighing.unknown),
            checks=[] if status == "avoid" else unstated,
            reasons=[self._reason(rule, outcome) for rule, outcome in weighing.shown],
        )

    def _reason(self, rule: Rule, outcome: Reduced) -> Reason:
        language = self.wording.language
        findings, conventions = self.case.explain(rule.when, language)
        source = rule.source
        if rule.written_for and self.case.scope not in rule.written_for:
            source = source.model_copy(update={"grade": "none"})
            conventions.append(self.wording.phrase("other_patients"))
        return Reason(
            rule=rule.name,
            weight=rule.weight,
            veto=rule.veto,
            findings=findings,
            condition=None if isinstance(outcome, bool) else self.wording.condition(outcome),
            text=self.wording.phrase("child_dose") if rule.is_dose and self._is_child else self.wording.rule(rule),
            conventions=[rule.convention[language], *conventions] if rule.convention else conventions,
            local=rule.local,
            source=source,
        )

    def _dose(self, rule: Rule) -> str:
        weight, per_kg = self.case.known.values.get("weight_kg"), rule.per_kg
        if not per_kg or not isinstance(weight, int | float):
            return self.wording.rule(rule)
        kg = min(weight, per_kg.most_kg)
        total = "-".join(dict.fromkeys(f"{round(kg * amount):g}" for amount in (per_kg.low, per_kg.high)))
        template = "total_dose_capped" if kg < weight else "total_dose"
        return self.wording.phrase(
            template, dose=self.wording.rule(rule), total=f"{total} {per_kg.unit}", kg=f"{kg:.0f}"
        )

    def _is_allergic(self, key: str) -> bool:
        """To this drug, a member of its class, or its class."""
        named, concepts = self.case.known.values.get("allergies"), self.case.graph.terminology.concepts
        return isinstance(named, list) and any(concepts[name].is_a(key) or concepts[key].is_a(name) for name in named)

    def _is_done(self, measure: Measure, weighing: Weighing, agents: Sequence[Agent]) -> bool:
        if self._done.isdisjoint(measure.done_by):
            return False
        owed = measure.needs_every_agent and any(not agent.done and agent.status != "avoid" for agent in agents)
        further = any(rule.further_step for rule, _ in weighing.shown)
        return not owed and not further and weighing.status != "avoid"


@lru_cache(maxsize=4096)
def _advice(weighing: Weighing, wording: Wording) -> tuple[bool, tuple[str, ...]]:
    """Whether it is urgent, and its lines."""
    decisive = _decisive(weighing)
    lines = dict.fromkeys(_conditional(wording.rule(rule), outcome, wording) for rule, outcome in decisive)
    return weighing.status != "not_indicated" and any(rule.urgent for rule, _ in decisive), tuple(lines)


def _conditional(text: str, outcome: Reduced, wording: Wording) -> str:
    return (
        text if isinstance(outcome, bool) else wording.phrase("if", condition=wording.condition(outcome), advice=text)
    )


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


def _preference(agent: Agent) -> tuple[int, float]:
    """The measure may hold every agent down to one status; their own weights still order them."""
    return _STRONGEST_FIRST.index(agent.status), -sum(one.weight for one in agent.reasons if one.condition is None)


def _shows_dose(rule: Rule) -> bool:
    return rule.is_dose and rule.source.verified
