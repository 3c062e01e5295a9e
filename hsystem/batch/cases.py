"""Past cases with the treatment given, from JSON Lines or a table."""

import csv
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from unicodedata import normalize
from zipfile import BadZipFile

from hsystem.advisor import Advisor
from hsystem.batch.jsonl import numbered_lines, row_fields
from hsystem.core.errors import InputError
from hsystem.core.limits import BATCH_ROW_CHARACTERS
from hsystem.findings.corrections import TRUTH, correct, parse_corrections
from hsystem.findings.selection import Findings
from hsystem.kg.graph import KnowledgeGraph
from hsystem.notes.files import open_text
from hsystem.reasoning.assessment import PlannedCase
from hsystem.reasoning.reasoner import reason

_ANSWERS = TRUTH | {"1.0": True, "0.0": False}  # As a spreadsheet may hold them.
_OWN_COLUMNS = {"id": "id", "text": "text", "centre": "centre", "center": "centre"}
_LONGEST_NAME = 40  # Anything longer may be a note, which no message may repeat.

_Fields = dict[str, object]


@dataclass(frozen=True, slots=True)
class TreatedCase:
    """A measure that `done` or a rater does not list is unknown, not false."""

    id: str
    text: str | None
    findings: Mapping[str, object]
    done: dict[str, bool]
    centre: str | None
    raters: dict[str, dict[str, bool]]


def read_cases(path: str | Path, graph: KnowledgeGraph | None = None) -> list[TreatedCase]:
    """Measures and findings are checked against `graph`, by default the shipped one."""
    path, graph = Path(path), graph or KnowledgeGraph()
    measures = {_key(name): each.key for each in graph.measures for name in (*each.label.values(), each.key)}
    cases: dict[str, TreatedCase] = {}
    for number, fields in _json_rows(path) if _is_json(path) else _table_rows(path, measures):
        with _at(f"{path}, row {number}"):
            case = _case(fields, number, measures, graph)
            if cases.setdefault(case.id, case) is not case:
                raise InputError("an earlier row has the same id")
    if not cases:
        raise InputError(f"{path} has no cases")
    return list(cases.values())


def plan_cases(cases: Iterable[TreatedCase], advisor: Advisor) -> list[PlannedCase]:
    graph, planned = advisor.graph, []
    for case in cases:
        with _at(f"case {case.id}"):
            if case.text is None:
                findings = correct(Findings({}, {}), parse_corrections(case.findings, graph), graph)
                result = reason(findings, graph, "en", advisor.vectors)
            else:
                result = advisor.plan(case.text, findings=case.findings)
        planned.append(PlannedCase(case.id, result, case.done, case.centre, case.raters))
    return planned


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def _case(fields: _Fields, number: int, measures: Mapping[str, str], graph: KnowledgeGraph) -> TreatedCase:
    text = fields.get("text") if _cell(fields.get("text")) else None
    given = {key: value for key, value in _mapping(fields.get("findings"), "findings").items() if _cell(value)}
    if not isinstance(text, str | None) or not (text or given):
        raise InputError('the case needs a "text" that is a string, or "findings"')
    raters = {
        _folded(rater): _answers(_mapping(plan, "a rater's plan"), measures, f"{_shown(rater)}:")
        for rater, plan in _mapping(fields.get("raters"), "raters").items()
    }
    return TreatedCase(
        id=_cell(fields.get("id")) or str(number),
        text=text,
        findings=parse_corrections(given, graph) if given else {},
        done=_answers(_mapping(fields.get("done"), "done"), measures, ""),
        centre=_folded(fields.get("centre", fields.get("center"))) or None,
        raters={rater: plan for rater, plan in raters.items() if plan},
    )


def _mapping(value: object, name: str) -> _Fields:
    if not isinstance(value, dict | None):
        raise InputError(f'{name} must be a JSON object, as in {{"name": value}}')
    return value or {}


def _answers(given: _Fields, measures: Mapping[str, str], prefix: str) -> dict[str, bool]:
    answers = {}
    for name, value in given.items():
        measure = _measure(name, measures)
        if answer := _folded(value):
            if answer not in _ANSWERS:
                raise InputError(f"{prefix}{measure} must be yes or no (or 1, 0, 是, 否), or blank if unknown")
            answers[measure] = _ANSWERS[answer]
    return answers


