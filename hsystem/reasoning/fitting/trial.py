"""Fit on most of the cases, and judge by planning the rest again with the new overlay."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from hsystem.core.errors import InputError
from hsystem.kg.graph import KnowledgeGraph
from hsystem.kg.sources import GraphSource
from hsystem.reasoning.assessment.decisions import PlannedCase, own_decisions
from hsystem.reasoning.assessment.scorecards import PlanScorecard, scorecard
from hsystem.reasoning.fitting.changes import WeightChange, changes, observations
from hsystem.reasoning.fitting.overlay import turtle

Replan = Callable[[Collection[str], Path], Sequence[PlannedCase]]  # The cases with these ids, under this overlay.

_FEWEST_CASES = 100
_HELD_OUT_ONE_IN = 4


@dataclass(frozen=True, slots=True)
class Fit:
    guideline: str
    graph_version: str
    trained_on: int
    held_out: int
    changes: list[WeightChange]
    unfitted: list[str]  # Measures that are recorded, but too seldom as done or as not done.
    turtle: str
    before: PlanScorecard
    after: PlanScorecard

    @property
    def worse(self) -> bool:
        """Accuracy alone would reward a graph that asks more and decides less."""
        before, after = self.before.overall, self.after.overall
        return after.agreed < before.agreed or (after.accuracy.value or 0) < (before.accuracy.value or 0)

    @property
    def overlay(self) -> str:
        before, after = (f"{card.overall.agreed} of {card.overall.decided}" for card in (self.before, self.after))
        header = [
            "Weights fitted by `hsystem kg fit`. They describe local habit, not evidence:",
            "the guideline that a rule cites does not vouch for its weight here. Review each line before use.",
            f"Fitted on {self.trained_on} cases, under guideline {self.guideline} and graph {self.graph_version}.",
            f"Decisions that agree in {self.held_out} held-out cases: {before} before, {after} after.",
            *(["The held-out result is worse: do not use these weights."] if self.worse else []),
        ]
        return "".join(f"# {line}\n" for line in header) + f"\n{self.turtle}"


def fit_weights(cases: Sequence[PlannedCase], graph: KnowledgeGraph, source: GraphSource, replan: Replan) -> Fit:
    """`cases` were planned with `graph`, which was compiled from `source`."""
    training, held_out = _split(cases)
    observed = observations(training)
    changed = changes(observed, graph)
    statements = turtle(changed, source)
    # Whole plans, not the model's sums, because one measure's outcome can be another's condition.
    with TemporaryDirectory() as folder:
        (path := Path(folder, "fitted.ttl")).write_text(statements, "utf-8")
        replanned = replan({case.id for case in held_out}, path)
    return Fit(
        guideline=graph.profile,
        graph_version=source.version,
        trained_on=len(training),
        held_out=len(held_out),
        changes=changed,
        unfitted=sorted({measure for case in training for measure in case.done} - observed.keys()),
        turtle=statements,
        before=_judge(held_out),
        after=_judge(replanned),
    )


def _split(cases: Sequence[PlannedCase]) -> tuple[list[PlannedCase], list[PlannedCase]]:
    usable = [case for case in cases if case.result.scope == "ich" and case.done]
    if len(usable) < _FEWEST_CASES:
        raise InputError(
            f"fitting needs at least {_FEWEST_CASES} cases in scope with treatment recorded; there are {len(usable)}"
        )
    usable.sort(key=lambda case: sha256(ascii(case.id).encode()).digest())  # A shuffle that ignores the rows' order.
    held_out = len(usable) // _HELD_OUT_ONE_IN
    return usable[held_out:], usable[:held_out]


def _judge(cases: Sequence[PlannedCase]) -> PlanScorecard:
    return scorecard([decision for case in cases for decision in own_decisions(case)])
