"""Which line breaks were made by wrapping, and which were meant.

Wrapping breaks a line only when the next word does not fit. So the width is estimated first, as the one under which
most breaks look unmeant. Then a full line is joined to the next if its words allow it; any other, if they demand it.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from hsystem.core.folding import fold
from hsystem.notes.layout.boxes import BOX
from hsystem.notes.layout.breaks import LIKELY, SURE, Break, line_breaks
from hsystem.notes.layout.cues import LABEL, BreakCue
from hsystem.notes.layout.joining import CutColumn, cut_column, joint
from hsystem.notes.layout.lines import NoteLine
from hsystem.notes.layout.options import option_breaks
from hsystem.notes.layout.patterns import any_of, lazy
from hsystem.notes.layout.traced import Traced, joined, width
from hsystem.notes.layout.words import FORMS

_NARROWEST, _NARROW, _WIDEST = 12, 24, 200
_NARROW_COST = 5.0  # The lines of a list are also short, and much alike in length.
_OVERLONG_COST = 1.5  # Log odds against a width, for each line that is longer.
_BARE_COST = 1.0  # And for each line that is not full, yet ends with no punctuation: then the full ones may too.
_MOST_TRUST = 2.0  # What a note that is plainly wrapped adds for each full line.
_WORD = lazy(r"\S{1,200}")
_CHINESE_WORD = lazy(r"(?:[A-Za-z0-9./]{1,200}|.)[，。、；：）”]{0,3}")
_MID_PHRASE = (BreakCue.NEVER_LAST, BreakCue.SELDOM_LAST, BreakCue.NEVER_FIRST, BreakCue.SELDOM_FIRST)
# Places inside a line where it could have ended.
_INLINE = {
    BreakCue.SECTION: lazy(rf"[。;.] *{any_of(FORMS.sections)}:"),
    BreakCue.LABEL: lazy(rf"(?:[。;]|\. |[^:\s] {{2,}}| (?=[^\x00-\x7f])){LABEL.pattern}"),
    BreakCue.ITEM: lazy(r"\S ?(?<![0-9.\n])\(?[0-9]{1,2}(?:[.、](?![0-9])|\))"),
    BreakCue.BOX: lazy(rf"\S *(?:{BOX.pattern})"),
    BreakCue.SENTENCE_END: lazy(r"(?:[。;]|\. ) *\S"),
    BreakCue.COLON: lazy(r": *[^\s0-9]|: +[0-9]"),
}


class Filling(NamedTuple):
    """A way of filling lines."""

    measure: Callable[[str], int]
    slack: float  # The share of the width that a full line may leave empty.
    worth: float  # What a full line adds to the log odds.
    cost: float  # Log odds against this way, at any one width.


_FIXED_FONT, _BY_CHARACTERS, _PROPORTIONAL_FONT = (
    Filling(width, 0, 2.5, 3),
    Filling(len, 0, 2.5, 5),
    Filling(width, 0.2, 1.5, 5),
)
_INDENTED_LATER = Filling(lambda text: width(text.lstrip()), 0, 2.5, 3.5)


def unwrapped(lines: Sequence[NoteLine]) -> Iterator[NoteLine]:
    if not (breaks := dict(line_breaks(lines))):
        yield from lines
        return
    texts = [line.words.text.rstrip() for line in lines if line.words.text and not line.is_whole]
    to_join, cut = _joined_breaks(breaks, texts)
    settled = dict(option_breaks(breaks, [line.words.folded for line in lines]))
    to_join = {number for number in breaks if settled.get(number, number in to_join)}
    is_wrapped = any(breaks[number].is_full for number in to_join)
    parts: list[Traced | str] = []
    for number, line in enumerate(lines):
        words = line.words.strip() if parts else line.words
        if number in to_join:
            dropped, glue = joint(breaks[number], cut)
            parts += words[: len(words.text.rstrip()) - dropped], glue
        else:
            may_go_on = number in breaks and breaks[number].is_full
            is_likely = may_go_on and (is_wrapped or not breaks[number].cues.isdisjoint(_MID_PHRASE))
            yield NoteLine(
                joined([*parts, words]) if parts else words, line.is_whole, line.is_title, may_go_on, is_likely
            )
            parts = []


def _joined_breaks(breaks: dict[int, Break], texts: Sequence[str]) -> tuple[set[int], CutColumn | None]:
    to_join: set[int] = set()
    for number, one in breaks.items():
        # Where words have shown one break to be unmeant, less will do for the next, however ragged the lines.
        if one.is_sure or (number - 1 in to_join and one.odds >= LIKELY and BreakCue.SELDOM_LAST in one.cues):
            to_join.add(number)
    if all(BreakCue.SENTENCE_END in one.cues or width(one.line) < _NARROWEST - 2 for one in breaks.values()):
        return to_join, None
    fillings = [_FIXED_FONT, _PROPORTIONAL_FONT] + [_BY_CHARACTERS] * any(one.is_chinese for one in breaks.values())
    fillings += [_INDENTED_LATER] * any(one.indent for one in breaks.values())
    evidence, columns, filling = max(
        ((*_best_width(breaks, texts, filling), filling) for filling in fillings), key=lambda best: best[0]
    )
    if evidence <= 0:
        return to_join, None
    full = {number for number, one in breaks.items() if columns in _widths(one, filling)}
    # The estimate is rough where letters differ in width, or the text was edited after wrapping.
    nearly_full = (number for number, one in breaks.items() if 3 * filling.measure(one.line) > 2 * columns)
    to_join |= {number for number in nearly_full if breaks[number].odds >= LIKELY}
    habits = _habits([one for number, one in breaks.items() if number not in full and number not in to_join], texts)
    for number in full:
        one = breaks[number]
        habit = next((habits[cue] for cue in _INLINE if cue in one.cues), None)
        if habit is None or one.odds > 0 or one.cues & {BreakCue.ROW, BreakCue.ENTRY}:
            odds = one.odds + filling.worth + min(evidence, _MOST_TRUST) * (habit is None)
        elif BreakCue.LABEL in one.cues and BreakCue.SENTENCE_END not in one.cues:
            continue  # Only the break may part the label from the field before it.
        else:  # A line could well end here, so the words say little, and the writer's habit decides.
            odds = habit
        if odds > 0:
            to_join.add(number)
    if cut := cut_column([breaks[number] for number in full | to_join]):  # The halves of cut words mislead the cues.
        to_join |= {number for number, one in breaks.items() if cut.falls_at(one) and not _ends_by_chance(one)}
    return to_join, cut


def _ends_by_chance(one: Break) -> bool:
    """Whether a line that reaches the column of the cut was meant to end there."""
    if BreakCue.SENTENCE_END in one.cues:
        return one.line[-1] != " " and one.following[0] != " " and not one.following[0].isdigit()
    # A statement that is joined to an empty option would be left out with it.
    follows_option = BOX.search(one.line) and not one.following[0].islower()
    return bool(follows_option or one.cues & {BreakCue.SECTION, BreakCue.ITEM, BreakCue.ROW})


def _widths(one: Break, filling: Filling) -> range:
    """Those at which wrapping would make this break."""
    following = one.following.lstrip()
    word = (_CHINESE_WORD if one.is_chinese else _WORD).match(following)
    has_space = not one.is_chinese or one.line[-1].isspace() or one.following[0].isspace()
    used = filling.measure(one.line.rstrip())
    needed = max(used + has_space, filling.measure(one.line)) + filling.measure(word[0] if word else "")
    return range(used, math.ceil(needed / (1 - filling.slack)))


def _best_width(breaks: dict[int, Break], texts: Sequence[str], filling: Filling) -> tuple[float, int]:
    """The log odds that the note was wrapped, and at what width."""
    steps = [0.0] * (_WIDEST + 2)  # The change in the odds from each width to the next.
    for one in breaks.values():
        widths = _widths(one, filling)
        gain = math.log1p(math.exp(min(one.odds, SURE) + filling.worth)) + _BARE_COST * one.is_bare
        gain = round(gain * 64) / 64  # So that the sums are exact, and equal widths tie.
        steps[0] -= _BARE_COST * one.is_bare
        steps[min(widths.start, _WIDEST + 1)] += gain
        steps[min(widths.stop, _WIDEST + 1)] -= gain
    steps[0] -= _NARROW_COST
    steps[_NARROW] += _NARROW_COST
    for text in texts:
        steps[0] -= _OVERLONG_COST
        steps[min(filling.measure(text), _WIDEST + 1)] += _OVERLONG_COST
    totals = list(accumulate(steps))[_NARROWEST : _WIDEST + 1]
    return max(totals) - filling.cost, _NARROWEST + totals.index(max(totals))


def _habits(meant: Sequence[Break], texts: Sequence[str]) -> dict[BreakCue, float]:
    """For each place where a line could end: how much more often the writer runs on there than starts a line."""
    folded = fold("\n".join(texts))
    starts = Counter(next((cue for cue in _INLINE if cue in one.cues), None) for one in meant)
    return {cue: len(pattern.findall(folded)) + 0.5 * (not meant) - starts[cue] for cue, pattern in _INLINE.items()}
