"""When each thing that a document tells was so. A later note often tells of the arrival again."""

from collections.abc import Iterator, Sequence

from hsystem.findings.mentions.mention import Recency
from hsystem.findings.observations import Observation
from hsystem.findings.record.entries import Entry
from hsystem.findings.timeline import Timeline
from hsystem.findings.values.periods import Period
from hsystem.kg.graph import KnowledgeGraph
from hsystem.kg.traits import Trait

_SURELY_EARLIER = 0.8
_REPORT_SENTENCES = 3  # From a clot's size to the last finding of the same scan.
# Values that are the same twice only when they were copied. A GCS or a pupil may well come back to what it was.
_FINGERPRINTS = (("volume_ml",), ("diameter_cm", "second_diameter_cm"), ("sbp", "dbp"))


def looks_back(one: Observation) -> bool:
    return one.is_earlier or one.recency in (Recency.BEFORE, Recency.COMPARED)


class Dating:
    """Takes a record's entries in order, and remembers what they said."""

    def __init__(self, entries: Sequence[Entry], graph: KnowledgeGraph) -> None:
        self._graph = graph
        self._began = next((one.period for one in entries if one.period and one.stages and not one.is_past), None)
        self._told: dict[tuple[str, str], Period] = {}  # When each value of each finding was first so.
        self._measured: dict[tuple[str, ...], dict[tuple[str, ...], Period]] = {keys: {} for keys in _FINGERPRINTS}
        self._newest: dict[tuple[str, ...], tuple[str, ...]] = {}

    def dated(self, entry: Entry, timeline: Timeline) -> list[Observation]:
        said = [one for observations in timeline.values() for one in observations]
        if entry.period is None:
            heading = entry.heading_time
            return [one._replace(time=one.time or heading) for one in said]
        copied = dict(self._copied_sentences(timeline, entry.period))
        dated = [self._dated(one, entry, entry.period, copied) for one in said]
        dated = list(self._with_their_scans(dated, entry.period))
        for one in dated:
            self._told.setdefault((one.key, str(one.value)), one.period or entry.period)
        return dated

    def _copied_sentences(self, timeline: Timeline, written: Period) -> Iterator[tuple[int, Period]]:
        """Those that give a measurement again after another has replaced it, and no new one beside it."""
        for keys, measured in self._measured.items():
            old, new = dict[int, Period](), set[int]()
            for together in zip(*(timeline.get(key, ()) for key in keys), strict=False):
                values, first = tuple(str(one.value) for one in together), together[0]
                if first.mention and values in measured and values != self._newest[keys]:
                    old[first.mention.sentence] = measured[values]
                elif first.mention and not first.is_difference:
                    new.add(first.mention.sentence)
                    measured.setdefault(values, written)
                    self._newest[keys] = self._newest.get(keys, values) if looks_back(first) else values
            yield from ((sentence, then) for sentence, then in old.items() if sentence not in new and then != written)

    def _dated(self, one: Observation, entry: Entry, written: Period, copied: dict[int, Period]) -> Observation:
        concept = self._graph.terminology.concepts[one.key]
        if concept.kind == "Flag" and concept.traits.isdisjoint((Trait.FLEETING, Trait.CAN_RESOLVE)):
            return one._replace(period=written)  # Of a history, the last word counts.
        if one.mention and one.mention.sentence in copied:
            return one._replace(period=copied[one.mention.sentence], earlier=1.0)
        stated = written.placing(one.time) if one.time and entry.by_local_clock else None
        if stated == written and written.is_moment:
            return one._replace(period=written, earlier=0.0)
        is_over = one.earlier > _SURELY_EARLIER
        if stated and one.recency is not Recency.NOW and (stated.is_moment or is_over):
            return one._replace(period=stated)
        told = self._told.get((one.key, str(one.value)))
        if told and (is_over or one.recency in (Recency.BEFORE, Recency.COMPARED)):
            return one._replace(period=told, earlier=1.0)
        if is_over and self._began and self._began.order(written) > 0:
            return one._replace(period=Period(self._began.start, written.end))
        return one._replace(period=written)

    def _with_their_scans(self, said: Sequence[Observation], written: Period) -> Iterator[Observation]:
        """What a scan showed beside the clot is as old as the clot's size."""
        sizes = {one.mention.sentence: one for one in said if one.key == "volume_ml" and one.mention}
        present = any(one.period == written for one in said if one.key == "volume_ml")
        for one in said:
            if one.mention and not present and Trait.CAN_RESOLVE in self._graph.terminology.concepts[one.key].traits:
                near = (sizes.get(one.mention.sentence - back) for back in range(_REPORT_SENTENCES))
                if (size := next(filter(None, near), None)) and one.key != "deterioration":
                    one = one._replace(period=size.period)
            yield one
