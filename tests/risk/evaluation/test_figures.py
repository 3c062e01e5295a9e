import base64
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from hsystem.core.errors import InputError
from hsystem.risk.evaluation.calibration import calibration
from hsystem.risk.evaluation.decisions import at_threshold, auprc, net_benefit, youden
from hsystem.risk.evaluation.discrimination import auc, delong
from hsystem.risk.evaluation.estimates import Estimate, averaged, wald
from hsystem.risk.evaluation.performance import Metrics, performance, read_metrics
from hsystem.risk.evaluation.plots import roc_plot
from hsystem.risk.evaluation.report import Plot, ReportSection, ReportTable, render_report


def placements(events, scores):
    """DeLong's components, by comparing every pair."""
    wins = (np.sign(scores[events][:, None] - scores[~events]) + 1) / 2
    return wins.mean(axis=1), wins.mean(axis=0)


def variance(first, second):
    return first.var(ddof=1) / len(first) + second.var(ddof=1) / len(second)


@given(st.integers(0, 999), st.integers(2, 20), st.integers(2, 20))
def test_auc_and_delong_equal_the_pairwise_definition_with_ties(seed, cases, controls):
    random = np.random.default_rng(seed)
    events = random.permutation(cases + controls) < cases
    first, second = random.integers(5, size=(2, len(events)))
    one, other = placements(events, first), placements(events, second)
    assert auc(events, first).estimate == pytest.approx(one[0].mean())
    assert auc(events, first).se ** 2 == pytest.approx(variance(*one))
    assert delong(events, first, second).difference.se ** 2 == pytest.approx(variance(*map(np.subtract, one, other)))


@pytest.mark.parametrize("threshold", [0.3, 0.01])
def test_repeating_each_patient_narrows_no_interval(threshold):
    def widths(seen):
        rates = [one for _, one in seen.at_threshold if isinstance(one, Estimate)]
        return [
            one.high - one.low for one in (seen.c_index, seen.calibration.intercept, seen.calibration.slope, *rates)
        ]

    random = np.random.default_rng(0)
    risks = expit(random.normal(-1, 1, 400))
    events = random.random(400) < risks
    repeated = performance(np.repeat(events, 4), np.repeat(risks, 4), threshold, np.repeat(np.arange(400), 4))
    assert widths(repeated) == pytest.approx(widths(performance(events, risks, threshold)), rel=0.1)


def test_a_score_does_not_differ_from_itself():
    assert delong([0, 0, 1, 1], [1, 3, 2, 4], [10, 30, 20, 40]).p == 1


def test_calibration_finds_risks_that_are_too_extreme_or_too_low():
    random = np.random.default_rng(0)
    odds = random.normal(-1, 1, 20_000)
    events = random.random(len(odds)) < expit(odds)
    assert calibration(events, expit(2 * odds)).slope.estimate == pytest.approx(0.5, abs=0.03)
    assert calibration(events, expit(odds - 1)).intercept.estimate == pytest.approx(1, abs=0.05)
    assert calibration([0, 0, 1, 1], [0.1, 0.2, 0.8, 0.9]).slope is None


def test_the_figures_of_a_small_table():
    events, risks = [1] * 10 + [0] * 20, [0.9] * 8 + [0.1] * 2 + [0.9] * 4 + [0.1] * 16
    table = at_threshold(events, risks, 0.9)
    assert (table.tp, table.fn, table.fp, table.tn) == (8, 2, 4, 16)
    assert (table.lr_positive.estimate, table.lr_negative.estimate) == pytest.approx((4, 0.25))
    assert (table.lr_positive.low, table.lr_positive.high) == pytest.approx((1.579, 10.135), abs=0.002)
    assert (table.sensitivity.low, table.sensitivity.high) == pytest.approx((0.490, 0.943), abs=0.001)
    assert net_benefit(events, risks, [0.05, 0.2, 0.95]) == pytest.approx([(10 - 20 / 19) / 30, (8 - 4 / 4) / 30, 0])
    assert youden(events, risks) == 0.5
    assert auprc(events, risks) == pytest.approx(0.8 * 8 / 12 + 0.2 / 3)
    assert at_threshold(events, risks, 1).lr_positive is None


@pytest.mark.parametrize(
    ("events", "scores"), [([1, 1, 1], [1, 2, 3]), ([0, 1], [1]), ([0, 0, 1, 2], [1] * 4), ([0, 1] * 2, [np.nan] * 4)]
)
def test_unusable_predictions_are_refused(events, scores):
    with pytest.raises(InputError):
        auc(events, scores)


def test_metrics_are_read_back_unless_their_version_is_unknown(tmp_path):
    seen = performance([0, 0, 1, 0, 1, 1], [0.1, 0.2, 0.3, 0.4, 0.5, 0.6], 0.3)
    text = Metrics(kind="validation", model="a", outcome="died", simulated=False, test=seen).model_dump_json()
    (tmp_path / "metrics.json").write_text(text)
    assert read_metrics(tmp_path).test == seen
    (tmp_path / "metrics.json").write_text(text.replace('"format_version":1', '"format_version":2'))
    with pytest.raises(InputError, match="damaged"):
        read_metrics(tmp_path)


def test_a_report_keeps_names_as_text_and_needs_no_other_file():
    name = "<b>白蛋白 $x^$"
    plot = Plot(roc_plot({name: ([0, 0, 1, 1], [1, 3, 2, 4])}), name)
    page = render_report(name, [ReportSection(name, [name, ReportTable([name], [[name]]), plot])], [name])
    (picture,) = re.findall('src="data:image/svg\\+xml;base64,([^"]+)"', page)
    assert "<b>" not in page and "http" not in page.replace(picture, "").replace("http-equiv", "")
    assert "&lt;b&gt;白蛋白 $x^$" in base64.b64decode(picture).decode()


def test_draws_that_disagree_widen_the_interval_by_their_variance():
    pooled = averaged(lambda draw: wald(draw[0], 0.4), [[0.7], [1.3]])
    assert dict(pooled) == pytest.approx(dict(wald(1, 0.5)))  # 0.4² within a draw, and 0.3² between them.
