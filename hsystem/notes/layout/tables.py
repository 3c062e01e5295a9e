"""A table with a header, as the lines that a doctor would write in its place."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto

from hsystem.notes.layout.blocks import BlockKind, PendingBlock
from hsystem.notes.layout.boxes import BOX, DENIAL, EMPTY_BOX
from hsystem.notes.layout.patterns import HAS_HAN, any_of, lazy
from hsystem.notes.layout.traced import Traced, joined
from hsystem.notes.layout.values import (
    ARROWS,
    COMPARATOR,
    INTERVAL,
    NUMBER,
    UNIT,
    as_prose,
    is_quantity,
    is_time,
    is_unit,
    name_and_unit,
)
from hsystem.notes.layout.words import ANSWERS, FORMS, ROLES, ColumnRole

Row = list[Traced]

_RANGE = lazy(rf"(?:{INTERVAL}|{COMPARATOR} ?{NUMBER}) ?({UNIT})?")
_FLAG = lazy(rf"[(\[]?(?:{ARROWS}|{any_of(FORMS.flags)})[)\]]?")
_ATTACHED_FLAG = lazy(rf"(?<=[0-9]) ?(?:{ARROWS}|[(（]?(?:HH?|LL|(L))[)）]?)$")
_NOTHING = lazy(r"[-_/. ]*")
_MARK = lazy(r"[x×*+y1]|yes")
_ABOUT_A_RESULT = {ColumnRole.RANGE, ColumnRole.LIMIT, ColumnRole.UNIT, ColumnRole.FLAG, ColumnRole.SERIAL}
_LONGEST_HEADING, _LONGEST_UNIT = 40, 20


class TableKind(Enum):
    RESULTS = auto()  # A row is a name and its result, with a unit, range, flag or time.
    DRUGS = auto()
    ALLERGIES = auto()
    ANSWERS = auto()  # A row is a question, with a mark under "yes" or "no".
    NAMES_ABOVE = auto()  # A row holds several values, perhaps of one time.
    NAMES_BESIDE = auto()  # A column does.


def is_known_heading(text: str) -> bool:
    name = text.replace("_", "(").partition("(")[0].strip()  # An export writes its unit as in temp_c.
    return name in FORMS.fields or name in ROLES or is_time(name) or name in ANSWERS


def table_kind(header: Row, first: Row) -> TableKind | None:
    """None if the top row is not a header."""
    headings = [cell.folded for cell in header]
    if len(header) < 2 or any(len(text) > _LONGEST_HEADING or BOX.search(text) for text in headings):
        return None
    roles = _roles(header)
    has_corner = not headings[0] or roles[0] in (ColumnRole.NAME, ColumnRole.TIME, ColumnRole.SERIAL, ColumnRole.DRUG)
    times = [text for text in headings[1:] if is_time(text, has_corner)]
    others = [
        text for text, role in zip(headings[1:], roles[1:], strict=True) if text and not role and text not in times
    ]
    if times and not others and ColumnRole.RESULT not in roles and (has_corner or len(times) > 1):
        return None if is_time(headings[0]) or is_quantity(first[0].folded) else TableKind.NAMES_BESIDE
    if any(is_quantity(text) and text not in times for text in headings) or any(":" in text[:-1] for text in others):
        return None
    if answers := [index for index, text in enumerate(headings) if text in ANSWERS and (index or text != "no")]:
        has_pair = set(headings) & FORMS.yes and set(headings) & FORMS.no
        is_marked = all(index >= len(first) or _is_mark(first[index]) or _is_blank(first[index]) for index in answers)
        return TableKind.ANSWERS if has_pair and is_marked else None
    if ColumnRole.RESULT in roles[1:] and (has_corner or ColumnRole.NAME in roles or set(roles) & _ABOUT_A_RESULT):
        return TableKind.RESULTS
    if roles[0] in (ColumnRole.DRUG, ColumnRole.ALLERGEN) and ColumnRole.REACTION in roles:
        return TableKind.ALLERGIES
    if ColumnRole.DOSING in roles[1:] or (
        ColumnRole.DRUG in roles and set(roles) & {ColumnRole.STATUS, ColumnRole.IN_USE, ColumnRole.TIME}
    ):
        return TableKind.DRUGS
    return _kind_by_names(header, first)


def _kind_by_names(header: Row, first: Row) -> TableKind | None:
    """The top row may also be label, value, label, value, and then it is no header."""
    corner = _roles(header)[0]
    names = [name_and_unit(cell)[0].folded in FORMS.fields for cell in header]
    values = [is_quantity(text := cell.folded) or is_time(text) or text in ANSWERS or _is_mark(cell) for cell in first]
    if corner is ColumnRole.TIME and values[0]:
        return TableKind.NAMES_ABOVE
    if {cell.folded for cell in header[1:]} <= FORMS.sides and len(header) == 3 and not values[0]:
        return TableKind.NAMES_BESIDE
    if (corner is ColumnRole.NAME or not header[0]) and len(header) > 2 and not any(names[1:]):
        return TableKind.NAMES_BESIDE if first[0] and all(header[1:]) and any(values[1:]) else None
    opens_with_name = len(first[0]) > 1 and first[0].folded in FORMS.fields
    if any(name and value for name, value in zip(names[2::2], values[2::2], strict=False)):
        return TableKind.NAMES_ABOVE
    if any(names[1::2]) and any(values) and not (opens_with_name and (header[0] and corner is not ColumnRole.NAME)):
        return TableKind.NAMES_ABOVE
    return TableKind.NAMES_ABOVE if any(values[::2]) and any(values[1::2]) and 2 * sum(values) >= len(values) else None


def belongs(kind: TableKind, first: Row, row: Row) -> bool:
    """Another table may follow with no blank line between."""
    if not any(is_quantity(cell.folded) for cell in row[1:]):
        known = sum(is_known_heading(cell.folded) and cell.folded not in ANSWERS for cell in row)
        if known > max(len(row) / 2, 1) or (row[0].folded.rstrip(":") in FORMS.sections and not any(row[2:])):
            return False
    if kind is not TableKind.NAMES_ABOVE or _is_blank(row[0]):
        return True
    if is_quantity(first[0].folded) or is_time(first[0].folded):
        return is_quantity(row[0].folded) or is_time(row[0].folded) or (len(row) > 2 and all(row))
    return len(row[0]) < 2 or row[0].folded not in FORMS.fields


def read_table(
    kind: TableKind, header: Row, rows: Sequence[Row | Traced], pending_blocks: list[PendingBlock]
) -> Iterator[Traced]:
    cells = [row for row in rows if isinstance(row, list)]
    pending_blocks += (
        PendingBlock(BlockKind.TABLE_CELL, place, None, row[0].text, heading.text)
        for row in cells
        for heading, cell in zip(header, row, strict=True)
        if (place := cell.original)
    )
    if kind is TableKind.NAMES_BESIDE:
        yield from _by_column(header, cells)
        yield from (row for row in rows if isinstance(row, Traced))
        return
    roles = _roles(header)
    readers = {
        TableKind.RESULTS: _result,
        TableKind.DRUGS: _drug,
        TableKind.ALLERGIES: _allergy,
        TableKind.ANSWERS: _marked_answer,
    }
    read, date = readers.get(kind, _values), header[0][:0]
    for row in rows:
        if isinstance(row, Traced):
            yield row
            continue
        if roles.count(ColumnRole.TIME) > 1:  # A date is written once, for the times under it.
            at = roles.index(ColumnRole.TIME)
            row = [*row[:at], row[at] or date, *row[at + 1 :]]
            date = row[at] if is_time(row[at].folded, True) else date[:0]
        for start, end in _halves(roles):
            if line := read(header[start:end], roles[start:end], row[start:end]):
                yield line


def _role(heading: Traced) -> ColumnRole | None:
    text = heading.folded.rstrip(":?")
    if role := ROLES.get(text) or ROLES.get(text.replace(" ", "")) or ROLES.get(re.split("[(,]", text)[0].strip()):
        return role
    # "Laboratory test" and "patient's value" go by their last word; "INR value" and "previous result" say more.
    first, _, last = text.rpartition(" ")
    role = ROLES.get(last) if first not in FORMS.fields and not is_time(first) else None
    return role if role in (ColumnRole.NAME, ColumnRole.RESULT, ColumnRole.RANGE) else None


def _roles(header: Row) -> list[ColumnRole | None]:
    roles = [_role(cell) for cell in header]
    is_name = roles[0] is ColumnRole.RESULT and ColumnRole.NAME not in roles  # "Finding", over the names of findings.
    return [ColumnRole.NAME, *roles[1:]] if is_name else roles


def _halves(roles: Sequence[ColumnRole | None]) -> list[tuple[int, int]]:
    """A laboratory's sheet may hold two tables side by side."""
    half = len(roles) // 2
    is_double = ColumnRole.NAME in roles and roles[:half] == roles[half:]
    return [(0, half), (half, len(roles))] if is_double else [(0, len(roles))]


