"""Patients for whom the usual advice is wrong: what the plan must say to each, and what it must not."""

import pytest

from hsystem import Advisor
from hsystem.formats.outline import Outline
from hsystem.reasoning.wording import Wording

MILD = {"ich": True, "age": 60, "hypertension": True, "site": "thalamus", "volume_ml": 5, "gcs": 15, "sbp": 180}
HERNIATING = {"gcs": 5, "volume_ml": 70, "herniation": True}
CASES = [
    ({"warfarin": True, "inr": 3, "heparin_thrombocytopenia": True}, "reversal", "10-15 mL/kg", "IU/kg"),
    ({"apixaban": True, "heparin_thrombocytopenia": True}, "reversal", "holds no heparin", "mL/kg"),
    ({"warfarin": True}, "reversal", "Do not wait for the INR", "mL/kg"),
    ({"warfarin": True, "inr": 3, "age": 6, "weight_kg": 20}, "reversal", "No adult dose", "10 mg"),
    ({"fondaparinux": True}, "reversal", "20 IU/kg", "charcoal"),
    ({"lmwh": True}, "reversal", "anti-Xa units", "enoxaparin"),
    ({"thrombin_inhibitor_iv": True}, "reversal", "50 IU/kg", "charcoal"),
    ({"clopidogrel": True, "platelets": 60}, "platelet_transfusion", "Keep platelets at 100", "aspirin"),
    ({"aspirin": True, "ticagrelor": True}, "monitoring", "Stop every antiplatelet", "Stop aspirin"),
    ({"immune_thrombocytopenia": True, "platelets": 8}, "corticosteroids", "For the immune", "Give no"),
    ({"brain_metastasis": True, "brain_edema": True}, "corticosteroids", "4-8 mg", "Give no"),
    ({"brain_metastasis": True}, "mri", "with contrast", "if CTA is negative"),
    ({"leg_thrombosis": True}, "vte_prophylaxis", "only for legs with no thrombosis", "from today"),
    ({"anticoagulant": False, "heparin_thrombocytopenia": True}, "vte_prophylaxis", "compression", "heparin"),
    ({"anticoagulant": False, "melena": True}, "vte_prophylaxis", "compression", "heparin"),
    ({"site": "lobar", "allergies": "iodinated_contrast"}, "vascular_imaging", "use MRA instead", "before operating"),
    ({"stimulant_use": True}, "antihypertensive", "5 mg/h", "20-80 mg"),
    ({"variceal_bleed": True, "sbp": 185}, "vasoactive_drug", "50 µg", "2 mg IV"),
    (
        {"status_epilepticus": True, "given": "lorazepam", "weight_kg": 80},
        "antiseizure",
        "4500 mg; dosing",
        "0.1 mg/kg",
    ),
    (HERNIATING | {"given": "mannitol"}, "osmotherapy", "treat again", "Stop"),
    (HERNIATING | {"sodium_mmol_l": 162}, "osmotherapy", "Stop osmotherapy", "g/kg"),
    (HERNIATING | {"warfarin": True, "inr": 1.1, "given": "pcc,vitamin_k"}, "evacuation", "at once", "Reverse"),
    ({"guideline": "cn", "avm": True, "midline_shift_mm": 8}, "evacuation", "Discuss", "Evacuate urgently"),
    (HERNIATING | {"guideline": "cn", "brainstem_reflexes_absent": True}, "evacuation", "Defer surgery", "Evacuate"),
    ({"guideline": "eso", "volume_ml": 55}, "antihypertensive", "Lower cautiously", "mild or moderate"),
    ({"guideline": "eso", "sbp": 240}, "antihypertensive", "Lower cautiously", "mild or moderate"),
    ({"guideline": "eso", "warfarin": True, "inr": 3}, "reversal", "30-50 IU/kg", "rather than plasma"),
    ({"onset_hours": 5}, "antihypertensive", "avoid swings", "within 2 h"),
]


