"""The whole assessment. `Assessment.model_dump()` is the JSON that `docs/evaluating.md` describes."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from pydantic import BaseModel

from hsystem.core.results import ADVISED, Scope, Status
from hsystem.reasoning.assessment.decisions import PlannedCase, RecordedDecision, own_decisions, rater_decisions
from hsystem.reasoning.assessment.metrics import Agreement, metrics
from hsystem.reasoning.assessment.plan_score import POINTS, PlanScore, plan_score

_NO_CENTRE = "(none)"


class PlanScorecard(BaseModel, frozen=True):
    cases: int
    overall: Agreement
    groups: dict[str, Agreement]
    plan_score: PlanScore


class Disagreement(BaseModel, frozen=True):
    case: str
    measure: str
    done: bool
    status: Status
    rules: list[str]  # Those that weighed or vetoed.


class Assessment(BaseModel, frozen=True):
    cases: int
    out_of_scope: dict[str, Scope]
    unplanned: int  # Records of a measure on which the plan has no item, such as the first scan.
    plan: PlanScorecard
    measures: dict[str, Agreement]
    centres: dict[str, PlanScorecard]
    raters: dict[str, PlanScorecard]
    disagreements: list[Disagreement]


def assess(cases: Sequence[PlannedCase]) -> Assessment:
    """Only cases of scope `ich` are scored: for the others the plan holds back its treatment on purpose."""
    scored = [case for case in cases if case.result.scope == "ich"]
    decisions = [decision for case in scored for decision in own_decisions(case)]
    centre_of = {case.id: case.centre or _NO_CENTRE for case in scored}
    centres = _split(decisions, lambda decision: centre_of[decision.case]) if any(c.centre for c in scored) else {}
    return Assessment(
        cases=len(cases),
        out_of_scope={case.id: case.result.scope for case in cases if case.result.scope != "ich"},
        unplanned=sum(len(case.done) for case in scored) - len(decisions),
        plan=scorecard(decisions),
        measures={key: metrics(own) for key, own in _split(decisions, lambda decision: decision.measure).items()},
        centres={centre: scorecard(own) for centre, own in centres.items()},
        raters={
            rater: scorecard([decision for case in scored for decision in rater_decisions(case, rater)])
            for rater in sorted({rater for case in scored for rater in case.raters})
        },
        disagreements=[disagreement for case in scored for disagreement in _disagreements(case)],
    )


def scorecard(decisions: Sequence[RecordedDecision]) -> PlanScorecard:
    groups = _split(decisions, lambda decision: decision.group)
    return PlanScorecard(
        cases=len({decision.case for decision in decisions}),
        overall=metrics(decisions),
        groups={group: metrics(groups.get(group, [])) for group in POINTS | groups},
        plan_score=plan_score(decisions),
    )


def _split(
    decisions: Iterable[RecordedDecision], key: Callable[[RecordedDecision], str]
) -> dict[str, list[RecordedDecision]]:
    parts = defaultdict(list)
    for decision in decisions:
        parts[key(decision)].append(decision)
    return dict(sorted(parts.items()))


def _disagreements(case: PlannedCase) -> list[Disagreement]:
    return [
        Disagreement(
            case=case.id,
            measure=item.measure,
            done=case.done[item.measure],
            status=item.status,
            rules=[reason.rule for reason in item.reasons if reason.weight or reason.veto],
        )
        for item in case.result.plan
        if item.measure in case.done
        and item.status != "needs_information"
        and (item.status in ADVISED) != case.done[item.measure]
    ]
