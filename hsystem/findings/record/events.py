"""When things happened, as closely as a record tells."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import Literal, NamedTuple

from hsystem.core.results import Finding
from hsystem.findings.mentions.mention import Mention, Recency
from hsystem.findings.observations import Observation, tidy
from hsystem.findings.record.entries import Entry
from hsystem.findings.record.reading import ReadRecord
from hsystem.findings.state import Findings
from hsystem.findings.timeline import in_order
from hsystem.findings.values.periods import Period
from hsystem.findings.values.times import read_times
from hsystem.kg.clocks import Event
from hsystem.kg.conditions import Between
from hsystem.kg.graph import KnowledgeGraph
from hsystem.kg.traits import Trait

ANY_TIME = Period(datetime(1800, 1, 1), datetime(2400, 1, 1))  # An end that is not known.
_REPORTED_WITHIN = timedelta(hours=3)  # Until then, a scan's report may be that of the scan already told of.
_SCAN_RESULTS = ("BLEED", "IVH", "SHIFT", "VOLUME")
_RESULT_WITHIN = 8  # Mentions after a scan.
_BESIDE_A_SCAN = 12, 60  # Characters before and after its name.


class Occurrence(NamedTuple):
    """If it is `done`, it was so within `when`. If `not_yet`, that was still so at the start of `when`."""

    state: Literal["done", "doubted", "not_yet"]
    when: Period = ANY_TIME
    place: int = 0  # Where the record first tells of it.


def readings(record: ReadRecord, key: str, graph: KnowledgeGraph) -> list[Observation]:
    """The values of a quantity that can be trusted, oldest first."""
    said = [one for one in record.timeline.get(key, ()) if not (one.doubt or one.impossible or one.number is None)]
    if Trait.NEEDS_NAME_OR_UNIT in graph.terminology.concepts[key].traits:
        said = [one for one in said if not one.is_bare] or said
    return in_order(said)


def with_scan_hours(record: ReadRecord, findings: Findings, graph: KnowledgeGraph) -> Findings:
    """From the onset in one document to the first scan in another."""
    found = findings.found
    if len(record.entries) == 1 or "scan_hours" in found or "scan_hours" in findings.unknown:
        return findings
    if (hours := Events(record, findings, graph).hours_to_first_scan()) is None:
        return findings
    evidence = [one for key in ("onset_hours", "onset_time", "ich") if key in found for one in found[key].evidence[:1]]
    return replace(findings, found=found | {"scan_hours": Finding(value=hours, evidence=evidence)})


class Events:
    def __init__(self, record: ReadRecord, findings: Findings, graph: KnowledgeGraph) -> None:
        self._record, self._found, self._graph = record, findings.found, graph
        self._documents = [entry for entry, _ in record.documents if not entry.is_past]
        timed = [entry.period for entry in self._documents if entry.period]
        self.newest = timed[-1] if timed else ANY_TIME
        # A document with no time may be newer than all the rest.
        self.now = self.newest if len(timed) == len(self._documents) else Period(self.newest.start, ANY_TIME.end)

    def find(self, event: Event, after: Occurrence | None = None) -> Occurrence:
        if event.reaches:
            return self._reached(event.reaches, after.when if after else Period(ANY_TIME.start, ANY_TIME.start))
        if event.done_by:
            return self._treated(event.done_by)
        if event.read_as == "scan":
            return self._scanned(after or Occurrence("done"))
        return Occurrence("done", self._onset if event.read_as == "onset" else self._arrival)

    def hours_to_first_scan(self) -> float | None:
        """If the bleed is first shown by a scan's own report, whose time then stands for the scan's."""
        entry = self._diagnosis and self._record.entries[self._diagnosis.entry]
        if not (entry and entry.period and entry.stages) or entry.stages.is_bedside or entry.stages.in_hindsight:
            return None
        scanned = self._stated("scan_time", entry) or entry.period
        hours = (scanned.start - self._onset.start) / timedelta(hours=1)
        return tidy(round(hours, 2)) if scanned.is_moment and self._onset.is_moment and hours > 0 else None

    @cached_property
    def _diagnosis(self) -> Observation | None:
        return next((one for one in self._record.timeline.get("ich", ()) if one.value is True and not one.doubt), None)

    @cached_property
    def _diagnosed_by(self) -> datetime:
        return ((self._diagnosis and self._record.entries[self._diagnosis.entry].period) or ANY_TIME).end

    @cached_property
    def _onset(self) -> Period:
        found = self._found.get("onset_hours")
        hours = found.value if found and found.certain and isinstance(found.value, int | float) else None
        if found and found.origin == "user" and hours is not None:
            return _before(self.now, hours)
        if (stated := self._stated("onset_time")) and stated.start <= self._diagnosed_by:
            return stated
        said = next((one for one in self._record.timeline.get("onset_hours", ()) if one.value == hours), None)
        if said and hours is not None and (told := self._record.entries[said.entry].period):
            return _before(told, hours)
        return Period(ANY_TIME.start, self._diagnosed_by)

    @cached_property
    def _arrival(self) -> Period:
        """If no document gives it, it lies between the onset and the first that shows the bleed."""
        if (stated := self._stated("arrival_time")) is None:
            return Period(min(self._onset.start, self._diagnosed_by), self._diagnosed_by)
        if stated.end < self._onset.start - _REPORTED_WITHIN:  # The bleed happened in hospital.
            return Period(self._onset.start, self._diagnosed_by)
        return Period(stated.start, max(stated.start, min(stated.end, self._diagnosed_by)))

    def _stated(self, key: str, only_in: Entry | None = None) -> Period | None:
        firsts = {one.entry: one for one in reversed(self._record.timeline.get(key, ()))}  # Of each document.
        for one in reversed(firsts.values()):
            entry = self._record.entries[one.entry]
            if only_in and entry is not only_in:
                continue
            if entry.stages and entry.period and entry.by_local_clock and one.mention and not one.doubt:
                times = read_times(entry.stages.mentions, entry.stages.note.folded)
                time = times.get(one.mention.start - self._record.offsets[one.entry], one.time)
                if time and (placed := entry.period.placing(time)):
                    return placed
        return None

    def _treated(self, keys: frozenset[str]) -> Occurrence:
        def is_one(key: str, value: object) -> bool:
            named = value if isinstance(value, list) else [key] * (value is True)
            return any(not keys.isdisjoint(self._graph.terminology.concepts[name].lineage) for name in named)

        held = {key: one for key in ("given", *keys) if (one := self._found.get(key)) and is_one(key, one.value)}
        said = [one for key in ("given", *keys) for one in self._record.timeline.get(key, ()) if is_one(key, one.value)]
        if not any(one.certain for one in held.values()):
            is_corrected = any(self._found[key].origin == "user" for key in ("given", *keys) if key in self._found)
            return Occurrence("doubted") if held or (said and not is_corrected) else Occurrence("not_yet", self.now)
        if not (said := [one for one in said if not one.doubt]):  # The user's word, which has no time.
            return Occurrence("done", Period(self._arrival.start, self.now.end))
        first = min(said, key=lambda one: one.end)
        stated = [when for one in said if (when := self._own_time(one))]
        told = self._told_in(self._record.entries[first.entry], first.mention)
        return Occurrence("done", min([*stated, told], key=lambda when: when.end), first.end)

    def _own_time(self, one: Observation) -> Period | None:
        entry = self._record.entries[one.entry]
        if not entry.stages or not entry.period:
            return entry.period
        has_one = one.mention and one.mention.target("time") is not None
        return entry.period.placing(one.time) if one.time and has_one and entry.by_local_clock else None

    def _told_in(self, entry: Entry, mention: Mention | None) -> Period:
        """What a document is the first to tell, with no time of its own, came after the last bedside note."""
        end = (entry.period or ANY_TIME).end
        looks_back = (mention and mention.recency is Recency.BEFORE) or (entry.stages and entry.stages.in_hindsight)
        silent = [
            one.period.start
            for one in self._documents
            if one.period
            and entry.period
            and one.period.order(entry.period) > 0
            and one.stages
            and one.stages.is_bedside
        ]
        return Period(min(self._arrival.start, end) if looks_back or not silent else silent[-1], end)

    def _reached(self, wanted: Between, since: Period) -> Occurrence:
        series = [(one.number or 0, self._taken(one)) for one in readings(self._record, wanted.key, self._graph)]
        if (found := self._found.get(wanted.key)) and found.origin == "user" and isinstance(found.value, int | float):
            series.append((found.value, self.now))
        outside = ANY_TIME.start
        for number, when in series:
            if not wanted.low <= number <= wanted.high:
                outside = max(outside, when.start)
            elif when.end >= since.end:
                return Occurrence("done", Period(min(outside, when.end), when.end))
        return Occurrence("not_yet", Period(outside, ANY_TIME.end))

    def _taken(self, one: Observation) -> Period:
        return one.period or self._own_time(one) or self._record.entries[one.entry].period or ANY_TIME

    def _scanned(self, after: Occurrence) -> Occurrence:
        """A scan since the one that showed the bleed, and since `after` if that is a treatment."""
        since = after.when.end if after.place else self._diagnosed_by
        found = Occurrence("not_yet", self.now)
        for found in self._scans(max(after.place, self._diagnosis.end if self._diagnosis else 0), since):
            if found.state == "done":
                break
        return found

    def _scans(self, place: int, since: datetime) -> Iterator[Occurrence]:
        """Later notes repeat the first scan, so a mention alone leaves doubt."""
        record, words = self._record, self._graph.terminology.concepts["another_scan"].stems
        for one in (*record.timeline.get("head_imaging", ()), *record.timeline.get("volume_ml", ())):
            entry, offset = record.entries[one.entry], record.offsets[one.entry]
            if one.end <= place or one.value is False or (entry.stages and one.key == "volume_ml"):
                continue
            if not entry.stages or not one.mention:
                yield Occurrence("doubted")
                continue
            scan, (before, after) = one.mention, _BESIDE_A_SCAN
            near = entry.stages.note.folded[max(scan.start - offset - before, 0) : scan.end - offset + after]
            is_later = entry.period and entry.period.start - since >= _REPORTED_WITHIN
            is_new = any(word in near for word in words) or (is_later and not entry.stages.is_bedside)
            at = bisect_right(entry.stages.mentions, scan.start - offset, key=lambda other: other.start)
            following = entry.stages.mentions[at : at + _RESULT_WITHIN]
            has_result = any(other.label in _SCAN_RESULTS and other.is_actual for other in following)
            if is_new and has_result and not one.doubt:
                told = self._own_time(one) or self._told_in(entry, scan)
                yield Occurrence("done", told, one.end)
            elif offset > place and (is_later or not entry.period or is_new):
                yield Occurrence("doubted")


def _before(period: Period, hours: float) -> Period:
    return Period(*(end if end in ANY_TIME else end - timedelta(minutes=round(hours * 60)) for end in period))
