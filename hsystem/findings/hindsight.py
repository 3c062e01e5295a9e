"""The admission, in a note that tells of a whole stay.

A note about a patient who is still here is never cut: its last values are the present ones.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from hsystem.findings.language import DOCUMENTS
from hsystem.findings.mentions.mention import Mention
from hsystem.kg.graph import KnowledgeGraph
from hsystem.kg.lexicon import Lexicon, Token
from hsystem.kg.traits import Trait
from hsystem.notes.note import Note

_WORK_UP = {"BP", "PULSE", "TEMP", "GCS", "NIHSS", "RESULT", "SCAN", "BLEED"}
_NOT_OF_THIS_STAY = frozenset({"history", "stopped", "other", "hypothetical", "ordered"})
# A long note with this many mentions that the tagger takes for a later course is a case report.
_MANY_LATER, _LONG_NOTE = 5, 1200
_LAST_PART = 0.7  # An outcome is told near the end.


class Admission(NamedTuple):
    mentions: list[Mention]
    is_surely_over: bool  # One sign of hindsight can be chance, as when a relative died.


class Hindsight:
    def __init__(self, graph: KnowledgeGraph) -> None:
        self._landmarks = Lexicon(
            (words, one.key) for one in graph.terminology.having(Trait.LANDMARK) for words in one.stems
        )

    def admission(self, note: Note, tokens: Sequence[Token], mentions: Sequence[Mention]) -> Admission | None:
        """None unless the note is written in hindsight."""
        marks = self._marks(note, tokens, mentions)
        arrivals, work_up = marks["arrival"], [m for m in mentions if m.label in _WORK_UP and m.is_current]
        if not work_up:
            return None
        later_mentions = sum("later" in mention.attributes for mention in mentions)
        ends_there = _ends_there(marks["outcome"], arrivals, work_up, note)
        signs = bool(marks["hindsight"]) + ends_there
        if len(note.folded) >= _LONG_NOTE:
            weak_signs = later_mentions >= _MANY_LATER, _is_told_as_in_a_journal(note.folded)
            signs += any(weak_signs) if signs else all(weak_signs)
        if not signs:
            return None
        # "Three days later she was brought here" is still the way in.
        first = (one for one in work_up if (one.start > arrivals[0] if arrivals else one.label != "SCAN"))
        # A figure with no known name may be no result at all, as in "liver segment 5".
        unnamed = {one.start for name, one in pairwise(mentions) if name.label == "TEST" and not name.concepts}
        seen = next((one for one in first if one.start not in unnamed), work_up[0])
        arriving = {note.sentence_at(start) for start in arrivals}
        later = [
            *marks["later"],
            *marks["outcome"],
            *(mention.start for mention in mentions if "later" in mention.attributes),
        ]
        clauses = [note.clause_at(start) for start in later if note.sentence_at(start) not in arriving]
        end = min((clause for clause in clauses if clause > seen.clause), default=len(note.folded))
        arrived = max((note.sentence_at(start) for start in arrivals if note.clause_at(start) < end), default=0)
        early = [
            one._replace(earlier=1.0) if _is_result_before(one, arrived) else one
            for one in mentions
            if one.clause < end or _is_timeless(one)
        ]
        return Admission(early, signs > 1)

    def _marks(self, note: Note, tokens: Sequence[Token], mentions: Sequence[Mention]) -> dict[str, list[int]]:
        marks = defaultdict(list)
        history = {m.sentence for m in mentions if m.attributes & _NOT_OF_THIS_STAY or "past_history" in m.cue_names}
        for start, _, kinds in self._landmarks.find(tokens):
            for kind in (kind.removesuffix("_landmark") for kind in kinds):
                if kind in ("arrival", "hindsight") or note.sentence_at(start) not in history:
                    marks[kind].append(start)
        return marks


def _is_told_as_in_a_journal(folded: str) -> bool:
    """ "A 66-year-old woman presented ...", in prose to the end, with not a word of the present."""
    return bool(DOCUMENTS.article_opening.match(folded)) and not DOCUMENTS.of_the_present.search(folded)


def _is_result_before(mention: Mention, sentence: int) -> bool:
    return mention.label == "RESULT" and mention.is_current and mention.sentence < sentence


def _is_timeless(mention: Mention) -> bool:
    """True at admission, wherever the note says it."""
    taken = mention.label == "DRUG" and mention.attributes.isdisjoint(("denied", "given"))
    return "later" not in mention.attributes and (taken or mention.label in ("AGE", "SEX", "CONDITION"))


def _ends_there(outcomes: list[int], arrivals: list[int], work_up: Sequence[Mention], note: Note) -> bool:
    """A discharge that another arrival or a bleed follows belongs to an earlier illness."""
    bleeds = [mention.start for mention in work_up if mention.label == "BLEED"]
    return max(outcomes, default=0) > max(work_up[0].start, _LAST_PART * len(note.folded), *arrivals, *bleeds[:1])