def _measure(name: str, measures: Mapping[str, str]) -> str:
    if _key(name) not in measures:
        similar = get_close_matches(_key(name), measures, n=1)
        hint = f"did you mean {measures[similar[0]]}?" if similar else "docs/evaluating.md lists the measures"
        raise InputError(f"'{_shown(name)}' is not a measure: {hint}")
    return measures[_key(name)]


def _shown(name: str) -> str:
    return " ".join(name.split()) if len(name) <= _LONGEST_NAME else "…"


def _key(name: str) -> str:
    return "_".join(_folded(name).replace("-", " ").split())


def _folded(value: object) -> str:
    """One spelling for a name, whatever the letter case or width."""
    return normalize("NFKC", _cell(value)).lower()


def _cell(value: object) -> str:
    return "" if value is None else str(value).strip()


def _is_json(path: Path) -> bool:
    return path.suffix.lower() in (".jsonl", ".ndjson", ".json")


def _json_rows(path: Path) -> Iterator[tuple[int, _Fields]]:
    with open_text(path) as lines:
        for number, line in numbered_lines(lines):
            with _at(f"{path}, row {number}"):
                fields = row_fields(line)
            yield number, fields


def _table_rows(path: Path, measures: Mapping[str, str]) -> Iterator[tuple[int, _Fields]]:
    """Each row under the header, in the shape of a JSON row."""
    rows = enumerate(_table(path), 1)
    number, header = next((number, row) for number, row in rows if _is_header(row))
    columns: dict[int, tuple[str | None, str]] = {}
    for place, name in enumerate(map(_cell, header), 1):
        if name:
            with _at(f"{path}, row {number}, column {place}"):
                if (column := _column(name, measures)) in columns.values():
                    raise InputError("an earlier column has the same name")
            columns[place] = column
    for number, row in rows:
        fields: _Fields = {}
        plans: dict[str, _Fields] = {}
        for place, value in enumerate(row, 1):
            if not _cell(value):
                continue
            if place not in columns:
                raise InputError(f"{path}, row {number}, column {place}: the cell has no header above it")
            rater, name = columns[place]
            (fields if rater is None else plans.setdefault(rater, {}))[name] = str(value)
        if fields or plans:
            yield number, fields | {"done": plans.pop("", {}), "raters": plans}


def _column(name: str, measures: Mapping[str, str]) -> tuple[str | None, str]:
    """The rater and the measure. What was done has the rater ""; the id, text and centre have None."""
    if _key(name) in _OWN_COLUMNS:
        return None, _OWN_COLUMNS[_key(name)]
    rater, _, measure = _folded(name).rpartition(":")
    return rater.strip(), _measure(measure, measures)


def _is_header(row: Sequence[object]) -> bool:
    return any(_folded(value) == "text" for value in row)


def _table(path: Path) -> Sequence[Sequence[object]]:
    """The first sheet, or the reading by the first separator, that has a header."""
    for table in _sheets(path) if path.suffix.lower() == ".xlsx" else _separated(path):
        if any(map(_is_header, table)):
            return table
    raise InputError(f'{path} has no header with a column "text": give a CSV or .xlsx table, or a .jsonl file')


def _sheets(path: Path) -> Sequence[Sequence[Sequence[object]]]:
    from openpyxl import load_workbook

    try:
        with closing(load_workbook(path, data_only=True)) as book:
            return [list(sheet.iter_rows(values_only=True)) for sheet in book.worksheets]
    except (BadZipFile, KeyError, SyntaxError):
        raise InputError(f"{path} is not a readable workbook: save it again as .xlsx, with no password") from None


def _separated(path: Path) -> Iterator[Sequence[Sequence[object]]]:
    csv.field_size_limit(BATCH_ROW_CHARACTERS)  # The default is less than the longest note.
    for separator in ",;\t|":
        rows: list[list[str]] = []
        with open_text(path) as lines:
            try:
                # Strict, or an unclosed quotation mark would swallow the cases below it.
                rows.extend(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
            except csv.Error:
                if any(map(_is_header, rows)):
                    raise InputError(f"{path}, row {len(rows) + 1}: a cell's quotation marks do not pair") from None
        yield rows
