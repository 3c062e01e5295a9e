"""A record's trends, changes and clocks as entries."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from hsystem.core.results import Result
from hsystem.reasoning.wording import Wording
from hsystem.service.page.entries import SheetEntry

_LEADING_CHANGES = 3
_RUNNING = ("overdue", "due")


@dataclass(frozen=True, slots=True)
class Chart:
    key: str
    kind: str
    label: str
    text: str
    findings: list[str]
    points: list[tuple[float, str | None]]  # Each value with its time, oldest first.
    set_by_user: bool  # The last.


def charts(result: Result, words: Wording, outdated: Collection[str]) -> Iterator[Chart]:
    """Those that moved come first, since a phone shows only two.

    An `outdated` answer is left out: as the last point, it would draw a recovery that never was.
    """
    for trend in sorted(
        result.trends, key=lambda trend: all(one.value == trend.points[0].value for one in trend.points)
    ):
        key = trend.finding
        points = [(one.value, one.time) for one in trend.points if isinstance(one.value, int | float)]
        label = f"{trend.label} {words.amount(key, '').strip()}".strip()
        is_set, text = result.findings[key].origin == "user", trend.text
        if is_set and key in outdated:
            points, is_set = points[:-1], False
            text = f"{trend.label} {words.amount(key, ' → '.join(f'{value:g}' for value, _ in points))}"
        if len(points) > 1:
            yield Chart(f"trend-{key}", "trend", label, text, [key], points, is_set)


def course(result: Result, words: Wording) -> tuple[list[SheetEntry], list[SheetEntry]]:
    """The first changes and the clocks that still run; and the rest."""
    changes = [
        SheetEntry(
            f"change-{one.measure}", "change", words.phrase("badge_changed"), "", one.text, findings=one.findings
        )
        for one in result.changes
    ]
    clocks = [
        SheetEntry(
            key=f"clock-{one.clock}",
            kind=one.status,
            badge=words.phrase(f"badge_{one.status}"),
            title="",
            text=one.text,
            cite=words.source(one.source),
            sources=[one.source],
        )
        for one in result.clocks
    ]
    running = [one for status in _RUNNING for one in clocks if one.kind == status]
    settled = [one for one in clocks if one.kind not in _RUNNING]
    return changes[:_LEADING_CHANGES] + running, changes[_LEADING_CHANGES:] + settled
