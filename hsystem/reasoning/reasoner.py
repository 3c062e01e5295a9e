"""From findings to a result."""

from collections.abc import Iterable, Iterator
from copy import copy
from operator import attrgetter

from hsystem.core.resources import VERSION
from hsystem.core.results import ADVISED, Alert, Language, PlanItem, Result, Status, Versions
from hsystem.findings.state import Findings
from hsystem.kg.condition_compiler import MEASURE
from hsystem.kg.graph import KnowledgeGraph
from hsystem.kg.vectors import Vectors
from hsystem.kg.weights import Measure
from hsystem.reasoning.case import Case
from hsystem.reasoning.causes import rank_causes
from hsystem.reasoning.diagnosis import diagnose
from hsystem.reasoning.flips import nearest_flip
from hsystem.reasoning.items import ItemWriter
from hsystem.reasoning.questions import questions
from hsystem.reasoning.scoring import criteria, scores
from hsystem.reasoning.studies import studies
from hsystem.reasoning.weighing import Weighing, weigh
from hsystem.reasoning.wording import Wording


def reason(
    findings: Findings, graph: KnowledgeGraph, language: Language, vectors: Vectors | None = None, model: str = ""
) -> Result:
    case, wording = Case(findings, graph), Wording(graph, language)
    causes = rank_causes(case, vectors) if case.scope == "ich" else None
    plan, unsettled = _plan(case, wording)
    return Result(
        language=language,
        guideline=graph.profile,
        scope=case.scope,
        diagnosis=diagnose(case, causes, wording),
        alerts=list(_alerts(case, plan, wording)),
        unrecognised=list(findings.unlinked),
        findings=findings.found,
        unknown=list(case.unknown),
        scores=scores(case, wording),
        criteria=criteria(case, wording),
        studies=studies(case, wording),
        questions=questions(case, unsettled, wording),
        plan=plan,
        versions=Versions(hsystem=VERSION, model=model, graph=graph.source.version),
        notice=wording.phrase("notice"),
    )


def _alerts(case: Case, plan: Iterable[PlanItem], wording: Wording) -> Iterator[Alert]:
    if case.findings.is_of_the_admission:
        yield Alert(alert="hindsight", text=wording.phrase("hindsight"), findings=[])
    for alert in case.graph.rules.alerts if any(item.urgent for item in plan) else ():
        if alert.when.reduce(case.known) is True:
            findings = case.explain(alert.when, wording.language)[0]
            yield Alert(alert=alert.key, text=alert.text[wording.language], findings=findings)


def _plan(case: Case, wording: Wording) -> tuple[list[PlanItem], list[PlanItem]]:
    """Every item, and those that an answer could change, each in the order in which things are done."""
    weighed = weigh_all(case.graph.rules.measures, case)
    elsewhere: dict[str, dict[str, Status]] = {measure.key: {} for measure in weighed}
    statuses = {measure.key: weighing.status for measure, weighing in weighed.items()}
    for profile, measures in case.graph.rules.elsewhere.items():
        for measure, theirs in weigh_all(measures, copy(case)).items():
            if theirs.status != statuses[measure.key]:
                elsewhere[measure.key][profile] = theirs.status
    writer, plan, unsettled = ItemWriter(case, wording), [], []
    for measure in sorted(weighed, key=attrgetter("rank")):
        weighing = weighed[measure]
        # Out of scope, "not indicated" would be a judgement that the graph cannot make.
        if measure.rules_in[case.scope] and (case.scope == "ich" or weighing.status != "not_indicated"):
            decided = measure.major and case.scope == "ich" and weighing.status != "needs_information"
            flip = nearest_flip(measure, weighing.status, case, wording) if decided else None
            plan.append(item := writer.item(measure, weighing, elsewhere[measure.key], flip))
            if weighing.could_change or (item.missing and any(agent.missing for agent in item.agents)):
                unsettled.append(item)
    return plan, unsettled


def weigh_all(measures: Iterable[Measure], case: Case) -> dict[Measure, Weighing]:
    weighed = {}
    for measure in measures:
        if measure.when is None or measure.when.reduce(case.stated) is True:
            for key in measure.scores:
                case.work_out(key)
            weighing = weighed[measure] = weigh(measure.rules_in[case.scope], measure, case.known)
            if weighing.status == "needs_information":
                case.leave_open(MEASURE + measure.key, case.to_ask(weighing.unknown))
            else:
                case.settle(MEASURE + measure.key, weighing.status in ADVISED)
    return weighed
