"""The concepts that a span names."""

import re
from collections.abc import Sequence
from difflib import get_close_matches

from hsystem.core.folding import is_han
from hsystem.core.spans import Span
from hsystem.findings.mentions.mention import Mention
from hsystem.findings.values.scans import is_of_another_organ
from hsystem.kg.graph import KnowledgeGraph
from hsystem.kg.similarity import Similarity
from hsystem.notes.note import Note

_LONG_WORD, _ALIKE = re.compile("[a-z]{7,}"), 0.8


def named(span: Span, note: Note, graph: KnowledgeGraph, similarity: Similarity | None) -> Mention | None:
    """None for a false alarm of the tagger."""
    words, linker = note.folded[span.start : span.end], graph.language.linker
    if span.label == "SCAN" and is_of_another_organ(span, note.folded, graph):
        return None
    concepts, similar = linker.link(span.label, words), None
    if (required := linker.required(span.label)) and not any(concept.is_a(required) for concept in concepts):
        concepts = linker.link(span.label, _respelt(words, graph.terminology.concepts[required].stems))
        if not any(concept.is_a(required) for concept in concepts):
            return None
    if not concepts and span.label in ("CONDITION", "DRUG") and is_han(words[-1]):
        concepts = linker.link(span.label, note.folded[span.start : span.end + 1])  # 糖尿|病史 can be cut early.
    if not concepts and similarity:
        similar = similarity.link(span.label, words)
    concepts = (similar,) if similar else concepts or linker.default(span.label)
    place = note.sentence_at(span.start), note.clause_at(span.start)
    return Mention(span.start, span.end, span.label, words, concepts, *place, bool(similar))


def _respelt(words: str, stems: Sequence[str]) -> str:
    """What the tagger takes for a bleed, and is spelt "hemmorhage", is one."""
    return _LONG_WORD.sub(lambda word: next(iter(get_close_matches(word[0], stems, 1, _ALIKE)), word[0]), words)