def _is_mark(cell: Traced) -> bool:
    return bool(BOX.fullmatch(cell.folded) or _MARK.fullmatch(cell.folded))


def _is_blank(cell: Traced) -> bool:
    return bool(_NOTHING.fullmatch(cell.folded) or EMPTY_BOX.fullmatch(cell.folded))


def _having(role: ColumnRole, roles: Sequence[ColumnRole | None], row: Row) -> Row:
    return [cell for own, cell in zip(roles, row, strict=True) if own is role and not _is_blank(cell)]


def _is_left_out(role: ColumnRole | None, cell: Traced) -> bool:
    """Only what looks as its heading promises, so that a row that slipped sideways loses nothing."""
    text = cell.folded
    if role is ColumnRole.RANGE:
        return bool(_RANGE.search(text)) or text in ANSWERS or _is_blank(cell)
    if role is ColumnRole.FLAG:
        return bool(_FLAG.fullmatch(text)) or _is_blank(cell)
    if role is ColumnRole.UNIT:
        return _may_be_unit(text) or bool(_FLAG.fullmatch(text)) or _is_blank(cell)
    return (role in (ColumnRole.SERIAL, ColumnRole.LIMIT) and is_quantity(text)) or _is_blank(cell)


def _may_be_unit(text: str) -> bool:
    return is_unit(text) or ("/" in text and len(text) <= _LONGEST_UNIT)


