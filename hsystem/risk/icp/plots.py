"""One patient's pressures and risk over time, as SVG and as a page."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, MultipleLocator

from hsystem.core.errors import InputError
from hsystem.risk.evaluation.plots import COLOURS, GREY, svg
from hsystem.risk.evaluation.report import Block, Plot, ReportSection, render_report
from hsystem.risk.icp.burden import CPP_LIMIT, ICP_LIMITS
from hsystem.risk.icp.course import CAUTION, SIMULATED, Course
from hsystem.risk.icp.layout import course_blocks
from hsystem.risk.icp.record import Record, Signal

MOST_PATIENTS = 50  # On one page.


def course_plot(record: Record, course: Course) -> str:
    def draw(figure: Figure) -> None:
        panels = figure.subplots(2 if course.threshold is None else 3, sharex=True)
        _trace(panels[0], record.icp, COLOURS[1], "ICP")
        _trace(panels[1], record.map, COLOURS[3], "MAP")
        _trace(panels[1], record.paired()["cpp"], COLOURS[0], "CPP")
        for axes, limit, label in ((panels[0], ICP_LIMITS[0], "ICP, mmHg"), (panels[1], CPP_LIMIT, "MAP, CPP, mmHg")):
            axes.axhline(limit, color=GREY, linestyle=":", linewidth=1)
            axes.set_ylabel(label)
        panels[0].set_ylim(0, max(30, 1.05 * record.icp.values.max(initial=0)))
        panels[1].legend(loc="lower right", bbox_to_anchor=(1, 0.95), ncols=2)
        if course.threshold is not None:
            _risks(panels[2], course, course.threshold)
        panels[-1].set_xlabel("Hours from the start of monitoring")
        left, right = panels[-1].get_xlim()
        panels[-1].xaxis.set_major_locator(MultipleLocator(8) if 20 < right - left < 200 else MaxNLocator())
        figure.supxlabel(f"{SIMULATED}\n{CAUTION}" if course.simulated else CAUTION, fontsize=8, color=GREY)

    return svg(draw, 8.5, 4.6 if course.threshold is None else 6.2)


def course_report(patients: Sequence[tuple[Record, Course]]) -> str:
    if len(patients) > MOST_PATIENTS:
        raise InputError(f"a page holds {MOST_PATIENTS} patients at most: choose with --patient, or write a table")
    sections = []
    for record, course in patients:
        notes = [note for note in course.notes if note != SIMULATED]
        plot = Plot(course_plot(record, course), "Dotted lines are the limits and the model's threshold.")
        blocks: list[Block] = [course.summary, *notes, plot, *course_blocks(course)]
        sections.append(ReportSection(f"Patient {course.patient or ''}".strip(), blocks))
    simulated = any(course.simulated for _, course in patients)
    return render_report("Intracranial pressure", sections, [SIMULATED, CAUTION] if simulated else [CAUTION])


def _trace(axes: Axes, signal: Signal, colour: str, label: str) -> None:
    """The line breaks at a gap."""
    gaps = 1 + np.flatnonzero(np.diff(signal.minutes) > max(2 * signal.interval, 15))
    hours, values = (np.insert(series, gaps, np.nan) for series in (signal.minutes / 60, signal.values))
    marker = "." if signal.interval > 15 else ""
    axes.plot(hours, values, color=colour, linewidth=0.7, marker=marker, markersize=3, label=label)


def _risks(axes: Axes, course: Course, threshold: float) -> None:
    risks = [np.nan if point.risk is None else 100 * point.risk for point in course.points]
    axes.plot([point.hours for point in course.points], risks, "o-", color="black", markersize=4, linewidth=1.2)
    axes.axhline(100 * threshold, color=GREY, linestyle=":", linewidth=1)
    axes.set(ylabel="Risk of death, %", ylim=(-3, 103))
    if course.refusal:
        axes.text(0.5, 0.75, f"No prediction: {course.refusal.text}", transform=axes.transAxes, ha="center")
    elif refused := [point.hours for point in course.points if point.refusal]:
        # Bands, since a mark at any height would read as a risk.
        axes.bar(refused, 100, width=3, color=GREY, alpha=0.2, label="No prediction")
        axes.legend(loc="lower right", bbox_to_anchor=(1, 0.95))
