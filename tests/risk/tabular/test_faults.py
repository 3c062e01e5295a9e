"""Cohorts that once gave a wrong risk in silence, or stopped for one cell."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

import hsystem
from hsystem.core.errors import InputError
from hsystem.risk import pooling, tabular
from hsystem.risk.tabular.comparison import platt

RELEASED = Path(__file__).parents[2] / "data/released"


def probabilities(model, table, graph, **options):
    return tabular.predict(model, table, graph=graph, **options)["risk.probability"].to_numpy()


@pytest.fixture(scope="module")
def liver():
    """Bilirubin in mg/dL and albumin in g/dL, with neither unit named, and some cells empty."""
    random, rows = np.random.default_rng(0), 300
    table = pd.DataFrame(
        {
            "bilirubin": np.exp(random.normal(0.6, 1.2, rows)).clip(0.2, 46).round(1),
            "albumin": random.normal(3.5, 0.4, rows).round(1),
            "ward": random.choice(["a", "b", "c"], rows),
            "血压": [f"{top}/{low}" for top, low in random.integers((100, 50), (200, 99), (rows, 2))],
        }
    )
    table.loc[:9, "bilirubin"] = [44, 46] * 5
    table["died"] = random.random(rows) < expit(2 + 0.8 * np.log(table["bilirubin"]) - table["albumin"])
    table.loc[11::7, "albumin"], table.loc[12::9, "血压"] = np.nan, None
    return table


@pytest.fixture(scope="module")
def liver_model(liver, train):
    return train(liver, "died").model


def test_one_huge_laboratory_value_flattens_no_risk(graph):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"afp": np.exp(random.normal(np.log(30), 2.5, 165)), "size": random.normal(5, 2, 165)})
    table["died"] = random.random(165) < expit(-4 + 0.4 * np.log(table["afp"]) + 0.6 * table["size"])
    table.loc[3, "afp"] = 2e6
    training = tabular.train(table, "died", bootstrap=20, graph=graph)
    risks, slope = probabilities(training.model, table, graph), training.metrics.test.calibration.slope
    assert risks.min() < 0.1 and risks.max() > 0.9 and slope.low < 1 < slope.high and not training.metrics.failures


@settings(max_examples=15)
@given(st.sampled_from(["first", "second", "grade"]), st.integers(0, 799), st.sampled_from([1e3, 2e6, 1e12, -1e6]))
def test_one_extreme_value_hardly_moves_the_auc_or_the_risks(train, graph, column, row, value):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"first": random.normal(size=800), "second": random.lognormal(size=800)})
    table["grade"] = random.integers(1, 5, 800)
    table["died"] = random.random(800) < expit(table["first"] + np.log(table["second"]) + table["grade"] / 2 - 1.5)
    spoilt = table.astype({column: float})
    spoilt.loc[row, column] = value
    clean, found = train(table, "died"), train(spoilt, "died")
    assert found.metrics.test.auc == pytest.approx(clean.metrics.test.auc, abs=0.02)
    values = table[clean.metrics.inputs].to_numpy()
    assert np.abs(found.model.risks(values) - clean.model.risks(values)).mean() < 0.02
    assert f"Check the extreme values in {column}." in str(found.metrics.warnings)


def test_a_wild_score_does_not_flatten_the_recalibration():
    random = np.random.default_rng(0)
    scores = random.normal(size=200)
    events = random.random(200) < expit(2 * scores)
    wild = np.where(np.arange(200) == events.argmin(), 1e5, scores)
    assert platt(wild, events)[1] == pytest.approx(platt(scores, events)[1], rel=0.3)


@settings(max_examples=25)
@given(st.lists(st.integers(0, 299), min_size=1, max_size=60, unique=True), st.booleans())
def test_a_rows_risk_is_the_same_alone_shuffled_and_among_others(liver, liver_model, graph, rows, renamed):
    table = liver.rename(columns={"albumin": "白蛋白"}) if renamed else liver
    among = probabilities(liver_model, table, graph)[rows]
    assert probabilities(liver_model, table.iloc[rows], graph) == pytest.approx(among, abs=1e-6, nan_ok=True)
    assert probabilities(liver_model, table.iloc[rows[:1]], graph) == pytest.approx(among[:1], abs=1e-6, nan_ok=True)


def test_a_unit_is_stored_and_never_guessed_again(liver, liver_model, graph):
    named = liver.rename(columns={"bilirubin": "bilirubin_mg_dl"})
    expected = probabilities(liver_model, named, graph)
    assert probabilities(liver_model, liver[:1], graph) == pytest.approx(expected[:1], abs=1e-6) and expected[0] > 0.5
    other = liver.rename(columns={"bilirubin": "TBIL"})
    with pytest.raises(InputError, match="TBIL could be in either of two units"):
        probabilities(liver_model, other[:1], graph)
    found = probabilities(liver_model, other, graph, columns={"bilirubin_mg_dl": "TBIL"})
    assert found == pytest.approx(expected, nan_ok=True)


def test_the_same_name_in_another_unit_is_noticed(liver, liver_model, graph):
    other = liver.assign(bilirubin=liver["bilirubin"] * 17.1)
    with pytest.raises(InputError, match="bilirubin seems to be in another unit"):
        probabilities(liver_model, other, graph)
    here, there = (tabular.validate(liver_model, table, graph=graph).metrics.test for table in (liver, other))
    assert there.calibration.mean_risk == pytest.approx(here.calibration.mean_risk)


def test_a_model_of_the_release_keeps_its_risks_its_digest_and_its_units(graph):
    """The table holds what the release predicted for these rows among 200 others."""
    model, table = tabular.RiskModel.load(RELEASED / "risk-model"), pd.read_csv(RELEASED / "risk-predictions.csv")
    expected = table.pop("risk.probability").to_numpy()
    assert model.digest == json.loads((RELEASED / "risk-model/metrics.json").read_bytes())["model"]
    assert probabilities(model, table, graph) == pytest.approx(expected, abs=1e-6, nan_ok=True)
    assert probabilities(model, table[:1], graph) == pytest.approx(expected[:1], abs=1e-6)


def test_later_columns_that_give_the_outcome_away_together_fail(cohort, train, risk):
    random, names = np.random.default_rng(0), ["vent", "sofa_max", "lowest_hb", "pressors"]
    cohort[names] = 1.35 * cohort[["gi_bleed_7d"]].to_numpy() + random.normal(size=(len(cohort), 4))
    cohort.assign(simulated=1).to_csv("cohort.csv", index=False)
    done = risk("train cohort.csv --outcome gi_bleed_7d --bootstrap 0 -o model")
    assert done.exit_code == 1 and "is implausible" in done.stderr and all(name in done.stderr for name in names)
    assert "FAILED: An AUC of 0.9" in Path("model/report.html").read_text("utf-8")
    assert not train(cohort, roles={"keep": names}).metrics.failures


def test_a_model_no_better_than_chance_gives_no_risk_in_a_plan(train, tmp_path):
    random = np.random.default_rng(1)
    noise = pd.DataFrame({"gcs": random.integers(3, 16, 200), "died": random.random(200) < 0.3})
    training = train(noise, "died", bootstrap=0)
    assert not training.metrics.failures
    training.save(folder := tmp_path / "model")
    (in_a_plan,) = hsystem.Advisor(risk_models=[folder]).plan("GCS 8. CT: thalamic haemorrhage, 40 mL.").risks
    assert in_a_plan.probability is None and "better than chance" in in_a_plan.declined


def test_a_model_that_failed_gives_no_risk_wherever_it_is_used(cohort, train, risk, graph):
    def with_later_columns(seed):
        noise = np.random.default_rng(seed).normal(size=(len(cohort), 4))
        return cohort.assign(**dict(zip(names, (1.35 * cohort[["gi_bleed_7d"]].to_numpy() + noise).T, strict=True)))

    names = ["vent", "sofa_max", "lowest_hb", "pressors"]
    train(with_later_columns(0)).save("model")
    with_later_columns(1).to_csv("other.csv", index=False)
    done = risk("predict model other.csv --explain -o risks.csv")
    assert done.exit_code == 1 and "is implausible" in done.stderr
    assert pd.read_csv("risks.csv")["risk.declined"].str.contains("failed its training").all()
    (in_a_plan,) = hsystem.Advisor(risk_models=["model"]).plan("GCS 8. CT: thalamic haemorrhage, 40 mL.").risks
    assert in_a_plan.probability is None and "failed its training" in in_a_plan.declined

    validation = tabular.validate("model", "other.csv", graph=graph)
    validation.save("validated")
    assert "failed its training" in validation.metrics.failures[0]
    assert "FAILED" in pooling.read_studies("validated")[0].notes[0]
    assert [failure.kind for failure in tabular.recalibrate(validation).model.card.failures] == ["leak"]

    vouched = train(with_later_columns(0), roles={"keep": names}).model
    assert not tabular.validate(vouched, "other.csv", graph=graph).metrics.failures
    assert tabular.predict(vouched, "other.csv", graph=graph)["risk.probability"].count() > 450


def test_an_absurd_slope_or_a_reversed_outcome_fails(cohort, train, risk):
    cohort["marker"] = np.random.default_rng(0).normal(cohort["gi_bleed_7d"], 1)
    train(cohort, roles={"predictors": ["marker"]}).save("model")
    cohort.to_csv("same.csv", index=False)
    cohort.assign(marker=cohort["marker"] / 100).to_csv("other.csv", index=False)
    flat, reversed_ = risk("validate model other.csv -o a"), risk("validate model same.csv --event 0 -o b")
    assert (flat.exit_code, reversed_.exit_code, risk("validate model same.csv -o c").exit_code) == (1, 1, 0)
    assert "hardly differ" in flat.stderr and "another unit" in flat.stderr and "other way round" in reversed_.stderr


@pytest.mark.parametrize(
    ("name", "finding"),
    [
        ("血肿体积", "volume_ml"),
        ("血肿体积（ml）", "volume_ml"),
        ("入院时GCS评分", "gcs"),
        ("入院收缩压(mmHg)", "sbp"),
        ("admission_gcs", "gcs"),
        ("高血压病史", "hypertension"),
        ("糖尿病史", "diabetes"),
        ("既往房颤病史", "atrial_fibrillation"),
        ("是否吸烟", "smoking"),
        ("hx_heart_failure", "heart_failure"),
        ("是否破入脑室", "ivh"),
        ("消化道出血史", "previous_gi_bleed"),
        ("手术史", None),
        ("脑出血史", "previous_ich"),
        ("高血压家族史", None),
    ],
)
def test_a_registrys_header_links_to_its_finding(graph, name, finding):
    cells = [7, 12] if finding in ("volume_ml", "gcs") else [150, 170] if finding == "sbp" else ["是", "否"]
    (column,) = tabular.check(pd.DataFrame({name: cells * 10}), graph=graph).columns
    assert (column.role, column.finding) == ("predictor", finding)


@pytest.mark.parametrize("name", ["mRS_90d", "90天mRS", "3个月mRS评分", "术后GCS", "复查血肿量", "futime"])
def test_a_registrys_later_column_is_barred(graph, name):
    (column,) = tabular.check(pd.DataFrame({name: [3, 4] * 10}), graph=graph).columns
    assert column.role.startswith("known only after")


def test_an_empty_later_column_is_left_out_as_empty_and_gets_no_warning(liver, train):
    training = train(liver.assign(mrs_outcome=None), "died")
    assert training.metrics.left_out["mrs_outcome"] == "empty"
    assert not any("mrs_outcome" in warning for warning in training.metrics.warnings)


def test_serial_numbers_are_barred_and_a_pressure_is_split(liver, train):
    random = np.random.default_rng(0)
    serials = {"影像检查流水号": random.integers(9999, size=300), "pacs": random.integers(2e9, 3e9, 300)}
    training = train(liver.assign(**serials, time=random.integers(4000, size=300)), "died")
    assert training.metrics.left_out == dict.fromkeys(serials, "an identifier") | {
        "time": "known only after the moment of prediction"
    }
    pressures = [(one.name, one.finding, one.high < 100) for one in training.model.card.inputs[-2:]]
    assert pressures == [("血压.dbp", "dbp", True), ("血压.sbp", "sbp", False)]
    assert train(liver, "died", roles={"predictors": ["血压"]}).metrics.inputs == ["血压.dbp", "血压.sbp"]


@pytest.mark.parametrize(("column", "score"), [("gcs", "ich_score"), ("albumin_g_l", "aims65"), ("inr", "meld")])
def test_a_score_with_one_input_is_not_compared(cohort, train, column, score):
    table = cohort.assign(inr=np.linspace(1, 3, len(cohort)))[[column, "gi_bleed_7d"]]
    with pytest.raises(InputError, match=r"cannot be compared, as too little of it is known\. Rows lack"):
        train(table, compare=[score])


def test_the_predictors_are_exactly_those_asked_for(whole_cohort, train, cut_down):
    table, recipe = whole_cohort[:286].assign(los=np.resize(range(9), 286)), cut_down("default", "ridge")
    asked = ["gcs", "lymphocytes", "pt_s", "temperature_c"]
    assert train(table, recipe=recipe, roles={"predictors": asked}).metrics.inputs == asked
    assert len(train(table, recipe=recipe, roles={"predictors": asked, "select": True}).metrics.inputs) < 4
    with pytest.raises(InputError, match="--predictor los is known only after"):
        train(table, roles={"predictors": [*asked, "los"]})


def test_one_bad_cell_declines_its_row_alone(cohort, train, graph):
    table = pd.concat([cohort] * 3, ignore_index=True)[:1500].astype({"gcs": object})
    table["creatinine_mg_dl"] = np.random.default_rng(0).uniform(0.5, 3, 1500)
    table.loc[7, "creatinine_mg_dl"] = 0.09999
    model = train(table).model
    table.loc[8, "gcs"] = "secret"
    for rows in (table, table[6:9]):
        declined = tabular.predict(model, rows, graph=graph)["risk.declined"]
        assert declined[7] == "creatinine_mg_dl is 0.09999, and creatinine runs from 10 to 3000 µmol/L"
        assert declined[6] == "" and declined[8].startswith("gcs: the cell is not a number")
    with pytest.raises(InputError, match=r"column surgery, row .* neither yes"):
        tabular.predict(model, table.assign(surgery=table["surgery"] + 1), graph=graph)


def test_check_lists_every_bad_cell_and_each_columns_role(cohort, risk):
    table = cohort.assign(V7=cohort.pop("albumin_g_l") / 10, 住院天数=5, copy=cohort["gi_bleed_7d"]).astype(object)
    table.loc[[5, 9], "gcs"], table.loc[6, "volume_ml"], table.loc[8, ["surgery", "V7"]] = 99, "secret", "secret"
    table.to_csv("cohort.csv", index=False)
    line = "cohort.csv --outcome gi_bleed_7d --column albumin_g_dl=V7"
    done, shown = risk(f"check {line} --json"), risk(f"check {line}")
    checked = json.loads(done.stdout)
    assert (done.exit_code, shown.exit_code) == (1, 1) and "secret" not in done.output + shown.output
    faults = {(one["column"], *one["rows"], *one["values"]) for one in checked["faults"]}
    assert faults == {("gcs", 5, 9, 99, 99), ("volume_ml", 6), ("surgery", 8), ("V7", 8)}
    assert "gcs, row 5 (99), 9 (99)" in shown.output
    columns = {one["name"]: (one["role"], one["finding"], one["unit"]) for one in checked["columns"]}
    assert columns["V7"] == ("predictor", "albumin_g_l", "g/dL") and columns["copy"][0] == "a likely leak"
    assert columns["住院天数"][0].startswith("known only after") and columns["gi_bleed_7d"][0] == "outcome"
    with pytest.raises(InputError, match="lists all 5 faults"):
        risk(f"train {line} -o model")


def test_a_column_that_was_named_in_training_needs_no_naming_again(cohort, train, graph):
    renamed = cohort.assign(V7=cohort["albumin_g_l"] / 10).drop(columns="albumin_g_l")
    model = train(renamed, roles={"columns": {"albumin_g_dl": "V7"}}).model
    expected = probabilities(train(cohort).model, cohort, graph)
    for table in (renamed, cohort):
        assert probabilities(model, table, graph) == pytest.approx(expected, abs=1e-4, nan_ok=True)
    for columns, message in (({"albumen": "V7"}, "no finding"), ({"gcs": "V8"}, "no column V8")):
        with pytest.raises(InputError, match=message):
            train(renamed, roles={"columns": columns})


@pytest.mark.parametrize("event", [">=4", "≥ 4", ">3"])
def test_a_grade_is_cut_into_an_outcome(cohort, train, graph, event):
    cohort["90天mRS"] = np.resize([0, 1, 2], len(cohort)) + 4 * cohort.pop("gi_bleed_7d")
    with pytest.raises(InputError, match='--event ">=4"'):
        train(cohort, "90天mRS")
    training = train(cohort, "90天mRS", roles={"event": event})
    assert "In 90天mRS, the event is 4, 5, 6, and not 0, 1, 2." in training.metrics.warnings
    assert tabular.validate(training.model, cohort, graph=graph).metrics.test.events == 89
    cohort.loc[7, "90天mRS"] = 9
    with pytest.raises(InputError, match="row 7: the grade is not from 0 to 6"):
        train(cohort, "90天mRS", roles={"event": event})