def _unit(roles: Sequence[ColumnRole | None], row: Row) -> str:
    units = [cell.folded for cell in _having(ColumnRole.UNIT, roles, row) if _may_be_unit(cell.folded)]
    ranges = (_RANGE.search(cell.folded) for cell in _having(ColumnRole.RANGE, roles, row))
    return next(iter(units + [match[1] for match in ranges if match and match[1]]), "")


def _statement(name: Traced, value: Traced, unit: str = "", is_from_laboratory: bool = False) -> Traced:
    if value.text.startswith("(!)"):
        value = value[3:].strip()
    flag = _ATTACHED_FLAG.search(value.text)
    if flag and (is_from_laboratory or not flag[1]):  # Elsewhere an L is the left side, or litres.
        value = value[: flag.start()]
    return as_prose(name, value, unit)


def _result(header: Row, roles: Sequence[ColumnRole | None], row: Row) -> Traced:
    named = [index for index, role in enumerate(roles) if role in (ColumnRole.NAME, ColumnRole.DRUG)]
    named = named or [index for index, role in enumerate(roles[:-1]) if role is None][:1]
    results = [index for index, role in enumerate(roles) if role is ColumnRole.RESULT and index not in named]
    name = _name(row, named)
    value = joined((row[index] for index in results if not _is_blank(row[index])), " ")
    rest = [
        as_prose(header[index], cell) if not role or role is ColumnRole.STATUS else cell
        for index, (role, cell) in enumerate(zip(roles, row, strict=True))
        if index not in named + results and role is not ColumnRole.TIME and cell and not _is_left_out(role, cell)
    ]
    is_from_laboratory = bool(set(roles) & _ABOUT_A_RESULT - {ColumnRole.SERIAL})
    if not value and not rest:  # In a form the name alone would affirm; in a laboratory's table it is a remark.
        return name if is_from_laboratory and sum(map(bool, row)) == 1 else value
    unit = _unit(roles, row) or "".join(name_and_unit(header[index])[1] for index in results[:1])
    said = _statement(name, value, unit, is_from_laboratory) if value else name
    aside = joined(["(", joined(rest, ", "), ")"]) if rest else ""
    return joined([*_having(ColumnRole.TIME, roles, row), said, aside], " ")


