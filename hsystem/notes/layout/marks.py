"""Answers that are given with no box: by a code, a bare X, or a tick beside a word."""

import re
from collections.abc import Iterator

from hsystem.notes.layout.boxes import EMPTY_BOX, TICKS
from hsystem.notes.layout.patterns import HAN, LETTER, any_of, lazy
from hsystem.notes.layout.traced import Edit, Traced, joined
from hsystem.notes.layout.words import FORMS

_KEYED = lazy(r"[01] ?[.=、)-] ?[^0-9]{1,25}[12] ?[.=、)-]")
_OPTION = lazy(rf"([0-9]) ?[.=、)-] ?({LETTER}(?:{LETTER}|[ /'-](?={LETTER})){{0,23}}+)")
_CODE = r"\[ ?[0-9]? ?\]|[☐□] ?[0-9]?(?![.、])"
_CODED = lazy(
    rf"(?P<before>(?:{_CODE}|(?<=[:?\s])[0-9](?=[ (])) {{0,4}})?(?P<key>\()?(?<![0-9.])"
    rf"(?P<options>(?:{_OPTION.pattern}[ ,;/]{{0,4}}){{2,9}}+)(?(key)\)) {{0,4}}"
    rf"(?P<after>{_CODE}|\( ?[0-9]? ?\)|(?:[:?] {{0,4}}|(?<=[ )]))[0-9](?=$|[,;。\t]|\.?  |\.$))?"
)
_YES_OR_NO = any_of(FORMS.yes | FORMS.no)
_MARK = rf"[{TICKS}x×]"
_PAIR = lazy(
    rf"(?:(?<=[:?\t])|(?<=  ))\s{{0,8}}({_MARK} ?)?({_YES_OR_NO})([\s/]{{0,4}}{_MARK}[\s/]{{0,4}}|[\s/]{{1,4}})"
    rf"({_YES_OR_NO})( {{0,2}}{_MARK})?(?=$|[,;.。]|\s+\w)"
)
_HAS_MARK = lazy("|".join([*TICKS, *(f"{cross}(?<![a-z0-9].)(?![a-z0-9]| [0-9])" for cross in "x×")]))
# Not "X ray", "factor X" or "x 3 days".
_X_FIRST = lazy(rf"(?<!\S)[Xx](?=[ \t]{{1,3}}(?!R[Aa][Yy])[A-Z][A-Za-z]| ?(?![线線光片射染]){HAN})")
_X_LAST = lazy(r"(?:(?<=[:：\t])|(?<=[:： ] ))[Xx](?= *$)")


def with_boxes(line: Traced) -> Traced:
    """The line as it would be with boxes, or with only the answer that was chosen."""
    if _KEYED.search(line.folded):
        line = line.edited(_coded_answers(line))
    if _HAS_MARK.search(line.folded):
        line = line.edited(_ticked_words(line))
        line = line.edited(_crosses(line))
    return line


def _coded_answers(line: Traced) -> Iterator[Edit]:
    """A numbered list is a question only if it offers yes and no, or has a code in brackets or a key in brackets."""
    for field in _CODED.finditer(line.folded):
        options = list(_OPTION.finditer(line.folded, *field.span("options")))
        said, code = {option[2] for option in options}, field["after"] or field["before"] or ""
        chosen = re.sub("[^0-9]", "", code)
        if (said & FORMS.yes and said & FORMS.no) or (chosen and (field["key"] or code[0] in "[☐□")):
            label = line.folded[max(field.start() - 3, 0) : field.start()]
            start = field.start() - len(label) + len(label.rstrip(" :?"))
            boxes = [joined([" ☒" if one[1] == chosen else " ☐", line[slice(*one.span(2))]]) for one in options]
            is_known = not chosen or any(option[1] == chosen for option in options)
            yield max(start, 0), field.end(), joined([":" * bool(start), *boxes, "  "]) if is_known else "? "


def _ticked_words(line: Traced) -> Iterator[Edit]:
    """A mark chooses the word that it is nearest to, as in "抽搐：有 无√"."""
    for pair in _PAIR.finditer(line.folded):
        before, between, after = pair[1], pair[3], pair[5]
        if bool(before) + bool(mark := between.strip(" \t/")) + bool(after) == 1:
            nearer_to_first = 1 if before else -1 if after else len(between) - 1 - 2 * between.index(mark)
            # In Chinese hands a cross strikes a word out as often as it chooses one.
            is_clear = nearer_to_first and (pair[2].isascii() or not re.search("[x×]", pair[0]))
            chosen = line[slice(*pair.span(2 if nearer_to_first > 0 else 4))]
            start = len(line.folded[: pair.start()].rstrip(" \t:?"))
            yield start, pair.end(), joined([": ", chosen]) if is_clear else "?"


def _crosses(line: Traced) -> Iterator[Edit]:
    """Among empty boxes an X is a ticked one. Alone, it may as well mean "no"."""
    has_boxes, indent = EMPTY_BOX.search(line.text), len(line) - len(line.text.lstrip())
    for cross in _X_FIRST.finditer(line.text):
        if has_boxes or cross.start() == indent:
            yield *cross.span(), line[slice(*cross.span())].replaced_by("☒" if has_boxes else "✗")
    if (last := _X_LAST.search(line.text)) and (label := line.text[: last.start()].rstrip(" \t:：")) and not has_boxes:
        yield len(label), len(line), "?"
