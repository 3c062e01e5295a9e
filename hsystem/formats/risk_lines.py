"""The lines of a terminal report that show a user's risk models."""

from collections.abc import Iterator
from itertools import groupby

from rich.console import RenderableType
from rich.padding import Padding

from hsystem.core.results import Result, Risk, RiskInput
from hsystem.formats.lines import ReportLine, printable
from hsystem.formats.outline import PlanOutline
from hsystem.reasoning.wording import Wording

_LEADING_INPUTS = 5


def risk_lines(result: Result, words: Wording, details: bool = False) -> Iterator[RenderableType]:
    """Each model's estimates, then the reasons for the first of them; with `details`, for all."""
    colon = words.phrase("colon")
    for (model, outcome), grouped in groupby(result.risks, lambda risk: (risk.model, risk.outcome)):
        cases = list(grouped)
        title = words.phrase("risk_title", outcome=printable(outcome), model=printable(model))
        yield ReportLine(title, colon, (words.listed([_estimate(case, words) for case in cases], "semicolon"), "bold"))
        lines = [ReportLine((words.phrase("risk_simulated"), "yellow"))] if cases[0].simulated else []
        if len(cases) > 1:
            lines.append(ReportLine(words.phrase("risk_no_effect")))
        if cases[0].declined:
            lines.append(ReportLine(printable(cases[0].declined)))
        else:
            lines += [
                line
                for case in (cases if details else cases[:1])
                for line in _reasons(case, PlanOutline(result, words), details)
            ]
            if imputed := [printable(one.label) for one in cases[0].inputs if one.imputed]:
                lines.append(ReportLine((words.phrase("risk_all_imputed", what=words.listed(imputed)), "yellow")))
        yield from (Padding(line, (0, 0, 0, 2)) for line in lines)


def _estimate(risk: Risk, words: Wording) -> str:
    if risk.probability is None:
        return words.phrase("risk_declined")
    figure = percent(risk.probability)
    return words.phrase("risk_case", risk=figure, assuming=risk.assuming) if risk.assuming else figure


def percent(probability: float) -> str:
    return "<1%" if probability < 0.01 else ">99%" if probability > 0.99 else f"{probability:.0%}"


def _reasons(risk: Risk, outline: PlanOutline, details: bool) -> Iterator[ReportLine]:
    words = outline.words
    heading = words.phrase("risk_baseline", baseline=f"{risk.baseline:.1%}")
    yield ReportLine((words.listed([heading, *filter(None, [risk.assuming])], "pause"), "dim"))
    leading = risk.inputs if details else risk.inputs[:_LEADING_INPUTS]
    for one in leading:
        yield ReportLine(f"{100 * one.shap:+5.1f}  ", reading(one, words), (f" {outline.quote(one.evidence)}", "dim"))
    if rest := risk.inputs[len(leading) :]:
        yield ReportLine(f"{100 * sum(one.shap for one in rest):+5.1f}  ", words.phrase("risk_rest"))


def reading(one: RiskInput, words: Wording) -> str:
    known = words.value(one.finding, one.value) if one.finding and one.value is not None else None
    return printable(one.label) + words.phrase("colon") + (known or words.phrase("risk_imputed"))