def _drug(header: Row, roles: Sequence[ColumnRole | None], row: Row) -> Traced:
    if ColumnRole.DRUG not in roles and roles[0] in (None, ColumnRole.NAME):
        roles = [ColumnRole.DRUG, *roles[1:]]
    dosing: Row = []
    rest: Row = []
    for heading, role, cell in zip(header, roles, row, strict=True):
        if role is ColumnRole.IN_USE and EMPTY_BOX.fullmatch(cell.folded):
            return cell[:0]
        if role in (ColumnRole.DRUG, ColumnRole.SERIAL, ColumnRole.TIME) or _is_blank(cell):
            continue
        if role in (ColumnRole.DOSING, ColumnRole.UNIT):
            dosing.append(as_prose(heading[:0], cell, _dose_unit(heading)))
        elif role is ColumnRole.IN_USE and cell.folded in FORMS.no:
            rest.insert(0, cell.replaced_by("未服用" if HAS_HAN.search(heading.text) else "not taking"))
        elif role is ColumnRole.STATUS:
            rest.insert(0, cell)
        elif role is not ColumnRole.IN_USE or not (cell.folded in FORMS.yes or _is_mark(cell)):
            rest.append(
                cell.replaced_by(heading.text) if _is_mark(cell) and cell.text != "1" else as_prose(heading, cell)
            )
    drug = joined([*_having(ColumnRole.TIME, roles, row), *_having(ColumnRole.DRUG, roles, row), *dosing], " ")
    return joined([drug, *rest], ", ")


def _allergy(header: Row, roles: Sequence[ColumnRole | None], row: Row) -> Traced:
    label = "过敏史: " if HAS_HAN.search(header[0].text) else "allergies: "
    rest = joined((cell for cell in row[1:] if not _is_blank(cell)), ", ")
    return joined([label, row[0], joined([" (", rest, ")"]) if rest else ""]) if row[0] else rest


def _dose_unit(heading: Traced) -> str:
    return heading.folded.partition("(")[2].rstrip(")")


def _marked_answer(header: Row, roles: Sequence[ColumnRole | None], row: Row) -> Traced:
    cells = [
        (heading, cell) for heading, role, cell in zip(header, roles, row, strict=True) if role is not ColumnRole.SERIAL
    ]
    question, *rest = [cell for heading, cell in cells if heading.folded not in ANSWERS] or [row[0][:0]]
    marked = [(heading, cell) for heading, cell in cells if heading.folded in ANSWERS and not _is_blank(cell)]
    if len(marked) != 1:
        return joined([question, "?", *rest], " ") if marked or any(rest) else question[:0]
    heading, mark = marked[0]
    answer = (
        mark.replaced_by(heading.text) if _is_mark(mark) or mark.folded in ANSWERS else joined([heading, mark], ", ")
    )
    return joined([as_prose(question, answer), *rest], ", ")


def _values(header: Row, roles: Sequence[ColumnRole | None], row: Row) -> Traced:
    opening: Row = []
    said: Row = []
    for heading, role, cell in zip(header, roles, row, strict=True):
        if role is ColumnRole.TIME or not heading or (role is ColumnRole.NAME and not said):
            (said if said and not heading else opening).append(cell)
        elif role is not ColumnRole.SERIAL and not _is_blank(cell):
            said.append(_statement(heading, cell))
    return joined([*opening, _listed(said)], " ") if said else row[0][:0]


def _by_column(header: Row, rows: list[Row]) -> Iterator[Traced]:
    roles = _roles(header)
    columns = [index for index, role in enumerate(roles) if index and role not in _ABOUT_A_RESULT | {ColumnRole.NAME}]
    tops = list(header)
    filled = [rows[0][index].folded for index in columns if rows[0][index]]
    if (not rows[0][0] or _role(rows[0][0]) is ColumnRole.TIME) and all(is_time(text, True) for text in filled):
        date = header[0][:0]
        for index in columns:  # The dates are above, and each covers the times up to the next.
            date = header[index] or date
            tops[index] = joined([date, rows[0][index]], " ")
        rows = rows[1:]
    subject = "" if roles[0] else header[0]  # "Pupil", over "Size" and beside "Left".
    named = [index for index, role in enumerate(roles) if role is ColumnRole.NAME] or [0]
    names = [_name(row, named) for row in rows]
    is_from_laboratory = bool(set(roles) & _ABOUT_A_RESULT)
    for index in columns:
        said = [
            _statement(name, row[index], _unit(roles, row), is_from_laboratory)
            for name, row in zip(names, rows, strict=True)
            if not _is_blank(row[index])
        ]
        if said:
            yield joined([tops[index], subject, _listed(said)], " ")


def _name(row: Row, columns: Sequence[int]) -> Traced:
    name, *aliases = [row[index] for index in columns if row[index]] or [row[0][:0]]
    return joined([name, *(joined(["(", alias, ")"]) for alias in aliases)])


def _listed(statements: Row) -> Traced:
    """A denial would run on over a comma."""
    parts = (part for one in statements for part in (one, "; " if DENIAL.search(one.folded) else ", "))
    return joined(parts)[:-2]
