"""From findings to a result."""

from hsystem.core.results import ADVISED, Alert, Language, PlanItem, Result
from hsystem.findings.selection import Findings
from hsystem.kg.condition_compiler import MEASURE
from hsystem.kg.graph import KnowledgeGraph
from hsystem.reasoning.case import Case
from hsystem.reasoning.diagnosis import diagnose
from hsystem.reasoning.items import ItemWriter
from hsystem.reasoning.questions import questions
from hsystem.reasoning.weighing import weigh
from hsystem.reasoning.wording import Wording
from hsystem.risk.scores import bedside_scores


def reason(findings: Findings, graph: KnowledgeGraph, language: Language) -> Result:
    case, wording = Case(findings, graph), Wording(graph, language)
    plan, unsettled = _plan(case, wording)
    return Result(
        language=language,
        guideline=graph.profile,
        scope=case.scope,
        diagnosis=diagnose(case, wording),
        alerts=[
            Alert(alert=alert.value, text=alert.text[language], findings=case.explain(alert.when, language)[0])
            for alert in graph.alerts
            if alert.when.reduce(case.known) is True and any(item.urgent for item in plan)
        ],
        findings=findings.found,
        scores=bedside_scores(case.known, graph),
        questions=questions(case, unsettled, wording),
        plan=plan,
        notice=wording.phrase("notice"),
    )


def _plan(case: Case, wording: Wording) -> tuple[list[PlanItem], list[PlanItem]]:
    """Every item, and those that an answer could change, each in the order in which things are done."""
    writer, ranked = ItemWriter(case, wording), []
    for measure in case.graph.measures:
        rules = [rule for rule in measure.rules if not rule.scopes or case.scope in rule.scopes]
        weighing = weigh(rules, measure, case)
        if weighing.status == "needs_information":
            case.leave_open(MEASURE + measure.key, weighing.missing)
        else:
            case.known.values[MEASURE + measure.key] = weighing.status in ADVISED
        # Out of scope, "not indicated" would be a judgement that the graph cannot make.
        if rules and (case.scope == "ich" or weighing.status != "not_indicated"):
            item = writer.item(measure, weighing)
            ranked.append((measure.rank, item, weighing.could_change or any(agent.missing for agent in item.agents)))
    ranked.sort(key=lambda entry: entry[0])
    return [item for _, item, _ in ranked], [item for _, item, could_change in ranked if could_change]
