"""Which cues reach each mention, and how firmly."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

from hsystem.core.spans import Place
from hsystem.findings.language import LISTS
from hsystem.findings.mentions.mention import Mention
from hsystem.kg.cues import Cue
from hsystem.kg.graph import KnowledgeGraph
from hsystem.kg.lexicon import Token
from hsystem.notes.note import Note
from hsystem.notes.sections import Sections

MAY_REACH, REACHES, TOUCHES, ENCLOSES = range(4)
_FARTHEST = 200  # Characters. It also keeps a note with no punctuation linear in time.
_LONGEST_ITEM = 4  # Words, or pairs of characters.
_ADJACENT = re.compile(r'[ :"=(\-]{0,6}')
_ENDS_ITEM = re.compile(r" {0,3}(?:$|[\n.,;。、)/|\"]|  |[a-z ]{1,25}:|(?<= )[\u3400-\u9fff])")
_REST_OF_ITEM = re.compile(r"[^,:.。\n]{3,25}: {0,3}")  # "Haemorrhage on CT: no"
_WORD = re.compile(r"[a-z]+|[\u3400-\u9fff]{1,2}")
# These can hold their own denial: 中线无移位, "the ventricles are free of blood".
_SELF_DENYING = {"SHIFT", "IVH", "HYDROCEPHALUS", "HERNIATION", "SAH", "BLEED", "VOMITING", "SEIZURE"}


class _Found(NamedTuple):
    start: int
    end: int
    cue: Cue


class Claim(NamedTuple):
    cue: Cue
    place: Place
    hold: int
    distance: int


class Cues:
    def __init__(self, note: Note, tokens: Sequence[Token], graph: KnowledgeGraph, mentions: Sequence[Mention]) -> None:
        self._note, self._graph = note, graph
        self._mention_starts, self._mentions = [mention.start for mention in mentions], mentions
        headings = ((match.start, match.end, match.entries[0]) for match in graph.language.cues.headings.find(tokens))
        self._sections = Sections(note, headings)
        found = [
            _Found(start, end, cue) for start, end, cues in graph.language.cues.triggers.find(tokens) for cue in cues
        ]
        found += (
            _Found(start, end, cue)
            for start, end, cues in graph.language.cues.context_words.find(tokens)
            for cue in cues
        )
        self._cues = sorted((one for one in found if one.cue.effect != "anchor"), key=itemgetter(0))
        self._anchors = {
            label: [one.start for one in found if one.cue.effect == "anchor" and label in one.cue.targets]
            for label in graph.language.cues.anchored
        }
        self._cue_starts = [found.start for found in self._cues]

    def claims(self, mention: Mention) -> list[Claim]:
        return [*self._claims(mention, forward=True), *self._claims(mention, forward=False), *self._section(mention)]

    def names_someone_else(self, mention: Mention) -> bool:
        return any(cue.name == "person" or cue.effect == "family" for cue in self._around(mention))

    def tells_of_a_wish(self, mention: Mention) -> bool:
        return any(cue.name == "wish" for cue in self._around(mention))

    def _around(self, mention: Mention) -> Iterator[Cue]:
        """Anywhere in its sentence or the one before, whatever stands between."""
        first, last = (bisect_left(self._cue_starts, at) for at in (mention.start - _FARTHEST, mention.end + _FARTHEST))
        nearby = self._cues[first:last]
        return (one.cue for one in nearby if 0 <= mention.sentence - self._note.sentence_at(one.start) <= 1)

    def is_anchored(self, mention: Mention) -> bool:
        """A word such as "brisk" is a light reflex only near a word for the pupils."""
        if (anchors := self._anchors.get(mention.label)) is None:
            return True
        near = anchors[
            bisect_left(anchors, mention.start - _FARTHEST) : bisect_left(anchors, mention.end + _FARTHEST // 4)
        ]
        if self._graph.language.cues.anchored[mention.label] == "sentence":
            return any(self._note.sentence_at(start) == mention.sentence for start in near)
        return bool(near)

    def _claims(self, mention: Mention, forward: bool) -> Iterator[Claim]:
        """Cues that reach the mention from its left (forward) or its right, nearest first."""
        if forward:
            first = bisect_left(self._cue_starts, mention.start - _FARTHEST)
            nearby = self._cues[first : bisect_left(self._cue_starts, mention.end)][::-1]
        else:
            first = bisect_left(self._cue_starts, mention.end - 1)
            nearby = self._cues[first : bisect_left(self._cue_starts, mention.end + _FARTHEST)]
        ended: set[str] = set()
        stopped_at, facing_away = None, "backward" if forward else "forward"
        for start, end, cue in nearby:
            if stopped_at not in (None, start):
                return
            if not mention.start <= start < mention.end and self._note.sentence_at(start) != mention.sentence:
                return
            if not self._is_free(start, end, cue, mention):
                continue
            if cue.effect == "stop":
                stopped_at = stopped_at if cue.ends else start
                ended |= cue.ends
            elif cue.effect not in ended and cue.applies_to(mention.label) and cue.direction != facing_away:
                hold = self._hold(start, end, cue, mention, forward)
                if hold is not None:
                    yield Claim(cue, (start, end), hold, max(mention.start - end, start - mention.end))

    def _is_free(self, start: int, end: int, cue: Cue, mention: Mention) -> bool:
        """A cue inside a mention is part of its name (the 无 of 无尿), unless it denies that very mention."""
        holder = self._mentions[max(bisect_right(self._mention_starts, start) - 1, 0)]
        if (
            not (holder.start <= start and end <= holder.end)
            or holder.label in ("SEX", "SIDE")
            or cue.effect == "context"
        ):
            return True
        if holder is not mention:
            return cue.effect == "unrelated" and holder.label != mention.label
        return (cue.decides and cue.effect == "planned") or (
            cue.effect == "absent" and (mention.label in _SELF_DENYING or mention.names("mass_effect"))
        )

    def _hold(self, start: int, end: int, cue: Cue, mention: Mention, forward: bool) -> int | None:
        """How firmly a cue holds a mention, if at all."""
        folded = self._note.folded
        gap = folded[end : mention.start] if forward else folded[mention.end : start]
        if cue.effect == "absent" and mention.start <= start < mention.end:
            return TOUCHES
        if cue.reach == "adjacent":
            # An answer ends its item, and the ? of "?HTN" follows no word.
            alone = not folded[start - 1 : start].isalpha() if forward else _ENDS_ITEM.match(folded, end)
            if alone and not forward and _REST_OF_ITEM.fullmatch(gap):
                return REACHES
            return TOUCHES if alone and _ADJACENT.fullmatch(gap) else None
        if not forward and cue.direction == "both" and self._governs_next(end, mention.label):
            return None
        if cue.reach == "next" and any(map(str.isdigit, gap)):
            return None
        if self._note.clause_at(end - 1) == mention.clause or mention.start <= start < mention.end:
            return TOUCHES if len(_WORD.findall(gap)) <= 1 else REACHES
        if cue.reach in ("next", "clause"):
            return None
        if cue.reach == "sentence":
            if abs(self._note.clause_at(start) - mention.clause) != 1:
                return MAY_REACH
            is_nearest = bisect_left(self._mention_starts, mention.end) == bisect_left(self._mention_starts, start)
            return TOUCHES if cue.direction == "backward" and is_nearest else REACHES
        listed = LISTS.opens_item.search(gap) and LISTS.closes_item.match(folded, mention.end)
        bare = all(len(_WORD.findall(item)) <= _LONGEST_ITEM for item in re.split("[,、]", gap))
        return REACHES if listed and bare else MAY_REACH

    def _governs_next(self, cue_end: int, label: str) -> bool:
        """In "takes warfarin and stopped aspirin", only the aspirin was stopped."""
        following = self._mentions[
            bisect_left(self._mention_starts, cue_end) : bisect_left(self._mention_starts, cue_end + 2)
        ]
        return any(one.label == label and not self._note.folded[cue_end : one.start].strip() for one in following)

    def _section(self, mention: Mention) -> Iterator[Claim]:
        section = self._sections.at(mention.start)
        cue = self._graph.language.cues.of_section.get(section.name)
        if cue and cue.applies_to(mention.label):
            is_first = mention.sentence == section.first_sentence
            is_block = (
                is_first or "\n" in self._note.folded[section.start : min(mention.start, section.start + _FARTHEST)]
            )
            hold = ENCLOSES if section.is_closed and is_block else REACHES * (is_first or section.is_closed)
            yield Claim(cue, (section.start, section.end), hold, _FARTHEST)
