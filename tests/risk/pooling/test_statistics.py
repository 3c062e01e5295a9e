import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize, minimize_scalar
from scipy.special import expit, logsumexp
from scipy.stats import t
from statsmodels.stats.meta_analysis import combine_effects

from hsystem.core.errors import InputError
from hsystem.risk.pooling import TwoByTwo, ValidationStudy, bivariate, combine, pool
from hsystem.risk.pooling.study import debray_se, rebuild

EFFECTS = st.lists(st.tuples(st.floats(-2, 3), st.floats(0.005, 0.5)), min_size=3, max_size=12).map(np.transpose)


@settings(max_examples=25)
@given(EFFECTS.filter(lambda studies: np.ptp(studies[0]) > 0.01))
def test_fixed_and_dl_equal_statsmodels_and_i2_chooses_between_them(studies):
    with np.errstate(invalid="ignore"):  # It lets tau² go below 0.
        expected = combine_effects(*studies, method_re="dl")
    fixed, random = combine(*studies, "fixed"), combine(*studies, "dl")
    assert (fixed.estimate, fixed.se, fixed.q) == pytest.approx(
        (expected.mean_effect_fe, expected.sd_eff_w_fe, expected.q)
    )
    assert random.estimate == pytest.approx(expected.mean_effect_re if expected.tau2 > 0 else fixed.estimate)
    assert combine(*studies) == (random if expected.i2 > 0.5 else fixed)
    assert sum(random.weights) == pytest.approx(100)


def test_reml_has_hartung_and_knapps_interval_and_a_prediction_interval():
    y, v = np.array([0.8, 1.5, 1.1, 2.0, 0.6]), np.array([0.02, 0.05, 0.01, 0.09, 0.04])

    def restricted(tau2):
        w = 1 / (v + tau2)
        return np.log(w.sum()) - np.log(w).sum() + w @ (y - np.average(y, weights=w)) ** 2

    tau2 = minimize_scalar(restricted, bounds=(0, 5), options={"xatol": 1e-10}).x
    mean = np.average(y, weights=1 / (v + tau2))
    variance = np.average((y - mean) ** 2, weights=1 / (v + tau2)) / 4
    found = combine(y, v, "reml")
    assert (found.tau2, found.high) == pytest.approx((tau2, mean + t.ppf(0.975, 4) * variance**0.5), rel=1e-5)
    assert found.prediction.low == pytest.approx(mean - t.ppf(0.975, 3) * (tau2 + variance) ** 0.5, rel=1e-4)


def test_studies_that_agree_exactly_keep_an_interval():
    found, fixed = combine([1, 1, 1], [0.03] * 3, "reml"), combine([1, 1, 1], [0.03] * 3)
    assert (found.low, found.high, found.i2) == pytest.approx((fixed.low, fixed.high, 0), abs=1e-6)


def test_the_standard_error_comes_from_the_best_source():
    sizes = {"events": 90, "non_events": 843}
    assert debray_se(0.67, **sizes) == pytest.approx(0.02972796)  # As metamisc gives it.
    assert ValidationStudy("", 0.8, 0.016, 0.7, 0.9, **sizes).effect("logit")[1:] == (pytest.approx(0.1), "se")
    assert ValidationStudy("", 0.8095, None, 0.782, 0.836, **sizes).effect("logit")[1:] == (
        pytest.approx(0.08964514),
        "ci",
    )
    assert ValidationStudy("", 0.97, None, 0.92, 1.0).effect("raw").se == pytest.approx(0.05 / 1.959964)
    assert ValidationStudy("", 0.8).effect("logit") is None


@pytest.mark.parametrize("scale", ["logit", "raw"])
def test_a_perfect_study_is_pooled_and_noted(scale):
    review = pool(
        [ValidationStudy("A", 1.0, 0.0, events=8, non_events=20), ValidationStudy("B", 0.8, 0.03)], scale=scale
    )
    assert 0.8 < review.c_index.estimate < 1 and review.c_index.high <= 1
    assert "perfect" in review.notes[0]


@given(st.tuples(*[st.integers(1, 400)] * 4).map(lambda cells: TwoByTwo(*cells)))
def test_any_sufficient_rates_give_back_the_table(table):
    tp, fn, fp, tn = table
    sens, spec, ppv, events, others = tp / (tp + fn), tn / (tn + fp), tp / (tp + fp), tp + fn, fp + tn
    assert rebuild(sens, spec, None, events, others, None) == table
    assert rebuild(sens, spec, ppv, events, None, None) == table
    assert rebuild(sens, spec, ppv, None, None, events + others) == table
    assert rebuild(sens, None, ppv, events, others, None) == table
    assert rebuild(sens, spec, None, None, None, events + others) is None


def test_the_bivariate_fit_is_near_that_of_integrating_on_a_grid():
    random = np.random.default_rng(1)
    total = random.integers(40, 150, (12, 2))
    positive = random.binomial(total, expit(random.multivariate_normal((1.6, -1.4), [[0.7, 0.3], [0.3, 0.5]], 12)))
    nodes = np.stack(np.meshgrid(*[np.linspace(-4, 4, 41)] * 2), -1).reshape(-1, 2)

    def exact(p):
        logits = p[:2] + nodes @ np.array([[p[2], p[4]], [0, p[3]]])
        fits = positive @ logits.T - total @ np.logaddexp(0, logits).T
        return -logsumexp(fits - (nodes**2).sum(1) / 2, axis=1).sum()

    p = minimize(exact, [1, -1, 0.7, 0.7, 0]).x
    found = bivariate([TwoByTwo(a, m - a, b, n - b) for (a, b), (m, n) in zip(positive, total, strict=True)])
    spread = np.hypot(p[3], p[4])
    assert (*found.logits, *found.sds, found.correlation) == pytest.approx((*p[:3], spread, p[4] / spread), abs=0.02)


@pytest.mark.parametrize("count", [2, 5])
def test_like_tables_pool_as_one_large_table(count):
    found = bivariate([TwoByTwo(40, 10, 30, 120)] * count)
    assert (found.sensitivity.estimate, found.specificity.estimate) == pytest.approx((0.8, 0.8), abs=1e-5)
    assert np.diag(found.logit_covariance) == pytest.approx(
        [(1 / 40 + 1 / 10) / count, (1 / 30 + 1 / 120) / count], rel=1e-3
    )
    ratio = found.lr_positive
    assert ratio.high == pytest.approx(
        4 * np.exp(t.ppf(0.975, count - 1) * np.sqrt((1 / 40 - 1 / 50 + 1 / 30 - 1 / 150) / count)), rel=1e-3
    )
    assert found.correlation is None


def test_a_sensitivity_of_100_everywhere_gives_no_number():
    tables = [TwoByTwo(20, 0, 5, 50), TwoByTwo(30, 0, 9, 40)]
    with pytest.raises(InputError, match="100% in every study"):
        bivariate(tables)
    review = pool([ValidationStudy(name, 0.9, 0.02, counts=table) for name, table in zip("AB", tables, strict=True)])
    assert review.accuracy is None and "cannot be pooled" in review.notes[0]
