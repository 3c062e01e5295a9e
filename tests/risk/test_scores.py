from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.console import Console

from hsystem.core.errors import GraphError
from hsystem.formats.brief import Brief
from hsystem.formats.report import Report
from hsystem.kg.graph import KnowledgeGraph
from hsystem.kg.sources import load_graph
from hsystem.kg.traits import Trait
from hsystem.reasoning.wording import Wording
from hsystem.risk.scores import score_row

LINES = (Path(__file__).parents[1] / "data/scores.txt").read_text("utf-8").splitlines()
MELD_22 = {"creatinine_umol_l": 176.8, "bilirubin_umol_l": 51.3, "inr": 1.5}
THALAMIC = {"ich": True, "age": 60, "site": "thalamus", "volume_ml": 5, "gcs": 10, "onset_hours": 2}


def pairs(text):
    return dict(pair.split("=") for pair in text.split())


def report(result, advisor, details=False):
    console = Console(width=200)
    with console.capture() as capture:
        console.print(Report(result, advisor.graph, details))
    return capture.get()


@pytest.mark.parametrize(("case", "wanted"), [line.split(" => ") for line in LINES if line and line[0] != "#"])
def test_score(case, wanted, decide, advisor):
    result = decide(**pairs(case))
    row = score_row({key: found.value for key, found in result.findings.items()}, advisor.graph)
    for name, figures in pairs(wanted).items():
        if figures == "-":
            assert name not in result.scores
        else:
            score, bounds = result.scores[name], [float(figure) for figure in figures.split("-")]
            assert (score.low, score.high) == (row[name].low, row[name].high) == (bounds[0], bounds[-1])
            assert bool(score.missing) == (len(bounds) > 1)


def values_of(concept, graph):
    if concept.kind == "Flag":
        return st.booleans()
    if concept.kind == "Choice":
        options = st.sampled_from([graph.terminology.concepts[option].value for option in concept.options])
        return options.map(lambda option: [option]) if Trait.MANY in concept.traits else options
    whole = Trait.WHOLE in concept.traits
    return st.integers(int(concept.least), int(concept.most)) if whole else st.floats(concept.least, concept.most)


@given(data=st.data())
def test_answers_fall_within_the_range_and_close_it(data, advisor):
    graph = advisor.graph
    for name in data.draw(st.lists(st.sampled_from(list(graph.rules.scores)), min_size=4, max_size=4)):
        row = {}
        before = score_row(row, graph, [name])[name]
        while before.missing:
            key = data.draw(st.sampled_from(before.missing))
            assert key not in row
            row[key] = data.draw(values_of(graph.terminology.concepts[key], graph))
            after = score_row(row, graph, [name])[name]
            assert before.low <= after.low <= after.high <= before.high, (name, row)
            before = after
        assert before.low == before.high


def test_a_table_row_may_hold_numpy_values_and_gaps(advisor):
    row = {"albumin_g_l": np.float32(25), "inr": np.nan, "gcs": None, "age": np.int64(70), "ward": "4B"}
    tally = score_row(row | {"altered_consciousness": np.int8(1), "sbp": 120}, advisor.graph, ["aims65"])["aims65"]
    assert (tally.low, tally.high, tally.missing) == (3, 4, ("inr",))


def test_points_are_itemised_and_add_up(decide):
    score = decide(**THALAMIC).scores["ich_score"]
    assert [(item.low, item.high, item.findings, item.missing) for item in score.items] == [
        (1, 1, ["gcs"], []),
        (0, 0, ["age"], []),
        (0, 0, ["volume_ml"], []),
        (0, 1, [], ["ivh"]),
        (0, 0, ["site"], []),
    ]
    assert (score.outcome.text, score.source.doi) == ("30-day death 13-26% in a past cohort", "10.1161/01.STR.32.4.891")


def test_a_rate_is_given_only_where_one_was_published_for_such_patients(decide):
    worst = decide(ich=True, gcs=3, age=85, volume_ml=40, ivh=True, site="brainstem", **MELD_22).scores
    assert (worst["ich_score"].outcome, worst["ich_score"].category) == (None, "nobody in the study scored 6")
    assert (worst["meld"].low, worst["meld"].shown, worst["meld"].outcome) == (22, False, None)
    liver = decide(cirrhosis=True, **MELD_22).scores
    assert (liver["meld"].outcome.low, liver["meld_na"].outcome) == (19.6, None)
    assert not liver["child_pugh"].outcome.source.verified


