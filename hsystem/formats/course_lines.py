"""The lines of a terminal report that only a record of several documents has."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from hsystem.core.results import Clock, Result
from hsystem.formats.citing import BriefWording
from hsystem.formats.lines import Line, document_name
from hsystem.reasoning.wording import Wording

_LEADING_CHANGES = 3
_SOON = timedelta(hours=3)
_STYLES = {"overdue": "bold red", "due": "yellow"}


def record_summary(result: Result, words: Wording) -> str:
    """How many documents, over how long, and those that could not be put in order."""
    documents = result.documents
    summary = words.phrase("record_count", count=len(documents))
    times = [one.time for one in documents if one.time and not one.past]
    if times and (span := datetime.fromisoformat(max(times)) - datetime.fromisoformat(min(times))):
        summary = words.phrase(
            "record_span", what=summary, span=words.duration(span), time=max(times).replace("T", " ")
        )
    apart = {
        "record_past": [one for one in documents if one.past],
        "record_untimed": [one for one in documents if not one.past and not one.time],
    }
    parts = [
        words.phrase("record_all_untimed")
        if name == "record_untimed" and len(listed) == len(documents)
        else words.phrase(name, what=words.listed([document_name(one, words) for one in listed]))
        for name, listed in apart.items()
        if listed
    ]
    return words.listed([summary, *parts], "semicolon")


def course_lines(result: Result, words: BriefWording, details: bool) -> Iterator[Line]:
    """In short, only the first changes and the clocks that press have a line each."""
    if result.trends:
        yield Line(" · ".join(trend.text for trend in result.trends))
    leading = result.changes if details else result.changes[:_LEADING_CHANGES]
    yield from (Line(("Δ ", "cyan"), change.text) for change in leading)
    if rest := result.changes[len(leading) :]:
        labels = {measure.key: measure.label[result.language] for measure in words.graph.rules.measures}
        yield Line((words.phrase("changes_more", what=words.listed([labels[one.measure] for one in rest])), "dim"))
    settled: dict[str, list[str]] = {}
    for clock in sorted(result.clocks, key=_urgency):
        if details or _presses(clock, result):
            yield Line((clock.text, _STYLES.get(clock.status, "")), (f"  [{words.source(clock.source)}]", "dim"))
        else:
            mark = words.phrase("in_brackets", what=clock.label, aside=words.phrase("unverified"))
            is_marked = not clock.source.verified and clock.status in ("met", "late")
            settled.setdefault(clock.status, []).append(mark if is_marked else clock.label)
    if settled:
        groups = (
            words.phrase("clocks_in_short", status=words.phrase(f"clocks_{status}"), what=words.listed(labels))
            for status, labels in settled.items()
        )
        yield Line((" · ".join(groups), "dim"))


def _presses(clock: Clock, result: Result) -> bool:
    if clock.status != "due" or not clock.due:
        return clock.status == "overdue"
    newest = max(one.time for one in result.documents if one.time)
    return datetime.fromisoformat(clock.due) - datetime.fromisoformat(newest) <= _SOON


def _urgency(clock: Clock) -> tuple[bool, bool]:
    return clock.status != "overdue", clock.status != "due"
