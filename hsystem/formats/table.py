"""A result as one row of a table. It quotes nothing of the note."""

from collections.abc import Iterable, Iterator

from hsystem.core.results import ADVISED, Result, Risk, Value
from hsystem.kg.graph import KnowledgeGraph

_FINDINGS: dict[str, type] = {"Quantity": float, "Flag": bool, "Choice": str, "Time": str}
_RISK: dict[str, type] = {"": float, ".low": float, ".high": float, ".note": str, ".simulated": bool}
_ABOUT = ("similar_cases", "language", "guideline", "version", "model", "graph")


def finding_keys(graph: KnowledgeGraph) -> list[str]:
    """First those that a plan asks for."""
    concepts = (
        graph.terminology.concepts[key]
        for key in dict.fromkeys([*graph.rules.unknowns.asked, *sorted(graph.terminology.concepts)])
    )
    return [each.key for each in concepts if each.kind in _FINDINGS and each.key == each.recorded_as]


def table_columns(graph: KnowledgeGraph, risk_models: Iterable[str] = ()) -> dict[str, type]:
    """Every column that a row can have, with its type, so that the tables of one graph line up."""
    columns: dict[str, type] = dict.fromkeys(("scope", "diagnosis", "icd10", "likely_cause", "alerts"), str)
    columns |= {key: _FINDINGS[graph.terminology.concepts[key].kind] for key in finding_keys(graph)}
    columns |= {"uncertain": str, "contradicted": str, "unread": str}
    columns |= {f"score.{key}{end}": float for key in graph.rules.scores for end in ("", ".low", ".high")}
    columns |= {f"criterion.{criterion.key}": bool for criterion in graph.rules.criteria}
    columns |= {f"risk.{model}{end}": kind for model in risk_models for end, kind in _RISK.items()}
    for measure in graph.rules.measures:
        columns[f"plan.{measure.key}"] = str
        if measure.agents:
            columns[f"plan.{measure.key}.agents"] = str
    columns |= {f"clock.{target.key}{end}": str for target in graph.rules.clocks for end in ("", ".due", ".done")}
    return columns | {f"hsystem.{name}": str for name in _ABOUT} | {"hsystem.schema_version": int}


def table_row(result: Result) -> dict[str, object]:
    """The cells that are not empty."""
    return {name: cell for name, cell in _cells(result) if cell is not None and cell != ""}


def _cells(result: Result) -> Iterator[tuple[str, object]]:
    diagnosis, findings, versions = result.diagnosis, result.findings.items(), result.versions
    yield from {"scope": result.scope, "diagnosis": diagnosis.text, "icd10": diagnosis.icd10}.items()
    yield "likely_cause", diagnosis.likely_cause
    yield "alerts", ";".join(alert.alert for alert in result.alerts)
    # An uncertain value stays out of its own column, where it would be counted as certain.
    yield from ((key, _cell(finding.value)) for key, finding in findings if finding.certain)
    yield "uncertain", " ".join(f"{key}={_cell(each.value)}".lower() for key, each in findings if not each.certain)
    yield "contradicted", ";".join(key for key, finding in findings if finding.contradicted)
    yield "unread", ";".join(dict.fromkeys(part.kind for part in result.unread))
    for key, score in result.scores.items():
        yield from _bounds(f"score.{key}", score.low, score.high)
    yield from ((f"criterion.{each.criterion}", each.met) for each in result.criteria)
    for model in dict.fromkeys(risk.model for risk in result.risks):
        yield from _risk(f"risk.{model}", [risk for risk in result.risks if risk.model == model])
    for item in result.plan:
        yield f"plan.{item.measure}", item.status
        yield f"plan.{item.measure}.agents", ";".join(each.agent for each in item.agents if each.status in ADVISED)
    for clock in result.clocks:
        name = f"clock.{clock.clock}"
        yield from {name: clock.status, f"{name}.due": clock.due, f"{name}.done": clock.done}.items()
    similar = ";".join(case.id for case in result.similar_cases)
    about = similar, result.language, result.guideline, versions.hsystem, versions.model, versions.graph
    yield from ((f"hsystem.{name}", cell) for name, cell in zip(_ABOUT, about, strict=True))
    yield "hsystem.schema_version", result.schema_version


def _cell(value: Value) -> object:
    return ";".join(value) if isinstance(value, list) else value


def _bounds(name: str, low: float, high: float) -> Iterable[tuple[str, object]]:
    return {name: low if low == high else None, f"{name}.low": low, f"{name}.high": high}.items()


def _risk(name: str, cases: list[Risk]) -> Iterator[tuple[str, object]]:
    estimates = [case.probability for case in cases if case.probability is not None]
    if len(estimates) == len(cases):
        yield from _bounds(name, min(estimates), max(estimates))
    notes = (case.declined or (case.assuming and f"{case.assuming}: {case.probability:.3f}") for case in cases)
    yield f"{name}.note", "; ".join(dict.fromkeys(filter(None, notes)))
    yield f"{name}.simulated", cases[0].simulated
