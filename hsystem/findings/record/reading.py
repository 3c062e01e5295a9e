"""From a record to its findings."""

from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate, islice

from hsystem.core.record import Coded, Document, Record
from hsystem.core.results import Evidence, Language, Value
from hsystem.findings.corrections import UNKNOWN, parse_corrections
from hsystem.findings.extraction import Extractor, Stages
from hsystem.findings.observations import Observation
from hsystem.findings.record.entries import Entry, entries_of
from hsystem.findings.record.merging import merged
from hsystem.findings.state import Findings, present_state
from hsystem.findings.timeline import Timeline, latest
from hsystem.findings.values.treatments import MOST_UNKNOWN, unknown_drugs, unlinked_drugs
from hsystem.kg.graph import KnowledgeGraph
from hsystem.kg.traits import Trait

_REMEMBERED, _LONGEST_REMEMBERED = 256, 10_000  # Documents, and characters in each.


@dataclass(frozen=True, slots=True)
class ReadRecord:
    """All that was read, before any correction."""

    entries: Sequence[Entry]  # In order of time.
    offsets: Sequence[int]  # Where each begins, among the timeline's places.
    timeline: Timeline
    in_hindsight: bool = False

    @property
    def documents(self) -> list[tuple[Entry, Stages]]:
        return [(entry, entry.stages) for entry in self.entries if entry.stages]

    @property
    def language(self) -> Language:
        """That of most of the text."""
        chinese = sum(entry.length * (2 if one.note.language == "zh" else -1) for entry, one in self.documents)
        return "zh" if chinese > 0 else "en"

    def quote(self, start: int, end: int) -> Evidence:
        rank = bisect_right(self.offsets, start) - 1
        return self.entries[rank].quote(start - self.offsets[rank], end - self.offsets[rank])

    def state(self, graph: KnowledgeGraph, corrections: Mapping[str, Value] | None = None) -> Findings:
        findings = present_state(self.timeline, corrections or {}, self.quote, graph, self.in_hindsight)
        present = [(entry, stages) for entry, stages in self.documents if not entry.is_past]
        drugs = (entry.quote(*drug.place) for entry, stages in present for drug in unknown_drugs(stages.mentions))
        unlinked = {
            one.words: entry.quote(*one.place) for entry, read in present for one in unlinked_drugs(read.mentions)
        }
        return replace(
            findings,
            unlinked=tuple(unlinked.values()),
            unrecognised=tuple(islice(drugs, MOST_UNKNOWN)),
            is_of_the_admission=len(present) == 1 and present[0][1].is_cut,
            hours_since=self._hours_since(graph),
        )

    def _hours_since(self, graph: KnowledgeGraph) -> dict[str, float]:
        """For each length of time that runs on, how much has passed since it was stated."""
        periods = [entry.period for entry in self.entries if entry.period and entry.stages and not entry.is_past]
        if len(periods) < 2:
            return {}
        hours = {}
        for concept in graph.terminology.having(Trait.RUNS_ON):
            said = self.timeline.get(concept.key)
            counted = said and (said[0] if Trait.CONSTANT in concept.traits else latest(said))
            stated = self.entries[counted.entry].period if counted else periods[0]
            if stated and periods[-1].start > stated.end:
                hours[concept.key] = round((periods[-1].start - stated.end).total_seconds() / 3600, 2)
        return hours


class RecordReader:
    """Keeps the last documents that it read, so that to add one to a record costs about as much as that one."""

    def __init__(self, extractor: Extractor, read: Callable[[str], Stages]) -> None:
        self._extractor, self._read = extractor, read
        self._remembered = lru_cache(_REMEMBERED)(read)
        self._followed = lru_cache(_REMEMBERED)(lambda text, bled: extractor.among_others(self._stages(text), bled))

    def read(self, record: Record) -> ReadRecord:
        if isinstance(record, str):
            return self.of([Entry(0, Document(record), self._read(record))])
        return self.of(entries_of(record, self._stages))

    def of(self, entries: Sequence[Entry]) -> ReadRecord:
        if len(entries) == 1 and (only := entries[0].stages):
            return ReadRecord(entries, [0], only.timeline, only.in_hindsight)
        is_alone = sum(bool(entry.stages) and not entry.is_past for entry in entries) == 1
        shown = [entry for entry in entries if entry.stages and not entry.is_past and entry.stages.shows_a_bleed]
        timelines = [self._timeline(entry, is_alone, bool(shown) and _may_follow(shown[0], entry)) for entry in entries]
        offsets = [0, *accumulate(entry.length + 1 for entry in entries[:-1])]
        return ReadRecord(entries, offsets, merged(entries, timelines, offsets, self._extractor.graph))

    def _stages(self, text: str) -> Stages:
        return self._remembered(text) if len(text) <= _LONGEST_REMEMBERED else self._read(text)

    def _timeline(self, entry: Entry, is_alone: bool, follows_a_bleed: bool) -> Timeline:
        if isinstance(coded := entry.source, Coded):
            values = parse_corrections(coded.findings, self._extractor.graph)
            place = ((0, len(coded.text)),)
            concepts = self._extractor.graph.terminology.concepts
            broader = {  # Warfarin is an anticoagulant.
                other: [Observation(other, True, place, coded.doubt, basis=(key,), source="record")]
                for key, value in values.items()
                for other in concepts[key].ancestors
                if value is True and concepts[other].kind == "Flag"
            }
            return broader | {
                key: [Observation(key, value, place, coded.doubt, source="record")]
                for key, value in values.items()
                if value != UNKNOWN
            }
        assert entry.stages
        if is_alone and not entry.is_past:
            return entry.stages.timeline
        if len(entry.source.text) <= _LONGEST_REMEMBERED:
            return self._followed(entry.source.text, follows_a_bleed)
        return self._extractor.among_others(entry.stages, follows_a_bleed)


def _may_follow(first: Entry, entry: Entry) -> bool:
    return entry is not first and not (first.period and entry.period and first.period.order(entry.period) < 0)
