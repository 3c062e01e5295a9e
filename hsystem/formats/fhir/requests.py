"""The plan as a draft CarePlan and its requests. Nothing here is an order."""

from collections.abc import Iterator, Sequence

from hsystem.core.results import ADVISED, Agent, PlanItem, Reason
from hsystem.formats.fhir.findings import diagnosis_reference, finding_references
from hsystem.formats.fhir.markdown import escaped
from hsystem.formats.fhir.writer import ATC, Json, Writer, coded, doi_url, notes, referring
from hsystem.formats.outline import DECIDED
from hsystem.formats.prescribing import Prescription, choose, is_stocked


def plan_resources(writer: Writer) -> Iterator[Json]:
    result, activities, requests = writer.result, list[Json](), list[Json]()
    for item in result.plan:
        if item.status == "not_indicated":
            continue
        asked = [request(writer, item, agent) | _grounds(writer, item, agent) for agent in to_request(writer, item)]
        barred = [request(writer, item, a) | _grounds(writer, item, a) for a in item.agents if a.status == "avoid"]
        group = [_choice(writer, item, asked)] if len(asked) > 1 and are_alternatives(writer, item) else []
        asked = [one | {"intent": "option"} for one in asked] if group else asked
        activities += [{"reference": writer.reference_to(one)} for one in (group or asked) + barred]
        activities += [] if asked else [{"detail": _unrequested(writer, item)}]
        requests += group + asked + barred
    remarks = [alert.text for alert in result.alerts] + [question.text for question in result.questions]
    read = [paper.name for paper in writer.record.papers if paper.text]
    versions = " ".join(f"{name} {version}" for name, version in result.versions)
    yield writer.resource(
        "CarePlan",
        "",
        status="draft",
        intent="proposal",
        title=result.diagnosis.text,
        description=result.notice,
        instantiatesUri=[f"urn:hsystem:profile:{result.guideline}"],
        addresses=diagnosis_reference(writer),
        supportingInfo=referring(dict.fromkeys(read + writer.sources(result.findings))),
        activity=activities,
        note=notes(*writer.unread(), *writer.conflicts().values(), *map(escaped, remarks), versions),
    )
    yield from requests


def to_request(writer: Writer, item: PlanItem) -> Sequence[Agent | None]:
    """The agents still to be given that the hospital has, the chosen ones first; or None for the measure itself."""
    if item.done or item.status not in DECIDED:
        return []
    choice = choose(item, writer.patient)
    due = {agent.agent: agent for agent in item.agents if agent.status in ADVISED and not agent.done}
    chosen = [due.get(one.drug) or _stand_in(writer, item, one) for one in choice.chosen]
    others = [agent for agent in due.values() if agent not in chosen and is_stocked(agent.agent, writer.patient)]
    return [*chosen, *others] or [None]


def _stand_in(writer: Writer, item: PlanItem, drug: Prescription) -> Agent:
    """What the sources give in place of a drug that the hospital lacks."""
    dosing = drug.dosings[0]
    dose = writer.words.listed([part for part in (dosing.dose, dosing.basis, dosing.directions) if part], "semicolon")
    named = {"agent": drug.drug, "label": writer.words.label(drug.drug), "dose": dose, "reasons": [], "checks": []}
    return choose(item, writer.patient).lacking[0].model_copy(update=named)


def are_alternatives(writer: Writer, item: PlanItem) -> bool:
    return not writer.graph.rules.needs_every_agent(item.measure)


def request(writer: Writer, item: PlanItem, agent: Agent | None) -> Json:
    """It refers to no other resource of ours, and so can stand alone in a card."""
    words, advised = writer.words, agent or item
    reasons = _reasons(item, agent)
    remarks = [words.phrase(advised.status), *(item.advice if advised.status != "avoid" or not agent else ())]
    remarks += [words.phrase("allergy")] if agent and agent.allergy else []
    remarks += [writer.labelled("check", dict.fromkeys(item.checks + advised.checks))]
    remarks += [_cited(writer, reason) for reason in reasons]
    remarks += [] if agent else [agent_line(writer, one) for one in item.agents]
    if advised.status != "avoid" and (lacking := choose(item, writer.patient).lacking):
        remarks.insert(1, words.phrase("not_stocked", what=words.listed([one.label for one in lacking])))
    options = to_request(writer, item)
    if agent and advised.status != "avoid" and len(options) > 1 and are_alternatives(writer, item):
        remarks.insert(1, words.phrase("one_of", what=words.listed([one.label for one in options if one])))
    shared = {
        "status": "draft",
        "intent": "proposal",
        "priority": "urgent" if item.urgent else "routine",
        "doNotPerform": advised.status == "avoid" or None,
        "instantiatesUri": list(dict.fromkeys(doi_url(reason.source) for reason in reasons)),
        "note": notes(*map(escaped, remarks), writer.result.notice),
    }
    if agent is None:
        return writer.resource("ServiceRequest", item.measure, code=_measure(item), **shared)
    drug = coded("concept", agent.agent, agent.label, ATC, writer.graph.terminology.concepts[agent.agent].atc)
    dosing = {"medicationCodeableConcept": drug, "dosageInstruction": [{"text": agent.dose}]}
    return writer.resource("MedicationRequest", f"{item.measure}/{agent.agent}", **shared, **dosing)


def _reasons(item: PlanItem, agent: Agent | None) -> list[Reason]:
    """The reasons for treating are no reasons to avoid a drug."""
    return item.reasons if not agent else agent.reasons + item.reasons * (agent.status != "avoid")


def _cited(writer: Writer, reason: Reason) -> str:
    words = writer.words
    text = words.phrase("if", condition=reason.condition, advice=reason.text) if reason.condition else reason.text
    return " † ".join([f"{text} ({words.section(reason)})", *reason.conventions])


def agent_line(writer: Writer, agent: Agent) -> str:
    words = writer.words
    parts = [words.phrase("done" if agent.done else agent.status), agent.dose, writer.labelled("check", agent.checks)]
    if agent.status == "avoid":
        found = dict.fromkeys(key for reason in agent.reasons if reason.veto for key in reason.findings)
        parts += [words.phrase("allergy") * agent.allergy, *(_stated(writer, key) for key in found)]
    return agent.label + words.phrase("colon") + words.listed([part for part in parts if part], "semicolon")


def _stated(writer: Writer, key: str) -> str:
    value, words = writer.result.findings[key].value, writer.words
    return words.label(key) if value is True else f"{words.label(key)} {words.value(key, value)}"


def _grounds(writer: Writer, item: PlanItem, agent: Agent | None) -> Json:
    keys = (key for reason in _reasons(item, agent) for key in reason.findings)
    return {"reasonReference": grounds} if (grounds := finding_references(writer, keys)) else {}


def _choice(writer: Writer, item: PlanItem, options: list[Json]) -> Json:
    actions = [{"resource": writer.reference_to(option)} for option in options]
    choice = {"title": item.label, "selectionBehavior": "at-most-one", "action": actions}
    return writer.resource(
        "RequestGroup", item.measure, status="draft", intent="proposal", code=_measure(item), action=[choice]
    )


def _unrequested(writer: Writer, item: PlanItem) -> Json:
    """What was done already, or waits for an answer."""
    lines = [*item.advice, writer.labelled("not_known", item.missing), *(agent_line(writer, a) for a in item.agents)]
    status = "in-progress" if item.done else "on-hold"
    return {"code": _measure(item), "status": status, "description": "\n".join(filter(None, lines))}


def _measure(item: PlanItem) -> Json:
    return coded("measure", item.measure, item.label)
