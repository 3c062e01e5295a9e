"""From a note and its tagged spans to findings."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

from hsystem.core.spans import Span
from hsystem.findings.bleed import read_bleed
from hsystem.findings.context import Context
from hsystem.findings.measurements import read_measurements
from hsystem.findings.mentions import Mention
from hsystem.findings.onset import read_onset
from hsystem.findings.pupils import read_pupils
from hsystem.findings.quantities import Quantities
from hsystem.findings.selection import Findings, select
from hsystem.findings.statements import read_consciousness, read_flags, read_sex, read_shift
from hsystem.kg.graph import KnowledgeGraph
from hsystem.kg.lexicon import Token, tokenise
from hsystem.kg.similarity import Similarity
from hsystem.notes.note import Note

_LONGEST_MENTION = 200
_SURE = 0.98


@dataclass(frozen=True)
class Extractor:
    graph: KnowledgeGraph
    similarity: Similarity | None = None
    back_up: bool = True

    def findings(self, note: Note, spans: Iterable[Span]) -> Findings:
        mentions, quantities = self.mentions(note, spans), Quantities(note, self.graph)
        observations = chain(
            read_sex(mentions),
            read_onset(mentions, quantities),
            read_measurements(mentions, quantities),
            read_consciousness(mentions),
            read_pupils(mentions, quantities),
            read_bleed(mentions, quantities),
            read_shift(mentions, quantities),
            read_flags(mentions, self.graph),
        )
        return select(observations, note, self.graph)

    def mentions(self, note: Note, spans: Iterable[Span]) -> list[Mention]:
        tokens = tokenise(note.folded)
        linked = (self._link(note, span) for span in spans if span.end - span.start <= _LONGEST_MENTION)
        mentions = [mention for mention in linked if mention]
        if self.back_up:
            mentions = self._with_back_up(mentions, note, tokens)
        return Context(note, tokens, self.graph, mentions).qualify()

    def _link(self, note: Note, span: Span) -> Mention | None:
        words, linker = note.folded[span.start : span.end], self.graph.linker
        concepts, similar = linker.link(span.label, words), None
        if (described := linker.sole_concept(span.label)) and not any(c.is_a(described.key) for c in concepts):
            # A seizure can be described in words that no label holds. Then the tagger must be sure of it.
            if span.confidence < _SURE:
                return None
            concepts = (*concepts, described)
        if not concepts and self.similarity:
            similar = self.similarity.link(span.label, words)
        concepts = (similar,) if similar else concepts or linker.default(span.label)
        place = note.sentence_at(span.start), note.clause_at(span.start)
        guess = span.assertion, span.assertion_confidence
        return Mention(span.start, span.end, span.label, words, concepts, *place, *guess, by_similarity=bool(similar))

    def _with_back_up(self, mentions: list[Mention], note: Note, tokens: Sequence[Token]) -> list[Mention]:
        """Add what the tagger missed among the few findings whose loss is dangerous."""
        starts, added, replaced = [mention.start for mention in mentions], [], set()
        for start, end, (concept, *_) in self.graph.back_up.find(tokens):
            last = bisect_left(starts, end)
            overlapping = [mention for mention in mentions[max(last - 8, 0) : last] if mention.end > start]
            if not any(concept in mention.concepts and not mention.by_similarity for mention in overlapping):
                replaced |= {mention.start for mention in overlapping}
                if "decoy" not in concept.traits:
                    added.append(self._link(note, Span(start, end, min(concept.mentioned_as))))
        kept = [mention for mention in mentions if mention.start not in replaced]
        return sorted([*kept, *filter(None, added)], key=lambda mention: mention.start)