@pytest.mark.parametrize(("inr", "meld", "percent"), [(1.4, 10, 3.8), (3.1, 19, 20.1)])
def test_recalibrated_meld_crosses_the_papers_thresholds(inr, meld, percent, decide):
    score = decide(variceal_bleed=True, creatinine_umol_l=80, bilirubin_umol_l=17, inr=inr).scores["meld_recalibrated"]
    assert (score.low, score.outcome.low) == (meld, percent)


def test_impact_bears_on_moderate_or_severe_head_injury_only(decide):
    patient = {"age": 20, "gcs_motor": 5, "light_reflex_left": "brisk", "light_reflex_right": "brisk"}
    assert decide(contusion=True, gcs=9, **patient).scores["impact_core"].outcome.low == 7.2
    assert not decide(contusion=True, gcs=13, **patient).scores["impact_core"].shown
    assert not decide(ich=True, gcs=9, **patient).scores["impact_core"].shown


def test_a_doubted_finding_widens_the_range(advisor):
    score = advisor.plan("Cirrhosis. Possible hepatic encephalopathy. No ascites.").scores["child_pugh"]
    assert [(item.low, item.high) for item in score.items[-2:]] == [(1, 1), (1, 3)]


@pytest.mark.parametrize(
    ("case", "met"),
    [
        ("liver_stiffness_kpa=15 platelets=151", {"baveno_vi", "baveno_vii_out"}),
        ("liver_stiffness_kpa=15 platelets=150", {"baveno_vii_out"}),
        ("liver_stiffness_kpa=19.9 platelets=109", {"baveno_vii_likely"}),
        ("liver_stiffness_kpa=20 platelets=200 spleen_stiffness_kpa=40", {"baveno_vii_spleen"}),
        ("liver_stiffness_kpa=20 platelets=149", {"baveno_vii_likely"}),
        ("liver_stiffness_kpa=25", {"baveno_vii_in"}),
        ("liver_stiffness_kpa=10 platelets=200 ascites=true", set()),
    ],
)
def test_baveno(case, met, decide):
    criteria = decide(**pairs(case)).criteria
    assert {one.criterion for one in criteria if one.met} == met
    assert criteria and all(one.met is not None for one in criteria)


def test_a_criterion_that_waits_states_its_condition(decide):
    first = decide(liver_stiffness_kpa=12).criteria[0]
    assert (first.met, first.missing) == (None, ["platelets"])
    assert first.text.startswith("If platelets >150")
    assert decide(platelets=200).criteria == []


def test_tips_asks_for_what_child_pugh_lacks(decide):
    result = decide(variceal_bleed=True, sbp=120, hemoglobin_g_l=90, bilirubin_umol_l=60, albumin_g_l=30, ascites=False)
    assert {one.text for one in result.questions} == {"What is the INR?", "What is the grade of encephalopathy?"}


@pytest.mark.parametrize(("sex", "asked"), [("male", False), ("female", True), (None, True)])
def test_a_man_is_not_checked_for_pregnancy(sex, asked, decide):
    (item,) = (item for item in decide(variceal_bleed=True, sex=sex).plan if item.measure == "vasoactive_drug")
    assert any("pregnancy" in agent.checks for agent in item.agents) == asked


def test_every_shipped_score_has_a_source_and_names_its_tiers(advisor):
    for card in advisor.graph.rules.scores.values():
        assert card.source and all(row.tiered or len(row.items) == 1 for row in card.rows), card.key


def test_the_source_shown_is_that_of_the_advice_shown(decide, advisor):
    brief = Brief(decide(**THALAMIC, ivh=True, cirrhosis=True), Wording(advisor.graph, "en"))
    (citation,) = brief.sentences["acid_suppression"].main().citations
    assert (citation.source.name, citation.source.grade) == ("SCCM 2024", "cond mod")


