"""The observations of each finding, in order of time: by a stated time, then by the wording, then as the text runs."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cmp_to_key, reduce

from hsystem.findings.mentions.mention import Mention, Recency
from hsystem.findings.observations import Observation, tidy
from hsystem.findings.values.times import Time
from hsystem.kg.graph import KnowledgeGraph

Timeline = Mapping[str, Sequence[Observation]]  # By key, in the order of the text. `latest` gives the newest.
# By how much the second of two values must seem the older: to raise doubt, to be put first, and to be surely so.
_UNSURE_FROM, _REVERSED_FROM, _SURE_FROM = 0.25, 0.4, 0.6
_BESIDE = 14  # Characters between a value and a time that is surely its own.
_OPENING = 14  # Characters before a time that opens its line, such as "at" or "repeat (".


def timeline_of(observations: Iterable[Observation]) -> Timeline:
    by_key: dict[str, list[Observation]] = defaultdict(list)
    for observation in sorted(observations, key=lambda observation: observation.end):
        by_key[observation.key].append(observation)
    last = _last_time([one.time for said in by_key.values() for one in said if one.time])
    return {key: _present_at(last, said) if last else said for key, said in by_key.items()}


def with_differences(timeline: Timeline, graph: KnowledgeGraph) -> Timeline:
    """With each stated difference applied to its baseline."""
    applied = {key: said for key, said in timeline.items() if said and not any(one.is_difference for one in said)}
    for key in [key for key in timeline if key not in applied and timeline[key]]:
        for one in _with_differences_applied(timeline[key], graph):
            applied[one.key] = [*applied.get(one.key, ()), one]
    return applied


def _last_time(times: Sequence[Time]) -> Time | None:
    """Of entries at several times."""
    last = reduce(lambda newest, other: other if newest.order(other) > 0 else newest, times) if times else None
    return last if last and any(time.order(last) > 0 for time in times) else None


def _present_at(last: Time, said: Sequence[Observation]) -> Sequence[Observation]:
    """The last entry of the record or of a series is the present, whatever its wording, unless one with no time is."""
    if any(not one.time and not one.is_earlier for one in said):
        return said
    newest = (last, _last_time([one.time for one in said if one.time]))
    return [one._replace(earlier=0.0) if one.time and one.time in newest else one for one in said]


def timed(
    observations: Iterable[Observation], mentions: Sequence[Mention], times: Mapping[int, Time], folded: str
) -> Iterator[Observation]:
    """Each with the time that it links to, or else the last time in its line, if one opens that line."""
    if not times:
        yield from observations
        return
    clocks = [m.start for m in mentions if m.start in times and m.label != "ONSET_AT"]
    lines = [end.start() for end in re.finditer("\n", folded)]
    opened = {bisect_right(lines, at) for at in clocks if "\n" in f"\n{folded[max(at - _OPENING, 0) : at]}"[-_OPENING:]}
    for observation in observations:
        start = observation.mention and observation.mention.target("time")
        line, before = bisect_right(lines, observation.end - 1), bisect_right(clocks, observation.end)
        if len(opened) > 1 and line in opened and (start is None or bisect_right(lines, start) != line):
            start = clocks[before - 1] if before and bisect_right(lines, clocks[before - 1]) == line else None
        # "On admission" is its time, whatever time its line has.
        worded = observation.recency in (Recency.BEFORE, Recency.COMPARED) and start is not None
        is_its_own = start is not None and abs(start - observation.end) < _BESIDE
        yield (
            observation if start is None or (worded and not is_its_own) else observation._replace(time=times.get(start))
        )


def is_newer(first: Observation, second: Observation) -> bool:
    """Whether the second, which stands later in the text, is the newer."""
    if (first.source == "user") != (second.source == "user"):
        return second.source == "user"
    if order := stated_order(first, second) or _worded_order(first.recency, second.recency):
        return order > 0
    return not _is_of_a_while_ago(second, first) and second.earlier - first.earlier < _REVERSED_FROM


def _is_of_a_while_ago(one: Observation, other: Observation) -> bool:
    """ "BP 84/50. Yesterday it was 230/125." """
    return bool(one.mention and "a_while_ago" in one.mention.cue_names) and _seems_present(other)


def stated_order(first: Observation, second: Observation) -> int:
    if first.entry != second.entry and first.period and second.period:
        return first.period.order(second.period)
    if first.time and second.time:
        return first.time.order(second.time)
    return _is_after_admission(second, first) - _is_after_admission(first, second)


def _is_after_admission(one: Observation, other: Observation) -> bool:
    """Whether one is of a numbered day of the stay, and the other of the admission."""
    if not (one.time and one.time.calendar == "stay" and one.time.days[0] > 1 and other.mention):
        return False
    opens_the_stay = other.recency is Recency.UNSAID and other.end < one.end and one.earlier < _SURE_FROM
    return (opens_the_stay or other.recency is Recency.BEFORE) and "a_while_ago" not in other.mention.cue_names


def _worded_order(first: Recency, second: Recency) -> int:
    if Recency.COMPARED in (first, second):
        return (first is Recency.COMPARED) - (second is Recency.COMPARED)
    return ((first, second) == (Recency.BEFORE, Recency.NOW)) - ((first, second) == (Recency.NOW, Recency.BEFORE))


def latest(said: Sequence[Observation]) -> Observation:
    """In doubt if a different value may as well be the newer. The newest by the clock is not an earlier one."""
    newest, rival = said[0], None
    for other in said[1:]:
        by_clock, is_later = stated_order(newest, other), is_newer(newest, other)
        by_words, seems_older = _worded_order(newest.recency, other.recency), other.earlier - newest.earlier
        unsure = by_words * seems_older > _SURE_FROM if by_words else _UNSURE_FROM < seems_older < _SURE_FROM
        if other.recency is Recency.BEFORE and _seems_present(newest) and other.entry == newest.entry:
            unsure = is_later
        unsure |= other.entry != newest.entry and not by_words and abs(seems_older) < _SURE_FROM
        unsure &= not by_clock and other.source != "user"
        older, newest = (newest, other) if is_later else (other, newest)
        rival = older if unsure and older.value != newest.value else None if is_later else rival
        stands = _is_after_admission(newest, older) and not has_improved_since(newest)
        is_in_order = by_clock and (older.earlier < _SURE_FROM or stands)
        if is_in_order or (by_words and newest.recency is not Recency.BEFORE):
            newest = newest._replace(earlier=0.0)
    return newest.doubted("order" if rival else None)


def has_improved_since(one: Observation) -> bool:
    return bool(one.mention and "improved_since" in one.mention.cue_names)


def _seems_present(one: Observation) -> bool:
    is_unmarked = one.recency is Recency.UNSAID and one.earlier < _UNSURE_FROM
    return is_unmarked and bool(one.mention and one.mention.cue_names.isdisjoint(("elsewhere", "elsewhere_after")))


def in_order(said: Sequence[Observation]) -> list[Observation]:
    def compare(first: Observation, second: Observation) -> int:
        return -1 if precedes(first, second) else 1

    return sorted(said, key=cmp_to_key(compare))


def precedes(first: Observation, second: Observation) -> bool:
    """In time, wherever they stand in the text."""
    return is_newer(first, second) if first.end <= second.end else not is_newer(second, first)


def earliest(said: Sequence[Observation]) -> Observation:
    oldest = said[0]
    for other in said[1:]:
        oldest = oldest if is_newer(oldest, other) else other
    return oldest


def _with_differences_applied(said: Sequence[Observation], graph: KnowledgeGraph) -> Iterator[Observation]:
    """ "Grown by 20 mL" adds to the value before it, unless the new value is given too."""
    concept, values = graph.terminology.concepts[said[0].key], [one for one in said if not one.is_difference]
    present = {(one.entry, one.mention.sentence) for one in values if one.mention and not one.is_earlier}
    baseline: Observation | None = None
    for one in said:
        if not one.is_difference:
            baseline = one if baseline is None or is_newer(baseline, one) else baseline
            yield one
            continue
        change = one.number or 0
        for key in concept.rise_as if change > 0 else concept.fall_as:
            yield one._replace(key=key, value=abs(change), is_difference=False)
        is_given = one.mention and (one.entry, one.mention.sentence) in present
        if baseline and baseline.number is not None and not is_given:
            baseline = one.with_(baseline, one.key, tidy(total := baseline.number + change))
            baseline = baseline._replace(impossible=not concept.allows(total))
            yield baseline
