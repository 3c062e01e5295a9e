"""What `hsystem evaluate` and `hsystem kg fit` print."""

from collections import Counter
from collections.abc import Mapping
from math import isnan
from pathlib import Path

from rich.box import SIMPLE_HEAD
from rich.console import Console
from rich.table import Column, Table

from hsystem.cli.terminal import plain_console
from hsystem.reasoning.assessment import Assessment, PlanScorecard
from hsystem.reasoning.assessment.metrics import Agreement
from hsystem.reasoning.assessment.plan_score import POINTS, PlanScore
from hsystem.reasoning.fitting import Fit
from hsystem.risk.evaluation.estimates import Estimate

_MOST_COLUMNS = 4  # Beside the rows' names, in 80 characters.


def print_assessment(assessment: Assessment) -> None:
    console, plan = plain_console(), assessment.plan
    console.print(f"{plan.cases} of {assessment.cases} cases scored.", *_not_scored(assessment))
    groups = {"overall": plan.overall} | plan.groups
    console.print("", _figures("", groups), "")
    console.print(*_score_lines(plan.plan_score), sep="\n")
    _print_cards(console, "centre", assessment.centres)
    if assessment.raters:
        _print_cards(console, "rater", {"(our plan)": plan} | assessment.raters)
    if assessment.disagreements:
        table = Table(Column("disagreement", overflow="fold"), "measure", "done", "plan", box=SIMPLE_HEAD)
        table.add_column("rules", overflow="fold")
        for each in assessment.disagreements:
            table.add_row(each.case, each.measure, "yes" if each.done else "no", each.status, ", ".join(each.rules))
        console.print(table)
    console.print("95% intervals are in brackets; n/a is undefined.")


def print_fit(fit: Fit, output: Path) -> None:
    console = plain_console()
    console.print(f"Fitted on {fit.trained_on} cases; {fit.held_out} held out. {len(fit.changes)} weights changed.")
    if fit.changes:
        table = _table("rule", "cases", "before", "after")
        for change in fit.changes:
            table.add_row(change.rule, str(change.cases), f"{change.before:g}", f"{change.after:g}")
        console.print("", table, "")
    if weakened := [change.rule for change in fit.changes if change.stops_advising]:
        console.print(f"No longer enough to advise on their own: {', '.join(weakened)}")
    if fit.unfitted:
        console.print(f"Too few cases, done or not done, to fit: {', '.join(fit.unfitted)}")
    _print_cards(console, "held out", {"before": fit.before, "after": fit.after})
    console.print(f"\nWritten to {output}. Fitted weights describe local habit, not evidence.", soft_wrap=True)
    if fit.worse:
        console.print("The held-out result is worse: do not use these weights.")


def _table(first: str, *figures: str) -> Table:
    columns = (Column(name, justify="right", min_width=11, overflow="fold") for name in figures)
    return Table(Column(first, no_wrap=True), *columns, box=SIMPLE_HEAD, show_edge=False, padding=0)


def _not_scored(assessment: Assessment) -> list[str]:
    scopes = Counter(assessment.out_of_scope.values())
    counts = {
        "Out of scope": scopes["other"],
        "Bleed only suspected": scopes["suspected"],
        "Nothing recorded": assessment.cases - scopes.total() - assessment.plan.cases,
        "Records of a measure that the plan has no item for": assessment.unplanned,
    }
    return [f"{reason}: {count}." for reason, count in counts.items() if count]


def _figures(title: str, columns: Mapping[str, Agreement]) -> Table:
    table = _table(title, *columns)
    for name in ("decided", "agreed", "questions"):
        table.add_row(name, *(str(getattr(metrics, name)) for metrics in columns.values()))
    for name in ("accuracy", "sensitivity", "specificity", "PPV", "NPV"):
        table.add_row(f"{name} %", *(_estimate(getattr(each, name.lower()), 100, 0, "\n") for each in columns.values()))
    for name in ("AUC", "kappa"):
        table.add_row(name, *(_estimate(getattr(each, name.lower()), 1, 2, "\n") for each in columns.values()))
    return table


def _print_cards(console: Console, title: str, cards: Mapping[str, PlanScorecard]) -> None:
    for start in range(0, len(cards), _MOST_COLUMNS):
        shown = dict(list(cards.items())[start : start + _MOST_COLUMNS])
        table = _figures(title, {name: card.overall for name, card in shown.items()})
        table.add_row("plan score", *(_total(card.plan_score, "\n") for card in shown.values()))
        console.print("", table)


def _score_lines(score: PlanScore) -> list[str]:
    if not score.out_of:
        return ["Plan score: n/a"]
    groups = ", ".join(f"{group} {earned:.1f}/{POINTS[group]}" for group, earned in score.groups.items())
    return [
        f"Plan score: {_total(score, ' ')}. Questions left {score.asked:.1f} points unearned.",
        f"  {groups}",
        "  The split of the 85 therapeutic points is ours, not the paper's.",
    ]


def _total(score: PlanScore, gap: str) -> str:
    figure, _, interval = _estimate(score.total, 1, 0, " ").partition(" ")
    return f"{figure} of {score.out_of}{gap}{interval}".strip() if score.out_of else "n/a"


def _estimate(estimate: Estimate, factor: int, digits: int, gap: str) -> str:
    if estimate.value is None:
        return "n/a"
    value = f"{factor * estimate.value:.{digits}f}"
    if isnan(estimate.low):
        return value
    # A dash would be lost beside a negative kappa.
    return f"{value}{gap}({factor * estimate.low:.{digits}f},{factor * estimate.high:.{digits}f})"
