"""What the words around a line break say of whether the line goes on."""

import re
from collections.abc import Container, Iterator
from enum import IntEnum
from typing import NamedTuple

from hsystem.core.folding import fold, is_han
from hsystem.notes.layout.boxes import BOX, is_answer
from hsystem.notes.layout.outline import ITEM
from hsystem.notes.layout.patterns import HAN, HAS_HAN, LETTER, any_of, lazy
from hsystem.notes.layout.values import UNIT
from hsystem.notes.layout.words import ANSWERS, BREAKS, FORMS

_NEAR = 160  # Characters on each side that are looked at.
_LAST_WORD = lazy(r"(?<![a-z0-9/'-])(?:[a-z]+(?:/o?)?|&)$")
_FIRST_WORD = lazy("[a-z]+")
LABEL = lazy(
    rf'["\[]?([a-z][a-z0-9/&\' -]{{0,28}}|{LETTER}[\w ]{{0,7}})'
    rf'(?:\([^()]{{1,12}}\))?(?:"? ?:|(?<={HAN})\])'
)
_NUMERAL = lazy(r"\(?([0-9]{1,2})")
STOP = lazy(r"[。!]|\.(?=[ ,]|$)")
_ENDS_SENTENCE = lazy(r"""[.。!?;]["')]?$""")
_UNIT = lazy(f"{UNIT}|mg|[岁年次级个余]")
_ENDS_IN_UNIT = lazy(rf"[0-9] ?(?:{UNIT}|mg)$")
_ENDS_IN_NAME = lazy(rf"(?<![a-z]){any_of(name for name in FORMS.fields if len(name) > 1)}$|[0-9]/$")
_ENDS_IN_ANSWER = lazy(rf"(?<![a-z]){any_of(ANSWERS)}$")
_ENDS_IN_NUMERAL = lazy(r"[。;] ?\(?[0-9]{1,2}[.)]$")
_VALUE = lazy(r"[0-9]++(?![:、)])")
_LONE_MEASURE = lazy(r"[0-9.]{1,5} ?(?:ml|mm|cm)[,。]|[0-9]{2,3}/[0-9]{2,3} ?(?:mmhg)?[,。]")  # It opens no statement.
_CUT_NUMBER = lazy(
    r"(?<![0-9-])(?<![0-9]:)(?:[0-9]\n[0-9]|(?:[12]\n[0-9]|[12][0-9]\n)[0-9](?!岁)|[0-9]{1,3}(?:\.\n|\n\.)[0-9]{1,2})"
    r"(?![0-9:、)-]|\.[^0-9])"
    rf"(?P<end>(?:[./][0-9]{{1,3}})? ?(?:{UNIT}|[次级])?(?:[,。;(]|$)|/[0-9]{{2,3}} ?mm)?"
)
_WHOLE_GCS = lazy(r"gcs[^0-9]{0,5}(?:[3-9]|1[0-5])$")
_ENTRY = lazy(rf"{LETTER}{{2,20}} ?[0-9.]{{1,6}} ?(?:mg|mcg|g|units?)\b|[0-2]?[0-9]:[0-5][0-9] ")
_GAP = lazy(r"[^\s.:;,?!] {2,}\S", clue="  ")
_KNOWN_LAST = BREAKS.never_last | BREAKS.seldom_last | BREAKS.often_last | BREAKS.denials | ANSWERS
_CUT_TERMS = {
    (term[:cut].rstrip()[-2:], term[cut:].lstrip()[:1]) for term in BREAKS.terms for cut in range(1, len(term))
}


