"""The reports of training, validation and recalibration: one page each, and its figures and tables as files."""

from collections.abc import Sequence

import numpy as np

from hsystem.risk.evaluation.folders import METRICS, REPORT
from hsystem.risk.evaluation.report import (
    Cell,
    Listing,
    Plot,
    ReportSection,
    ReportTable,
    p_text,
    render_report,
    report_files,
)
from hsystem.risk.evaluation.sections import accuracy_plots, decision_curves, performance_table
from hsystem.risk.model.card import Input
from hsystem.risk.model.risk_model import RiskModel
from hsystem.risk.tabular.assessment import ModelAssessment
from hsystem.risk.tabular.baseline import baseline_table
from hsystem.risk.tabular.equation import coefficients, equation_text
from hsystem.risk.tabular.figures import flow_plot, shap_plot
from hsystem.risk.tabular.records import (
    ParticipantFlow,
    RecalibrationMetrics,
    Subgroup,
    TrainingMetrics,
    ValidationMetrics,
)
from hsystem.risk.tabular.sample import FOLDS
from hsystem.risk.tabular.selection_report import Blocks, Development, selection_sections


def training_files(
    model: RiskModel,
    metrics: TrainingMetrics,
    development: Development,
    test: ModelAssessment,
    external: ModelAssessment | None,
) -> dict[str, str]:
    size, recipe, outcome = metrics.training, development.recipe, model.card.outcome
    summary = f"{recipe.learners[metrics.learner].label}, from the recipe {recipe.name} with seed {metrics.seed}."
    if not recipe.plain:
        summary += f" {metrics.why} It was tuned and recalibrated by {FOLDS}-fold cross-validation."
    summary += (
        f" It was fitted to {size.n:,} rows with {size.events:,} events. Events per variable:"
        f" {size.events_per_candidate:.1f} for the {size.candidate_parameters} candidate parameters,"
        f" {size.events_per_variable:.1f} for the {size.parameters} in the model."
    )
    if resampled := metrics.bootstrap:
        name, parts = (
            "Corrected by bootstrap",
            [("Fitted and bootstrapped", size.n, size.events)],
        )
        method = (
            f"The whole fit was repeated on {resampled.rounds} resamples of the patients. The AUC is"
            f" {resampled.apparent_auc:.3f} on the rows that the model learned from, and {resampled.out_of_bag_auc:.3f}"
            f" on those that a round did not draw. By the .632+ rule, the latter have weight {resampled.weight:.2f} in"
            " every figure and curve below. Intervals allow for the variation between rounds, but in a small cohort"
            " those of the AUC and the slope are still somewhat too narrow."
        )
        if len(recipe.learners) > 1 and metrics.learner == recipe.favourite:
            method += " The rounds used this learner alone, as it was named beforehand."
    else:
        name, parts = "Test rows", [("Training", size.n, size.events), ("Test", metrics.test.n, metrics.test.events)]
        method = "The test rows played no part."
    assessed = {name: test, **({"External cohort": external} if external else {})}
    figures = performance_table({name: one.performance for name, one in assessed.items()})
    sections = [
        ReportSection("Performance", [summary, method, figures]),
        ReportSection(name, [*_curves(test)]),
        *([ReportSection("External cohort", [*_curves(external)], "external-")] if external else []),
        *_equation(model),
        ReportSection("Inputs and SHAP", [_inputs(model), shap_plot(model, test.sample)]),
        *selection_sections(metrics, development),
        ReportSection("Participants", [*_flow(metrics.flow, *parts)]),
        ReportSection("Baseline table", [baseline_table(development.cohort, outcome)]),
        *(
            [ReportSection("Baseline table, external", [baseline_table(external.sample, outcome)], "external-")]
            if external
            else []
        ),
    ]
    return _files("model", model, metrics, sections)


def validation_files(model: RiskModel, metrics: ValidationMetrics, assessment: ModelAssessment) -> dict[str, str]:
    summary = (
        f"The model ({model.card.learner}, from the recipe {model.card.recipe}) and its threshold are as they were"
        f" saved: nothing was refitted. This cohort has {metrics.test.events / len(model.card.inputs):.1f} events per"
        " variable."
    )
    sections = [
        ReportSection("Performance", [summary, performance_table({"New cohort": metrics.test})]),
        ReportSection("Curves", [*_curves(assessment)]),
        *_about(model, metrics, assessment),
    ]
    return _files("validation of", model, metrics, sections)


def recalibration_files(
    model: RiskModel, metrics: RecalibrationMetrics, before: ModelAssessment, after: ModelAssessment
) -> dict[str, str]:
    summary = (
        f"The new log odds are {metrics.intercept:.3f} + {metrics.slope:.3f} × those of model"
        f" {model.card.recalibrated_from}. Figures after recalibration are by {FOLDS}-fold cross-validation."
    )
    sections = [
        ReportSection("Performance", [summary, performance_table({"Before": metrics.before, "After": metrics.test})]),
        ReportSection("Before", [*_curves(before)], "before-"),
        ReportSection("After", [*_curves(after)]),
        *_about(model, metrics, after),
    ]
    return _files("recalibrated model", model, metrics, sections)


