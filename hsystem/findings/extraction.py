"""From a note and its tagged spans to findings."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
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
from hsystem.notes.note import Note

_LONGEST_MENTION = 200
_SURE = 0.98


def read_mentions(note: Note, spans: Iterable[Span], graph: KnowledgeGraph, back_up: bool = True) -> list[Mention]:
    tokens = tokenise(note.folded)
    mentions = [_mention(note, span, graph) for span in spans if span.end - span.start <= _LONGEST_MENTION]
    mentions = [mention for mention in mentions if _is_credible(mention, graph)]
    if back_up:
        mentions = _with_back_up(mentions, note, tokens, graph)
    return Context(note, tokens, graph, mentions).qualify()


def read_findings(note: Note, mentions: Sequence[Mention], graph: KnowledgeGraph) -> Findings:
    quantities = Quantities(note, graph)
    observations = chain(
        read_sex(mentions),
        read_onset(mentions, quantities),
        read_measurements(mentions, quantities),
        read_consciousness(mentions),
        read_pupils(mentions, quantities),
        read_bleed(mentions, quantities),
        read_shift(mentions, quantities),
        read_flags(mentions, graph),
    )
    return select(observations, note, graph)


def _mention(note: Note, span: Span, graph: KnowledgeGraph) -> Mention:
    words = note.folded[span.start : span.end]
    place = note.sentence_at(span.start), note.clause_at(span.start)
    concepts = graph.linker.link(span.label, words)
    # A seizure can be described in words that no label holds. Then the tagger must be sure of it.
    if not concepts and span.confidence >= _SURE and (described := graph.linker.sole_concept(span.label)):
        concepts = (described,)
    return Mention(span.start, span.end, span.label, words, concepts, *place, span.assertion, span.assertion_confidence)


def _is_credible(mention: Mention, graph: KnowledgeGraph) -> bool:
    described = graph.linker.sole_concept(mention.label)
    return described is None or mention.names(described.key)


def _with_back_up(mentions: list[Mention], note: Note, tokens: Sequence[Token], graph: KnowledgeGraph) -> list[Mention]:
    """Add what the tagger missed among the few findings whose loss is dangerous."""
    starts, added, replaced = [mention.start for mention in mentions], [], set()
    for start, end, concepts in graph.back_up.find(tokens):
        last = bisect_left(starts, end)
        overlapping = [mention for mention in mentions[max(last - 8, 0) : last] if mention.end > start]
        concept = concepts[0]
        if "decoy" in concept.traits:
            replaced |= {mention.start for mention in overlapping}
        elif not any(concept in mention.concepts for mention in overlapping):
            replaced |= {mention.start for mention in overlapping}
            added.append(_mention(note, Span(start, end, min(concept.mentioned_as)), graph))
    kept = [mention for mention in mentions if mention.start not in replaced]
    return sorted(kept + added, key=lambda mention: mention.start)
