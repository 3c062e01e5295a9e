"""How every rule came out for one patient, including those that the plan leaves unsaid."""

from dataclasses import dataclass

from hsystem.core.results import Reason, Result
from hsystem.findings.state import Findings
from hsystem.kg.graph import KnowledgeGraph
from hsystem.kg.vectors import Vectors
from hsystem.reasoning.case import Case
from hsystem.reasoning.causes import rank_causes
from hsystem.reasoning.reasoner import weigh_all
from hsystem.reasoning.weighing import weigh


@dataclass(frozen=True, slots=True)
class Bearing:
    measure: str
    agent: str | None
    rule: str
    holds: bool  # Otherwise it is open: an answer could make it hold.
    cited: bool  # The plan gives it as a reason.


def bearings(findings: Findings, graph: KnowledgeGraph, result: Result, vectors: Vectors | None) -> list[Bearing]:
    """`result` was reasoned from the same findings. A rule that fails, or is out of scope, is left out."""
    case = Case(findings, graph)
    if case.scope == "ich":
        rank_causes(case, vectors)
    cited: dict[tuple[str, str | None], list[Reason]] = {(item.measure, None): item.reasons for item in result.plan}
    cited |= {(item.measure, agent.agent): agent.reasons for item in result.plan for agent in item.agents}
    found = []
    for measure, own in weigh_all(graph.rules.measures, case).items():
        agents = measure.agents if measure.rules_in[case.scope] else {}
        weighings = [(agent, weigh(rules, measure, case.known)) for agent, rules in agents.items()]
        for agent, weighing in ((None, own), *weighings):
            reasons = {reason.rule for reason in cited.get((measure.key, agent), ())}
            found += [
                Bearing(measure.key, agent, rule.name, outcome is True, rule.name in reasons)
                for rule, outcome in weighing.live
            ]
    return found
