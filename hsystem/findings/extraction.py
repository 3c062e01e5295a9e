"""From a note and its tagged spans to findings, stage by stage."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from hsystem.core.spans import Span
from hsystem.findings.hindsight import Hindsight
from hsystem.findings.mentions.attributes import qualified
from hsystem.findings.mentions.back_up import backed_up
from hsystem.findings.mentions.cues import Cues
from hsystem.findings.mentions.lookup import with_looked_up
from hsystem.findings.mentions.mending import mended
from hsystem.findings.mentions.mention import LONGEST_MENTION, Mention
from hsystem.findings.mentions.naming import named
from hsystem.findings.state import Findings, present_state
from hsystem.findings.timeline import Timeline, timed, timeline_of, with_differences
from hsystem.findings.values.bleed import read_bleed
from hsystem.findings.values.disability import outside_rankin, read_disability
from hsystem.findings.values.grades import read_grades
from hsystem.findings.values.growth import read_growth_inputs
from hsystem.findings.values.measurements import read_measurements
from hsystem.findings.values.nursing import read_nursing
from hsystem.findings.values.onset import read_onset
from hsystem.findings.values.panels import read_tests
from hsystem.findings.values.pupils import read_pupils
from hsystem.findings.values.quantities import Quantities
from hsystem.findings.values.statements import read_consciousness, read_flags, read_sex, read_shift
from hsystem.findings.values.times import read_times
from hsystem.findings.values.treatments import read_complete_list, read_last_dose, read_other_drugs, read_treatments
from hsystem.kg.graph import KnowledgeGraph
from hsystem.kg.lexicon import Token, tokenise
from hsystem.kg.similarity import Similarity
from hsystem.kg.traits import Trait
from hsystem.notes.note import Note

Qualify = Callable[[Sequence[Span]], Sequence[Span]]  # Gives spans the tagger's attributes and links.


class Stages(NamedTuple):
    """All that was read from a note, before any correction. Offsets are in its laid-out view."""

    note: Note
    spans: Sequence[Span]
    mentions: Sequence[Mention]
    timeline: Timeline
    in_hindsight: bool = False
    is_cut: bool = False  # At the end of the admission, which is so with even one sign of hindsight.

    @property
    def shows_a_bleed(self) -> bool:
        return any(one.value is True and not one.doubt for one in self.timeline.get("ich", ()))

    @property
    def is_bedside(self) -> bool:
        return not self.timeline.keys().isdisjoint(("gcs", "sbp", "consciousness"))


@dataclass(frozen=True)
class Extractor:
    graph: KnowledgeGraph
    similarity: Similarity | None = None
    back_up: bool = True

    def findings(self, note: Note, spans: Iterable[Span], qualify: Qualify | None = None) -> Findings:
        return self._state(self.stages(note, spans, qualify))

    def _state(self, stages: Stages) -> Findings:
        return present_state(stages.timeline, {}, stages.note.quote, self.graph, stages.in_hindsight)

    def among_others(self, stages: Stages, follows_a_bleed: bool) -> Timeline:
        """A document as one of several: read to its end, with a baseline for its differences still to be found."""
        return self._observed(stages.note, stages.mentions, follows_a_bleed=follows_a_bleed)

    def stages(self, note: Note, spans: Iterable[Span], qualify: Qualify | None = None) -> Stages:
        """Without `qualify`, the spans keep the attributes and links that they have."""
        tokens = tokenise(note.folded)
        spans, mentions = self._mentions(note, list(spans), tokens, qualify)
        whole = Stages(note, spans, mentions, self._timeline(note, mentions))
        if (admission := self._hindsight.admission(note, tokens, mentions)) is None:
            return whole
        early = self._timeline(note, admission.mentions, admission.is_surely_over)
        cut = whole._replace(timeline=early, in_hindsight=admission.is_surely_over, is_cut=True)
        if not admission.is_surely_over and self._alarms(whole) - self._alarms(cut):
            return whole
        # What only the later course tells may have been so at admission: it is doubted, not lost.
        later = {
            key: [one.doubted("later") for one in said] for key, said in whole.timeline.items() if key not in early
        }
        return cut._replace(timeline={**later, **early})

    def _alarms(self, stages: Stages) -> set[str]:
        found = self._state(stages).found
        alarming = (concept.key for concept in self.graph.terminology.having(Trait.ALARMING) if concept.key in found)
        return {key for key in alarming if found[key].certain and found[key].value}

    @cached_property
    def _hindsight(self) -> Hindsight:
        return Hindsight(self.graph)

    def _mentions(
        self, note: Note, spans: list[Span], tokens: Sequence[Token], qualify: Qualify | None
    ) -> tuple[Sequence[Span], list[Mention]]:
        spans = outside_rankin(spans, note, self.graph)
        spans = with_looked_up(spans, note, tokens, self.graph) if self.back_up else spans
        spans = [s for s in mended(spans, note.folded, tokens, self.graph) if s.end - s.start <= LONGEST_MENTION]
        mentions = [mention for span in spans if (mention := named(span, note, self.graph, self.similarity))]
        if self.back_up:
            mentions, added = backed_up(mentions, note, tokens, self.graph)
            mentions += [mention for span in added if (mention := named(span, note, self.graph, self.similarity))]
            mentions.sort(key=lambda mention: mention.start)
        tagged = {(span.start, span.end): span for span in spans}
        kept = [tagged.get(one.place) or Span(one.start, one.end, one.label) for one in mentions]
        kept = [s if s.label == m.label else replace(s, label=m.label) for s, m in zip(kept, mentions, strict=True)]
        described, cues = qualify(kept) if qualify else kept, Cues(note, tokens, self.graph, mentions)
        return described, list(qualified(mentions, described, cues, note.folded))

    def _timeline(self, note: Note, mentions: Sequence[Mention], in_hindsight: bool = False) -> Timeline:
        return with_differences(self._observed(note, mentions, in_hindsight), self.graph)

    def _observed(
        self, note: Note, mentions: Sequence[Mention], in_hindsight: bool = False, follows_a_bleed: bool = False
    ) -> Timeline:
        quantities, times = Quantities(note, self.graph), read_times(mentions, note.folded)
        observations = chain(
            read_sex(mentions),
            read_onset(mentions, times, quantities),
            read_measurements(mentions, quantities),
            read_tests(mentions, quantities),
            read_consciousness(mentions, self.graph),
            read_pupils(mentions, quantities),
            read_bleed(mentions, quantities, follows_a_bleed),
            read_shift(mentions, quantities),
            read_flags(mentions, self.graph),
            read_treatments(mentions, self.graph, in_hindsight, follows_a_bleed),
            read_complete_list(mentions, self.graph),
            read_other_drugs(mentions, self.graph),
            read_last_dose(mentions, times, quantities),
            read_growth_inputs(mentions, times, note.folded, self.graph),
            read_disability(note, self.graph, in_hindsight),
            read_nursing(note, self.graph, follows_a_bleed),
            read_grades(mentions, note, self.graph),
        )
        return timeline_of(timed(observations, mentions, times, note.folded))
