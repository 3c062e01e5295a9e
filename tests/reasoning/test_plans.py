from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hsystem import Advisor
from hsystem.kg.conditions import Between
from hsystem.kg.signatures import Signatures

MILD = {"ich": True, "age": 60, "hypertension": True, "site": "thalamus", "volume_ml": 5, "gcs": 15, "sbp": 180}
MILD["anticoagulant"] = False
LINES = (Path(__file__).parents[1] / "data/thresholds.txt").read_text("utf-8").splitlines()
ROWS = [line for line in LINES if line and not line.startswith("#")]
ADVISED = ("recommended", "consider")
ANSWERS = {
    "age": st.integers(18, 95),
    "gcs": st.integers(3, 15),
    "sbp": st.integers(60, 260),
    "volume_ml": st.integers(1, 100),
    "site": st.sampled_from(["basal_ganglia", "thalamus", "lobar", "cerebellum", "brainstem", "ventricle"]),
    "anticoagulant": st.booleans(),
    "inr": st.sampled_from([1, 1.3, 2, 5]),
}
MENTIONED = {
    "heart_rate": st.integers(40, 120),
    "onset_hours": st.sampled_from([1, 30, 200]),
    "platelets": st.sampled_from([30, 80, 200]),
    "midline_shift_mm": st.integers(0, 12),
} | dict.fromkeys(["herniation", "hydrocephalus", "ivh", "aspirin", "asthma", "deterioration", "avm"], st.booleans())
PATIENTS = st.fixed_dictionaries(
    {"ich": st.just(True), "guideline": st.sampled_from(["aha", "eso", "cn"])},
    optional=ANSWERS | MENTIONED | {"warfarin": st.just(True)},
).filter(lambda patient: not (patient.get("warfarin") and patient.get("anticoagulant") is False))


def mild(**changes):
    """Naming a drug replaces the answer that there is none."""
    drugs = {
        "warfarin",
        "apixaban",
        "dabigatran",
        "enoxaparin",
        "heparin",
        "lmwh",
        "fondaparinux",
        "thrombin_inhibitor_iv",
    }
    return MILD | ({"anticoagulant": None} if drugs & changes.keys() else {}) | changes


def item(result, measure):
    return next(item for item in result.plan if item.measure == measure)


def row(line):
    changes, wanted = (dict(pair.split("=") for pair in side.split()) for side in line.split(" => "))
    return mild(**{key: None if value == "?" else value for key, value in changes.items()}), wanted


@pytest.mark.parametrize("line", ROWS)
def test_threshold(line, decide, statuses):
    case, wanted = row(line)
    status = statuses(decide(**case))
    assert {measure: status.get(measure, "-") for measure in wanted} == wanted


def test_advice_that_waits_on_a_finding_states_its_condition(decide):
    evacuation = item(decide(**mild(site="cerebellum", volume_ml=None)), "evacuation")
    assert evacuation.missing == ["volume_ml"]
    assert evacuation.advice[0].startswith("If clot volume ≥15 mL: Evacuate")


def test_rules_that_exclude_each_other_never_add(decide):
    weight = item(decide(**mild(sbp=None)), "antihypertensive").weight
    assert (weight.low, weight.high) == (0, 10)


def test_an_unknown_veto_is_a_thing_to_check(decide):
    labetalol = next(agent for agent in item(decide(**mild()), "antihypertensive").agents if agent.agent == "labetalol")
    assert labetalol.status == "consider"
    assert "asthma" in labetalol.checks


@pytest.mark.parametrize(("weight", "total"), [(70, "1750-3500 IU"), (140, "2500-5000 IU")])
def test_the_total_dose_follows_the_weight_up_to_its_cap(weight, total, decide):
    reversal = item(decide(**mild(warfarin=True, inr=3, weight_kg=weight)), "reversal")
    assert total in next(agent.dose for agent in reversal.agents if agent.agent == "pcc")


