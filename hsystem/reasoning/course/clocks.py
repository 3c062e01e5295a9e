"""Each time target that applies, judged at the time of the newest document."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, time

from hsystem.core.results import ADVISED, Clock, ClockStatus, Result
from hsystem.findings.record.events import ANY_TIME, Events, Occurrence, readings
from hsystem.findings.record.reading import ReadRecord
from hsystem.findings.state import Findings
from hsystem.findings.values.periods import Period
from hsystem.kg.clocks import Target
from hsystem.reasoning.case import Case
from hsystem.reasoning.weighing import weigh
from hsystem.reasoning.wording import Wording


def clocks(record: ReadRecord, findings: Findings, result: Result, words: Wording) -> Iterator[Clock]:
    graph = words.graph
    events = Events(record, findings, graph)
    if result.scope != "ich" or record.in_hindsight or events.newest == ANY_TIME:
        return
    # With time stopped, or a scan that is due in the first day would cease to apply just as it became overdue.
    case = Case(replace(findings, hours_since={}), graph)
    measures = {measure.key: measure for measure in graph.rules.measures}
    plan = {item.measure: item for item in result.plan}
    for target in graph.rules.clocks:
        if target.measure not in plan or target.when.reduce(case.stated) is not True:
            continue
        if (wanted := target.at_first) and not any(
            wanted.low <= (first.number or 0) <= wanted.high for first in readings(record, wanted.key, graph)[:1]
        ):
            continue
        start, measure = events.find(target.start), measures[target.measure]
        end = events.find(target.end, start)
        statuses = plan[target.measure].status, weigh(measure.rules_in["ich"], measure, case.known).status
        if start.state == "done" and (end.state == "done" or any(status in ADVISED for status in statuses)):
            yield _clock(target, start.when, end, events, words)


def _clock(target: Target, start: Period, end: Occurrence, events: Events, words: Wording) -> Clock:
    due = Period(*(_deadline(moment, target) for moment in start))
    status = _status(due, end, events.now)
    done = end.when.end if end.state == "done" else ANY_TIME.end
    label, since = target.label[words.language], target.start.label[words.language]
    name: str = status
    if status == "unknown":
        name = "untimed" if end.state == "done" else "no_start" if due.end in ANY_TIME else "unknown"
    by = _clock_time(due.end, events.newest)
    by = by if due.is_moment else words.phrase("clock_at_the_latest", time=by)
    state = words.phrase(f"clock_{name}", due=by, done=_clock_time(done, events.newest), start=since)
    form = "clock_next_day" if target.to_end_of_day and target.within.days == 1 else "clock"
    return Clock(
        clock=target.key,
        label=label,
        status=status,
        due=_written(due.end),
        done=_written(done),
        text=words.phrase(form, what=label, span=words.duration(target.within), start=since, state=state),
        source=target.source,
    )


def _deadline(start: datetime, target: Target) -> datetime:
    if start in ANY_TIME:
        return start
    return datetime.combine(start + target.within, time(23, 59)) if target.to_end_of_day else start + target.within


def _status(due: Period, end: Occurrence, now: Period) -> ClockStatus:
    """Each holds wherever, within their bounds, the deadline and the event lie."""
    if end.state == "done":
        return "met" if end.when.end <= due.start else "late" if end.when.start > due.end else "unknown"
    if end.state == "doubted" or due.end in ANY_TIME:
        return "unknown"
    return "overdue" if end.when.start > due.end else "due" if now.end <= due.end else "unknown"


def _written(moment: datetime) -> str | None:
    return None if moment in ANY_TIME else moment.isoformat(timespec="minutes")


def _clock_time(moment: datetime, newest: Period) -> str:
    return f"{moment:%H:%M}" if moment.date() == newest.end.date() else f"{moment:%Y-%m-%d %H:%M}"
