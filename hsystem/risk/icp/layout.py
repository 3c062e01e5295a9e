"""Results as tables, for the terminal, the HTML report and a spreadsheet."""

from collections.abc import Sequence

import pandas as pd

from hsystem.risk.evaluation.report import Block, Cell, ReportTable
from hsystem.risk.icp.course import Course, RiskPoint
from hsystem.risk.icp.features import INPUTS


def course_blocks(course: Course) -> list[Block]:
    """One patient's tables, with the reason if there is no prediction."""
    refused = [f"No prediction: {course.refusal.text}."] if course.refusal else []
    return [*(table for table in (_burden_table(course), _points_table(course)) if table.rows), *refused]


def _burden_table(course: Course) -> ReportTable:
    rows = [
        [part.label, f"{part.hours:.1f}", f"{part.percent:.1f}% of {part.monitored_hours:.1f}", f"{part.dose:.0f}"]
        for part in course.burden
    ]
    return ReportTable(["mmHg", "Hours", "Share of monitored hours", "Dose, mmHg x h"], rows)


def _points_table(course: Course) -> ReportTable:
    def row(point: RiskPoint) -> list[Cell]:
        means = [f"{point.features[name]:.1f}" if point.features else None for name in ("icp_end", "cpp_end")]
        return [point.hours, *means, _answer(point)]

    return ReportTable(["Hour", "ICP, last 8 h", "CPP, last 8 h", "Risk of death"], [*map(row, course.points)])


def latest_table(courses: Sequence[Course]) -> ReportTable:
    def row(course: Course) -> list[Cell]:
        above = next((f"{part.hours:.1f}" for part in course.burden if part.signal == "icp"), None)
        if course.refusal:
            return [course.patient, above, None, f"none: {course.refusal.text}"]
        return [course.patient, above, course.points[-1].hours, _answer(course.points[-1])]

    return ReportTable(["Patient", "Hours of ICP above 20", "Last hour", "Risk of death then"], [*map(row, courses)])


def flat_table(courses: Sequence[Course]) -> pd.DataFrame:
    """A row for each patient and time point. A patient who reaches none has one row, with the reason."""
    rows = []
    for course in courses:
        for point in (*course.points,) or (None,):
            at_point = {**dict(point), **(point.features or {})} if point else {"hours": None}
            refusal = (point or course).refusal
            rows.append({**dict(course), **at_point, "refusal": refusal and refusal.text})
    first = ["patient", "hours", "risk", "above_threshold", "refusal", "simulated", "step_minutes"]
    return pd.DataFrame(rows, columns=[*first, *INPUTS]).astype({"hours": "Int64", "risk": float})


def _answer(point: RiskPoint) -> str:
    if point.refusal:
        return f"none: {point.refusal.text}"
    if point.risk is None:
        return "no model given"
    percent = "under 1%" if point.risk < 0.01 else "over 99%" if point.risk > 0.99 else f"{point.risk:.0%}"
    return percent + ", at or above the threshold" * bool(point.above_threshold)
