"""A paper's Table 1: each column in those without the event and those with it."""

from collections.abc import Iterator

import numpy as np
from scipy import stats

from hsystem.risk.evaluation.estimates import Floats
from hsystem.risk.evaluation.report import Cell, ReportTable, p_text
from hsystem.risk.model.card import CohortColumn, PredictedOutcome
from hsystem.risk.tabular.sample import Sample


def baseline_table(sample: Sample, outcome: PredictedOutcome) -> ReportTable:
    sides = {outcome.other: ~sample.events, outcome.event: sample.events}
    header = [f"{outcome.column}: {name} (n = {side.sum():,})" for name, side in sides.items()]
    rows: list[list[Cell]] = []
    for column, values in zip(sample.columns, sample.values.T, strict=True):
        known = ~np.isnan(values)
        groups = [column.as_written(values[known & side]) for side in sides.values()]
        first, *rest = _summary(column, *groups) if min(map(len, groups)) > 2 else [[column.name, None, None, None]]
        rows += [[*first, int(np.sum(~known))], *([*row, ""] for row in rest)]
    return ReportTable(["", *header, "p", "Missing"], rows, "baseline")


def _summary(column: CohortColumn, *groups: Floats) -> Iterator[list[Cell]]:
    if column.kind == "number":
        yield _numbers(column.label, *groups)
        return
    codes = np.unique(np.concatenate(groups)) if column.kind == "category" else np.array([0, 1])
    counts = np.array([[np.sum(group == code) for group in groups] for code in codes])
    shares = [[f"{count:,} ({count / len(g):.1%})" for count, g in zip(row, groups, strict=True)] for row in counts]
    if column.kind == "flag":
        yield [f"{column.name}, n (%)", *shares[1], _counts_p(counts)]
        return
    yield [f"{column.name}, n (%)", "", "", _counts_p(counts)]
    for code, row in zip(codes, shares, strict=True):
        yield [f"    {column.levels[int(code)] if code >= 0 else '(not in training)'}", *row, ""]


def _numbers(name: str, *groups: Floats) -> list[Cell]:
    """Welch's test where both groups look normal, and Mann and Whitney's where not."""
    if all(np.ptp(group) > 0 and stats.shapiro(group[:5000]).pvalue > 0.05 for group in groups):
        figures = [f"{group.mean():.4g} ± {group.std(ddof=1):.3g}" for group in groups]
        return [f"{name}, mean ± SD", *figures, p_text(stats.ttest_ind(*groups, equal_var=False).pvalue)]
    figures = ["{:.4g} ({:.4g} to {:.4g})".format(*np.quantile(group, (0.5, 0.25, 0.75))) for group in groups]
    return [f"{name}, median (IQR)", *figures, p_text(stats.mannwhitneyu(*groups).pvalue)]


def _counts_p(counts: np.ndarray) -> str | None:
    """Chi-squared, or Fisher's test for two levels with an expected count under 5."""
    seen = counts[counts.any(axis=1)]
    if len(seen) < 2:
        return None
    test = stats.chi2_contingency(seen)
    return p_text(stats.fisher_exact(seen).pvalue if len(seen) == 2 and test.expected_freq.min() < 5 else test.pvalue)