class BreakCue(IntEnum):
    """Its log odds that the line goes on, and whether it binds: only then can words alone close a break.

    The odds are rounded from a logistic fit on the project's annotations, then lowered where a wrong join would stretch
    a denial over the next line: those notes hold few lists in lower case.
    """

    weight: float
    binds: bool

    def __new__(cls, weight: float, binds: bool = False) -> "BreakCue":
        cue = int.__new__(cls, number := len(cls.__members__) + 1)
        cue._value_, cue.weight, cue.binds = number, weight, binds
        return cue

    # How the line ends.
    SENTENCE_END = -2.0
    COLON = -1.0
    COMMA = 2.5, True
    OPENING = 4.0, True  # A bracket, an operator or a list's numeral.
    HYPHEN = 3.5, True
    NEVER_LAST = 6.0, True
    SELDOM_LAST = 2.0
    OFTEN_LAST = -1.0
    IN_PROSE = 1.0, True  # It has a full stop, but not at its end.
    NO_PUNCTUATION = -2.0
    # How the next one begins.
    CLOSING = 5.0, True
    NEVER_FIRST = 3.0, True
    SELDOM_FIRST = 1.5
    OFTEN_FIRST = -1.5
    LOWER_CASE = 2.0
    CAPITAL = -2.0
    ACRONYM = -1.5
    NUMBER = -0.5
    LABEL = -3.5
    SECTION = -5.0
    ITEM = -4.0
    BOX = -3.0
    ENTRY = -1.5  # A drug and its dose, or a time.
    FINISHES = 0.5  # It has the full stop that this line lacks.
    # What the break falls inside.
    UNCLOSED = 4.0, True  # Brackets.
    UNIT = 4.0, True  # A number and its unit.
    VALUE = 5.0, True  # A name and its value.
    TERM = 5.0, True
    DENIAL = 6.0, True  # A "no" on a line of its own, and what it denies.
    DIGITS = 1.5  # In Chinese prose, digits that would make one number.
    CUT_NUMBER = 6.0, True  # The same, where the second part could not open a sentence.
    IN_OPTIONS = 0.0, True
    CUT_OPTION = 8.0, True  # A box and its words.
    # Either line is set out in columns, or as a table's row.
    COLUMNS = -2.0
    ROW = -5.0


class WritingHabits(NamedTuple):
    """Of the whole note."""

    has_capitals: bool  # At the start of lines.
    numerals: Container[int]  # Those of its lists.
    boxes_lead: bool  # Whether boxes come before their words.


def cues(line: str, following: str, is_full: bool, habits: WritingHabits) -> Iterator[BreakCue]:
    """Both lines are stripped."""
    line, following = line[-_NEAR:], following[:_NEAR]
    before, after = fold(line), fold(following)
    is_lower = habits.has_capitals and following[0].islower() and following[:2].islower() and before[-1] not in ".:?"
    if BOX.search(f"{before} {after}") and (cue := _form_cue(before, after, is_full, is_lower, habits.boxes_lead)):
        yield cue
        yield from [BreakCue.TERM] * _cuts_term(before, after)
        return
    if (number := _cut_number(before, after)) and number["end"] is not None:
        yield BreakCue.CUT_NUMBER
        return
    yield from [BreakCue.DIGITS] * bool(number)
    ending = list(_ending(line, before, after))
    yield from ending
    numeral = _NUMERAL.match(after)
    if ITEM.match(after) and (not numeral or int(numeral[1]) == 1 or int(numeral[1]) - 1 in habits.numerals):
        yield BreakCue.ITEM
    else:
        is_named = _VALUE.match(after) and _ENDS_IN_NAME.search(before[-24:])
        yield from [BreakCue.VALUE] * bool(is_named or (is_han(before[-1]) and _LONE_MEASURE.match(after)))
        shows_case = habits.has_capitals and BreakCue.SENTENCE_END not in ending and not line.isupper()
        # Chinese has no spaces, so the end of any phrase before a colon looks like a label.
        is_mid_phrase = is_han(before[-1]) and (BreakCue.IN_PROSE in ending or BreakCue.SELDOM_LAST in ending)
        beginning = _beginning(following, after, shows_case, is_mid_phrase)
        yield from (cue for cue in beginning if cue is not BreakCue.OFTEN_FIRST or BreakCue.SELDOM_LAST not in ending)
    if before[-1].isdigit() and _UNIT.match(after) and not LABEL.match(after):
        yield BreakCue.UNIT
    if _cuts_term(before, after):
        yield BreakCue.TERM
    if _GAP.search(line) or _GAP.search(following):
        yield BreakCue.COLUMNS