def _about(model: RiskModel, metrics: ValidationMetrics, assessment: ModelAssessment) -> list[ReportSection]:
    return [
        *_equation(model),
        ReportSection("Inputs and SHAP", [_inputs(model), shap_plot(model, assessment.sample)]),
        ReportSection("Participants", [*_flow(metrics.flow)]),
        ReportSection("Baseline table", [baseline_table(assessment.sample, model.card.outcome)]),
    ]


def _curves(assessment: ModelAssessment) -> Blocks:
    events, rivals = assessment.sample.events, {rival.label: rival.scores for rival in assessment.rivals.values()}
    others = {label: (events[np.isfinite(values)], values[np.isfinite(values)]) for label, values in rivals.items()}
    yield from accuracy_plots(events, assessment.draws, others, assessment.sample.patients)
    yield decision_curves(events, assessment.draws, rivals)
    if assessment.declined:
        yield f"Every row counts here. In use, the model would decline {assessment.declined:,} of them."
    if scores := assessment.scores.values():
        yield "Against bedside scores, by DeLong's paired test. Likelihood ratios are at each score's best cut here."
        rows: list[list[Cell]] = []
        for one in scores:
            ratios = [ratio and ratio.text(2) for ratio in (one.at_threshold.lr_positive, one.at_threshold.lr_negative)]
            rows.append([one.label, one.n, one.auc, one.delong.difference, p_text(one.delong.p), *ratios])
        yield ReportTable(["Score", "Rows", "AUC", "Model less score", "p", "LR+", "LR−"], rows, "scores")
        yield " ".join(f"{one.label}: {one.basis}." for one in scores)
    if assessment.subgroups:
        yield "Subgroups. Sensitivity and specificity are at the model's threshold."
        header = ["", "Rows (events)", "AUC", "Mean risk", "Observed rate", "Sensitivity", "Specificity"]
        yield ReportTable(header, [*map(_subgroup, assessment.subgroups)], "subgroups")


def _subgroup(one: Subgroup) -> list[Cell]:
    area, *rates = (rate and rate.text(2) for rate in (one.auc, one.observed, one.sensitivity, one.specificity))
    return [f"{one.column}: {one.level}", f"{one.n:,} ({one.events:,})", area, f"{one.mean_risk:.2f}", *rates]


def _inputs(model: RiskModel) -> ReportTable:
    def seen(one: Input) -> str:
        ends = f"{one.as_written(one.low):g} to {one.as_written(one.high):g} {one.unit_symbol}".strip()
        return {"number": ends, "flag": "no, yes"}.get(one.kind) or ", ".join(one.levels)

    inputs = sorted(model.card.inputs, key=lambda one: -one.importance)
    rows = [[one.name, one.finding, seen(one), f"{one.importance:.0%}"] for one in inputs]
    return ReportTable(["Input", "Read from a note as", "Training range", "Importance"], rows, "inputs")


def _flow(flow: ParticipantFlow, *parts: tuple[str, int, int]) -> Blocks:
    """`parts` are the sets that the analysed rows were divided into: name, rows and events."""
    analysed = f"{flow.analysed:,} rows analysed\n{flow.patients:,} patients, {flow.events:,} events"
    boxes = [f"{name}\n{rows:,} rows, {events:,} events" for name, rows, events in parts]
    picture = flow_plot(
        f"{flow.rows:,} rows in the table", f"{flow.without_outcome:,} with no outcome", analysed, boxes
    )
    yield Plot(picture, f"Participant flow. {flow.with_imputed_inputs:,} rows have an imputed input.", "flow")


def _equation(model: RiskModel) -> list[ReportSection]:
    if not (equation := model.card.equation):
        return []
    about = "For a patient whose inputs are all known and within the training range, this gives the model's risk."
    about += " [a = b] is 1 if it holds, and else 0." * any(term.level for term in equation.terms)
    if any(term.se for term in equation.terms):
        about += " Intervals are Wald's, and take any imputed value as known."
    else:
        about += " Penalised or recalibrated coefficients have no intervals: --recipe logistic gives those."
    listing = Listing(equation_text(equation, model.card))
    return [ReportSection("Equation", [about, listing, coefficients(equation, model.card)])]


def _files(
    title: str, model: RiskModel, metrics: ValidationMetrics, sections: Sequence[ReportSection]
) -> dict[str, str]:
    warnings = [*(f"FAILED: {failure}" for failure in metrics.failures), *metrics.warnings]
    page = render_report(f"Risk of {metrics.outcome}: {title} {metrics.model}", sections, warnings)
    files = {METRICS: metrics.model_dump_json(indent=1), REPORT: page, **report_files(sections)}
    if model.card.equation:
        files["report-tables/equation.txt"] = equation_text(model.card.equation, model.card) + "\n"
    return files