def test_an_unverified_dose_is_never_shown(tmp_path):
    (overlay := tmp_path / "doubted.ttl").write_text(
        "<urn:hsystem:statement:R10> <urn:hsystem:schema:verified> false ."
    )
    result = Advisor("eso", ontology=[overlay]).plan("CT: thalamic haemorrhage.", findings={"apixaban": True})
    andexanet = next(agent for agent in item(result, "reversal").agents if agent.agent == "andexanet")
    assert andexanet.dose is None
    assert not all(reason.source.verified for reason in andexanet.reasons)
    assert "400 mg" not in result.model_dump_json()


def test_what_comes_first_is_said_first(decide):
    result = decide(**mild(warfarin=True, herniation=True, volume_ml=60, gcs=6))
    assert item(result, "evacuation").advice[0] == "Reverse anticoagulation before operating"
    assert item(result, "antihypertensive").advice[0].startswith("Treat intracranial pressure first")


def test_what_was_given_is_shown_as_done(decide):
    assert item(decide(**mild(midline_shift=True, given="mannitol")), "osmotherapy").done


def test_reversal_is_not_done_while_an_agent_is_owed(decide):
    done = [
        item(decide(**mild(warfarin=True, inr=inr, given=given)), "reversal").done
        for inr, given in ((3, "vitamin_k"), (3, "vitamin_k,pcc"), (1.2, "pcc"), (1.2, "vitamin_k,pcc"))
    ]
    assert done == [False, False, False, True]


def test_another_guidelines_row_is_marked_as_borrowed(decide):
    result = decide(**mild(gcs=7))
    assert item(result, "intubation").reasons[0].source.borrowed
    assert not item(result, "icp_monitor").reasons[0].source.borrowed


def test_an_item_says_when_another_profile_would_decide_otherwise(decide):
    assert item(decide(**mild(volume_ml=25)), "evacuation").elsewhere == {"cn": "consider"}


@pytest.mark.parametrize(
    ("changes", "measure", "text"),
    [
        ({"volume_ml": 25}, "evacuation", "With clot volume ≥30 mL, it would be considered"),
        ({"volume_ml": 25, "gcs": 13}, "evacuation", "With GCS ≤12, it would be considered"),
        ({"site": "cerebellum", "volume_ml": 16}, "evacuation", "With clot volume <15 mL, it would be not indicated"),
        ({"sbp": 140}, "antihypertensive", "With systolic pressure ≥150 mmHg, it would be recommended"),
    ],
)
def test_the_nearest_change_that_would_flip_a_decision(changes, measure, text, decide):
    assert item(decide(**mild(**changes)), measure).flip.text == text


def test_similarity_orders_causes_that_no_rule_tells_apart_and_feeds_imaging(decide):
    lobar = mild(site="lobar", age=72, hypertension=False, cancer=True)
    leaders = [
        decide(**lobar | extra).diagnosis.likely_cause
        for extra in (
            {"dementia": True, "sah": True},
            {"metastatic_cancer": True, "brain_edema": True, "seizure": True},
        )
    ]
    assert leaders == ["amyloid", "tumour"]
    result = decide(
        **mild(site="cerebellum", age=75, hypertension=False, sbp=140, sudden_headache=True, seizure=True, sah=True)
    )
    assert (result.diagnosis.likely_cause, result.diagnosis.causes[0].cause) == ("undetermined", "vascular_lesion")
    assert item(result, "vascular_imaging").status == "consider"


def holding(result):
    holders = [holder for planned in result.plan for holder in (planned, *planned.agents)]
    return {reason.rule for holder in holders for reason in holder.reasons if reason.condition is None}


def test_every_rule_fires_in_the_table_and_turns_at_its_own_thresholds(decide, graphs):
    """The table gives each rule a case. Each bound on a number is then tried from both sides, in such a case."""
    cases = [row(line)[0] for line in ROWS] + [mild()]
    fired = [holding(decide(**case)) for case in cases]
    rules = {
        r.name: r
        for g in graphs.values()
        for m in g.rules.measures
        for own in (m.rules, *m.agents.values())
        for r in own
    }
    assert sorted(rules.keys() - set().union(*fired)) == []
    unturned = set()
    for name, rule in rules.items():
        for test in (part for part in rule.when.parts if isinstance(part, Between)):
            step, given = 1 if test.whole else 0.01, {"child_pugh": "child_pugh_points"}.get(test.key, test.key)
            for inside, outside in ((test.low, test.low - step), (test.high, test.high + step)):
                sides = (
                    [name in holding(decide(**case | {given: value})) for value in (inside, outside)]
                    for case, names in zip(cases, fired, strict=True)
                    if name in names
                )
                if test.possible[0] <= outside <= test.possible[1] and [True, False] not in sides:
                    unturned.add((name, test.key, inside))
    assert not unturned


