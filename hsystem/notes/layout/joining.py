"""How the two sides of a wrapped line meet again: with a space, with nothing, or without a hyphen."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from hsystem.core.folding import is_han
from hsystem.notes.layout.boxes import BOX
from hsystem.notes.layout.breaks import Break
from hsystem.notes.layout.cues import BreakCue
from hsystem.notes.layout.patterns import HAN, lazy
from hsystem.notes.layout.traced import width
from hsystem.notes.layout.words import BREAKS, KNOWN_WORDS

_HYPHENATED = lazy(r"(?<![\w-])([A-Za-z][a-z]*|[A-Z]+)-$")
_SPACE_FOR_COMMA = lazy(rf"(?:{HAN}|[0-9])\s+{HAN}")
_LETTERS = lazy("[A-Za-z]*")
_JUSTIFIED = lazy(r"[a-z]  +[a-z]")
# Spellings with which no English word ends, and with which none begins.
_NO_ENDING = lazy(r"(?:\b(?:[b-df-hj-np-tv-z]{1,3}|[eou])|[jquv]|[bcdfgpt]r|[bcfgp]l|[a-z][ai][eo])$")
_NO_BEGINNING = lazy(
    r"[b-z]\b|[lmnr][b-df-hj-np-tv-xz]|[bcdfgptv][b-dfgjkmnpqtvx]|ss|i[aeo]|u[aei]|tion|sion"
    r"|(?:e[dnrs]|ing|ly|al|ic|ous|ive|[rstvcgln]e|[rt]y|ent|ment|age|ure|ate|ted|ts|st|th|ch)s?\b"
)
_SELDOM_CUT = 2.5  # Log odds against cutting inside words.


class CutColumn(NamedTuple):
    """The column at which lines were cut, even inside a word."""

    measure: Callable[[str], int]
    column: int

    def falls_at(self, one: Break) -> bool:
        """A line falls short by one if a wide character did not fit, or if the space at its end was trimmed."""
        may_be_short = self.measure(one.following[0]) == 2 or not (one.is_chinese or one.line[-1] == " ")
        return 0 <= self.column - self.measure(one.line) <= may_be_short


def cut_column(full: Collection[Break]) -> CutColumn | None:
    """None if the lines were broken between words."""
    cuts = [CutColumn(measure, max((measure(one.line) for one in full), default=0)) for measure in (width, len)]
    odds = [sum(_cut_odds(one, cut) for one in full) for cut in cuts]
    return cuts[odds.index(max(odds))] if max(odds) > _SELDOM_CUT else None


def _cut_odds(one: Break, cut: CutColumn) -> float:
    if not cut.falls_at(one):
        return -3 if one.odds > 0 else -0.5
    if one.is_chinese:
        return 1.5 + _inside_word(one)
    if cut.measure(one.line) < cut.column:
        return 0
    return _inside_word(one) + (not _JUSTIFIED.search(one.line)) + 2 * (one.indent == 1 or BreakCue.CLOSING in one.cues)


def _inside_word(one: Break) -> float:
    """Log odds from the spelling alone."""
    if one.line[-1].isdigit() and one.following[0].isdigit():
        return 2
    first, second = _LETTERS.findall(one.line[:-31:-1])[0][::-1], _LETTERS.findall(one.following[:30])[0]
    if not first or not second:
        return 0
    known = [len(word) > 1 and word.lower() in KNOWN_WORDS for word in (first, second)]
    if (first + second).lower() in KNOWN_WORDS:
        return 0 if all(known) else 4
    if first[-1].islower() and second[0].isupper():
        return -3
    if any(known):
        return -1.5 * sum(known)
    return 1.5 * bool(_NO_ENDING.search(first)) + 2 * bool(_NO_BEGINNING.match(second))


def joint(one: Break, cut: CutColumn | None) -> tuple[int, str]:
    """How many characters go from the end of the line, and what takes the break's place."""
    line, following = one.line.rstrip(), one.following.lstrip()
    has_space = (
        line != one.line or one.indent == 1 or (one.indent == 2 and bool(one.cues & {BreakCue.LABEL, BreakCue.BOX}))
    )
    if is_han(line[-1]) and is_han(following[0]):  # A space would be read as a comma, so it must be the writer's way.
        both = f"{line}.{following}"
        return 0, " " * (has_space and bool(_SPACE_FOR_COMMA.search(both) or BOX.search(both)))
    if cut and cut.falls_at(one):
        is_short = not one.is_chinese and cut.measure(one.line) < cut.column
        return 0, " " * (has_space or is_short or one.following == " " + following or _inside_word(one) <= -3)
    if BreakCue.HYPHEN in one.cues and not (one.is_chinese and has_space):
        return _hyphen_joint(line, following)
    if one.is_chinese:
        is_one_word = one.cues & {BreakCue.DIGITS, BreakCue.CUT_NUMBER} or _inside_word(one) >= 4
        return 0, " " * (has_space or ((line[-1] + following[0]).encode().isalnum() and not is_one_word))
    return 0, "" if line[-1] == "/" and line[-2:-1].isdigit() else " "


def _hyphen_joint(line: str, following: str) -> tuple[int, str]:
    """The hyphen goes from "war-farin", and stays in "left-sided"."""
    match, second = _HYPHENATED.search(line[-30:]), _LETTERS.findall(following[:30])[0]
    if second in BREAKS.never_first and second not in BREAKS.after_hyphen:  # "pre- and post-"
        return 0, " "
    if not match or not second or not ((match[1][-1] + second).islower() or (line + following).isupper()):
        return 0, ""
    return int(match[1].lower() not in BREAKS.before_hyphen and second.lower() not in BREAKS.after_hyphen), ""