def item(result, measure):
    return next(item for item in result.plan if item.measure == measure)


@pytest.mark.parametrize(("changes", "measure", "said", "unsaid"), CASES)
def test_what_a_short_report_says(changes, measure, said, unsaid, decide, graphs):
    result = decide(**MILD | changes)
    planned, outline = item(result, measure), Outline(result, Wording(graphs[result.guideline], "en"))
    words = " ".join([*planned.advice, *(offer.directions for offer in outline.offers(planned))])
    assert said in words
    assert unsaid not in words


@pytest.mark.parametrize(
    ("changes", "measure"),
    [
        (HERNIATING | {"given": "mannitol"}, "osmotherapy"),
        (HERNIATING | {"given": "evacuation"}, "evacuation"),
        ({"status_epilepticus": True, "given": "lorazepam,levetiracetam"}, "antiseizure"),
        ({"age": 30, "eclampsia": True, "given": "levetiracetam"}, "antiseizure"),
        ({"given": "evd", "drain_blocked": True}, "evd"),
        ({"warfarin": True, "inr": 3, "given": "plasma"}, "reversal"),
    ],
)
def test_a_treatment_that_has_not_held_is_not_shown_as_done(changes, measure, decide):
    planned = item(decide(**MILD | changes), measure)
    assert (planned.status, planned.urgent, planned.done) == ("recommended", True, False)


@pytest.mark.parametrize(
    ("changes", "measure"),
    [({"apixaban": True}, "coagulation_tests"), ({"site": "lobar", "volume_ml": 45, "gcs": 11}, "vascular_imaging")],
)
def test_a_test_is_urgent_when_treatment_turns_on_it(changes, measure, decide):
    assert item(decide(**MILD | changes), measure).urgent
    assert not item(decide(**MILD | {"site": "lobar", "anticoagulant": False}), measure).urgent


def test_a_gcs_under_paralysis_is_no_deterioration_and_feeds_no_score(decide):
    paralysed = MILD | {"gcs": 3, "gcs_fall": 6, "sedated": True, "volume_ml": 55}
    result = decide(**paralysed)
    assert [alert.alert for alert in result.alerts] == ["sedated_gcs"]
    assert "gcs" in result.scores["ich_score"].missing
    assert "deterioration" in [alert.alert for alert in decide(**paralysed | {"sedated": False}).alerts]


def test_a_small_clot_with_slight_mass_effect_has_its_pressure_treated_first(decide):
    result = decide(**MILD | {"volume_ml": 14, "gcs": 14, "consciousness": "somnolent", "mass_effect": True})
    drugs = [item for item in result.plan if item.group == "drugs" and item.status in ("recommended", "consider")]
    assert [item.measure for item in drugs if item.urgent] == ["antihypertensive"]


def test_an_estimated_volume_decides_says_how_and_is_still_asked_for(decide):
    result = decide(**MILD | {"volume_ml": None, "diameter_cm": 6, "anticoagulant": False})
    (reason,) = (reason for reason in item(result, "evacuation").reasons if reason.weight)
    assert "diameter_cm" in reason.findings
    assert any("A×B×C/2" in convention for convention in reason.conventions)
    assert [question.finding for question in result.questions] == ["volume_ml"]
    assert "volume_ml" in result.scores["ich_score"].missing


def test_a_guideline_for_ich_lends_no_grade_to_another_patient(decide):
    sources = [
        item(decide(**MILD | {"warfarin": True} | changes), "reversal").reasons[0]
        for changes in ({}, {"ich": False, "subdural": True})
    ]
    assert [(one.source.grade, bool(one.conventions)) for one in sources] == [("1 C-LD", False), ("none", True)]


