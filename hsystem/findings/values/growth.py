"""What the scores for a clot's growth need, beyond the other findings."""

from collections.abc import Iterator, Mapping, Sequence

from hsystem.findings.mentions.mention import Mention
from hsystem.findings.observations import Observation, observe, tidy
from hsystem.findings.values.onset import first_timed
from hsystem.findings.values.phrases import any_of, beside
from hsystem.findings.values.times import Time
from hsystem.kg.graph import KnowledgeGraph


def read_growth_inputs(
    mentions: Sequence[Mention], times: Mapping[int, Time], folded: str, graph: KnowledgeGraph
) -> Iterator[Observation]:
    yield from _scan_hours(mentions, times)
    for mention in mentions:
        is_denied = "denied" in mention.attributes and mention.is_actual and "others" not in mention.cue_names
        if is_denied and any(concept.key in ("parenchymal_bleed", "stroke") for concept in mention.concepts):
            clause = " ".join(beside(folded, *mention.place))
            if "history" in mention.attributes or any_of(graph.terminology.concepts["history_word"].stems).search(
                clause
            ):
                yield observe(mention, "previous_ich", False)


def _scan_hours(mentions: Sequence[Mention], times: Mapping[int, Time]) -> Iterator[Observation]:
    """Only if the first scan has a time: a later one's says nothing of it."""
    onset = first_timed("ONSET_AT", mentions, times)
    scan = next((one for one in mentions if one.label == "SCAN" and one.is_current), None)
    clock = scan and next((one for one in mentions if one.start == scan.target("time") and one.start in times), None)
    if onset and clock and clock.label == "TIME":
        began, scanned = times[onset.start], times[clock.start]
        if began.hour is not None and scanned.hour is not None and (hours := began.hours_until(scanned)):
            yield observe(onset, "scan_hours", tidy(round(hours, 2)), clock)
