"""A user's risk model, fed by the findings of a note. It changes no plan item."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, get_args

import numpy as np

from hsystem.core.errors import ModelError
from hsystem.core.results import Finding, Result, Risk, RiskInput, Scope, Value
from hsystem.kg.graph import KnowledgeGraph
from hsystem.reasoning.wording import Wording

if TYPE_CHECKING:
    from hsystem.risk.model.card import Input
    from hsystem.risk.model.risk_model import RiskModel


def load_models(folders: Sequence[str | Path], graph: KnowledgeGraph) -> list[RiskModel]:
    """Each goes by its folder's name, with its digest where two folders have one name."""
    if not folders:
        return []
    from hsystem.risk.model.risk_model import RiskModel  # Slow to import.

    models = [RiskModel.load(folder) for folder in {Path(folder).resolve(): folder for folder in folders}.values()]
    names = [model.name for model in models]
    for model in models:
        if any(one.finding and one.finding not in graph.terminology.concepts for one in model.card.inputs):
            raise ModelError(f"the model {model.name} reads a finding that the graph lacks: give it the same overlay")
        if names.count(model.name) > 1:
            model.name += f"-{model.digest}"
    return list({model.name: model for model in models}.values())


def estimate_risks(model: RiskModel, result: Result, graph: KnowledgeGraph) -> list[Risk]:
    """One estimate, or one for each case of a treatment that is not yet decided. A doubted finding is unknown."""
    words = Wording(graph, result.language)
    known = {key: finding for key, finding in result.findings.items() if finding.certain}
    choice = next((one.finding for one in model.card.inputs if one.undecided and one.finding not in known), None)
    if choice is None:
        return [_estimate(model, known, result, words, None)]
    cases = []
    for given, phrase in ((False, "risk_without"), (True, "risk_with")):
        assuming = words.phrase(phrase, what=words.label(choice))
        risk = _estimate(model, {**known, choice: Finding(value=given)}, result, words, assuming)
        if risk.declined:
            return [risk.model_copy(update={"assuming": None, "inputs": _inputs(model, known, words, None)})]
        cases.append(risk)
    return cases


def _estimate(
    model: RiskModel, known: Mapping[str, Finding], result: Result, words: Wording, assuming: str | None
) -> Risk:
    card = model.card
    found = [known.get(one.finding or "") for one in card.inputs]
    values = np.array([[_number(one, f.value) if f else np.nan for one, f in zip(card.inputs, found, strict=True)]])
    labels = np.array([_label(one, words) for one in card.inputs])
    declined = None
    if card.failures:
        declined = words.phrase("risk_failed")
    elif not card.beats_chance:
        declined = words.phrase("risk_no_better_than_chance")
    elif card.applies_to and not any(_applies(key, known, result) for key in card.applies_to):
        kinds = [words.phrase("risk_scope_ich") if key == "ich" else words.label(key) for key in card.applies_to]
        declined = words.phrase("risk_other_patients", what=words.listed(kinds, "or"))
    elif (outside := model.outside(values)[0]).any():
        declined = words.phrase("risk_outside", what=words.listed(labels[outside].tolist()))
    elif model.too_incomplete(values)[0]:
        order = np.argsort([-one.importance for one in card.inputs])
        declined = words.phrase("risk_missing", what=words.listed(labels[order][np.isnan(values[0, order])].tolist()))
    return Risk(
        model=model.name,
        outcome=card.outcome.text,
        assuming=assuming,
        probability=None if declined else model.risks(values)[0],
        declined=declined,
        simulated=card.simulated,
        baseline=model.baseline,
        inputs=_inputs(model, known, words, None if declined else model.explain(values)[0].tolist()),
    )


def _applies(key: str, known: Mapping[str, Finding], result: Result) -> bool:
    """A bleed from trauma has the finding `ich` but not the scope."""
    return result.scope == key if key in get_args(Scope) else key in known and bool(known[key].value)


def _inputs(
    model: RiskModel, known: Mapping[str, Finding], words: Wording, shap: list[float] | None
) -> list[RiskInput]:
    inputs = []
    for place, one in enumerate(model.card.inputs):
        finding = known.get(one.finding or "")
        inputs.append(
            RiskInput(
                name=one.name,
                label=_label(one, words),
                finding=one.finding,
                value=finding.value if finding else None,
                imputed=finding is None,
                shap=shap[place] if shap else 0,
                evidence=finding.evidence if finding else [],
            )
        )
    return sorted(inputs, key=lambda one: -abs(one.shap))


def _label(one: Input, words: Wording) -> str:
    return words.label(one.finding) if one.finding else one.name


def _number(one: Input, value: Value) -> float:
    if isinstance(value, list | str):
        return one.code(value if isinstance(value, str) else ";".join(sorted(value)))
    return float(value)
