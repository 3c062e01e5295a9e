"""Fields and pasted results within one line: units in labels, reference ranges, flags and blanks left unfilled."""

import re
from collections.abc import Iterator

from hsystem.notes.layout.patterns import HAN, LETTER, any_of, lazy
from hsystem.notes.layout.results import result_row
from hsystem.notes.layout.traced import Edit, Traced, joined
from hsystem.notes.layout.values import (
    COMPARATOR,
    INTERVAL,
    NUMBER,
    REFERENCE_WORD,
    UNIT,
    as_prose,
    is_quantity,
    is_unit,
    with_unit,
)
from hsystem.notes.layout.words import ANSWERS, FORMS

_VALUE = rf"(?:{COMPARATOR} ?)?{NUMBER}(?: ?[/x×*~-] ?{NUMBER}){{0,2}}(?![0-9]|[.,:][0-9])"
_UNIT_IN_LABEL = lazy(
    rf"(?<=[\w)])(?: ?[(\[](?P<bracketed>{UNIT})[)\]]|(?:, ?|(?<={HAN})/)(?P<after>{UNIT})(?= ?[:\t]))"
    rf"[ \t]{{0,40}}[:=]?[ \t]{{0,40}}(?P<value>{_VALUE})(?P<own> ?{UNIT})?"
)
_BRACKETED_RANGE = rf"[(\[](?:{REFERENCE_WORD}:? ?)?{INTERVAL} ?(?P<unit>{UNIT}|[cf])?[)\]]"
_RANGE_FIRST = lazy(
    rf"(?<=[\w:)]) ?{_BRACKETED_RANGE}(?:/\({INTERVAL}\))?"
    rf"(?=:?[ \t]{{0,40}}(?P<value>{_VALUE})(?P<own> ?(?:{UNIT}|[cf]\b))?)"
)
_BRACKETED_VALUE = lazy(rf"(?<={LETTER})\( ?({NUMBER}(?:/{NUMBER})?) ?\)(?={UNIT})")  # "年龄（78）岁"
_THEN_VALUE = r"[ \t:=]*+[<>≤≥0-9]"
_THEN_UNIT = rf"[^,:\t]{{1,16}}+[:\t]{_THEN_VALUE}"
# A clue to any of the three patterns above.
_BRACKET_OR_UNIT = lazy(
    rf"\){_THEN_VALUE}|\]{_THEN_VALUE}|\)(?<=[0-9 ]\))[\w%/℃°]|,{_THEN_UNIT}|/(?<={HAN}/){_THEN_UNIT}"
)
_DOSE_OR_PERIOD = lazy(r" ?(?:mg|days?|weeks?|months?|years?|hours?|[天周月年]|小时)(?![/a-z])")
# Between Chinese words, two ellipses are a pause in speech.
_LEADER = lazy(
    r"(?<=[\w)])[:：]? ?(?:\.{4,}|…{3,}|……(?![^\W\x00-\u2e7f]{1,20}[,，])|(?:\. ){4,}) ?(?=[\w<>☐□☑☒])",
    clue=r"\. ?\.|……",
)
_FILLED_BLANK = lazy(r"(?<!_)_{2,}+ ?([^_\s][^_\t]{0,30}?) ?_{2,}+")
_BLANK = rf"_{{2,}}+(?: ?/ ?_{{2,}}+){{0,2}}(?: ?{UNIT})?"
_UNCIRCLED = rf"(?<![a-z])\(?{any_of(FORMS.yes)} ?/ ?{any_of(FORMS.no)}\)?"
# A blank needs its label's colon, since names and dates are also masked with underscores.
_UNFILLED_FIELD = lazy(
    rf"(?:^|(?<=[,;。\t])|(?<=[ .,;] )|(?<=[^a-z:] )(?={HAN}))(?:{any_of(FORMS.if_yes)}, ?)?"
    rf"{LETTER}(?:{LETTER}|[()/ ]){{0,40}}"
    rf"(?:[:?\t][ \t]{{0,8}}{_BLANK}|[:?]?[ \t]{{0,8}}{_UNCIRCLED})"
    rf"(?=$|[,;.。\t]|  | (?:{LETTER}| ){{1,30}}:)[,;.。]? *"
)
_EMPTY_CELL = lazy(rf"(?:^|(?<=\t))(?:{LETTER}|[()/ ]){{1,40}}:(?:\t\t(?=[^\t]*:)|\t\s*$)")
_HAS_BLANK = lazy(f"__|{_UNCIRCLED}", clue=f"__|/ ?{any_of(FORMS.no)}")
_TABS = lazy(r"(?<! ) *+\t[ \t]*")
_LONGEST_LABEL, _LONGEST_ROW = 50, 100


