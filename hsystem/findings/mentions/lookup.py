"""Inputs of scores that the tagger missed, found by the graph's labels. Notes on ICH teach it few of them."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace

from hsystem.core.spans import Span
from hsystem.findings.language import LISTS
from hsystem.findings.mentions.mention import LONGEST_MENTION
from hsystem.findings.values.grades import classes_after
from hsystem.kg.concepts import Concept
from hsystem.kg.graph import KnowledgeGraph
from hsystem.kg.lexicon import Token, tokenise
from hsystem.kg.traits import Trait
from hsystem.notes.note import Note

_FIGURE = r"(?:[0-9]{1,3}(?:,[0-9]{3})+|[0-9]+(?:\.[0-9]+)?)(?: ?/ ?[0-9]{2,3}(?![0-9/]))?"
_VALUE = re.compile(rf"([^0-9.;。\n]{{0,60}}?)({_FIGURE})(?![.,]?[0-9])")
_ABBREVIATION = re.compile(r"\([a-z ]{1,12}\)")
_OPENS_FIELD = re.compile(r"(?:\A|\n|[,|] )\Z")
_FIELD_VALUE = re.compile(r":? ?[0-9]{1,3}(?:[,\n]| \||\Z)")
_BEFORE_UNIT = re.compile(r"[ x×*]{0,3}")


def with_looked_up(spans: Sequence[Span], note: Note, tokens: Sequence[Token], graph: KnowledgeGraph) -> list[Span]:
    ends, added, replaced = [span.end for span in spans], list[Span](), set[Span]()

    def overlapping(start: int, end: int) -> list[Span]:
        at = bisect_right(ends, start)
        return [span for span in (*spans[at : at + 8], *added[-2:]) if span.start < end and start < span.end]

    for start, end, concepts in graph.language.sought.looked_up.find(tokens):
        held, concept = overlapping(start, end), concepts[0]
        if any(span.end - span.start > LONGEST_MENTION for span in held):
            continue
        if Trait.CLASSED in concept.traits:
            if any(classes_after(end, concepts, note, graph)):
                replaced.update(held)
                added.append(Span(start, end, "TEST"))
        elif concept.kind == "Flag" and held and (denial := _denial_in(held[0].start, start, note, graph)) is not None:
            replaced.update(held)  # The tagger took "cirrhosis without varices" for one thing.
            added += [replace(held[0], end=denial)] * (denial > held[0].start)
            added.append(Span(start, end, held[0].label))
        elif (
            Trait.EXACT_NAME in concept.traits
            or (  # The tagger may take "swirl sign negative" for one thing.
                (concept.kind == "Flag" or concept.implies)
                and not any(graph.language.linker.link(s.label, note.folded[s.start : s.end]) for s in held)
            )
        ):
            replaced.update(held)
            added.append(Span(start, end, min(concept.mentioned_as)))
        elif concept.kind == "Quantity" and not held and _opens_a_panel(end, overlapping(end + 1, end + 2), note):
            added.append(Span(start, end, "TEST"))
        elif concept.kind == "Quantity" and all(span.label == "TEST" for span in held):
            tagged = bool(held) and held[-1].end == end
            is_field = bool(concept.default_for) and _is_a_field(start, end, note)
            if (not held or tagged) and (value := _value_after(concept, end, tagged or is_field, note, graph)):
                taken = overlapping(value.start, value.end)
                if value.label == "RESULT" and not held and all(span.label == "RESULT" for span in taken):
                    added.append(Span(start, end, "TEST"))
                if is_field and [(one.start, one.end) for one in taken if one.label != value.label] == [
                    (value.start, value.end)
                ]:
                    replaced.update(taken)  # The field's name says what its number is.
                    taken = []
                if not taken:
                    added.append(value)
    return sorted([span for span in spans if span not in replaced] + added, key=lambda span: span.start)


def _is_a_field(start: int, end: int, note: Note) -> bool:
    """A name and a number that are all of their clause, as a table's cell is laid out."""
    return bool(_OPENS_FIELD.search(note.folded, max(start - 2, 0), start) and _FIELD_VALUE.match(note.folded, end))


def _opens_a_panel(end: int, following: Sequence[Span], note: Note) -> bool:
    """The PT of "PT/PTT/INR". Without it, the values would pair off with the wrong names."""
    return note.folded[end : end + 1] == "/" and [span.label for span in following] == ["TEST"]


def _denial_in(start: int, end: int, note: Note, graph: KnowledgeGraph) -> int | None:
    """Where the words before a denial end. It must touch the name: "non-alcoholic cirrhosis" denies nothing."""
    words = note.folded[start:end].rstrip()
    for first, last, cues in graph.language.cues.triggers.find(tokenise(words)):
        if last == len(words) and any((cue.effect, cue.direction) == ("absent", "forward") for cue in cues):
            return start + len(words[:first].rstrip())
    return None


def _value_after(concept: Concept, position: int, tagged: bool, note: Note, graph: KnowledgeGraph) -> Span | None:
    """A number tied to the name by words such as "was low at", and borne out by its unit or by the tagger's name."""
    if not (match := _VALUE.match(note.folded, position)) or not graph.language.only_links(
        _ABBREVIATION.sub(" ", match[1])
    ):
        return None
    label, tail = min(concept.default_for, default="RESULT"), note.folded[match.end() : match.end() + 24]
    unit = next(graph.language.units.find(tokenise(tail)), None)
    if unit and _BEFORE_UNIT.fullmatch(tail, 0, unit.start):
        fitting = any(scale.unit in unit.entries for scale in concept.scales)
        return Span(match.start(2), match.end() + unit.end, label) if fitting else None
    number = float(match[2].replace(",", "").partition("/")[0])
    unitless = not concept.scales and concept.allows(number)
    return (
        Span(*match.span(2), label)
        if (unitless or tagged) and (concept.default_for or LISTS.ends_value.match(tail))
        else None
    )
