"""What the `hsystem icp` commands print."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from hsystem.cli.figures import show
from hsystem.cli.terminal import plain_console
from hsystem.risk.evaluation.folders import REPORT
from hsystem.risk.evaluation.report import Listing, ReportSection
from hsystem.risk.icp import Course, Record
from hsystem.risk.icp.course import CAUTION, SIMULATED
from hsystem.risk.icp.layout import course_blocks, latest_table
from hsystem.risk.icp.record import Signal

if TYPE_CHECKING:
    from hsystem.risk.icp.validation import IcpMetrics

_BARS = "▁▂▃▄▅▆▇█"
_WIDTH = 60
_IN_FULL = 5  # More patients get a line each.


def show_courses(results: Sequence[tuple[Record, Course]]) -> None:
    if len(results) > _IN_FULL:
        courses = [course for _, course in results]
        show(latest_table(courses), "For one in full, give --patient. For every time point, give -o or --json.")
        show(*[SIMULATED] * any(course.simulated for course in courses), style="yellow")
    else:
        for record, course in results:
            _show_course(record, course)
    show(CAUTION, style="bold")


def show_training(metrics: "IcpMetrics", folder: Path) -> None:
    from hsystem.risk.icp.training_report import cohort_text, time_table

    show(*(ReportSection(f"{name}: {cohort_text(one)}", [time_table(one)]) for name, one in metrics.cohorts.items()))
    show(f"Errors are at a threshold of {metrics.threshold:.1%}, as shares of all patients.")
    show(*metrics.notes, style="yellow")
    show(f"Wrote the model to {folder}. The report is {folder / REPORT}.")


def _show_course(record: Record, course: Course) -> None:
    if course.patient:
        show(f"Patient {course.patient}", style="bold")
    show(course.summary, "")
    if record.length > 0 and not plain_console().options.ascii_only:
        risks = [(60 * point.hours - 1, 100 * point.risk) for point in course.points if point.risk is not None]
        lines = [("ICP", record.icp, 0, 40), ("MAP", record.map, 50, 130), ("CPP", record.paired()["cpp"], 30, 110)]
        lines += [("Risk", Signal(*map(np.array, zip(*risks, strict=True))), 0, 100)] if risks else []
        for name, signal, low, high in lines:
            scale = f"{low}-{high}{'%' if name == 'Risk' else ' mmHg'}"
            show(Listing(f"  {name:5}{_bars(signal, record.length, low, high)} {scale}"))
        show(Listing(f"{'':7}0{f'{course.hours:.0f} h':>{_WIDTH - 1}}"), style="dim")
    show(*course_blocks(course))
    show(*course.notes, "", style="yellow")


def _bars(signal: Signal, length: int, low: int, high: int) -> str:
    """The mean of each slice of the record, and a space where it has none."""
    inside = signal.between(0, length)
    slices = inside.minutes * _WIDTH // length
    counts, sums = np.bincount(slices, minlength=_WIDTH), np.bincount(slices, inside.values, _WIDTH)
    heights = np.clip((sums / np.maximum(counts, 1) - low) / (high - low) * len(_BARS), 0, len(_BARS) - 1)
    return "".join(_BARS[int(height)] if count else " " for height, count in zip(heights, counts, strict=True))
