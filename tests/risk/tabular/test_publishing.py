"""What a paper needs: the equation, the bootstrap, subgroups, curves, recalibration and files."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

from hsystem.core.errors import InputError
from hsystem.risk import tabular
from hsystem.risk.evaluation.calibration import calibration_curve
from hsystem.risk.tabular.equation import equation_text


def patients(rows, seed, lift=0, stretch=1):
    """Skewed, zero-inflated, wild and converted numbers, a flag and two categories."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "age": random.integers(30, 90, rows),
            "bilirubin": random.lognormal(0.5, 0.8, rows).round(2),
            "temperature_fahrenheit": random.normal(99, 1, rows).round(1),
            "dimer": random.lognormal(size=rows) * (random.random(rows) < 0.7),
            "wild": np.append(random.normal(size=rows - 2), [-50, 50]),
            "smoking": random.integers(2, size=rows),
            "sex": random.choice(["male", "female"], rows),
            "ivh_level": random.choice(["none", "unilateral", "bilateral"], rows),
        }
    )
    odds = table["age"] / 20 + np.log(table["bilirubin"]) + table["smoking"] - (table["ivh_level"] == "none") - 4
    return table.assign(died=(random.random(rows) < expit(lift + stretch * odds)).astype(int))


def by_hand(model, table):
    """The printed equation, worked out as a reader would."""
    text = equation_text(model.card.equation, model.card).split(" = ", 1)[1].rsplit("\n", 1)[0]
    sum_ = re.sub(r"\[(\w+) = (\w+)\]", r"(\1 == '\2')", re.sub("#.*", "", text)).replace("'yes'", "1")
    names = {"ln": np.log, "min": np.minimum, "max": np.maximum, **{name: table[name] for name in table}}
    return expit(eval(f"({sum_})", names)).to_numpy()


@settings(max_examples=8)
@given(st.integers(0, 999), st.sampled_from(["ridge", "logistic", "lda"]))
def test_the_printed_equation_gives_the_predicted_risks(train, cut_down, graph, seed, learner):
    smote = cut_down("gi-bleeding-after-ich", "lda", selectors={"all": {}})
    recipe = {"ridge": cut_down("default", "ridge", selectors={"all": {}}), "lda": smote}.get(learner, learner)
    table = patients(200, seed)
    model = train(table, "died", recipe, bootstrap=0).model
    risks = tabular.predict(model, table, graph=graph)["risk.probability"].dropna()
    assert len(risks) >= 150 and by_hand(model, table.loc[risks.index]) == pytest.approx(risks.to_numpy(), abs=1e-4)


@pytest.fixture(scope="module")
def study(graph):
    table = patients(240, 0).assign(ward=np.resize(["=1+1", "b"], 240))
    table.loc[:2, "died"] = np.nan
    roles = tabular.Roles(predictors=["age", "bilirubin", "sex", "ivh_level", "smoking"])
    options = {"compare": ["dimer"], "subgroups": ["ward"], "bootstrap": 20, "graph": graph}
    return table, tabular.train(table, "died", recipe="logistic", roles=roles, **options)


def test_logistic_regression_equals_statsmodels_on_all_rows(study):
    table, training = study
    fitted = smf.logit("died ~ age + bilirubin + sex + C(ivh_level, Treatment('none')) + smoking", table).fit(disp=0)
    equation = training.metrics.equation
    ours = sorted([(equation.intercept, equation.intercept_se), *((t.coefficient, t.se) for t in equation.terms)])
    assert np.array(ours) == pytest.approx(np.array(sorted(zip(fitted.params, fitted.bse, strict=True))), abs=1e-5)


def test_logistic_regression_refuses_an_input_that_the_others_determine(train):
    table = patients(100, 0)
    with pytest.raises(InputError, match="months follows from the other inputs"):
        train(table.assign(months=12 * table["age"]), "died", "logistic")


def test_the_bootstrap_corrects_every_figure_and_counts_each_row_once(study):
    _, training = study
    metrics, table = training.metrics, training.metrics.test.at_threshold
    assert metrics.bootstrap.out_of_bag_auc < metrics.test.auc < metrics.bootstrap.apparent_auc
    assert metrics.test.calibration.slope.estimate < 0.97  # On its own rows it is 1.
    assert (metrics.flow.rows, metrics.flow.without_outcome, metrics.training.n, metrics.test.n) == (240, 3, 237, 237)
    assert (table.tp + table.fn, table.fp + table.tn) == (metrics.test.events, 237 - metrics.test.events)
    score = metrics.scores["dimer"]
    assert score.delong.difference.estimate == pytest.approx(metrics.test.auc - score.auc.estimate)


def test_subgroups_divide_the_rows(study):
    table, training = study
    found = {(one.column, one.level): (one.n, one.events) for one in training.metrics.subgroups}
    old = table["died"][table["age"] >= 65]
    assert found["age", "65 or over"] == (old.count(), old.sum())
    assert [sum(n for (name, _), (n, _) in found.items() if name == by) for by in ("age", "sex", "ward")] == [237] * 3