def test_the_eight_predictors_stand_beside_the_papers_figures(decide):
    (study,) = decide(**THALAMIC, ivh=True).studies
    predictors = {predictor.finding: predictor for predictor in study.predictors}
    assert (study.measure, study.outside, study.missing, len(predictors)) == ("acid_suppression", [], [], 8)
    assert (predictors["gcs"].value, predictors["gcs"].figures) == (10, ["bled 7.9 ± 3.1, did not 9.9 ± 4.0"])
    assert predictors["ivh_level"].figures == ["unilateral 60/198 bled (30%)", "bilateral 8/94 bled (9%)"]
    assert (predictors["albumin_g_l"].value, predictors["albumin_g_l"].text) == (None, "not stated")


@pytest.mark.parametrize(("surgery", "cases"), [(None, ["yes 67/282", "no 22/226"]), (False, ["no 22/226"])])
def test_surgery_shows_both_cases_until_it_is_decided(surgery, cases, decide):
    predictor = decide(**THALAMIC, surgery=surgery).studies[0].predictors[2]
    assert [figures.partition(" bled")[0] for figures in predictor.figures] == cases


@pytest.mark.parametrize("change", ["onset_hours=25", "age=18", "avm=true", "dialysis=true", "previous_stroke=true"])
def test_a_patient_outside_the_study_is_told_so(change, decide, advisor):
    result = decide(**THALAMIC | pairs(change))
    (why,) = result.studies[0].outside
    assert f"left out patients like this one: {why}" in report(result, advisor, details=True)
    assert f"not studied: {why}" in report(result, advisor)


def test_the_report_shows_only_the_scores_that_bear_on_the_diagnosis(decide, advisor):
    result = decide(**THALAMIC, **MELD_22)
    short, full = report(result, advisor), report(result, advisor, details=True)
    assert "ICH score 1-2: 30-day death 13-26% in a past cohort [Hemphill 2001]" in short
    assert "MELD" not in full
    assert short.index("THEN") < short.index("Risk factors for GI bleeding within 7 days") < short.index("SCORES")
    assert "bled 7.9 ± 3.1" in full and "bled 7.9 ± 3.1" not in short
    assert "age 60 years (+0)" in full and "age 60 years (+0)" not in short
    assert "doi:10.1161/STROKEAHA.107.512202" in full


def test_the_report_in_chinese(advisor):
    text = report(advisor.plan("男，62岁，肝硬化，呕血2小时。血压100/60mmHg，INR 1.3。"), advisor, details=True)
    assert "Blatchford评分" in text and "血管活性药物" in text and "未附结局发生率" in text


@pytest.mark.parametrize(
    "formula", ["age.real", "open('x')", "age ** 9", "weight_of_nothing + 1", "age +", "ln(age)", "min()", "fib4"]
)
def test_a_formula_that_is_not_sound_arithmetic_does_not_load(formula, tmp_path):
    overlay = tmp_path / "local.ttl"
    overlay.write_text(f'<urn:hsystem:concept:meld> <urn:hsystem:schema:formula> "{formula}" .')
    with pytest.raises(GraphError, match="concept:meld"):
        KnowledgeGraph(source=load_graph([overlay]))


def test_the_risk_of_growth_is_bounded_at_its_peak(advisor):
    def risk(**row):
        row |= {"scan_hours": 2, "anticoagulant": False, "antiplatelet": False}
        return score_row(row, advisor.graph, ["growth_risk"])["growth_risk"]

    assert risk().high == max(risk(volume_ml=volume).high for volume in range(1, 150))


def test_the_risk_of_growth_stands_beside_the_repeat_ct(decide, advisor):
    given = {"ich": True, "site": "thalamus", "scan_hours": 2, "onset_hours": 2, "ivh": True, "previous_ich": False}
    given |= {"anticoagulant": False, "antiplatelet": False}
    (line,) = [line for line in report(decide(**given, volume_ml=16), advisor).splitlines() if "growth" in line]
    assert line.startswith("Next scan")
    assert "risk of growth 27% (BRAIN 2015), 21% (Al-Shahi Salman 2018, unverified)" in line
    assert "growth" not in report(decide(**given), advisor)
