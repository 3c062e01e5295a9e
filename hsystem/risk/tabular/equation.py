"""A linear model as an equation in the cohort's own columns and units."""

from collections.abc import Sequence
from math import exp, isnan, log
from typing import Any

import numpy as np
from scipy.stats import norm, zscore

from hsystem.core.errors import InputError
from hsystem.core.tables import shown
from hsystem.kg.concepts import NONE
from hsystem.risk.evaluation.calibration import logistic, with_constant
from hsystem.risk.evaluation.estimates import Floats, wald
from hsystem.risk.evaluation.report import Cell, ReportTable, p_text
from hsystem.risk.model.card import CohortColumn, Equation, RiskCard, Term
from hsystem.risk.model.transforms import NumberTransform
from hsystem.risk.tabular.comparison import FittedCandidate
from hsystem.risk.tabular.sample import Sample


def equation_of(estimator: Any, entry: FittedCandidate, train: Sample, with_errors: bool) -> Equation:
    """Undoes the z-scores and the change of units, and gives each category a level that counts as 0."""
    encoder = train.encoder
    slopes = entry.slope * np.ravel(estimator.coef_) / encoder.scale
    intercept = entry.intercept + entry.slope * np.ravel(estimator.intercept_)[0] - slopes @ encoder.mean
    codes, terms, design = train.coded * encoder.scale + encoder.mean, [], []
    for owner, column in enumerate(train.columns):
        first, *_ = places = np.flatnonzero(train.owners == owner)
        if column.kind == "number":
            transform = NumberTransform(encoder.floor[first], encoder.ceiling[first], encoder.shift[first])
            term, stretch, lift = _number(column, train.values[:, owner], transform)
            intercept += slopes[first] * lift
            terms.append(term.model_copy(update={"coefficient": slopes[first] * stretch}))
            design.append((codes[:, first] - lift) / stretch)
            continue
        levels = column.levels or ("no", "yes")
        effects = slopes[places] if len(places) > 1 else np.array([0, slopes[first]])
        shares = codes[:, places] if len(places) > 1 else np.column_stack([1 - codes[:, first], codes[:, first]])
        zero = levels.index(NONE) if NONE in levels else 0
        intercept += effects[zero]
        for at in (at for at in range(len(levels)) if at != zero):
            effect = effects[at] - effects[zero]
            terms.append(Term(input=column.name, level=levels[at], reference=levels[zero], coefficient=effect))
            design.append(shares[:, at])
    errors = [None] * (1 + len(terms))
    if with_errors:
        _check_apart(np.array(design), terms)
        fitted = logistic(train.events, with_constant(np.transpose(design)), patients=train.patients)
        errors = [None if isnan(se) else se for se in fitted.bse.tolist()]
    terms = [Term.model_validate(dict(term) | {"se": se}) for term, se in zip(terms, errors[1:], strict=True)]
    return Equation(intercept=intercept, intercept_se=errors[0], terms=tuple(terms))


def recalibrated(equation: Equation, intercept: float, slope: float) -> Equation:
    terms = (term.model_copy(update={"coefficient": slope * term.coefficient, "se": None}) for term in equation.terms)
    return Equation(intercept=intercept + slope * equation.intercept, terms=tuple(terms))


def equation_text(equation: Equation, card: RiskCard) -> str:
    units = {one.name: one.unit_symbol for one in card.inputs}
    lines = [f"log odds of {card.outcome.text} = {equation.intercept:.7g}"]
    for term in equation.terms:
        unit = f"  # in {units[term.input]}" * bool(units[term.input])
        lines.append(f"    {'+-'[term.coefficient < 0]} {abs(term.coefficient):.7g} * {_variable(term)}{unit}")
    return "\n".join([*lines, "risk = 1 / (1 + exp(-log odds))"])


def coefficients(equation: Equation, card: RiskCard) -> ReportTable:
    units = {one.name: one.unit_symbol for one in card.inputs}
    rows: list[list[Cell]] = [["Intercept", "", f"{equation.intercept:.5g}", "", _figure(equation.intercept_se), ""]]
    for term in equation.terms:
        step, per = (
            1.0,
            f"{term.level} against {term.reference}"
            if term.level
            else f"per {units[term.input].replace('years', 'year') or 'unit'}",
        )
        if term.shift is not None:
            step, per = log(2), "per doubling" + f" of the value plus {term.shift:.3g}" * bool(term.shift)
        ratio, p = _ratio(step * term.coefficient), None
        if term.se:
            limits, p = (
                wald(step * term.coefficient, step * term.se),
                p_text(2 * norm.sf(abs(term.coefficient) / term.se)),
            )
            ratio += f" ({_ratio(limits.low)} to {_ratio(limits.high)})"
        rows.append([term.input, per, f"{term.coefficient:.5g}", ratio, _figure(term.se), p])
    header = ["Input", "Odds ratio is", "Coefficient", "Odds ratio (95% interval)", "SE", "p"]
    if not any(term.se for term in equation.terms):
        header, rows = [*header[:3], "Odds ratio"], [row[:4] for row in rows]
    return ReportTable(header, rows, "coefficients")


def _check_apart(design: Floats, terms: Sequence[Term]) -> None:
    """Without a penalty, an input that the others determine has no coefficient of its own."""
    with np.errstate(all="ignore"):
        scores = np.nan_to_num(zscore(design, axis=1))
    left = np.abs(np.linalg.qr(scores.T).R.diagonal())
    if len(left) < len(terms) or left.min() < 1e-6:
        name = shown(terms[left.argmin()].input)
        raise InputError(f"{name} follows from the other inputs, or has an absurd value: --exclude it")


def _number(column: CohortColumn, values: Floats, transform: NumberTransform) -> tuple[Term, float, float]:
    """Its term; and the stretch and lift that turn the term's variable into the encoder's.

    A fence beyond the training range is left out, as the model declines there.
    """
    logged = not isnan(transform.shift)
    term = Term(
        input=column.name,
        floor=column.as_written(transform.floor) if transform.floor > np.nanmin(values) else None,
        ceiling=column.as_written(transform.ceiling) if transform.ceiling < np.nanmax(values) else None,
        shift=(transform.shift + column.offset) / column.factor if logged else None,
        coefficient=0,
    )
    return (term, 1, log(column.factor)) if logged else (term, column.factor, column.offset)


def _variable(term: Term) -> str:
    if term.level:
        return f"[{term.input} = {term.level}]"
    text = term.input if term.floor is None else f"max({term.input}, {term.floor:.7g})"
    text = text if term.ceiling is None else f"min({text}, {term.ceiling:.7g})"
    return text if term.shift is None else f"ln({text}{f' + {term.shift:.7g}' * bool(term.shift)})"


def _ratio(log_odds: float) -> str:
    return f"{exp(log_odds):#.4g}".rstrip(".") if log_odds < 30 else "∞"


def _figure(se: float | None) -> str | None:
    return None if se is None else f"{se:.4g}"
