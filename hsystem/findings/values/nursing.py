"""Nursing measures, which the tagger was not taught. A note lists them as orders more often than as deeds."""

from collections.abc import Iterator

from hsystem.findings.observations import Observation
from hsystem.findings.values.phrases import SENTENCE_END, any_of, beside
from hsystem.kg.graph import KnowledgeGraph
from hsystem.kg.traits import Trait
from hsystem.notes.note import Note


def read_nursing(note: Note, graph: KnowledgeGraph, follows_a_bleed: bool) -> Iterator[Observation]:
    """One that is merely named is in doubt in a later document, and an order in the first."""
    text, concepts = note.folded, graph.terminology.concepts
    for concept in graph.terminology.having(Trait.NURSING):
        for name in any_of(concept.names).finditer(text):
            done, to_do = (any_of(concepts[key].stems) for key in ("carried_out", "still_to_do"))
            clause = " ".join(beside(text, *name.span()))
            if to_do.search(clause):
                continue
            if done.search(clause):
                yield Observation(concept.key, True, (name.span(),))
            elif follows_a_bleed and not to_do.search(beside(text, *name.span(), SENTENCE_END)[0]):
                yield Observation(concept.key, True, (name.span(),), "ambiguous")
