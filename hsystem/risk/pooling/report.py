"""A review as tables, as a page, and as a folder."""

from collections.abc import Iterator
from pathlib import Path

from hsystem.risk.evaluation.folders import REPORT, write_results
from hsystem.risk.evaluation.report import Cell, Plot, ReportSection, ReportTable, p_text, render_report
from hsystem.risk.pooling.bivariate import Accuracy
from hsystem.risk.pooling.effects import METHODS, Pooled
from hsystem.risk.pooling.plots import accuracy_plot, forest_plot, probast_plot, sroc_plot
from hsystem.risk.pooling.probast import RATINGS
from hsystem.risk.pooling.review import Review

_C_INDEX, _ACCURACY, _BIAS = "c-index", "Sensitivity and specificity", "Risk of bias"
_SOURCES = {"se": "reported", "ci": "interval", "debray": "Debray", None: None}
_PLOTS = {  # By the name of its file: its section, how it is drawn, and its caption.
    "forest": (_C_INDEX, forest_plot, "Squares and per cents are weights. A study's interval follows from its SE."),
    "accuracy": (_ACCURACY, accuracy_plot, "A study's interval is Wilson's."),
    "sroc": (_ACCURACY, sroc_plot, "Summary ROC. Larger circles are larger studies."),
    "probast": (_BIAS, probast_plot, "Risk of bias by PROBAST domain."),
}


def summaries(review: Review) -> Iterator[ReportSection]:
    """A sentence and a table for each thing that was pooled."""
    if pooled := review.c_index:
        text = (
            f"{pooled.text()} from {pooled.studies} studies: {METHODS[pooled.method]}, on the {review.scale} scale. "
            f"Q {pooled.q:.1f}, p {p_text(pooled.p_heterogeneity or 0)}."
        )
        rows: list[list[Cell]] = [[METHODS[name], *_figures(other)] for name, other in review.by_method.items()]
        yield ReportSection(_C_INDEX, [text, ReportTable(["Method", "c-index", "New study", "I²", "τ²"], rows)])
    if accuracy := review.accuracy:
        rebuilt = sum(study.rebuilt for study in review.studies)
        text = f"Bivariate model of {accuracy.studies} studies, {rebuilt} of whose tables were rebuilt from rates."
        yield ReportSection(_ACCURACY, [text, _accuracy_table(accuracy)])
    if review.subgroups:
        test = "" if review.p_subgroups is None else f" Between their c-indices, p {p_text(review.p_subgroups)}."
        yield ReportSection("Subgroups", [f"Each is pooled on its own.{test}", _subgroup_table(review)])
    if review.probast:
        rows = [[domain.title(), *counts.values()] for domain, counts in review.probast.items()]
        yield ReportSection(
            _BIAS, ["Studies by PROBAST rating.", ReportTable(["Domain", *map(str.title, RATINGS)], rows)]
        )


def save(review: Review, folder: Path | str, *, overwrite: bool = False) -> None:
    """`report.html`, `pooled.json`, and each plot as SVG."""
    sections, files = [], {"pooled.json": review.model_dump_json(indent=1)}
    for section in summaries(review):
        plots = [Plot(draw(review), text, name) for name, (at, draw, text) in _PLOTS.items() if at == section.title]
        sections.append(ReportSection(section.title, [*section.blocks, *plots]))
        files |= {f"{plot.name}.svg": plot.svg for plot in plots}
    page = render_report(
        "Pooled validations", [*sections, ReportSection("Studies", [_study_table(review)])], review.notes
    )
    write_results(folder, files | {REPORT: page}, overwrite)
    for name in {f"{name}.svg" for name in _PLOTS} - files.keys():
        (Path(folder) / name).unlink(missing_ok=True)  # It would be an earlier review's.


def _figures(pooled: Pooled) -> list[Cell]:
    new = f"{pooled.prediction.low:.3f} to {pooled.prediction.high:.3f}" if pooled.prediction else None
    return [pooled, new, _i2(pooled), None if pooled.method == "fixed" else f"{pooled.tau2:.3g}"]


def _i2(pooled: Pooled) -> str | None:
    return None if pooled.i2 is None else f"{pooled.i2:.0f}%"


def _accuracy_table(accuracy: Accuracy) -> ReportTable:
    rows: list[list[Cell]] = [
        ["Sensitivity", accuracy.sensitivity],
        ["Specificity", accuracy.specificity],
        ["Positive likelihood ratio", accuracy.lr_positive.text(2)],
        ["Negative likelihood ratio", accuracy.lr_negative.text(2)],
        ["Diagnostic odds ratio", accuracy.diagnostic_odds_ratio.text(1)],
        ["SDs of the logits between studies", "{:.2f} and {:.2f}".format(*accuracy.sds)],
        ["Correlation of sensitivity with 1 - specificity", accuracy.correlation],
    ]
    return ReportTable(["", "With 95% interval"], rows)


def _subgroup_table(review: Review) -> ReportTable:
    rows: list[list[Cell]] = []
    for part in review.subgroups:
        pooled, accuracy = part.c_index, part.accuracy
        row: list[Cell] = [part.group, sum(study.group == part.group for study in review.studies)]
        if review.c_index:
            row += [pooled.short(), pooled.method, _i2(pooled)] if pooled else [None] * 3
        if review.accuracy:
            row += [accuracy.sensitivity.short(), accuracy.specificity.short()] if accuracy else [None] * 2
        rows.append(row)
    header = ["c-index", "Method", "I²"] * bool(review.c_index) + ["Sensitivity", "Specificity"] * bool(review.accuracy)
    return ReportTable(["Subgroup", "Studies", *header], rows)


def _study_table(review: Review) -> ReportTable:
    rows: list[list[Cell]] = [
        [
            *(study.study, study.events, study.non_events, study.c_index, _SOURCES[study.se_from]),
            ", ".join(map(str, study.counts.values())) + " (rebuilt)" * study.rebuilt if study.counts else None,
            study.probast.get("overall"),
        ]
        for study in review.studies
    ]
    return ReportTable(["Study", "Events", "Non-events", "c-index", "SE from", "TP, FN, FP, TN", "Risk of bias"], rows)