def test_figures_and_tables_are_files(study, tmp_path):
    _, training = study
    training.save(tmp_path)
    assert {path.stem for path in tmp_path.glob("report-figures/*.svg")} == {
        "roc",
        "calibration",
        "decision",
        "shap",
        "flow",
    }
    assert ">dimer<" in (tmp_path / "report-figures/decision.svg").read_text("utf-8")
    ratios = pd.read_csv(tmp_path / "report-tables/coefficients.csv", index_col="Input")["Odds ratio (95% interval)"]
    smoking = training.metrics.equation.terms[-1]
    ends = np.exp(smoking.coefficient + np.array([0, -1.96, 1.96]) * smoking.se)
    assert [*map(float, re.findall("[0-9.]+", ratios["smoking"]))] == pytest.approx(ends, rel=1e-3)
    baseline = (tmp_path / "report-tables/baseline.csv").read_text("utf-8")
    assert re.search(r'"bilirubin \(mg/dL\), median \(IQR\)",1\.', baseline)


def test_the_bootstrap_finds_chance_in_noise_though_each_model_fits_it(train, cut_down):
    """Each cohort's own AUC strays by about 0.05, so the mean of four has an error of 0.025."""
    recipe, runs = cut_down("default", "ridge", selectors={"all": {}}), []
    for seed in range(4):
        random = np.random.default_rng(seed)
        table = pd.DataFrame(random.normal(size=(150, 30))).add_prefix("x").assign(died=random.permutation(150) < 50)
        runs.append(train(table, "died", recipe, bootstrap=20).metrics)
    assert min(run.bootstrap.apparent_auc for run in runs) > 0.68
    assert np.mean([run.test.auc for run in runs]) == pytest.approx(0.5, abs=0.05)


def test_the_bootstraps_rates_are_of_the_final_model_at_its_threshold(train, cut_down):
    """In noise each round's risks have another spread, so the threshold would pick out another share of patients."""
    for seed in range(3):
        random = np.random.default_rng(seed)
        table = pd.DataFrame(random.normal(size=(150, 10))).add_prefix("x").assign(died=random.permutation(150) < 50)
        training = train(table, "died", cut_down("default", "ridge", selectors={"all": {}}), bootstrap=20)
        model, seen = training.model, training.metrics.test.at_threshold
        called = np.sum(model.risks(training.test.sample.values) >= model.card.threshold)
        assert seen.tp + seen.fp == pytest.approx(called, abs=1)


def test_each_round_selects_afresh_and_keeps_a_patient_on_one_side(train, cut_down):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(60, 6))).add_prefix("x").assign(died=np.arange(60) < 20, id=range(60))
    metrics = train(pd.concat([table] * 3), "died", cut_down("default", "ridge"), bootstrap=20).metrics
    assert metrics.flow.patients == 60 and metrics.test.auc_low < 0.5 < metrics.test.auc_high
    assert metrics.test.auc_se > 0.06 and all(share < 1 for share in metrics.bootstrap.selected.values())


def test_only_a_small_cohort_is_bootstrapped_by_default(graph):
    roles = tabular.Roles(predictors=["age"])
    small, large = (
        tabular.train(patients(n, 0), "died", recipe="logistic", roles=roles, graph=graph) for n in (60, 1000)
    )
    assert (small.metrics.bootstrap.rounds, small.metrics.training.n, len(small.test_rows)) == (200, 60, 0)
    assert (large.metrics.bootstrap, large.metrics.training.n) == (None, 750)


def test_the_smooth_curve_follows_a_bent_calibration():
    random, grid = np.random.default_rng(0), np.array([0.2, 0.5, 0.8])
    risks = random.uniform(0.05, 0.95, 20_000)
    middle, low, high = calibration_curve(random.random(len(risks)) < risks**2, risks, grid)
    assert middle == pytest.approx(grid**2, abs=0.02) and (low < middle).all() and (middle < high).all()


@pytest.mark.parametrize(("lift", "stretch"), [(-1.5, 1), (0.5, 0.4)])
def test_recalibration_brings_risks_into_line_at_another_hospital(train, risk, graph, lift, stretch):
    roles = {"predictors": ["age", "bilirubin", "ivh_level", "smoking"]}
    old = train(patients(4000, 0), "died", roles=roles)
    old.save("old")
    patients(1000, 1, lift, stretch).to_csv("there.csv", index=False)
    assert "Recalibrated" in risk("validate old there.csv --recalibrate auto -o new").output
    new, later = tabular.RiskModel.load("new"), patients(4000, 2, lift, stretch)
    before, after = (tabular.validate(model, later, graph=graph).metrics.test for model in (old.model, new))
    assert abs(before.calibration.intercept.estimate) > 0.5 and abs(after.calibration.intercept.estimate) < 0.2
    assert after.calibration.slope.estimate == pytest.approx(1, abs=0.25) and after.auc == pytest.approx(before.auc)
    assert (new.card.recalibration.slope == old.model.card.recalibration.slope) == (stretch == 1)
    assert new.card.recalibrated_from == old.model.digest
    risks = tabular.predict(new, later, graph=graph)["risk.probability"].dropna()
    assert by_hand(new, later.loc[risks.index]) == pytest.approx(risks.to_numpy(), abs=1e-4)


def test_a_model_that_does_not_discriminate_is_not_recalibrated(study, graph):
    with pytest.raises(InputError, match="no recalibration can mend"):
        tabular.recalibrate(tabular.validate(study[1].model, patients(200, 1, stretch=0), graph=graph))
