"""Check the graph: its SHACL shapes, and faults of logic that shapes cannot see."""

from collections.abc import Iterator

from pyoxigraph import RdfFormat, serialize
from pyshacl import validate
from rdflib import SH, Graph

from hsystem.core.errors import GraphError
from hsystem.kg.conditions import Condition, Is, Junction, Knowledge, Not, atoms, can_hold
from hsystem.kg.graph import KnowledgeGraph
from hsystem.kg.sources import SHAPES, GraphSource
from hsystem.kg.triples import local_name
from hsystem.kg.weights import Rule


def audit(source: GraphSource) -> list[str]:
    problems = sorted(_shape_problems(source))
    try:
        graph = KnowledgeGraph(source=source)
    except GraphError as error:
        return [*problems, str(error)]
    for measures in graph.rules.measures_by_profile.values():
        for measure in measures:
            for rules in (measure.rules, *measure.agents.values()):
                problems += _logic_problems(rules)
    return list(dict.fromkeys(problems))


def _shape_problems(source: GraphSource) -> Iterator[str]:
    data = Graph().parse(data=serialize(source.quads, format=RdfFormat.N_TRIPLES), format="nt")
    _, report, _ = validate(data, shacl_graph=Graph().parse(SHAPES))
    for result in report.objects(None, SH.result):
        node = f"<{report.value(result, SH.focusNode)}>"
        place = source.place(node, local_name(str(report.value(result, SH.resultPath))))
        yield f"{place}{node} {report.value(result, SH.resultMessage)}"


def _logic_problems(rules: tuple[Rule, ...]) -> Iterator[str]:
    for rule in rules:
        if not _can_hold(rule.when):
            yield f"rule {rule.name} can never fire"
        elif rule.weight > 0:
            for veto in (other for other in rules if other.veto and _covers(other, rule)):
                if not _can_hold(Junction(False, (rule.when, Not(veto.when)))):
                    yield f"rule {rule.name} advises only what rule {veto.name} vetoes"


def _covers(veto: Rule, rule: Rule) -> bool:
    return not veto.scopes or not rule.scopes or bool(veto.scopes & rule.scopes)


def _can_hold(condition: Condition) -> bool:
    condition = _with_lists_apart(condition)
    left = condition.reduce(Knowledge({}, {atom.key for atom in atoms(condition)}))
    return left if isinstance(left, bool) else can_hold(left)


def _with_lists_apart(condition: Condition) -> Condition:
    """One drug that was given does not exclude another, so each becomes a flag of its own."""
    if isinstance(condition, Junction):
        return Junction(condition.any, tuple(map(_with_lists_apart, condition.parts)))
    if isinstance(condition, Not):
        return Not(_with_lists_apart(condition.part))
    if isinstance(condition, Is) and condition.key in ("given", "allergies"):
        return Is(f"{condition.key} {condition.value}", True)
    return condition