@pytest.mark.parametrize(
    "name",
    [
        "acid_when_bleeding",
        "lower_pressure_late",
        "evacuate_where_europe_is_silent",
        "restart_for_the_heart",
        "score_again",
        "surgery_after_stroke_lysis",
        "icu_for_life_support",
        "pressure_in_thrombosis",
        "saline",
        "flat_in_hypotension",
    ],
)
def test_advice_that_no_ich_guideline_gives_is_a_marked_convention_with_no_grade(name, graphs):
    rules = (rule for m in graphs["eso"].rules.measures for own in (m.rules, *m.agents.values()) for rule in own)
    rule = next(rule for rule in rules if rule.name == name)
    assert (rule.source.grade, bool(rule.convention)) == ("none", True)


def test_every_convention_has_words_of_its_own(graphs):
    rules = [r for g in graphs.values() for m in g.rules.measures for own in (m.rules, *m.agents.values()) for r in own]
    assert [rule.name for rule in rules if rule.text["en"] == "A convention of ours"] == []


def test_only_contraindications_are_listed_as_things_to_check(decide):
    (pcc,) = item(decide(**MILD | {"apixaban": True}), "reversal").agents
    assert pcc.checks == ["heparin_thrombocytopenia", "dic"]


def test_a_condition_is_given_without_the_parts_that_add_nothing(decide):
    craniectomy = item(decide(ich=True, site="lobar", anisocoria=True), "craniectomy")
    assert craniectomy.advice[0].startswith("If clot volume ≥20 mL and GCS ≤8: ")


def test_the_first_choice_still_leads_when_the_measure_is_only_considered(decide):
    pressure = item(decide(**MILD | HERNIATING), "antihypertensive")
    assert (pressure.status, pressure.agents[0].agent) == ("consider", "nicardipine")


def test_an_overlay_can_put_pregnancy_out_of_scope_again(advisor, tmp_path):
    (overlay := tmp_path / "refer.ttl").write_text(
        "<urn:hsystem:rule:scope_pregnancy> <urn:hsystem:schema:disabled> false ."
    )
    note = "30F, 34 weeks pregnant. CT: left thalamic haemorrhage."
    assert [one.plan(note).scope for one in (advisor, Advisor(ontology=[overlay]))] == ["ich", "other"]


SCAN = " CT: left putaminal haemorrhage, 12 mL."


@pytest.mark.parametrize(
    ("note", "measure", "status"),
    [
        ("28F G2P1 at 34+2, one seizure. BP 170/112. GCS 13.", "antiseizure/magnesium_sulfate", "recommended"),
        ("31F, 6 days after a caesarean, had a fit. BP 176/110.", "antiseizure/magnesium_sulfate", "recommended"),
        ("女，52岁，孕3产2。抽搐1次。BP 180/100mmHg。", "antiseizure/magnesium_sulfate", None),
        ("45M ate rat poison 3 weeks ago. No medication. INR 1.8.", "reversal/vitamin_k", "recommended"),
        ("66M, EF 25%. BP 190/100. GCS 15.", "antihypertensive/labetalol", "avoid"),
        ("66M, coughing pink frothy sputum. BP 190/100. GCS 15.", "antihypertensive/esmolol", "avoid"),
        ("男，60岁。GCS 15分，指糖2.1。", "glucose_control/dextrose", "recommended"),
        ("66M on warfarin. Fingerstick INR 1.5.", "reversal/pcc", "consider"),
        ("80F, GCS 6. She has said she would not want a breathing tube.", "intubation", "avoid"),
        ("80F, GCS 6. She has no breathing tube yet.", "intubation", "recommended"),
        ("70M, found pulseless. CPR in progress, no ROSC.", "cpr", "recommended"),
        ("70M arrived with CPR in progress; ROSC at 10:20. Now BP 150/90, GCS 3.", "cpr", "not_indicated"),
        ("60M, GCS 15, habitual snoring.", "airway_clearance", "not_indicated"),
        ("60M, GCS 11, copious secretions.", "airway_clearance", "recommended"),
    ],
)
def test_a_state_is_known_by_its_description(note, measure, status, advisor, statuses):
    assert statuses(advisor.plan(note + SCAN)).get(measure) == status