def test_little_is_asked(decide):
    assert [question.finding for question in decide(ich=True).questions][:2] == ["gcs", "sbp"]
    assert decide(**mild()).questions == []
    assert [question.finding for question in decide(**mild(warfarin=True)).questions] == ["inr"]


@pytest.mark.parametrize(
    ("changes", "icd10", "cause"),
    [
        ({}, "I61.0", "hypertensive"),
        ({"site": "lobar", "age": 80}, "I61.1", "amyloid"),
        ({"site": "brainstem", "cavernoma": True}, "I61.3", "vascular_lesion"),
        ({"site": "cerebellum", "warfarin": True}, "I61.4", "coagulopathy"),
        ({"site": "thalamus,lobar", "brain_tumor": True}, "I61.6", "tumour"),
        ({"site": None}, "I61.9", "undetermined"),
    ],
)
def test_diagnosis(changes, icd10, cause, decide):
    diagnosis = decide(**mild(**changes)).diagnosis
    assert (diagnosis.icd10, diagnosis.likely_cause) == (icd10, cause)


@pytest.mark.parametrize(
    ("changes", "low", "high", "missing"),
    [
        ({"ivh": False}, 0, 0, []),
        ({"gcs": 12}, 1, 2, ["ivh"]),
        ({"gcs": 4, "age": 80, "volume_ml": 30, "ivh": True, "site": "cerebellum"}, 6, 6, []),
        ({"gcs": None, "consciousness": "coma", "ivh": False}, 0, 2, ["gcs"]),
    ],
)
def test_ich_score(changes, low, high, missing, decide):
    score = decide(**mild(**changes)).scores["ich_score"]
    assert (score.low, score.high, score.missing) == (low, high, missing)


@settings(max_examples=300)
@given(patient=PATIENTS, answers=st.fixed_dictionaries(ANSWERS))
def test_answers_fall_within_the_bounds_and_withdraw_no_advice(patient, answers, decide):
    before = decide(**patient)
    asked = {question.finding: answers[question.finding] for question in before.questions}
    after = {item.measure: item for item in decide(**asked | patient).plan}
    for earlier in before.plan:
        later = after[earlier.measure]
        assert not (earlier.status in ADVISED and later.status == "not_indicated"), earlier.measure
        assert not (earlier.status == "not_indicated" and later.status in ADVISED), earlier.measure


@settings(max_examples=200)
@given(patient=PATIENTS)
def test_every_plan_keeps_the_contract(patient, decide):
    for planned in decide(**patient).plan:
        if planned.status != "not_indicated":
            assert planned.advice
            assert all(reason.source.citation for reason in planned.reasons)
        if planned.status == "needs_information":
            assert planned.missing
        assert len({agent.agent for agent in planned.agents}) == len(planned.agents)
        if planned.status not in ADVISED:
            assert not any(agent.status in ADVISED for agent in planned.agents)


@settings(max_examples=100)
@given(patient=PATIENTS)
def test_no_advice_waits_on_a_condition_that_cannot_hold(patient, decide):
    for planned in decide(**patient | {"volume_ml": None}).plan:
        assert not any("≥30 mL and clot volume ≤20" in line for line in planned.advice)


@given(patient=PATIENTS, other=PATIENTS)
def test_a_plan_owes_nothing_to_the_patients_before_it(patient, other, decide):
    for planned in decide(**other).plan + decide(**patient).plan:
        planned.advice.clear()
        planned.reasons.clear()
    remembered = decide(**patient)
    with patch.object(Signatures, "sign", lambda *_: None):  # With no signature, no memo is used.
        assert decide(**patient) == remembered
    assert all(planned.advice for planned in remembered.plan if planned.status in ADVISED)


