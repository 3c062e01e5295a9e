"""What is known, doubted and worth asking about one patient."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import cast

from hsystem.core.results import Scope, Value
from hsystem.findings.state import Findings
from hsystem.kg.conditions import Condition, Knowledge
from hsystem.kg.graph import KnowledgeGraph
from hsystem.kg.rules import ScopeRule
from hsystem.reasoning.grounds import grounds_of
from hsystem.reasoning.ranges import between_readings, narrow, run_on
from hsystem.risk.scores import Scorer


class Case:
    def __init__(self, findings: Findings, graph: KnowledgeGraph) -> None:
        self.findings, self.graph = findings, graph
        self.doubted = {key for key, found in findings.found.items() if not found.certain} | findings.impossible.keys()
        self.unknown = findings.unknown
        self.doubted |= findings.reopened
        values = {key: found.value for key, found in findings.found.items() if found.certain}
        self.narrowed = narrow(values, graph, findings.impossible, self.doubted) | between_readings(findings.found)
        as_told = dict(values)  # A score is of the time at which its inputs were stated.
        self.narrowed |= run_on(values, findings, graph)
        self._ranges = {key: (one.low, one.high) for key, one in self.narrowed.items()}
        self._without: dict[str, Knowledge] = {}
        self._stand_ins = {key: one.findings for key, one in self.narrowed.items()}
        self.stated = Knowledge(values, (), self._ranges)
        self._sign = graph.rules.signatures.sign
        self._sign(self.stated, [*values, *self._ranges])
        masked = {key for key, when in graph.rules.unknowns.masked_when.items() if when.reduce(self.stated) is True}
        self.scorer = Scorer({key: as_told[key] for key in values if key not in masked}, graph, self.doubted)

        self.scope_rule = self._first(graph.rules.scopes)
        self.scope = values["scope"] = cast(Scope, self.scope_rule.scope)
        self._sign(self.stated, ["scope"])
        asked = {key for key, asked in graph.rules.unknowns.asked.items() if asked.when.reduce(self.stated) is True}
        # Treatment that may have been given counts as not given, so that a doubt delays no antidote.
        self.open = (self.doubted | asked) - values.keys() - {"given"}
        self.known = replace(self.stated, open=self.open)
        self._sign(self.known, self.open)
        for flag, key in graph.rules.unknowns.while_open.items():
            if key in self.open:
                self.settle(flag, True)
        self._asked_as: dict[str, tuple[str, ...]] = {key: (graph.rules.unknowns.asked[key].asked_as,) for key in asked}
        for key in self.doubted:  # One question settles a doubted drug and its class.
            if narrower := [
                other for other in sorted(self.doubted) if key in graph.terminology.concepts[other].ancestors
            ]:
                self._asked_as[key] = (
                    max(narrower, key=lambda other: len(graph.terminology.concepts[other].ancestors)),
                )

    def __copy__(self) -> "Case":
        """A case in which another profile can record its own decisions."""
        twin = Case.__new__(Case)
        twin.__dict__ |= self.__dict__
        twin.open, twin._asked_as = set(self.open), dict(self._asked_as)
        twin.known = replace(self.known, values=dict(self.known.values), open=twin.open)
        return twin

    def _first(self, rules: Sequence[ScopeRule]) -> ScopeRule:
        return next(
            rule
            for rule in rules
            if rule.when.reduce(self.stated) is True and self.doubted.issuperset(rule.when_doubted)
        )

    def settle(self, key: str, value: Value) -> None:
        self.known.values[key] = value
        self._sign(self.known, (key,))

    def leave_open(self, key: str, depends_on: Iterable[str]) -> None:
        self.known.values.pop(key, None)
        self.open.add(key)
        self._sign(self.known, (key,))
        self._asked_as[key] = tuple(depends_on)

    def without(self, key: str) -> Knowledge:
        """What is known once the plan is decided, were this finding open."""
        if key not in self._without:
            values = self.known.values.copy()
            del values[key]
            self._without[key] = Knowledge(values, self.open | {key}, self._ranges, self.known.signature)
            self._sign(self._without[key], (key,))
        return self._without[key]

    def work_out(self, score: str) -> None:
        """Let rules use a score. To ask for it is to ask for its missing inputs."""
        tally = self.scorer.tally(score)
        self._ranges[score], self._stand_ins[score] = (tally.low, tally.high), self.graph.rules.scores[score].inputs
        self.leave_open(score, tally.missing)

    def to_ask(self, keys: Iterable[str]) -> list[str]:
        return list({asked: None for key in keys for asked in self._asked_as.get(key, (key,))}) if keys else []

    def explain(self, condition: Condition, language: str) -> tuple[list[str], list[str]]:
        """The findings behind a condition's outcome, and the conventions of ours that it rests on."""
        keys, conventions = grounds_of(condition, self.known)
        if not self._stand_ins.keys().isdisjoint(keys):
            assumed = (text for key in keys if key in self.narrowed for text in self.narrowed[key].conventions)
            conventions = tuple({text["en"]: text for text in (*conventions, *assumed)}.values())
            keys = tuple({own: None for key in keys for own in self._stand_ins.get(key, (key,))})
        found = self.findings.found
        return [key for key in keys if key in found], [text[language] for text in conventions] if conventions else []
