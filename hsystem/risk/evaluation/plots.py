"""Plots as SVG text. Nothing here touches pyplot's global figure."""

import io
import warnings
from collections.abc import Callable, Mapping
from functools import partial
from threading import Lock

import numpy as np
from matplotlib import rc, rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from numpy.typing import ArrayLike
from sklearn.metrics import roc_curve

from hsystem.risk.evaluation.calibration import calibration_curve, calibration_groups
from hsystem.risk.evaluation.decisions import net_benefit
from hsystem.risk.evaluation.discrimination import auc
from hsystem.risk.evaluation.estimates import Flags, Floats, averaged, combined, owners, paired

# Okabe and Ito's colours, which the colour-blind can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
GREY = "#777777"
_THIRD = (3.45, 3.45)  # Three such plots fill the width of a report.
_STYLE_IN_USE = Lock()  # Matplotlib's settings are global.


def svg(draw: Callable[[Figure], object], width: float = 4.6, height: float = 4) -> str:
    """Runs `draw` on a figure of that size in inches. Text stays text, so the browser's fonts show Chinese."""
    with _STYLE_IN_USE, rc_context(), warnings.catch_warnings():
        _set_style()
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure, text = Figure((width, height), layout="constrained"), io.StringIO()
        draw(figure)
        figure.savefig(text, format="svg", metadata={"Date": None, "Creator": None})
    return text.getvalue()


def _set_style() -> None:
    rc("svg", fonttype="none", hashsalt="hsystem")
    rc("text", parse_math=False)
    rc("font", size=9)
    rc("legend", frameon=False, fontsize=8)
    rc("axes.spines", top=False, right=False)
    rc("axes", prop_cycle=cycler(color=COLOURS))


def roc_plot(curves: Mapping[str, tuple[ArrayLike, ArrayLike]], patients: ArrayLike | None = None) -> str:
    """Each name has outcomes and scores. The first, whose rows are of `patients`, gets a bootstrap band.

    Here and below, a model's risks may be several draws.
    """

    def draw(figure: Figure) -> None:
        axes = _square(figure, "1 - specificity", "Sensitivity", 1)
        for index, (name, (outcomes, scores)) in enumerate(curves.items()):
            events, draws = _draws(outcomes, scores)
            false, true, _ = roc_curve(*_pooled(events, draws))
            if index:
                axes.plot(false, true, label=f"{name} {auc(events, scores).estimate:.2f}", linewidth=1.2)
            else:
                area = averaged(partial(auc, events, patients=patients), draws)
                axes.plot(false, true, label=f"{name}: AUC {area.text(2)}", linewidth=1.8)
                axes.fill_between(*_band(events, draws, patients), color=COLOURS[0], alpha=0.15, linewidth=0)
        axes.legend(loc="lower right", fontsize=7.5, handlelength=1.2, borderaxespad=0)

    return svg(draw, *_THIRD)


def calibration_plot(outcomes: ArrayLike, risks: ArrayLike, patients: ArrayLike | None = None) -> str:
    events, draws = _draws(outcomes, risks)
    groups = calibration_groups(*_pooled(events, draws), np.tile(owners(patients, len(events)), len(draws)))
    predicted, rates = [risk for risk, _ in groups], [rate.estimate for _, rate in groups]
    grid = np.linspace(np.quantile(draws, 0.01), np.quantile(draws, 0.99), 100)
    curves = [curve for one in draws if (curve := calibration_curve(events, one, grid, patients)) is not None]
    top = min(1, 1.15 * max(grid[-1], *(rate.high for _, rate in groups)))

    def draw(figure: Figure) -> None:
        axes = _square(figure, "Predicted risk", "Observed rate", top)
        counts, edges = np.histogram(draws, 40, (0, top))
        axes.stairs(0.1 * top * counts / counts.max(), edges, fill=True, color=GREY, alpha=0.35)
        if curves:
            middle, low, high = combined(np.array(curves))
            axes.fill_between(grid, low, high, color=COLOURS[0], alpha=0.15, linewidth=0)
            axes.plot(grid, middle, color=COLOURS[0], linewidth=1.8)
        else:
            axes.vlines(predicted, [rate.low for _, rate in groups], [rate.high for _, rate in groups], linewidth=1)
        axes.plot(predicted, rates, "o", color="black", markersize=3.5)

    return svg(draw, *_THIRD)


def decision_plot(outcomes: ArrayLike, risks: Mapping[str, ArrayLike]) -> str:
    """The risks of the model, and then of its rivals, for the same rows."""
    pairs = {name: _pooled(*_draws(outcomes, values)) for name, values in risks.items()}
    events, values = next(iter(pairs.values()))
    cuts = np.linspace(0, np.clip(np.quantile(values, 0.99), 0.2, 0.9), 91)

    def draw(figure: Figure) -> None:
        axes = figure.add_subplot(xlabel="Threshold risk", ylabel="Net benefit", xlim=(0, cuts[-1]))
        for index, (name, pair) in enumerate(pairs.items()):
            axes.plot(cuts, net_benefit(*pair, cuts), label=name, linewidth=1.2 if index else 1.8)
        axes.plot(cuts, net_benefit(events, np.ones(len(events)), cuts), "--", color=GREY, label="Treat all")
        axes.axhline(0, color="black", linewidth=0.8, label="Treat none")
        axes.set_ylim(-0.25 * events.mean(), 1.1 * events.mean())
        axes.legend(loc="upper right", fontsize=7.5, handlelength=1.2, borderaxespad=0)

    return svg(draw, *_THIRD)


def _draws(outcomes: ArrayLike, risks: ArrayLike) -> tuple[Flags, Floats]:
    draws = np.atleast_2d(np.asarray(risks, dtype=float))
    return paired(outcomes, draws[0])[0], draws


def _pooled(events: Flags, draws: Floats) -> tuple[Flags, Floats]:
    return np.tile(events, len(draws)), draws.ravel()


def _square(figure: Figure, across: str, up: str, top: float) -> Axes:
    limits = (-0.01 * top, 1.01 * top)
    axes = figure.add_subplot(xlabel=across, ylabel=up, xlim=limits, ylim=limits)
    axes.plot((0, 1), (0, 1), ":", color=GREY, linewidth=1)
    return axes


def _band(events: Flags, draws: Floats, patients: ArrayLike | None) -> tuple[Floats, Floats, Floats]:
    """Pointwise 95% limits of sensitivity over 500 resamples of the patients."""
    orders, whose = np.argsort(-draws), owners(patients, len(events))
    grid, random, curves, count = np.linspace(0, 1, 101), np.random.default_rng(0), [], whose.max() + 1
    for turn in range(500):
        order, scores = orders[turn % len(draws)], draws[turn % len(draws)]
        ends = np.append(np.diff(scores[order]) != 0, True)
        weights = np.bincount(random.integers(count, size=count), minlength=count)[whose[order]]
        true, false = (np.append(0, np.cumsum(weights * side)[ends]) for side in (events[order], ~events[order]))
        if true[-1] and false[-1]:
            curves.append(np.interp(grid, false / false[-1], true / true[-1]))
    low, high = np.quantile(curves, (0.025, 0.975), axis=0)
    return grid, low, high