@pytest.mark.parametrize(
    ("changes", "first"),
    [
        ({"platelets": 11}, "Raise platelets"),
        ({"inr": 2}, "Correct the clotting"),
        ({"hemophilia": True}, "Correct the clotting"),
        ({"thrombolytic": True}, "Reverse the thrombolytic"),
        ({"sbp": 78}, "Restore the circulation"),
        ({"herniation": True}, "Herniation cannot wait"),
    ],
)
def test_advice_to_operate_opens_with_what_cannot_wait(changes, first, decide):
    assert item(decide(**mild(volume_ml=40, gcs=10, **changes)), "evacuation").advice[0].startswith(first)


@pytest.mark.parametrize(
    ("changes", "earlier", "later"),
    [
        ({"gcs": 7, "glucose_mmol_l": 1.9}, "glucose_control", "intubation"),
        ({"seizure": True}, "antiseizure", "antihypertensive"),
        ({"platelets": 11, "volume_ml": 40}, "platelet_transfusion", "evacuation"),
        ({"sbp": 78}, "circulatory_support", "antihypertensive"),
        ({"herniation": True, "gcs": 5}, "osmotherapy", "head_elevation"),
        ({"melena": True, "hemoglobin_g_l": 66}, "iv_access", "acid_suppression"),
    ],
)
def test_what_is_urgent_and_in_which_order(changes, earlier, later, decide):
    urgent = [planned.measure for planned in decide(**mild(**changes)).plan if planned.urgent]
    assert urgent.index(earlier) < urgent.index(later)


@pytest.mark.parametrize(
    ("changes", "measure", "words"),
    [
        ({"warfarin": True, "mechanical_valve": True}, "reversal", "despite the valve"),
        ({"dabigatran": True, "creatinine_umol_l": 380}, "reversal", "dialysis"),
        ({"aspirin": True, "ischemic_heart_disease": True}, "monitoring", "cardiology"),
        ({"herniation": True, "gcs": 5}, "intubation", "Hyperventilate briefly"),
        ({"sbp": 78}, "antihypertensive", "Withhold every antihypertensive"),
        ({"gcs": 7, "glucose_mmol_l": 1.9}, "full_care", "score again"),
        ({"gcs": 4}, "full_care", "Defer the prognosis"),
    ],
)
def test_a_plan_speaks_to_the_hard_part_of_the_case(changes, measure, words, decide):
    assert words in " ".join(item(decide(**mild(**changes)), measure).advice)
    assert words not in " ".join(item(decide(**mild()), measure).advice)


def test_a_primary_ventricular_bleed_is_named_once_and_gets_no_lytic_before_angiography(decide):
    result = decide(**mild(site="ventricle", ivh=True, hydrocephalus=True, gcs=11))
    assert "with hydrocephalus" in result.diagnosis.text
    (lytic,) = (line for line in item(result, "evd").advice if "thrombolytic" in line)
    assert "once angiography" in lytic


def test_an_adults_age_is_no_ground_for_hypotension(decide):
    assert [alert.findings for alert in decide(**mild(sbp=78)).alerts] == [["sbp"]]


def test_the_gi_bleeding_rates_are_no_argument_against_surgery(decide):
    assert "no reason to withhold surgery" in decide(**mild()).studies[0].summary


def test_a_rate_of_all_or_none_is_never_a_verdict(decide):
    scores = decide(**mild(age=89, gcs=4, nihss=28, site="lobar", volume_ml=90, ivh=True, apixaban=True)).scores
    for key, rate in ("ich_score", "100%"), ("max_ich", " 0%"), ("func", " 0%"):
        assert scores[key].outcome.text.endswith(f"{rate} in a past cohort, which is no certainty for this patient")


def test_a_raised_inr_with_no_drug_history_asks_for_it_and_gives_the_doses_meanwhile(decide):
    result = decide(**mild(inr=3.1, anticoagulant=None))
    assert [question.finding for question in result.questions] == ["anticoagulant"]
    assert "25-50 IU/kg" in next(agent.dose for agent in item(result, "reversal").agents if agent.agent == "pcc")
    assert [agent.agent for agent in item(decide(**mild(inr=3.1)), "reversal").agents] == ["vitamin_k", "plasma"]
