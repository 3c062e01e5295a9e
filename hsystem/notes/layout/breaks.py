"""Each line break, with the log odds from its words that it was not meant."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from hsystem.notes.layout.boxes import BOX
from hsystem.notes.layout.cues import STOP, BreakCue, WritingHabits, cues
from hsystem.notes.layout.fields import is_row
from hsystem.notes.layout.lines import NoteLine
from hsystem.notes.layout.outline import ITEM
from hsystem.notes.layout.patterns import HAS_HAN, lazy
from hsystem.notes.layout.traced import width
from hsystem.notes.layout.words import BREAKS

_BINDING = {cue for cue in BreakCue if cue.binds}
_PUNCTUATED = {BreakCue.SENTENCE_END, BreakCue.COLON, BreakCue.COMMA}
LIKELY, SURE = 1.5, 5.0
_NO_STOPS = -2.0  # In a note with no full stop at all, a line that ends without one says less.
_WIDEST_HEADING, _NARROWEST_FORM = 10, 20
_BOX_FIRST = lazy(rf"(?:^|  |: ?)(?:{BOX.pattern}) ?\w++(?!:)")
_ASKS = lazy(r"[:?：？]\s*+$|^(?=\s*+\S)[^0-9.,。，]++$")
_DENIED = lazy(r"\s*[a-z]{2}[a-z ]*+(?![0-9:?])")
_NUMERAL = lazy(r"([0-9](?<![0-9]{2})[0-9]?)[.．、)）]")


@dataclass(frozen=True)
class Break:
    line: str  # With its indent, as is `following`.
    following: str
    is_chinese: bool
    is_full: bool  # Whether the next word would have made it about the widest line of the note.
    cues: frozenset[BreakCue]
    odds: float

    @property
    def indent(self) -> int:
        """How much further in the following line starts."""
        return len(self.following) - len(self.following.lstrip()) - len(self.line) + len(self.line.lstrip())

    @property
    def is_sure(self) -> bool:
        return self.odds >= SURE and bool(self.cues & _BINDING)

    @cached_property
    def is_bare(self) -> bool:
        """Whether the line ends with no punctuation, and is too long for a heading."""
        return not self.cues & _PUNCTUATED and not self.is_sure and width(self.line.strip()) > _WIDEST_HEADING


def line_breaks(lines: Sequence[NoteLine]) -> Iterator[tuple[int, Break]]:
    """Those that may not have been meant, each with the number of the line that it ends."""
    texts = [line.words.text for line in lines]
    can_join = [bool(text.strip()) and not line.is_whole for line, text in zip(lines, texts, strict=True)]
    if not (numbers := [number for number, both in enumerate(pairwise(can_join)) if all(both)]):
        return
    has_capitals = not next((text.lstrip()[0] for text in texts if text.strip()), "").islower()
    rows = {number: is_row(lines[number].words) for number in {*numbers, *(number + 1 for number in numbers)}}
    has_stops = any(map(STOP.search, texts))
    numerals = set(map(int, _NUMERAL.findall("\n".join(texts))))
    boxed = [line.words.folded for line in lines if BOX.search(line.words.folded)]
    boxes_lead = any(BOX.split(text)[-1].strip() or _BOX_FIRST.search(text) for text in boxed)
    habits, widest = WritingHabits(has_capitals, numerals, boxes_lead), max(map(width, texts))
    has_han = [not text.isascii() and bool(HAS_HAN.search(text)) for text in texts]
    leads: dict[int, str] = {}  # For a line that probably goes on from the one before, that line.
    for number in numbers:
        line, following, lead = texts[number], texts[number + 1], leads.get(number, "")
        is_full = not rows[number] and _is_full(line, following, widest)
        found = frozenset(cues(lead + line.strip(), following.strip(), is_full, habits))
        if _is_cut_denial(texts[number - 1] if number else "", line, following):
            found |= {BreakCue.DENIAL}
        if rows[number] or rows[number + 1]:
            found |= {BreakCue.ROW}
        is_chinese = any(has_han[max(number - 3, 0) : number + 3])
        odds = sum(cue.weight for cue in found) + _indent_odds(line, following)
        odds += 0 if has_stops or found & (_PUNCTUATED | _BINDING) else _NO_STOPS
        if odds >= LIKELY and (BreakCue.CUT_OPTION in found or not BOX.search(line)):
            leads[number + 1] = line.strip() + " "
        yield number, Break(line, following, is_chinese, is_full, found, odds)


def _is_full(line: str, following: str, widest: int) -> bool:
    """There is some slack, since letters differ in width, and a box takes more room in some fonts than in others."""
    word = following.split(maxsplit=1)[0]
    needed = width(line) + 4 + len(BOX.findall(line)) if HAS_HAN.match(word) else 1.2 * width(f"{line} {word}")
    return needed > widest >= _NARROWEST_FORM


def _is_cut_denial(above: str, line: str, following: str) -> bool:
    """Under a question or a label, a lone "no" is its answer."""
    return line.strip().lower() in BREAKS.denials and not _ASKS.search(above) and bool(_DENIED.match(following))


def _indent_odds(line: str, following: str) -> float:
    own, next_ = (width(text[: len(text) - len(text.lstrip())].expandtabs()) for text in (line, following))
    if next_ < own + 2 or ITEM.match(following):
        return 0
    hanging = ITEM.match(line) or re.match(r"[^:：]{1,30}[:：]\s*(?=\S)", line)
    if hanging and abs(width(hanging[0]) - next_) <= 1:
        return 1.5
    return -3 if following.startswith("\u3000\u3000") else 0  # A Chinese paragraph opens so.
