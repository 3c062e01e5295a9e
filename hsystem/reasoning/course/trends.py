"""The values of each finding that is followed, in order of time."""

from collections.abc import Iterator
from itertools import groupby

from hsystem.core.results import Point, Trend
from hsystem.findings.record.events import readings
from hsystem.findings.record.reading import ReadRecord
from hsystem.findings.state import Findings
from hsystem.reasoning.wording import Wording

_MOST_FIGURES = 5


def trends(record: ReadRecord, findings: Findings, words: Wording) -> Iterator[Trend]:
    for key in words.graph.rules.trends:
        if (found := findings.found.get(key)) is None:
            continue
        points: dict[object, Point] = {}
        for one in readings(record, key, words.graph):
            evidence = [record.quote(*place) for place in one.places]
            point = Point(value=one.value, time=one.period and str(one.period), evidence=evidence)
            points.setdefault((one.value, one.period or one.entry), point)  # Later notes repeat earlier values.
        if found.origin == "user":
            points["user"] = Point(value=found.value, time=None, evidence=[])
        if len(series := list(points.values())) > 1:
            yield Trend(finding=key, label=words.label(key), text=_text(key, series, words), points=series)


def _text(key: str, points: list[Point], words: Wording) -> str:
    values = [value for value, _ in groupby(point.value for point in points)]
    figures = [f"{round(value, 2):g}" for value in values if isinstance(value, int | float)]
    if len(figures) > _MOST_FIGURES:
        figures[1 : 2 - _MOST_FIGURES] = ["…"]
    return f"{words.label(key)} {words.amount(key, ' → '.join(figures * 2 if len(figures) == 1 else figures))}"
