"""The doctor's answers against what the record has come to say since they were given."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from hsystem.core.results import Finding, Value
from hsystem.findings.corrections import UNKNOWN
from hsystem.findings.record.reading import ReadRecord
from hsystem.findings.state import Findings
from hsystem.kg.graph import KnowledgeGraph
from hsystem.kg.traits import Trait

Said = Mapping[str, int]  # How often the record states each present value, such as {"gcs=12": 1}.
_IDENTITY = ("age", "sex")


@dataclass(frozen=True, slots=True)
class Conflict:
    answers: Mapping[str, Value]
    recorded: Mapping[str, list[Value]]  # What those answers overrule, and the doctor has not seen.
    other_patient: bool = False  # In its place, the age or sex that the record now gives.


class Answers:
    """An answer outranks the record, so whatever it hides that the doctor had not seen must be pointed out."""

    def __init__(self, record: ReadRecord, answers: Mapping[str, Value], graph: KnowledgeGraph) -> None:
        self._answers, self._graph = answers, graph
        self.uncorrected = record.state(graph)
        self.said = {
            _statement(key, value): max(quotes, sum(one.value == value for one in record.timeline.get(key, ())))
            for key, finding in self.uncorrected.found.items()
            for value, quotes in _readings(finding)
        }
        self.overruled = {key: self._displaced(record.state(graph, {key: value})) for key, value in answers.items()}

    def conflicts(self, seen: Mapping[str, Said]) -> Iterator[Conflict]:
        """`seen` is what the record said when each answer was given."""
        strangers = {key: value for key, value in self._answers.items() if self._is_another(seen.get(key, {}))}
        if strangers:
            found = self.uncorrected.found
            yield Conflict(strangers, {key: [found[key].value] for key in _IDENTITY if key in found}, True)
        for answer, value in self._answers.items():
            unseen = {
                key: new
                for key, values in self.overruled[answer].items()
                if (new := [one for one in values if self._is_new(key, one, seen.get(answer, {}))])
            }
            if unseen and answer not in strangers:
                yield Conflict({answer: value}, self._narrowest(answer, unseen))

    def _displaced(self, corrected: Findings) -> dict[str, list[Value]]:
        kept = {key: finding.value for key, finding in corrected.found.items()}
        return {
            key: values
            for key, finding in self.uncorrected.found.items()
            if Trait.DERIVED not in self._graph.terminology.concepts[key].traits
            and corrected.found.get(key) != finding
            and (values := [value for value, _ in _readings(finding) if value != kept.get(key, UNKNOWN)])
        }

    def _is_new(self, key: str, value: Value, seen: Said) -> bool:
        return self.said[statement := _statement(key, value)] > seen.get(statement, -1)

    def _is_another(self, seen: Said) -> bool:
        """The record gave an age or a sex then, and gives only a different one now."""
        then = (
            [one for one in seen if one.startswith(f"{key}=")] for key in _IDENTITY if key in self.uncorrected.found
        )
        return any(statements and self.said.keys().isdisjoint(statements) for statements in then)

    def _narrowest(self, answer: str, recorded: dict[str, list[Value]]) -> dict[str, list[Value]]:
        """Warfarin says "anticoagulant" too, and "no anticoagulant" says "no warfarin". A GCS says its fall."""
        concepts = self._graph.terminology.concepts
        if answer in recorded and concepts[answer].kind != "Flag":
            return {answer: recorded[answer]}
        implied = {other for key, values in recorded.items() if values == [True] for other in concepts[key].ancestors}
        denied = {key for key, values in recorded.items() if values == [False]}
        return {
            key: values
            for key, values in recorded.items()
            if key not in implied and denied.isdisjoint(concepts[key].ancestors)
        }


def _readings(finding: Finding) -> Iterator[tuple[Value, int]]:
    """Each value that may be the present one, with the number of its quotes."""
    yield finding.value, len(finding.evidence)
    if finding.doubt in ("order", "conflict"):
        yield from {str(other.value): (other.value, len(other.evidence)) for other in finding.others}.values()


def _statement(key: str, value: Value) -> str:
    return f"{key}={json.dumps(value)}"
