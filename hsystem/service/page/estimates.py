"""Scores, criteria, studies and risks as entries."""

from collections.abc import Iterator

from hsystem.core.results import Criterion, Result, Risk, Score, Study
from hsystem.formats.outline import meaning, needs
from hsystem.formats.risk_lines import percent, reading
from hsystem.reasoning.wording import Wording, span
from hsystem.service.page.entries import Remark, SheetEntry, WorkingLine, distinct, works


def estimates(result: Result, words: Wording) -> Iterator[SheetEntry]:
    yield from (_score(key, score, words) for key, score in result.scores.items() if score.shown)
    yield from (_criterion(criterion, words) for criterion in result.criteria)
    yield from (_risk(place, risk, words) for place, risk in enumerate(result.risks))


def _score(key: str, score: Score, words: Wording) -> SheetEntry:
    sources = works([score.source, score.outcome.source if score.outcome else None])
    steps = [
        WorkingLine(
            "·" if item.low is None or item.high is None else f"+{span(item.low, item.high)}", item.label, item.findings
        )
        for item in score.items
    ]
    return SheetEntry(
        key=f"score-{key}",
        kind="score",
        badge=span(score.low, score.high),
        title=score.label,
        text=meaning(score, words),
        cite=words.listed([*map(words.source, sources)], "semicolon") + "†" * bool(score.conventions),
        remarks=[Remark("aside", needs(score, words))] * bool(score.missing),
        findings=distinct(item.findings for item in score.items),
        missing=score.missing,
        steps=steps,
        footnotes=[*filter(None, [score.formula]), *(f"† {one}" for one in score.conventions)],
        sources=sources,
    )


def _criterion(criterion: Criterion, words: Wording) -> SheetEntry:
    return SheetEntry(
        key=f"criterion-{criterion.criterion}",
        kind="criterion",
        badge="?" if criterion.met is None else words.phrase("yes" if criterion.met else "no"),
        title=criterion.label,
        text=criterion.text,
        cite=words.source(criterion.source),
        findings=criterion.findings,
        missing=criterion.missing,
        sources=[criterion.source],
    )


def study_entry(study: Study, words: Wording) -> SheetEntry:
    outside = words.phrase("outside_study", why=words.listed(study.outside, "semicolon"))
    predictors = [
        Remark("predictor", one.text, lead=one.label, aside=words.listed(one.figures, "semicolon"))
        for one in study.predictors
    ]
    unknown = [one.finding for one in study.predictors if one.value is None]
    return SheetEntry(
        key=f"study-{study.study}",
        kind="study",
        badge="",
        title=study.label,
        text=study.summary,
        cite=words.source(study.source) + "†" * bool(study.conventions),
        remarks=[Remark("warning", outside)] * bool(study.outside) + predictors,
        findings=[one.finding for one in study.predictors if one.value is not None],
        missing=distinct([study.missing, unknown]),
        footnotes=[f"† {one}" for one in study.conventions],
        sources=[study.source],
    )


def _risk(place: int, risk: Risk, words: Wording) -> SheetEntry:
    inputs = sorted(risk.inputs, key=lambda one: -abs(one.shap))
    answered = risk.probability is not None
    imputed = [one for one in inputs if one.imputed]
    remarks = [Remark("caution", words.phrase("risk_simulated"))] * risk.simulated
    if risk.assuming and answered:
        remarks.append(Remark("warning", words.phrase("risk_no_effect")))
    if imputed and answered:
        remarks.append(
            Remark("warning", words.phrase("risk_all_imputed", what=words.listed([i.label for i in imputed])))
        )
    return SheetEntry(
        key=f"risk-{place}",
        kind="risk",
        badge="–" if risk.probability is None else percent(risk.probability),
        title=words.phrase("risk_title", outcome=risk.outcome, model=risk.model),
        text=words.listed(
            [*filter(None, [risk.assuming, risk.declined and words.phrase("risk_declined"), risk.declined])],
            "semicolon",
        ),
        remarks=remarks,
        findings=[one.finding for one in inputs if one.finding and one.evidence],
        missing=[one.finding for one in imputed if one.finding],
        steps=[WorkingLine(f"{100 * one.shap:+.1f}", reading(one, words)) for one in inputs if answered],
        footnotes=[words.phrase("risk_baseline", baseline=f"{risk.baseline:.1%}")] * answered,
    )
