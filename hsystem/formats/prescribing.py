"""One drug for each purpose, from those that the plan allows and the hospital has, in a form that can be ordered."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import isfinite

from hsystem.core.results import ADVISED, Agent, PlanItem, Reason
from hsystem.formats.citing import Citation
from hsystem.formats.patient import Patient
from hsystem.kg.orders import Form, OrderList, WeightDose


@dataclass(frozen=True, slots=True)
class Dosing:
    list: OrderList
    name: str
    dose: str  # Empty if only the directions can give it.
    basis: str  # How a total follows from the weight, or the most that may be given.
    directions: str
    citations: tuple[Citation, ...]
    until: str = ""
    call_for: str = ""
    needs_weight: bool = False
    summary: str = ""  # The directions without the dilution, for the plan in brief.


@dataclass(frozen=True, slots=True)
class Prescription:
    drug: str
    dosings: tuple[Dosing, ...]  # What is given at once comes first.
    started: bool = False
    notes: tuple[str, ...] = ()
    checks: tuple[str, ...] = ()
    optional: bool = False  # It is only considered, beside a drug that is recommended.


@dataclass(frozen=True, slots=True)
class Choice:
    chosen: tuple[Prescription, ...] = ()
    spare: tuple[Agent, ...] = ()  # Allowed and stocked, but serving the same purpose.
    lacking: tuple[Agent, ...] = ()  # They would have been chosen.
    replaced: bool = True  # Whether another drug stands in for each of those.


def choose(item: PlanItem, patient: Patient) -> Choice:
    if item.status not in ADVISED or not item.agents:
        return Choice()
    hospital = patient.graph.rules.ordering.hospital
    allowed = [a for a in item.agents if a.status in ADVISED and not patient.is_allergic(a.agent)]
    stocked = [agent for agent in allowed if is_stocked(agent.agent, patient)]
    if patient.graph.rules.needs_every_agent(item.measure):
        wanted = [agent for agent in _first_choices(allowed, patient) if not agent.done]
        chosen = [agent for agent in _first_choices(stocked, patient) if not agent.done]
    elif item.done and not any(agent.done and agent.status == "avoid" for agent in item.agents):
        # A drug is already running, and no second one joins it.
        return Choice(tuple(_prescribe(item, agent, patient, started=True) for agent in allowed if agent.done)[:1])
    else:
        wanted = allowed[:1]
        in_steps = item.measure in patient.graph.rules.ordering.in_steps
        preferred = [agent for agent in stocked if agent.agent in hospital.prefers and not in_steps]
        chosen = (preferred or stocked)[:1]
    lacking = tuple(agent for agent in wanted if agent not in stocked)
    firm = any(agent.status == "recommended" for agent in chosen)
    prescribed = [replace(_prescribe(item, one, patient), optional=firm and one.status == "consider") for one in chosen]
    for agent in lacking:
        prescribed = [*_replacements(item, agent, [one.drug for one in prescribed], patient), *prescribed]
    return Choice(
        tuple(prescribed),
        tuple(a for a in stocked if a not in chosen and not a.done),
        lacking,
        len(prescribed) >= len(wanted),
    )


def is_stocked(drug: str, patient: Patient) -> bool:
    return not any(map(patient.graph.terminology.concepts[drug].is_a, patient.graph.rules.ordering.hospital.lacks))


def _first_choices(agents: Sequence[Agent], patient: Patient) -> list[Agent]:
    keys, second_to = {agent.agent for agent in agents}, patient.graph.rules.ordering.second_to
    return [agent for agent in agents if keys.isdisjoint(second_to.get(agent.agent, ()))]


def fitting(item: PlanItem, reasons: Sequence[Reason], patient: Patient) -> Iterator[tuple[Form, list[Reason]]]:
    """The forms that fit, by rank, each with the reasons that it words.

    A form of ours does not speak for a rule that a hospital has changed.
    """
    holding = {reason.rule: reason for reason in reasons if reason.condition is None}
    beside = {reason.rule for reason in item.reasons if reason.condition is None}
    for form in patient.graph.rules.ordering.forms:
        if form.rules.isdisjoint(holding) and item.measure not in form.measures:
            continue
        own = [holding[rule] for rule in holding if rule in form.rules and (form.local or not holding[rule].local)]
        applies = own or (item.measure in form.measures and item.status in ADVISED)
        if applies and (not form.beside or form.beside & beside) and patient.holds(form.when):
            yield form, own


def _prescribe(item: PlanItem, agent: Agent, patient: Patient, started: bool = False) -> Prescription:
    words = patient.words
    dosings: dict[OrderList, Dosing] = {}
    for form, reasons in fitting(item, agent.reasons, patient):
        if form.drug == agent.agent and not form.replaces and is_dosable(reasons, patient):
            dosings.setdefault(form.list, dosing(form, reasons, patient))
    firm = [reason for reason in agent.reasons if reason.condition is None]
    remarks = [
        one for one in firm if not one.weight and not ((r := patient.rule(item, one, agent.agent)) and r.is_dose)
    ]
    notes = [text for one in remarks if (text := _note(one, patient))]
    if not dosings:
        directions = agent.dose or words.listed(
            [*dict.fromkeys(one.text for one in firm if one not in remarks)], "semicolon"
        )
        listed = patient.graph.rules.ordering.lists.get(item.measure, "once")
        dosings[listed] = Dosing(listed, agent.label, "", "", directions, tuple(map(Citation.of, firm)))
    ordered = tuple(dosings[name] for name in sorted(dosings))
    return Prescription(agent.agent, ordered, started, tuple(dict.fromkeys(notes)), tuple(agent.checks))


def _note(reason: Reason, patient: Patient) -> str:
    clauses = [one for one in patient.graph.phrases.of_rule.get(reason.rule, ()) if one.local or not reason.local]
    return clauses[0].text.get(patient.words.language, "") if clauses else reason.text


def is_dosable(reasons: Sequence[Reason], patient: Patient) -> bool:
    return not patient.may_be_a_child and all(reason.source.verified for reason in reasons)


def _replacements(item: PlanItem, agent: Agent, chosen: Sequence[str], patient: Patient) -> list[Prescription]:
    """What the sources give in place of a drug that cannot be had."""
    unusable = {*chosen, *(other.agent for other in item.agents if other.status == "avoid" or other.done)}
    for form, reasons in fitting(item, agent.reasons, patient):
        if form.replaces != agent.agent or not form.drug or form.drug in unusable:
            continue
        if is_stocked(form.drug, patient) and not patient.is_allergic(form.drug) and is_dosable(reasons, patient):
            return [Prescription(form.drug, (dosing(form, reasons, patient),))]
    return []


def citations_of(form: Form, reasons: Sequence[Reason]) -> tuple[Citation, ...]:
    sources = form.sources or [reason.source for reason in reasons]
    convention = bool(form.convention) or any(reason.conventions for reason in reasons)
    return tuple(Citation(source, convention, form.local) for source in sources)


def dosing(form: Form, reasons: Sequence[Reason], patient: Patient) -> Dosing:
    words, language = patient.words, patient.words.language
    dose, basis = _by_weight(form.by_weight, patient) if form.by_weight else (form.dose.get(language, ""), "")
    return Dosing(
        list=form.list,
        name=form.product.get(language) or (words.label(form.drug) if form.drug else ""),
        dose=dose,
        basis=basis,
        directions=form.text[language].format(taken=patient.taken(form.names) if form.names else ""),
        citations=citations_of(form, reasons),
        until=form.until.get(language, ""),
        call_for=form.call_for.get(language, ""),
        summary=form.summary.get(language, ""),
        needs_weight=bool(form.by_weight) and patient.kg is None,
    )


def _by_weight(dose: WeightDose, patient: Patient) -> tuple[str, str]:
    words, kg = patient.words, patient.kg
    per_kg = f"{dose.per_kg:g} {dose.unit}/kg"
    most = words.phrase("dose_most", what=f"{dose.most:g} {dose.unit}") if isfinite(dose.most) else ""
    if kg is None:
        return per_kg, most
    total = dose.total(kg)
    basis = words.phrase("dose_basis", per_kg=per_kg, kg=f"{round(kg, 1):g}")
    return f"{total:g} {dose.unit}", words.listed([basis, most], "pause") if total == dose.most else basis
