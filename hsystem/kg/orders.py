"""The forms in which advice is ordered, and what the hospital has."""

from dataclasses import dataclass
from math import inf
from typing import Literal, NamedTuple, cast, get_args

from hsystem.core.results import Source
from hsystem.kg.condition_compiler import ConditionCompiler
from hsystem.kg.conditions import Condition
from hsystem.kg.phrases import is_for, names, owners, template
from hsystem.kg.triples import Node, Texts, Triples, ranked
from hsystem.kg.weights import cite

OrderList = Literal["once", "standing"]


class WeightDose(NamedTuple):
    per_kg: float
    unit: str
    most: float
    step: float

    def total(self, kg: float) -> float:
        return min(round(self.per_kg * kg / self.step) * self.step, self.most)


@dataclass(frozen=True, slots=True, eq=False)
class Form:
    list: OrderList
    rules: frozenset[str]  # One of these must hold, or one of the measures be advised.
    measures: frozenset[str]
    beside: frozenset[str]  # If any are named, one of these rules must hold too.
    when: Condition
    drug: str | None
    replaces: str | None  # It is used only where that drug is advised and not stocked.
    names: str | None  # The class of drugs that fills {taken}.
    in_addition: bool  # It goes with its measure's own order, and is not that order.
    product: Texts
    dose: Texts
    by_weight: WeightDose | None
    text: Texts
    summary: Texts
    until: Texts
    call_for: Texts
    convention: Texts
    sources: tuple[Source, ...]  # If none, its rule's.
    local: bool


class Hospital(NamedTuple):
    neurosurgery: bool
    lacks: frozenset[str]
    prefers: frozenset[str]
    lightest_kg: float


class Ordering(NamedTuple):
    forms: tuple[Form, ...]  # By rank.
    hospital: Hospital
    second_to: dict[str, tuple[str, ...]]
    in_steps: frozenset[str]  # The measures whose agents are steps, which no preference may reorder.
    lists: dict[str, OrderList]  # For each measure that is ordered.


def compile_ordering(triples: Triples, conditions: ConditionCompiler, profile: str) -> Ordering:
    forms = (_form(node, conditions, profile) for node in ranked(triples.all("Order")) if is_for(node, profile))
    return Ordering(
        forms=tuple(form for form in forms if all(source.verified for source in form.sources)),
        hospital=next(map(_hospital, triples.all("Hospital")), Hospital(True, frozenset(), frozenset(), 0)),
        second_to={node.name: first for node in triples.all("Term", "Flag") if (first := names(node, "secondTo"))},
        in_steps=frozenset(node.name for node in triples.all("Measure") if node.flag("inSteps")),
        lists={node.name: _list(node) for node in triples.all("Measure") if node.string("isOrdered", "") != "false"},
    )


def _list(node: Node) -> OrderList:
    if (name := node.string("list", "once")) not in get_args(OrderList):
        raise node.fault("needs once or standing as its list", "list")
    return cast(OrderList, name)


def _drugs(node: Node, name: str) -> list[str]:
    if node.literals(name):
        raise node.fault(f"needs a drug of the graph, such as c:mannitol, as its {name}", name)
    for drug in node.nodes(name):
        if not (drug.is_a("Term") or drug.is_a("Flag")):
            raise drug.fault("is not a drug of the graph")
    return list(names(node, name))


def _hospital(node: Node) -> Hospital:
    if node.string("neurosurgery") not in ("true", "false"):
        raise node.fault("needs true or false as its neurosurgery")
    lacks, prefers = (frozenset(_drugs(node, name)) for name in ("lacks", "prefers"))
    return Hospital(node.flag("neurosurgery"), lacks, prefers, node.number("lightestKg"))


def _form(node: Node, conditions: ConditionCompiler, profile: str) -> Form:
    by_weight = None
    if "perKg" in node.properties:
        by_weight = WeightDose(
            node.number("perKg"), node.string("doseUnit"), node.number("mostDose", inf), node.number("roundTo", 1)
        )
        if not min(by_weight.per_kg, by_weight.most, by_weight.step) > 0:
            raise node.fault("needs its perKg, mostDose and roundTo to be over 0")
    drug, replaces, taken = (next(iter(_drugs(node, name)), None) for name in ("drug", "replaces", "names"))
    return Form(
        list=_list(node),
        rules=frozenset(owner.name for owner in owners(node) if owner.is_a("Rule")),
        measures=frozenset(owner.name for owner in owners(node) if owner.is_a("Measure")),
        beside=frozenset(names(node, "beside")),
        when=conditions.all_of(node, "when"),
        drug=drug,
        replaces=replaces,
        names=taken,
        in_addition=node.flag("inAddition"),
        product=node.texts("product", required=False),
        dose=node.texts("dose", required=False),
        by_weight=by_weight,
        text=template(node, "text", ("taken",), required=True),
        summary=node.texts("summary", required=False),
        until=node.texts("until", required=False),
        call_for=node.texts("callFor", required=False),
        convention=node.texts("convention", required=False),
        sources=tuple(cite(statement, profile) for statement in node.nodes("statement")),
        local=node.is_local,
    )
