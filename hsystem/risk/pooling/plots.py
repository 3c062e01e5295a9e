"""Forest, summary ROC and PROBAST plots, as SVG."""

from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.special import expit, logit
from scipy.stats import f

from hsystem.risk.evaluation.estimates import Estimate, Floats, proportion
from hsystem.risk.evaluation.plots import COLOURS, GREY, svg
from hsystem.risk.pooling.bivariate import Accuracy
from hsystem.risk.pooling.effects import METHODS, Pooled
from hsystem.risk.pooling.probast import RATINGS
from hsystem.risk.pooling.review import Review, StudyResult


class _Line(NamedTuple):
    label: str
    figures: Sequence[Estimate] = ()  # One for each panel.
    weight: float | None = None
    pooled: bool = False


def forest_plot(review: Review) -> str:
    def lines(studies: Sequence[StudyResult]) -> list[_Line]:
        return [_Line(study.study, [study.c_index], study.weight) for study in studies if study.c_index]

    def total(label: str, pooled: Pooled | None) -> list[_Line]:
        if not pooled or pooled.i2 is None:
            return []
        return [_Line(f"{label} ({METHODS[pooled.method]}; I² {pooled.i2:.0f}%)", [pooled], pooled=True)]

    rows = []
    for part in review.subgroups:
        if members := lines([study for study in review.studies if study.group == part.group]):
            rows += [_Line(part.group, pooled=True), *members, *total("Subtotal", part.c_index), _Line("")]
    rows += lines([study for study in review.studies if not study.group]) + total("Pooled", review.c_index)
    if review.c_index and (new := review.c_index.prediction):
        rows.append(_Line("Prediction for a new study", [new]))
    return _forest(rows, ["c-index"], review.simulated)


def accuracy_plot(review: Review) -> str:
    accuracy = cast(Accuracy, review.accuracy)
    rows = [_Line(study.study, _rates(study.counts)) for study in review.studies if study.counts]
    rows.append(_Line("Pooled (bivariate)", [accuracy.sensitivity, accuracy.specificity], pooled=True))
    return _forest(rows, ["Sensitivity", "Specificity"], review.simulated)


def sroc_plot(review: Review) -> str:
    accuracy = cast(Accuracy, review.accuracy)
    tables = [study.counts for study in review.studies if study.counts]
    true, specific = np.array([[rate.estimate for rate in _rates(table)] for table in tables]).T
    sizes = np.sqrt([sum(table.values()) for table in tables])
    means, sds, error = np.array(accuracy.logits), np.array(accuracy.sds), np.array(accuracy.logit_covariance)
    between = np.outer(sds, sds) * np.where(np.eye(2), 1, accuracy.correlation or 0)

    def draw(figure: Figure) -> None:
        axes = figure.add_subplot(xlabel="1 - specificity", ylabel="Sensitivity", xlim=(-0.02, 1), ylim=(0, 1.02))
        axes.plot((0, 1), (0, 1), color="#dddddd", linewidth=1)
        axes.scatter(1 - specific, true, 15 + 130 * sizes / sizes.max(), "none", edgecolors=GREY, label="Study")
        if accuracy.correlation is not None:  # Rutter and Gatsonis's curve, over the range that the studies cover.
            false = np.linspace(max(1 - specific.max(), 0.002), min(1 - specific.min(), 0.998), 200)
            axes.plot(false, expit(means[0] + sds[0] / sds[1] * (logit(false) - means[1])), label="Summary curve")
        axes.plot(*expit(means[::-1]), "D", color=COLOURS[1], label="Summary point")
        for spread, line, name in ((error, "-", "confidence"), (error + between, "--", "prediction")):
            axes.plot(*_region(means, spread, len(tables)), line, color=COLOURS[1], lw=1, label=f"95% {name} region")
        axes.legend(loc="lower right")
        axes.set_title("Simulated" * review.simulated)

    return svg(draw, 5.2, 5)


def probast_plot(review: Review) -> str:
    def draw(figure: Figure) -> None:
        axes, left = figure.add_subplot(xlabel="Studies", xlim=(0, len(review.studies))), np.zeros(len(review.probast))
        for rating, colour in zip(RATINGS, (COLOURS[2], "#cccccc", COLOURS[1]), strict=True):
            counts = [domain[rating] for domain in review.probast.values()]
            axes.barh([name.title() for name in review.probast], counts, 0.7, left, color=colour, label=rating.title())
            left = left + counts
        axes.invert_yaxis()
        axes.locator_params(axis="x", integer=True)
        figure.legend(loc="outside upper right", ncols=3)

    return svg(draw, 6, 1 + 0.3 * len(review.probast))


def _rates(table: dict[str, int]) -> list[Estimate]:
    rates = proportion(table["tp"], table["tp"] + table["fn"]), proportion(table["tn"], table["tn"] + table["fp"])
    return [rate for rate in rates if rate]


def _region(means: Floats, covariance: Floats, studies: int) -> Floats:
    angles = np.linspace(0, 2 * np.pi, 200)
    circle = np.sqrt(2 * f.ppf(0.95, 2, studies - 1)) * np.array([np.cos(angles), np.sin(angles)])
    return np.asarray(expit(means[:, None] + np.linalg.cholesky(covariance) @ circle)[::-1])


def _forest(rows: Sequence[_Line], titles: Sequence[str], simulated: bool) -> str:
    def draw(figure: Figure) -> None:
        panels = figure.subplots(1, len(titles), sharey=True, squeeze=False)[0]
        for place, (axes, title) in enumerate(zip(panels, titles, strict=True)):
            _panel(axes, [(y, row, row.figures[place]) for y, row in enumerate(rows) if row.figures])
            axes.set_xlabel(f"{title}, with 95% interval{' (simulated)' * simulated}")
        labels = [row.label if len(row.label) < 50 else f"{row.label[:49]}…" for row in rows]
        panels[0].set_yticks(range(len(rows)), labels)
        panels[0].set_ylim(len(rows) - 0.3, -0.7)
        for label, row in zip(panels[0].get_yticklabels(), rows, strict=True):
            label.set_fontweight("bold" if row.pooled else "normal")

    return svg(draw, 7.5 + 1.5 * len(titles), 0.7 + 0.22 * len(rows))


def _panel(axes: Axes, rows: Sequence[tuple[int, _Line, Estimate]]) -> None:
    heaviest = max(row.weight or 1 for _, row, _ in rows)
    for y, row, found in rows:
        if row.pooled:
            corners = (found.low, found.estimate, found.high, found.estimate)
            axes.fill(corners, (y, y - 0.35, y, y + 0.35), color=COLOURS[1])
        else:
            axes.plot((found.low, found.high), (y, y), color=COLOURS[0], linewidth=1)
            axes.plot(found.estimate, y, "s", color=COLOURS[0], markersize=7 * ((row.weight or 0.4) / heaviest) ** 0.5)
    axes.axvline(rows[-1][2].estimate, color=GREY, linestyle=":", linewidth=1)
    texts = [found.text(2) + (f"   {row.weight:.1f}%" if row.weight else "") for _, row, found in rows]
    beside = axes.secondary_yaxis("right")
    beside.set_yticks([y for y, _, _ in rows], texts)
    for part, side in ((axes, "left"), (beside, "right")):
        part.tick_params(axis="y", length=0)
        part.spines[side].set_visible(False)
