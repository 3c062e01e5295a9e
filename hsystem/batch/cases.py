"""Past cases with the treatment given, from JSON Lines or a table."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from hsystem.advisor import Advisor
from hsystem.core import jsonl
from hsystem.core.errors import InputError, located
from hsystem.core.tables import ColumnRoles, Table, cell_key, column_key, is_blank, is_missing, shown, yes_or_no
from hsystem.core.tables.cells import plain_text
from hsystem.findings.corrections import parse_corrections
from hsystem.findings.state import findings_given
from hsystem.kg.graph import KnowledgeGraph
from hsystem.reasoning.assessment import PlannedCase
from hsystem.reasoning.reasoner import reason

_DASHES = {"-", "--", "—", "–", "/"}  # Elsewhere they mean unknown, but under a treatment they may mean no.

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
    is_json = path.suffix.lower() in jsonl.SUFFIXES
    for number, fields in jsonl.sound_rows(path, encoding) if is_json else _table_rows(path, measures, encoding):
        with located(f"{path}, row {number}"):
            case = _case(fields, number, measures, graph)
            if cases.setdefault(case.id, case) is not case:
                raise InputError("an earlier row has the same id")
    if not cases:
        raise InputError(f"{path} has no cases")
    return list(cases.values())


def plan_cases(cases: Iterable[TreatedCase], advisor: Advisor) -> list[PlannedCase]:
    graph, planned = advisor.graph, []
    for case in cases:
        with located(f"case {case.id}"):
            if case.text is None:
                findings = findings_given(parse_corrections(case.findings, graph), graph)
                result = reason(findings, graph, "en", advisor.vectors)
            else:
                result = advisor.plan(case.text, findings=case.findings)
        planned.append(PlannedCase(case.id, result, case.done, case.centre, case.raters))
    return planned


def _case(fields: _Fields, number: int, measures: Mapping[str, str], graph: KnowledgeGraph) -> TreatedCase:
    text = None if is_blank(fields.get("text")) else fields["text"]
    given = {key: one for key, one in _mapping(fields.get("findings"), "findings").items() if not is_blank(one)}
    if not isinstance(text, str | None) or not (text or given):
        raise InputError('the case needs a "text" that is a string, or "findings"')
    raters = {
        cell_key(rater): _answers(_mapping(plan, "a rater's plan"), measures, f"{shown(rater)}:")
        for rater, plan in _mapping(fields.get("raters"), "raters").items()
    }
    return TreatedCase(
        id=plain_text(fields.get("id")) or str(number),
        text=text,
        findings=parse_corrections(given, graph) if given else {},
        done=_answers(_mapping(fields.get("done"), "done"), measures, ""),
        centre=cell_key(fields.get("centre", fields.get("center"))).rstrip(".。") or None,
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
        if (answer := yes_or_no(value)) is not None:
            answers[measure] = answer
        elif not is_missing(value) or cell_key(value) in _DASHES:
            raise InputError(f"{prefix}{measure} must be yes or no (or 1, 0, 是, 否), or blank if unknown")
    return answers


def _measure(name: str, measures: Mapping[str, str]) -> str:
    if column_key(name) not in measures:
        similar = get_close_matches(column_key(name), measures, n=1)
        hint = f"did you mean {measures[similar[0]]}?" if similar else "docs/result.md lists the measures"
        raise InputError(f"'{shown(name)}' is not a measure: {hint}")
    return measures[column_key(name)]


def _table_rows(path: Path, measures: Mapping[str, str], encoding: str | None) -> Iterator[tuple[int, _Fields]]:
    """Each row under the header, in the shape of a JSON row. A column is MEASURE, RATER:MEASURE, or a remark."""
    table, roles = Table(path, ["text"], encoding), ColumnRoles("cases")
    own = {role: column for role in ("id", "text", "centre") if (column := roles.find(role, table.columns))}
    if "text" not in own:
        raise InputError(f'{path} has no header with a column "text": give a CSV or .xlsx table, or a .jsonl file')
    rows, columns = list(table.rows()), dict[tuple[str, str], str]()  # By rater and measure.
    for place, name in table.places.items():
        rater, _, measure = cell_key(name).rpartition(":")
        # A column with a yes or a no in it, or a name like a measure's, may be a misspelt measure.
        is_answered = any(yes_or_no(row.cells[name]) is not None for row in rows)
        if name not in own.values() and (is_answered or get_close_matches(column_key(measure), measures, n=1)):
            with located(f"{path}, row {table.header_index + 1}, column {place + 1}"):
                if columns.setdefault((rater.strip(), _measure(measure, measures)), name) != name:
                    raise InputError("an earlier column has the same name")
    for row in rows:
        plans = defaultdict[str, _Fields](dict)
        for (rater, measure), name in columns.items():
            plans[rater][measure] = row.cells[name]
        fields = {role: str(row.cells[name]) for role, name in own.items() if row.cells[name] is not None}
        yield row.number, {**fields, "done": plans.pop("", {}), "raters": plans}
