"""What stands beside a registry's table: its data dictionary, and the words behind each finding."""

import tomllib
from collections.abc import Iterator
from datetime import date, datetime
from functools import cache
from typing import Any, NamedTuple, get_args

from hsystem.core.resources import ONTOLOGY
from hsystem.core.results import ClockStatus, Language, Result, Scope, Status, Value
from hsystem.kg.concepts import Concept
from hsystem.kg.graph import KnowledgeGraph
from hsystem.kg.traits import Trait

_TYPES = {str: "text", float: "number", int: "number", bool: "true or false", date: "date", datetime: "date"}
_VALUES = {
    "Clock": get_args(ClockStatus),
    "Scope": get_args(Scope),
    "Status": get_args(Status),
    "Language": get_args(Language),
}


class Definition(NamedTuple):
    column: str
    meaning: str
    meaning_zh: str
    type: str | None
    unit: str | None = None
    values: str | None = None
    code: str | None = None


class Quotation(NamedTuple):
    finding: str
    value: Value
    doubt: str | None  # Empty if the finding is certain.
    role: str  # What the words do: they are "evidence", a "cue" that denies or doubts it, or an "other" reading.
    document: int | None = None
    document_name: str | None = None
    start: int | None = None
    end: int | None = None
    words: str | None = None


def define(graph: KnowledgeGraph, name: str, cell: str | None, kind: Any) -> Definition:
    """`name` is the column's in the table, and `cell` its name in `table_columns`; None for one of the user's."""
    meanings = _meanings()
    if cell is None:
        return _definition(name, meanings["own"], kind)
    for pattern, meaning in meanings["results"].items():
        family, star, suffix = pattern.partition("*")
        if cell == pattern or (star and cell.startswith(family) and cell.endswith(suffix)):
            key = cell.removeprefix(family).removesuffix(suffix)
            parts: dict[str, Any] = {
                "score.": graph.rules.scores.values(),
                "criterion.": graph.rules.criteria,
                "clock.": graph.rules.clocks,
            }
            part = next(
                (one for one in (parts | {"plan.": graph.rules.measures}).get(family, ()) if one.key == key), None
            )
            agents = list(part.agents) if part and meaning.get("values") == "agents" else []
            values = ", ".join(_VALUES.get(meaning.get("values"), agents)) or None
            label = part.label if part else {"en": key, "zh": key}
            return _definition(name, meaning, kind, label)._replace(values=values)
    if concept := graph.terminology.concepts.get(cell):
        codes = {"LOINC": concept.loinc, "ICD-10": concept.icd10, "ATC": concept.atc}
        return _definition(name, meanings["finding"], kind, concept.label)._replace(
            unit=concept.unit_symbol.strip() or None,
            values=_values(concept, graph),
            code=", ".join(f"{system} {code}" for system, code in codes.items() if code) or None,
        )
    return Definition(name, "", "", _TYPES.get(kind))


def quotations(result: Result) -> Iterator[Quotation]:
    """A finding that was set by hand has no words, and the role "user"."""
    names = {one.document: one.name for one in result.documents}
    for key, finding in result.findings.items():
        doubt = None if finding.certain else finding.doubt or "unsure"
        if not finding.evidence:
            yield Quotation(key, _joined(finding.value), doubt, finding.origin)
        readings = [("evidence", finding.value, finding.evidence), ("cue", finding.value, finding.cues)]
        for role, value, quotes in readings + [("other", other.value, other.evidence) for other in finding.others]:
            for one in quotes:
                name = one.resource if one.document is None else names.get(one.document)
                yield Quotation(key, _joined(value), doubt, role, one.document, name, one.start, one.end, one.text)


def _joined(value: Value) -> Value:
    return ";".join(value) if isinstance(value, list) else value


@cache
def _meanings() -> dict[str, Any]:
    return tomllib.loads((ONTOLOGY / "columns.toml").read_text("utf-8"))


def _definition(name: str, meaning: dict[str, str], kind: Any, label: Any = None) -> Definition:
    en, zh = (meaning[language].format(label=label and label[language]) for language in ("en", "zh"))
    return Definition(name, en, zh, _TYPES.get(kind))


def _values(concept: Concept, graph: KnowledgeGraph) -> str | None:
    if concept.kind == "Quantity":
        return f"{concept.least:g} to {concept.most:g}"
    options = ", ".join(graph.terminology.concepts[key].value for key in concept.options)
    return f"{options or 'keys'}; several are joined with ;" if Trait.MANY in concept.traits else options or None