def read_fields(line: Traced) -> Traced:
    if _HAS_BLANK.search(line.folded):
        line = line.edited(_filled_blanks(line))
        line = line.edited((*blank.span(), "") for blank in _UNFILLED_FIELD.finditer(line.folded)).strip("; ")
    if "\t" in line.text:
        line = line.edited((*cell.span(), "") for cell in _EMPTY_CELL.finditer(line.folded))
    line = line.sub(_LEADER, lambda _: ": ")
    line = result_row(line) or _pairs(line) or line
    if not _BRACKET_OR_UNIT.search(line.folded):
        return line
    values = _BRACKETED_VALUE.finditer(line.folded)
    line = line.edited((*value.span(), joined([" ", line[slice(*value.span(1))]])) for value in values)
    line = line.edited(_ranges_before_values(line))
    return line.edited(_units_in_labels(line))


def is_row(line: Traced) -> bool:
    """Whether a line is set out as one field or result."""
    return len(line) <= _LONGEST_ROW and bool(
        "\t" in line.text.strip() or _LEADER.search(line.text) or result_row(line)
    )


def _filled_blanks(line: Traced) -> Iterator[Edit]:
    for blank in _FILLED_BLANK.finditer(line.text):
        if blank[1] != "/" and not re.search("[:：]$|  ", blank[1]):
            space = "" if line.text.endswith(" ", 0, blank.start()) else " "
            yield *blank.span(), joined([space, line[blank.start(1) : blank.end(1)], " "])


def _units_in_labels(line: Traced) -> Iterator[Edit]:
    for field in _UNIT_IN_LABEL.finditer(line.folded):
        name = "bracketed" if field["bracketed"] else "after"
        start, end = field.span(name)
        is_flag = end - start == 1 and line.text[start].isupper()
        is_plural = field[name] == "s" and re.fullmatch("[a-z]{3}", line.text[max(start - 4, 0) : start - 1])
        if not (is_flag or is_plural or field["own"]):
            value = with_unit(line[field.start("value") : field.end()], field[name])
            yield *field.span(), joined([line[end : field.start("value")].strip(")）] \t") or "", " ", value])


def _ranges_before_values(line: Traced) -> Iterator[Edit]:
    folded, position = line.folded, 0
    for match in _RANGE_FIRST.finditer(folded):
        start, end = match.span("value")
        if match.start() >= position and not _DOSE_OR_PERIOD.match(folded, end):
            unit = "" if match["own"] else match["unit"] or ""
            yield match.start(), end, joined([" ", with_unit(line[start:end], unit)])
            position = end


def _pairs(line: Traced) -> Traced | None:
    """Cells that are label, value, label, value."""
    if "\t" not in line.text:
        return None
    cells = line.strip().split(_TABS)
    if len(cells) == 3 and is_unit(cells[2].folded) and is_quantity(cells[1].folded):
        return as_prose(cells[0], cells[1], cells[2].folded)
    labels, values = cells[::2], cells[1::2]
    if len(labels) != len(values) or not all(map(_is_pair, labels, values)):
        return None
    return joined(map(as_prose, labels, values), "; ")


def _is_pair(label: Traced, value: Traced) -> bool:
    name = label.folded
    if not name[:1].isalpha() or len(name) > _LONGEST_LABEL or re.search(r":.| [0-9./]+$", name):
        return False
    is_label = name in FORMS.fields or name in FORMS.sections or name.endswith((":", "?"))
    return is_label or is_quantity(value.folded) or value.folded in ANSWERS
