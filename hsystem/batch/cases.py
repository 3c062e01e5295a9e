"""Past cases with the treatment given, from JSON Lines or a table."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from unicodedata import normalize

from hsystem.advisor import Advisor
from hsystem.batch.jsonl import numbered_lines, row_fields
from hsystem.core.decoding import open_text
from hsystem.core.errors import InputError
from hsystem.core.tables import MISSING, Row, Table, column_key, shown
from hsystem.findings.corrections import TRUTH, parse_corrections
from hsystem.findings.state import findings_given
from hsystem.kg.graph import KnowledgeGraph
from hsystem.reasoning.assessment import PlannedCase
from hsystem.reasoning.reasoner import reason

_ANSWERS = TRUTH | {"1.0": True, "0.0": False}  # As a spreadsheet may hold them.
_OWN_COLUMNS = {"id": "id", "text": "text", "centre": "centre", "center": "centre"}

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


def read_cases(path: str | Path, graph: KnowledgeGraph | None = None, encoding: str | None = None) -> list[TreatedCase]:
    """Measures and findings are checked against `graph`, by default the shipped one."""
    path, graph = Path(path), graph or KnowledgeGraph()
    measures = {
        column_key(name): each.key for each in graph.rules.measures for name in (*each.label.values(), each.key)
    }
    cases: dict[str, TreatedCase] = {}
    for number, fields in _json_rows(path, encoding) if _is_json(path) else _table_rows(path, measures, encoding):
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
                findings = findings_given(parse_corrections(case.findings, graph), graph)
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
        _folded(rater): _answers(_mapping(plan, "a rater's plan"), measures, f"{shown(rater)}:")
        for rater, plan in _mapping(fields.get("raters"), "raters").items()
    }
    return TreatedCase(
        id=_cell(fields.get("id")) or str(number),
        text=text,
        findings=parse_corrections(given, graph) if given else {},
        done=_answers(_mapping(fields.get("done"), "done"), measures, ""),
        centre=_folded(fields.get("centre", fields.get("center"))).rstrip(".。") or None,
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
        if (answer := _folded(value)) not in MISSING - {"-", "--", "—", "–", "/"}:  # A dash may mean no.
            if answer not in _ANSWERS:
                raise InputError(f"{prefix}{measure} must be yes or no (or 1, 0, 是, 否), or blank if unknown")
            answers[measure] = _ANSWERS[answer]
    return answers


def _measure(name: str, measures: Mapping[str, str]) -> str:
    if column_key(name) not in measures:
        similar = get_close_matches(column_key(name), measures, n=1)
        hint = f"did you mean {measures[similar[0]]}?" if similar else "docs/result.md lists the measures"
        raise InputError(f"'{shown(name)}' is not a measure: {hint}")
    return measures[column_key(name)]


def _folded(value: object) -> str:
    """One spelling for a name, whatever the letter case or width."""
    return normalize("NFKC", _cell(value)).lower()


def _cell(value: object) -> str:
    return "" if value is None else str(value).strip()


def _is_json(path: Path) -> bool:
    return path.suffix.lower() in (".jsonl", ".ndjson", ".json")


def _json_rows(path: Path, encoding: str | None) -> Iterator[tuple[int, _Fields]]:
    with open_text(path, encoding) as lines:
        for number, line in numbered_lines(lines):
            with _at(f"{path}, row {number}"):
                fields = row_fields(line)
            yield number, fields


def _table_rows(path: Path, measures: Mapping[str, str], encoding: str | None) -> Iterator[tuple[int, _Fields]]:
    """Each row under the header, in the shape of a JSON row."""
    table = Table(path, ["text"], encoding)
    if not table.find("text"):
        raise InputError(f'{path} has no header with a column "text": give a CSV or .xlsx table, or a .jsonl file')
    columns: dict[str, tuple[str | None, str]] = {}
    rows = list(table.rows())
    for place, name in table.places.items():
        if _is_remark(name, rows, measures):
            continue
        with _at(f"{path}, row {table.header_index + 1}, column {place + 1}"):
            if (column := _column(name, measures)) in columns.values():
                raise InputError("an earlier column has the same name")
        columns[name] = column
    for row in rows:
        fields: _Fields = {}
        plans: dict[str, _Fields] = {}
        for name, (rater, key) in columns.items():
            if _cell(row.cells[name]):
                (fields if rater is None else plans.setdefault(rater, {}))[key] = str(row.cells[name])
        yield row.number, fields | {"done": plans.pop("", {}), "raters": plans}


def _is_remark(name: str, rows: list[Row], measures: Mapping[str, str]) -> bool:
    """A column with a yes or a no in it, or a name like a measure's, may be a misspelt measure."""
    key = column_key(name.rpartition(":")[2])
    known = key in _OWN_COLUMNS or get_close_matches(key, measures, n=1)
    return not known and not any(_folded(row.cells[name]) in _ANSWERS for row in rows)


def _column(name: str, measures: Mapping[str, str]) -> tuple[str | None, str]:
    """The rater and the measure. What was done has the rater ""; the id, text and centre have None."""
    if column_key(name) in _OWN_COLUMNS:
        return None, _OWN_COLUMNS[column_key(name)]
    rater, _, measure = _folded(name).rpartition(":")
    return rater.strip(), _measure(measure, measures)
