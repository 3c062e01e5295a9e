"""What the tagger missed among the few findings whose loss is dangerous, found by the graph's labels."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence

from hsystem.core.spans import Span
from hsystem.findings.mentions.mention import Mention
from hsystem.kg.graph import KnowledgeGraph
from hsystem.kg.lexicon import Token
from hsystem.kg.traits import Trait
from hsystem.notes.note import Note

_Overlapping = Callable[[int, int], list[Mention]]


def backed_up(
    mentions: Sequence[Mention], note: Note, tokens: Sequence[Token], graph: KnowledgeGraph
) -> tuple[list[Mention], list[Span]]:
    """The mentions that stand, and the spans to add."""
    starts, added, replaced = [mention.start for mention in mentions], [], set()

    def overlapping(start: int, end: int) -> list[Mention]:
        last = bisect_left(starts, end)
        return [mention for mention in mentions[max(last - 8, 0) : last] if mention.end > start]

    for start, end, (concept, *_) in graph.language.sought.back_up.find(tokens):
        labels = [mention.label for mention in overlapping(start, end + 2)]
        before_a_figure = note.folded[end : end + 2].strip().isdigit()
        if before_a_figure and labels == ["TEST", "RESULT"] and "SIGN" in concept.mentioned_as:
            continue  # In "glucose LO 3.9" it is the laboratory's flag, and the figure stands.
        if not any(concept in mention.concepts and not mention.by_similarity for mention in overlapping(start, end)):
            replaced |= {mention.start for mention in overlapping(start, end)}
            if Trait.DECOY not in concept.traits:
                added.append(Span(start, end, min(concept.mentioned_as)))
    added += _companions(mentions, note, tokens, graph, overlapping)
    return [mention for mention in mentions if mention.start not in replaced], added


def _companions(
    mentions: Sequence[Mention], note: Note, tokens: Sequence[Token], graph: KnowledgeGraph, overlapping: _Overlapping
) -> Iterator[Span]:
    """Words that decide what a mention in their clause or sentence is."""
    sited = {mention.sentence for mention in mentions if mention.label == "SITE"}
    siteless = {m.clause for m in mentions if m.label == "BLEED" and m.sentence not in sited}
    dense = {mention.sentence for mention in mentions if mention.names("dense_area")}
    reported = {mention.sentence for mention in mentions if mention.label not in ("SCAN", "SEX")}
    unreported = {m.clause for m in mentions if m.label == "SCAN" and m.sentence not in reported}
    for wanting, place_of, names, label in (
        (siteless, note.clause_at, graph.language.sought.sites, "SITE"),  # A bare "haematoma" could lie anywhere.
        (dense, note.sentence_at, graph.language.sought.calcification, "LESION"),
        (unreported, note.clause_at, graph.language.sought.normal_scan, "LESION"),
    ):
        for start, end, _ in names.find(tokens) if wanting else ():
            if place_of(start) in wanting and not overlapping(start, end):
                wanting.remove(place_of(start))
                yield Span(start, end, label)
