"""Grades and classes: moderate ascites, 肝性脑病II期, Forrest IIa, ASA III, Child-Pugh B; and past events."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from hsystem.core.results import Value
from hsystem.findings.language import LISTS, MEASUREMENTS
from hsystem.findings.mentions.mention import Mention
from hsystem.findings.observations import Observation, observe
from hsystem.kg.concepts import NONE, Concept
from hsystem.kg.graph import KnowledgeGraph
from hsystem.kg.lexicon import tokenise
from hsystem.kg.traits import Trait
from hsystem.notes.note import Note

_REACH = 40
_NUMERALS = {
    numeral: number
    for numerals in (["i", "ii", "iii", "iv", "v", "vi"], "ⅠⅡⅢⅣⅤⅥ", "ⅰⅱⅲⅳⅴⅵ", "一二三四五六")
    for number, numeral in enumerate(numerals, 1)
}
_NUMERAL = rf"[0-9]{{1,2}}(?![0-9%]|\.[0-9])|{'|'.join(sorted(_NUMERALS, key=len, reverse=True))}"
_NUMBERED = re.compile(rf"(?<![a-z0-9])({_NUMERAL})(?![a-z])")
# B, IIa, 3E. Before a word, "a" is only the article.
_CLASS = re.compile(
    rf"({_NUMERAL})?(?: ?([bce]|(?<![a-z0-9])a(?! (?!and|with|cirrho|liver)[a-z])|(?<=[a-z0-9])a))?(?![a-z])"
)
_BLANK = re.compile(r"[ \-]*")


def read_grades(mentions: Sequence[Mention], note: Note, graph: KnowledgeGraph) -> Iterator[Observation]:
    named: dict[Concept, list[Mention]] = defaultdict(list)
    for mention in mentions:
        flags = (key for concept in mention.concepts for key in (concept.key, *concept.ancestors))
        for grade in {graph.terminology.grade_of[flag]: None for flag in flags if flag in graph.terminology.grade_of}:
            named[grade].append(mention)
        if mention.label == "TEST" and (classed := [c for c in mention.concepts if Trait.CLASSED in c.traits]):
            for key, value, end in classes_after(mention.end, classed, note, graph):
                yield Observation(key, value, ((mention.start, end),))
        elif mention.is_history:
            yield from (
                observe(mention, key, True)
                for key, events in graph.language.grades.past_of.items()
                if mention.names(*events)
            )
    for grade, own in named.items():
        yield from _grade(grade, own, note, graph)


def _grade(grade: Concept, mentions: Sequence[Mention], note: Note, graph: KnowledgeGraph) -> Iterator[Observation]:
    """The worst that the note gives, as the scores ask."""
    affirming = [one for one in mentions if one.is_affirmed]
    graded = [(level, one, place) for one in affirming for level, place in _levels(grade, one, note, graph)]
    if graded:
        level, mention, place = max(graded, key=lambda found: (found[1].is_current, found[0]))
        observation = observe(
            mention, grade.key, graph.terminology.concepts[grade.options[level]].value if grade.options else level
        )
        yield observation._replace(places=((min(place[0], mention.start), max(place[1], mention.end)),))
    elif not affirming:
        for mention in mentions:
            # "No fluid wave" leaves room for a little ascites.
            whole = any(c.key in grade.grade_of or Trait.DENIES_BROADER in c.traits for c in mention.concepts)
            if mention.is_denied and whole and not any(_levels(grade, mention, note, graph)):
                yield observe(mention, grade.key, NONE if grade.options else 0)


def _levels(
    grade: Concept, mention: Mention, note: Note, graph: KnowledgeGraph
) -> Iterator[tuple[int, tuple[int, int]]]:
    """Those inside the mention, or tied to it by nothing but words such as "amount of"."""
    origin, words = max(mention.start - _REACH, 0), graph.language.grades
    text = note.folded[origin : mention.end + _REACH]
    tokens = tokenise(text)
    levels = [(start, end, entries[0]) for start, end, entries in words.levels[grade.key].find(tokens)]
    numerals = [(*match.span(), _number(match[1])) for match in _NUMBERED.finditer(text)]
    pieces = [*levels, *numerals, *words.joints.find(tokens)]
    start, end = mention.start - origin, mention.end - origin
    if not grade.options:  # The tagger may take in a neighbour: "severe pain and ascites".
        start = max((match.end() for match in LISTS.last_item.finditer(text, start, end)), default=start)
    for piece in sorted(pieces, key=lambda piece: -piece[1]):
        if piece[0] < start and (piece[1] >= start or _BLANK.fullmatch(text, piece[1], start)):
            start = piece[0]
    for piece in sorted(pieces, key=lambda piece: piece[0]):
        if piece[1] > end and (piece[0] <= end or _BLANK.fullmatch(text, end, piece[0])):
            end = piece[1]
    if not grade.options and any(start <= match.start < end for match in words.numbering.find(tokens)):
        numbered = [one for one in numerals if start <= one[0] < end and 0 < one[2] <= grade.most]
        levels = numbered or levels
    return ((level, (origin + first, origin + last)) for first, last, level in levels if start <= first < end)


def classes_after(
    position: int, concepts: Sequence[Concept], note: Note, graph: KnowledgeGraph
) -> Iterator[tuple[str, Value, int]]:
    """The key, value and end of what follows the name of a class. Child-Pugh may give both a letter and a score."""
    text, at, numbered = note.folded[position : position + _REACH], 0, False
    tokens = tokenise(text)
    joints = {match.start: match.end for match in graph.language.grades.joints.find(tokens)}
    numbering = [match.end for match in graph.language.grades.numbering.find(tokens)]
    while at < len(text):
        if text[at] in " -" or at in joints:
            at = joints.get(at, at + 1)
            numbered |= at in numbering
            continue
        if not (match := _CLASS.match(text, at)) or not match[0]:
            return
        number, at = _number(match[1]) if match[1] else None, match.end()
        if match[0].isdigit() and not numbered and MEASUREMENTS.counted.match(text, at):
            return
        written, found = f"{number or ''}{match[2] or ''}", list[tuple[str, Value, int]]()
        for concept in concepts:
            if written in (graph.terminology.concepts[option].value for option in concept.options):
                found.append((concept.key, written, position + at))
            elif number and not concept.options and concept.allows(number):
                found.append((concept.key, number, position + at))
        if not found:
            return
        yield from found


def _number(numeral: str) -> int:
    return _NUMERALS.get(numeral) or int(numeral)
