"""A laboratory result pasted without its table's header: "INR  3.6  H  0.8-1.2"."""

import re

from hsystem.notes.layout.patterns import LETTER, any_of, lazy
from hsystem.notes.layout.traced import Traced, joined
from hsystem.notes.layout.values import ARROWS, COMPARATOR, INTERVAL, LAB_UNIT, NUMBER, REFERENCE_WORD, UNIT, as_prose
from hsystem.notes.layout.words import FORMS

_NAME = lazy(
    rf"\s*(?:[-*•] |[0-9]{{1,2}}[.、]?[ \t]+)?"
    rf"(?:{LETTER}[\w%#+/.'-]{{0,30}}+,? ?|\((?:[^()0-9]{{1,20}}|{LAB_UNIT})\) ?){{1,6}}+:?"
)
_REFERENCE = rf"(?:{REFERENCE_WORD}:? ?)?"
_CELL = lazy(
    r"(?P<gap>[ \t]*)(?:(?P<time>[0-9]{1,4}[-/][0-9]{1,2}[-/][0-9]{2,4}(?: [0-9]{1,2}:?[0-9]{2})?)"
    rf"|(?P<range>[(\[]?{_REFERENCE}{INTERVAL}(?![0-9])(?: ?(?!h\b)(?P<range_unit>{UNIT}))?[)\]]?"
    rf"|[(\[]{_REFERENCE}{COMPARATOR} ?{NUMBER}(?: ?{UNIT})?[)\]])"
    rf"|(?P<flag>{ARROWS}(?!10)|[(\[]{any_of(FORMS.flags)}[)\]]|{any_of(FORMS.flags)}(?![a-z/]))"
    rf"|(?P<unit>(?:(?<![0-9.])|(?![0-9])){UNIT})"
    rf"|(?P<bound>{COMPARATOR} ?{NUMBER})|(?P<number>{NUMBER}(?:/[0-9]{{2,3}})?))"
)
_NEXT_RESULT = lazy(rf"(?<=\S)(?:\s{{2,}}+|\t)(?={LETTER}{{2,20}}+\s++[<>0-9](?![0-9.]*+ ?[-~]))")
_LAB_UNIT = lazy(LAB_UNIT)
_MAY_BE_ROW = lazy(r"(?!.*(?:[。;]|[0-9],[^0-9]|\.$)).*[0-9]")
_LONGEST_ROW = 160

Cells = dict[str, re.Match[str]]


def result_row(line: Traced) -> Traced | None:
    """The name, result and unit, if the line holds nothing else but a range, a flag and a date, in any order."""
    if len(line) > _LONGEST_ROW or not _MAY_BE_ROW.match(line.folded):
        return None
    if whole := _result(line):
        return whole
    if len(parts := line.split(_NEXT_RESULT)) > 1 and all(results := [_result(part) for part in parts]):
        return joined(filter(None, results), ", ")
    return None


def _result(line: Traced) -> Traced | None:
    if not (name := _NAME.match(folded := line.folded.rstrip())):
        return None
    cells = _cells(folded, name.end())
    if not (value := cells.get("number") or cells.get("bound")):
        return None
    unit = cells["unit"]["unit"] if "unit" in cells else ("range" in cells and cells["range"]["range_unit"]) or ""
    if not _is_result(line.text, cells, value, unit):
        return None
    result = line[value.end("gap") : value.end()]
    if "unit" in cells and cells["unit"].start() == value.end() and not unit.startswith("10"):
        result, unit = line[value.end("gap") : cells["unit"].end()], ""
    time = line[slice(*cells["time"].span("time"))] if "time" in cells else ""
    return joined([time, as_prose(line[: name.end()].strip(), result, unit)], " ")


def _cells(folded: str, position: int) -> Cells:
    """By kind. None at all if a kind comes twice, or something else is there."""
    cells: Cells = {}
    while position < len(folded):
        if not (cell := _CELL.match(folded, position)):
            return {}
        kind = "limit" if cell.lastgroup == "bound" and "bound" in cells else str(cell.lastgroup)
        if kind in cells and kind != "flag":
            return {}
        cells[kind], position = cell, cell.end()
    return cells


def _is_result(text: str, cells: Cells, value: re.Match[str], unit: str) -> bool:
    if (flag := cells.get("flag")) and (flag.start() < value.start() or text[flag.end("gap") : flag.end()] == "h"):
        return False  # "GCS ↓ 3" is a fall by 3, and "6-8 h" is hours.
    if "range" in cells:
        return cells["range"]["range_unit"] in (None, unit)
    # "GCS 14 > 7" and "pupil 5 (L)" have the same form, so a limit or a flag alone needs a further sign.
    is_in_columns = all(cell["gap"] not in ("", " ") for cell in list(cells.values())[1:])
    has_limit = "limit" in cells or ("number" in cells and "bound" in cells)
    if has_limit and cells.get("limit", cells["bound"])[0].strip()[1] == " ":
        is_in_columns = False
    return (has_limit or bool(flag)) and (is_in_columns or "time" in cells or bool(_LAB_UNIT.fullmatch(unit)))
