"""Scores and criteria as the result gives them: itemised, with their published rates, in words."""

from collections.abc import Iterable, Iterator
from math import inf

from hsystem.core.results import Criterion, Outcome, Score, ScoreItem
from hsystem.kg.conditions import atoms
from hsystem.kg.scores import Band, Scorecard
from hsystem.reasoning.case import Case
from hsystem.reasoning.wording import Wording, span
from hsystem.risk.scores import Tally


def scores(case: Case, wording: Wording) -> dict[str, Score]:
    found = case.findings.found.keys()
    bearing = ((card, _bears(card, case)) for card in case.graph.rules.scores.values())
    return {
        card.key: _score(card, shown, case, wording)
        for card, shown in bearing
        if shown or not found.isdisjoint(card.particular)
    }


def _bears(card: Scorecard, case: Case) -> bool:
    return card.when.reduce(case.known) is True and not any(one.reduce(case.stated) is True for one in card.unless)


def criteria(case: Case, wording: Wording) -> list[Criterion]:
    results = []
    for criterion in case.graph.rules.criteria:
        if not case.findings.found.keys().isdisjoint(criterion.particular):
            left = case.scorer.meets(criterion)
            missing = list(dict.fromkeys(atom.key for atom in atoms(left)))
            meaning = criterion.text[wording.language]
            if isinstance(left, bool):
                text = wording.phrase("met", what=meaning) if left else wording.phrase("not_met")
            else:
                text = wording.phrase("if", condition=wording.condition(left), advice=meaning)
            results.append(
                Criterion(
                    criterion=criterion.key,
                    label=criterion.label[wording.language],
                    met=left if isinstance(left, bool) else None,
                    text=text,
                    findings=_stated(criterion.inputs, case),
                    missing=missing,
                    source=criterion.source,
                )
            )
    return results


def _score(card: Scorecard, shown: bool, case: Case, wording: Wording) -> Score:
    tally, language = case.scorer.tally(card.key), wording.language
    # A rate from other patients than this one would only mislead.
    bands = list(_reached(card.bands, tally)) if shown else []
    categories = list(dict.fromkeys(band.category[language] for band in bands if band.category))
    if len(categories) > 1:
        categories = [wording.phrase("between", first=categories[0], last=categories[-1])]
    return Score(
        low=tally.low,
        high=tally.high,
        missing=list(tally.missing),
        label=card.label[language],
        shown=shown,
        items=list(_items(card, tally, case, wording)),
        formula=card.formula.text if card.formula else None,
        category=categories[0] if categories else None,
        outcome=_outcome(card, tally, bands, wording) if shown else None,
        conventions=[card.convention[language]] if card.convention else [],
        source=card.source,
    )


def _items(card: Scorecard, tally: Tally, case: Case, wording: Wording) -> Iterator[ScoreItem]:
    for row, points in zip(card.rows, tally.rows, strict=True):
        yield ScoreItem(
            label=row.label[wording.language],
            low=points.low,
            high=points.high,
            findings=_stated(row.inputs, case),
            missing=list(points.missing),
        )
    for key in card.inputs if card.formula else ():
        findings, missing = _stated([key], case), [key] * (key in tally.missing)
        if findings or missing:
            yield ScoreItem(label=wording.label(key), low=None, high=None, findings=findings, missing=missing)


def _stated(keys: Iterable[str], case: Case) -> list[str]:
    """The findings behind these inputs: those of a score, and the flag of a grade that is not given."""
    graph, values, stated = case.graph, case.stated.values, []
    for key in keys:
        if key in values:
            stated.append(key)
        elif estimated := [one for one in graph.rules.unknowns.score_estimates if one.key == key]:
            stated += _stated(estimated[0].inputs, case)
        elif key in graph.rules.scores:
            stated += _stated(graph.rules.scores[key].inputs, case)
        else:
            stated += [flag for flag in graph.terminology.concepts[key].grade_of if flag in values][:1]
    return stated


def _reached(bands: tuple[Band, ...], tally: Tally) -> Iterator[Band]:
    ends = [band.start for band in bands[1:]] + [inf]
    return (band for band, end in zip(bands, ends, strict=False) if band.start <= tally.high and tally.low < end)


def _outcome(card: Scorecard, tally: Tally, bands: list[Band], wording: Wording) -> Outcome | None:
    if not card.rates:
        return None
    rates = [band.rate for band in bands if band.rate is not None]
    if card.rates.formula:
        rates = [card.rates.formula.value({card.key: bound}) for bound in (tally.low, tally.high)]
    if not rates:
        return None
    label, low, high = card.rates.label[wording.language], min(rates), max(rates)
    text = wording.phrase("rate", outcome=label, rate=span(low, high))
    if not card.rates.formula:
        text = wording.phrase("rate_in_cohort", rate=text)
    if high == 0 or low == 100:  # Read as a verdict, either would argue for less care.
        text = wording.phrase("rate_at_extreme", rate=text)
    return Outcome(label=label, low=low, high=high, text=text, source=card.rates.source)
