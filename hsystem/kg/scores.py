"""Bedside scores and yes-or-no criteria, from their Turtle form."""

from collections.abc import Iterable, Mapping
from itertools import product
from typing import NamedTuple

from hsystem.core.results import Source
from hsystem.kg.concepts import Concept
from hsystem.kg.condition_compiler import ConditionCompiler
from hsystem.kg.conditions import Condition, Weighted, atoms, bare
from hsystem.kg.formulas import Formula, compile_formula
from hsystem.kg.triples import Node, Texts, Triples, ranked
from hsystem.kg.weights import cite


class ChartRow(NamedTuple):
    """A line of a score's chart."""

    label: Texts
    items: Weighted  # Highest first.
    tiered: bool  # Only the highest that holds counts. Otherwise they add up.
    inputs: tuple[str, ...]


class Band(NamedTuple):
    start: float  # It ends where the next one starts.
    rate: float | None
    category: Texts


class Rates(NamedTuple):
    """The published rate of an outcome, in per cent: by band, or by a formula of the score."""

    label: Texts
    formula: Formula | None
    source: Source


class Scorecard(NamedTuple):
    key: str
    label: Texts
    when: Condition  # It bears on the diagnosis.
    unless: tuple[Condition, ...]  # Any of these, once it is known, puts the patient outside its study.
    beside: str | None  # The measure with which it is said.
    particular: tuple[str, ...]  # Any of these puts it in the result.
    rows: tuple[ChartRow, ...]
    formula: Formula | None
    turns_at: tuple[tuple[str, float], ...]  # Where the formula stops rising with an input, or stops falling.
    inputs: tuple[str, ...]  # Findings only, those of the scores that it uses included.
    uses: tuple[str, ...]
    silences: tuple[tuple[Condition, tuple[str, ...]], ...]  # While it holds, these count only if mentioned.
    stated_as: str
    bands: tuple[Band, ...]
    rates: Rates | None
    convention: Texts
    source: Source | None


class Checklist(NamedTuple):
    key: str
    label: Texts
    particular: tuple[str, ...]
    when: Condition
    inputs: tuple[str, ...]
    silences: tuple[tuple[Condition, tuple[str, ...]], ...]
    text: Texts  # What follows when it is met.
    source: Source


def compile_scores(
    triples: Triples, conditions: ConditionCompiler, concepts: Mapping[str, Concept], profile: str
) -> dict[str, Scorecard]:
    scores: dict[str, Scorecard] = {}
    numeric = {key for key, concept in concepts.items() if concept.kind in ("Quantity", "Flag", "Score")}
    for node in ranked(triples.all("Score")):
        parts = [*node.nodes("adds"), node]  # Full Rockall adds two rows to those before endoscopy.
        rows = tuple(row for part in parts for row in _rows(part, conditions, concepts))
        formula = compile_formula(node, numeric) if "formula" in node.properties and not rows else None
        read = formula.inputs if formula else _distinct(key for row in rows for key in row.inputs)
        uses = tuple(key for key in read if concepts[key].kind == "Score")
        if not scores.keys() >= set(uses):
            raise node.fault("uses a score that does not rank before it")
        if formula:
            _try_out(node, formula, concepts)
        # What was published for a chart does not hold once an overlay has changed its items.
        changed = any(item.is_local for part in parts for item in part.nodes("item"))
        bands, outcomes, sources = (
            [one for one in node.nodes(name) if one.is_local or not changed] for name in ("band", "outcome", "source")
        )
        scores[node.name] = Scorecard(
            key=node.name,
            label=node.texts("prefLabel"),
            when=conditions.all_of(node, "when"),
            unless=tuple(map(conditions.compile, node.nodes("unless"))),
            beside=next(iter(_names(node, "beside")), None),
            particular=_names(node, "particular"),
            rows=rows,
            formula=formula,
            turns_at=tuple((one.node("finding").name, one.number("is")) for one in node.nodes("turnsAt")),
            inputs=_distinct(own for key in read for own in (scores[key].inputs if key in uses else (key,))),
            uses=uses,
            silences=tuple(silence for part in parts for silence in _silences(part, conditions)),
            stated_as=next(iter(_names(node, "statedAs")), ""),
            bands=tuple(sorted(map(_band, bands), key=lambda band: band.start)),
            rates=next((_rates(outcome, node, profile) for outcome in outcomes), None),
            convention=node.texts("convention", required=False),
            source=cite(node, profile, "definition") if sources else None,
        )
    return scores


def compile_criteria(triples: Triples, conditions: ConditionCompiler, profile: str) -> list[Checklist]:
    return [
        Checklist(
            key=node.name,
            label=node.texts("prefLabel"),
            particular=_names(node, "particular"),
            when=(when := conditions.all_of(node, "when")),
            inputs=_distinct(atom.key for atom in atoms(when)),
            silences=_silences(node, conditions),
            text=node.texts("text"),
            source=cite(node, profile, "definition"),
        )
        for node in ranked(triples.all("Criterion"))
    ]


def _rows(score: Node, conditions: ConditionCompiler, concepts: Mapping[str, Concept]) -> tuple[ChartRow, ...]:
    """Items with one hs:about are tiers. The others add up, and share a row if they share an input."""
    rows: dict[Node, ChartRow] = {}
    for item in score.nodes("item"):
        when = bare(conditions.all_of(item, "when"))
        items: Weighted = ((when, item.number("points")),)
        inputs = _distinct(atom.key for atom in atoms(when))
        if about := item.nodes("about"):
            label, joined = about[0].texts("prefLabel"), [name for name in rows if name is about[0]]
        else:
            label = concepts[inputs[0]].label if inputs else score.texts("prefLabel")
            joined = [name for name, row in rows.items() if not row.tiered and set(inputs) & set(row.inputs)]
        for name in reversed(joined):
            label, items, inputs = rows[name].label, rows[name].items + items, _distinct(rows[name].inputs + inputs)
        for name in joined[1:]:
            del rows[name]
        falling = tuple(sorted(items, key=lambda one: -one[1]))
        rows[[*joined, *about, item][0]] = ChartRow(label, falling, bool(about), inputs)
    return tuple(rows.values())


def _try_out(node: Node, formula: Formula, concepts: Mapping[str, Concept]) -> None:
    """A formula that can fail should do so at load, not on a patient."""
    limits = [(0, 1) if concepts[k].kind == "Flag" else (concepts[k].least, concepts[k].most) for k in formula.inputs]
    try:
        for corner in product(*limits):
            formula.value(dict(zip(formula.inputs, corner, strict=True)))
    except (ArithmeticError, TypeError, ValueError):
        raise node.fault("has a formula with no value for some possible inputs") from None


def _silences(node: Node, conditions: ConditionCompiler) -> tuple[tuple[Condition, tuple[str, ...]], ...]:
    return tuple((conditions.all_of(one, "when"), _names(one, "of")) for one in node.nodes("onlyIfMentioned"))


def _band(node: Node) -> Band:
    rate = node.number("rate") if "rate" in node.properties else None
    return Band(node.number("from"), rate, node.texts("text", required=False))


def _rates(outcome: Node, score: Node, profile: str) -> Rates:
    formula = compile_formula(outcome, {score.name}) if "formula" in outcome.properties else None
    return Rates(outcome.texts("prefLabel"), formula, cite(outcome, profile, "outcome"))


def _names(node: Node, name: str) -> tuple[str, ...]:
    return tuple(other.name for other in node.nodes(name))


def _distinct(keys: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(keys))