def _form_cue(before: str, after: str, is_full: bool, is_lower: bool, boxes_lead: bool) -> BreakCue | None:
    """Beside a line with boxes. An option or label that is cut from its box would be read as a statement."""
    own, next_ = ([text.strip(" ,") for text in BOX.split(line)] for line in (before, after))
    if before[-1] + after[0] in ("[]", "()") or (before[-1] == ":" and after.startswith("__")):
        return BreakCue.CUT_OPTION
    if len(own) == 1:
        return BreakCue.CUT_OPTION if is_full and is_lower and not re.search("[0-9.]", before + next_[0]) else None
    if not own[-1]:
        may_lead = is_full and (boxes_lead or is_lower)
        return BreakCue.CUT_OPTION if _separates_box_from_words(before, own, next_, may_lead) else None
    if len(next_) == 1:
        return None
    if not next_[0]:
        if not next_[1] or (next_[1] in ANSWERS and own[0] and _ENDS_IN_ANSWER.search(own[-1])):
            return BreakCue.CUT_OPTION
        return BreakCue.IN_OPTIONS if own[0] and own[-1] not in ANSWERS else None
    if is_full and is_lower:
        return BreakCue.CUT_OPTION
    if next_[1] in ANSWERS or after.startswith(("  ", "\t"), len(next_[0])):
        return BreakCue.LABEL
    if is_han(before[-1]) and own[-1] not in ANSWERS and not LABEL.match(after):
        return BreakCue.CUT_OPTION if is_full else BreakCue.IN_OPTIONS
    return None


def _separates_box_from_words(line: str, own: list[str], next_: list[str], may_lead: bool) -> bool:
    """After a line that ends in a box. `own` and `next_` are the texts around the boxes of each line."""
    if own[-2].endswith((".", "。")):
        return True
    if is_answer(next_[0]) and (may_lead or own[-2].endswith(":") or _ENDS_IN_ANSWER.search(own[-2])):
        return True
    texts = BOX.split(line)
    # A box lies nearer to its own words.
    nearer_to_next = max(len(text) - len(text.rstrip()) for text in texts) - (len(texts[1]) - len(texts[1].lstrip()))
    opens_field = LABEL.match(next_[0].partition("(")[0]) or (len(next_) > 1 and next_[1] in ANSWERS)
    may_lead |= own[-2].endswith(":") and len(next_) > 1 and bool(next_[-1])
    if nearer_to_next >= 0 and may_lead and not opens_field and len(own + next_) > 3:
        return True
    if nearer_to_next < 0 or len(own) == 2 or own[1].endswith(":") or not next_[-1]:
        return False
    return nearer_to_next > 0 or own[0][-1:] in ("", ":", "?", ".", "。") or own[1] in ANSWERS


def _cut_number(before: str, after: str) -> re.Match[str] | None:
    is_in_prose = after[0] in "0123456789." and HAS_HAN.search(before) and re.search("[,。;]", before + after)
    return _CUT_NUMBER.search(f"{before[-5:]}\n{after[:20]}") if is_in_prose and not _WHOLE_GCS.search(before) else None


def _cuts_term(before: str, after: str) -> bool:
    if not {(before[-2:], after[0]), (before[-1:], after[0])} & _CUT_TERMS:
        return False
    left = before[-12:] if is_han(before[-1]) else before[-12:] + " "
    text = left + after[:12]
    return any(
        text.find(term, max(len(left) - len(term) + 1, 0), len(left) + len(term) - 1) >= 0 for term in BREAKS.terms
    )


def _ending(line: str, before: str, after: str) -> Iterator[BreakCue]:
    last = before[-1]
    if before.rfind("(") > before.rfind(")") and ")" in after:
        yield BreakCue.UNCLOSED
    if _ENDS_IN_NUMERAL.search(before[-6:]) or before.endswith(("e.g.", "i.e.")):
        yield from (BreakCue.OPENING, BreakCue.NEVER_LAST)
    elif _ENDS_SENTENCE.search(before):
        yield BreakCue.SENTENCE_END
    elif last == ":":
        yield BreakCue.COLON
    elif last in ",、":
        yield BreakCue.COMMA
    elif last in "([=×<>~/^≥≤" or line[-1] in "“‘":
        yield BreakCue.OPENING
    elif last == "-" and before[-2:-1].isalnum():
        yield BreakCue.HYPHEN
    else:
        yield from _last_word(line, before)
        if STOP.search(before):
            yield BreakCue.IN_PROSE
        elif "," not in before and not STOP.search(after):
            yield BreakCue.NO_PUNCTUATION
        if STOP.search(after):
            yield BreakCue.FINISHES


def _last_word(line: str, before: str) -> Iterator[BreakCue]:
    if match := _LAST_WORD.search(before[-24:]):
        word = match[0]
    else:
        word = before[-2:] if is_han(before[-1]) and before[-2:] in _KNOWN_LAST else before[-1]
    lead = before[: -len(word)].rstrip(" ")
    if word in BREAKS.denials and lead.endswith(":") and re.split("[.,;] ", lead[:-1])[-1] in FORMS.reports:
        yield BreakCue.NEVER_LAST
    elif word in ANSWERS and (lead.endswith((":", "?")) or BOX.search(lead[-3:])):
        yield BreakCue.OFTEN_LAST
    elif word in BREAKS.denials:  # "Alert, no" goes on, but "alcohol no" need not.
        is_opening = lead.endswith(tuple(",.;。")) or lead.rpartition(" ")[2] in BREAKS.never_last
        is_opening |= bool(_ENDS_IN_UNIT.search(lead[-16:])) and "," in lead
        yield BreakCue.NEVER_LAST if is_opening else BreakCue.SELDOM_LAST
    elif word in BREAKS.never_last and (line.isupper() or not line[-1].isupper()):  # Not "hepatitis A" or "known AS".
        yield BreakCue.NEVER_LAST
    elif word in BREAKS.often_last or _ENDS_IN_UNIT.search(before[-16:]):
        yield BreakCue.OFTEN_LAST
    elif word in BREAKS.seldom_last or word[-1] in BREAKS.seldom_last_characters:
        yield BreakCue.SELDOM_LAST
    elif word[-1] in BREAKS.often_last_characters:
        yield BreakCue.OFTEN_LAST


def _beginning(following: str, after: str, shows_case: bool, is_mid_phrase: bool) -> Iterator[BreakCue]:
    first = match[0] if (match := _FIRST_WORD.match(after)) else after[0]
    label = LABEL.match(after)
    if BOX.match(after):
        yield BreakCue.BOX
    elif first in ",.。;:、)%/×^~=℃°" or following[0] in "”’":
        yield BreakCue.CLOSING
    elif first == "(":
        yield BreakCue.SELDOM_FIRST
    elif label and not (shows_case and following[0].islower()) and label[1] in FORMS.sections:
        yield BreakCue.SECTION
    elif label and not (shows_case and following[0].islower()) and not is_mid_phrase:
        yield BreakCue.LABEL
    elif _ENTRY.match(after):
        yield BreakCue.ENTRY
    elif first.isdigit():
        yield BreakCue.NUMBER
    elif following[0].isupper() and not following.isupper():
        if shows_case:
            yield BreakCue.CAPITAL if following[1:2].islower() else BreakCue.ACRONYM
    else:
        if shows_case and following[0].isascii() and following[0].isalpha():
            yield BreakCue.LOWER_CASE if following[0].islower() else BreakCue.ACRONYM
        if first in BREAKS.never_first:
            yield BreakCue.NEVER_FIRST
        elif first in BREAKS.seldom_first or first in BREAKS.seldom_first_characters:
            yield BreakCue.SELDOM_FIRST
        elif first in BREAKS.often_first or first in BREAKS.often_first_characters:
            yield BreakCue.OFTEN_FIRST
