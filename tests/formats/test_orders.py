"""Decisions and orders, from findings given outright."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hsystem import Document
from hsystem.core.errors import GraphError
from hsystem.findings.corrections import parse_corrections
from hsystem.findings.state import findings_given
from hsystem.formats.brief import Brief
from hsystem.formats.citing import BriefWording
from hsystem.formats.orders import OrderSheet
from hsystem.kg.conditions import Is, Not
from hsystem.kg.graph import KnowledgeGraph
from hsystem.kg.sources import PREFIXES, load_graph
from hsystem.reasoning.reasoner import reason

BLEED = {"ich": True, "age": 60, "site": "basal_ganglia", "side": "left", "volume_ml": 12, "gcs": 14, "sbp": 190}
HERNIATING = {"volume_ml": 60, "gcs": 6, "herniation": True}
CEREBELLAR = {"site": "cerebellum", "gcs": 15}
WARFARIN = {"warfarin": True, "inr": 3}
ECLAMPSIA = {"age": 30, "pregnancy": True, "seizure": True, "sbp": 170}


def planned(graph, lang="en", **findings):
    stated = {key: value for key, value in (BLEED | findings).items() if value is not None}
    return reason(findings_given(parse_corrections(stated, graph), graph), graph, lang)


def decisions(graph, lang="en", **findings):
    brief = Brief(planned(graph, lang, **findings), BriefWording(graph, lang))
    return {decision.key: decision.saying.text for decision in brief.decisions}


def orders(graph, lang="en", **findings):
    return OrderSheet(planned(graph, lang, **findings), graph)


def drugs(sheet, measure):
    return [order.drug for order in sheet.orders if order.measure == measure and order.drug]


@pytest.fixture(scope="module")
def hospital(tmp_path_factory):
    def hospital(turtle, profile="aha"):
        path = tmp_path_factory.mktemp("overlay") / "hospital.ttl"
        path.write_text("".join(f"@prefix {name}: <{iri}> .\n" for name, iri in PREFIXES.items()) + turtle, "utf-8")
        return KnowledgeGraph(profile, load_graph([path]))

    return hospital


@pytest.fixture(scope="module")
def small_hospital(hospital):
    return hospital(
        "hs:hospital hs:neurosurgery false ; hs:lacks c:pcc, c:hypertonic_saline, c:lorazepam, c:cryoprecipitate ;"
        " hs:prefers c:urapidil, c:levetiracetam ."
    )


@pytest.mark.parametrize(
    ("profile", "lang", "findings", "key", "words"),
    [
        ("aha", "en", {}, "surgery", "No evacuation: medical care"),
        (
            "aha",
            "en",
            {"volume_ml": None, "gcs": 11},
            "surgery",
            "Clot evacuation is undecided: it may be needed if clot volume",
        ),
        ("aha", "en", HERNIATING | WARFARIN, "surgery", "Immediate open evacuation of the left basal ganglia clot"),
        ("aha", "en", HERNIATING | WARFARIN, "surgery", "reverse anticoagulation first"),
        ("aha", "en", {"volume_ml": 35, "gcs": 11}, "surgery", "Consider minimally invasive evacuation of the left"),
        ("cn", "zh", {"site": "cerebellum", "volume_ml": 20, "hydrocephalus": True}, "surgery", "左侧小脑血肿清除术"),
        ("cn", "en", {"volume_ml": 45, "gcs": 10, "onset_hours": 2}, "surgery", "clot, 6-24 h from onset"),
        ("cn", "en", {"volume_ml": 45, "gcs": 10, "deterioration": True}, "surgery", "clot, without delay"),
        ("aha", "en", {"volume_ml": 45, "gcs": 10, "deterioration": True}, "surgery", "clot, without delay"),
        ("cn", "en", CEREBELLAR, "surgery", "Evacuate the left cerebellar clot if it compresses"),
        ("cn", "en", CEREBELLAR | {"volume_ml": 8, "brainstem_compression": True}, "surgery", "Consider evacuation"),
        ("aha", "en", HERNIATING | {"operation_refused": True}, "surgery", "No operation: it was refused"),
        ("aha", "en", HERNIATING, "airway", "Intubate now"),
        ("aha", "en", {"gcs": None}, "airway", "intubate at 8 or less"),
        ("aha", "en", {}, "pressure", "Systolic to 130-139 mmHg, with nicardipine 5 mg/h"),
        ("aha", "en", HERNIATING, "pressure", "with nicardipine 5 mg/h, after treating ICP"),
        ("cn", "zh", {}, "pressure", "收缩压降至140 mmHg，不低于130"),
        ("aha", "en", WARFARIN | {"weight_kg": 70}, "reversal", "Stop warfarin; PCC 1750 IU and vitamin K 10 mg now"),
        ("aha", "en", {"aspirin": True, "ticagrelor": True}, "reversal", "stop aspirin, ticagrelor"),
        ("cn", "zh", HERNIATING, "brain_pressure", "20%甘露醇 250 mL脱水降颅压"),
        ("aha", "en", {}, "admission", "A stroke unit"),
        ("aha", "en", HERNIATING | {"comfort_care": True}, "admission", "the goal is comfort"),
        ("aha", "en", {"site": "lobar", "contrast_allergy": True}, "scan", "MRA, for the contrast allergy"),
        ("aha", "en", {"onset_hours": 3}, "scan", "CT about 6 h and 24 h after onset"),
    ],
)
def test_a_decision(profile, lang, findings, key, words, graphs):
    assert words in decisions(graphs[profile], lang, **findings)[key]


@pytest.mark.parametrize(
    ("profile", "findings", "words"),
    [
        ("aha", {"inr": 3.9, "weight_kg": 80}, "PCC 2000 IU (25 IU/kg × 80 kg)"),
        ("aha", {"inr": 4, "weight_kg": 80}, "PCC 2800 IU"),
        ("aha", {"inr": 6, "weight_kg": 80}, "PCC 2800 IU"),
        ("aha", {"inr": 6.1, "weight_kg": 130}, "PCC 5000 IU"),
        ("aha", {"inr": 1.6, "weight_kg": 80}, "PCC 800 IU"),
        ("aha", {"weight_kg": 80}, "PCC 1500 IU IV once, without waiting for the INR"),
        ("eso", {"inr": 3, "weight_kg": 80}, "PCC 2400 IU"),
        ("cn", {"inr": 1.6, "weight_kg": 80}, "PCC 2000 IU"),
        ("aha", {"inr": 3}, "PCC 25 IU/kg (at most 2500 IU)"),
        ("aha", {"inr": 3, "weight_kg": 7}, "PCC 25 IU/kg"),
        ("aha", {"inr": 3, "weight_kg": 80, "heparin_thrombocytopenia": True}, "Plasma 1200 mL"),
    ],
)
def test_reversal_is_dosed_for_this_weight_and_inr(profile, findings, words, graphs):
    text = orders(graphs[profile], warfarin=True, **findings).text()
    assert words in text
    assert ("Weigh the patient" in text) == (words.startswith("PCC 25 IU/kg"))


def test_an_open_operation_is_not_cited_to_the_advice_for_a_minimally_invasive_one(graphs):
    (order,) = [one for one in orders(graphs["aha"], **HERNIATING).orders if "open evacuation" in one.text]
    grades = {citation.source.grade for citation in order.citations}
    assert "2b C-LD" in grades and "2a B-R" not in grades


def test_chinese_orders_come_in_two_lists_with_dilution_rate_and_limits(graphs):
    text = orders(graphs["cn"], "zh", **HERNIATING).text()
    once, standing = text.split("临时医嘱")[1].split("长期医嘱")
    assert "20%甘露醇 250 mL 加压快速静滴 st" in once
    for words in "20%甘露醇 125 mL", "q8h", "0.2 mg/mL", "25 mL/h", "须先降颅压", "停药：收缩压<130 mmHg", "报告医师":
        assert words in standing


def test_a_drug_that_is_running_is_continued_and_gets_no_second(graphs):
    sheet = orders(graphs["aha"], given=["urapidil"])
    assert drugs(sheet, "antihypertensive") == ["urapidil"]
    assert "Continue, from the present dose: urapidil" in sheet.text()


def test_an_inr_that_stays_high_after_reversal_is_followed_up(graphs):
    reversed_once = WARFARIN | {"given": ["pcc", "vitamin_k", "plasma"]}
    assert "repeat the INR now" in decisions(graphs["aha"], **reversed_once)["reversal"]
    sheet = orders(graphs["aha"], **reversed_once)
    assert "repeat the INR now" in sheet.text() and drugs(sheet, "reversal") == []


@pytest.mark.parametrize("profile", ["aha", "cn"])
@pytest.mark.parametrize(
    ("findings", "words"),
    [
        ({"inr": 2.5}, "PCC 1750 IU and vitamin K 10 mg now for the high INR"),
        ({"inr": 5, "anticoagulant": False}, "PCC 2450 IU and vitamin K 10 mg now for the high INR"),
        ({"inr": 8, "rodenticide": True}, "PCC 3500 IU and vitamin K 10 mg now for the high INR"),
        ({"inr": 1.7}, "Correct the clotting now with vitamin K 10 mg"),
        ({"inr": 3, "rodenticide": True, "given": ["pcc", "vitamin_k"]}, "give vitamin K again"),
        ({"inr": 1.1, "rodenticide": True, "anticoagulant": False, "given": ["vitamin_k"]}, "weeks or months"),
        ({"rodenticide": True}, "weeks or months"),
        ({"dabigatran": True, "allergies": ["idarucizumab"]}, "Stop dabigatran; PCC 3500 IU now"),
        ({"thrombolytic": True}, "cryoprecipitate 10 US units"),
    ],
)
def test_the_decision_on_reversal(profile, findings, words, graphs):
    assert words in decisions(graphs[profile], weight_kg=70, **findings)["reversal"]


@pytest.mark.parametrize(
    ("profile", "lang", "findings", "words"),
    [
        ("aha", "en", {"inr": 1.7}, "Vitamin K 10 mg slowly IV"),
        ("aha", "en", {"inr": 8, "rodenticide": True}, "agree repeated vitamin K"),
        ("aha", "en", {"apixaban": True, "dic": True}, "bars it in DIC"),
        ("cn", "en", {"fondaparinux": True}, "if fondaparinux was at a treatment dose"),
        ("cn", "zh", WARFARIN, "不超过8.4 mL/min"),
        ("aha", "en", {"aortic_stenosis": True}, "at most 300 mg in all"),
        ("cn", "zh", {"aortic_stenosis": True}, "总量不超过300 mg"),
        ("cn", "zh", HERNIATING, "颅内活动性出血（开颅手术时除外）列为禁忌"),
        ("cn", "zh", HERNIATING, "颅高压为禁忌"),
        ("aha", "en", ECLAMPSIA, "Magnesium sulfate 4 g diluted, IV over 15 min"),
        ("cn", "zh", ECLAMPSIA, "硫酸镁 1 g/h"),
        ("aha", "en", ECLAMPSIA | {"given": ["magnesium_sulfate"]}, "present dose: magnesium sulfate 1 g/h"),
    ],
)
def test_an_order_carries_its_limits(profile, lang, findings, words, graphs):
    assert words in orders(graphs[profile], lang, **findings).text()


def test_magnesium_has_no_fixed_rate_when_the_kidneys_fail(graphs):
    text = orders(graphs["aha"], **ECLAMPSIA, renal_failure=True).text()
    assert "Magnesium sulfate 4 g" in text and "serum magnesium" in text and "1 g/h" not in text


@pytest.mark.parametrize(
    ("profile", "given", "drug"),
    [("aha", [], "lorazepam"), ("cn", [], "diazepam"), ("aha", ["diazepam"], "levetiracetam")],
)
def test_status_despite_magnesium_gets_the_next_drug_and_no_second_load(profile, given, drug, graphs):
    patient = ECLAMPSIA | {"status_epilepticus": True, "given": ["magnesium_sulfate", *given]}
    assert drugs(orders(graphs[profile], **patient), "antiseizure") == [drug]
    assert "go on with magnesium" in decisions(graphs[profile], **patient)["seizures"]


def test_advice_against_a_treatment_does_not_borrow_the_grade_of_the_advice_for_it(graphs):
    brainstem = {item.measure: item for item in planned(graphs["aha"], site="brainstem", gcs=5).plan}["evacuation"]
    assert [one.source.grade for one in brainstem.reasons if one.rule == "brainstem_is_medical"] == ["text"]
    plan = {item.measure: item for item in planned(graphs["aha"], **ECLAMPSIA, status_epilepticus=True).plan}
    reasons = [one for agent in plan["antiseizure"].agents for one in agent.reasons]
    assert {one.source.grade for one in reasons if one.text == "Only if magnesium fails"} == {"I-E"}


def test_advice_for_oral_drugs_orders_no_infusion(graphs):
    assert drugs(orders(graphs["aha"], onset_hours=240), "antihypertensive") == []


def test_a_formulary_chooses_among_the_drugs_that_the_plan_allows(small_hospital):
    sheet = orders(small_hospital, **HERNIATING, **WARFARIN, status_epilepticus=True, weight_kg=60)
    assert set(drugs(sheet, "antihypertensive")) == {"urapidil"}
    assert drugs(sheet, "reversal") == ["plasma", "vitamin_k"]
    assert drugs(sheet, "antiseizure") == ["diazepam"]
    assert "20% mannitol 300 mL" in sheet.text()
    assert "Not stocked here: four-factor PCC" in sheet.text()
    assert drugs(orders(small_hospital, aortic_coarctation=True), "antihypertensive") == ["nicardipine"]


def test_a_drug_with_no_substitute_is_called_for(small_hospital):
    sheet = orders(small_hospital, apixaban=True)
    assert drugs(sheet, "reversal") == []
    assert "four-factor PCC, ask the pharmacy now" in sheet.text()


def test_without_neurosurgery_the_patient_is_moved_and_no_operation_is_ordered(small_hospital):
    decided = decisions(small_hospital, **HERNIATING)
    assert decided["surgery"].startswith("After transfer: immediate")
    assert "transfer to a neurosurgical centre now" in decided["admission"]
    measures = {order.measure for order in orders(small_hospital, **HERNIATING).orders}
    assert "urgent_referral" in measures and not measures & {"evacuation", "craniectomy", "icp_monitor"}


def test_a_hospitals_own_dose_and_target_replace_ours(hospital):
    graph = hospital('s:B13 hs:text "2 mg/h, by the ward chart"@en . s:B2 hs:text "Aim for 145"@en .')
    text = orders(graph).text()
    assert "Nicardipine 2 mg/h, by the ward chart" in text and "Aim for 145" in text
    assert "5 mg/h" not in text and "130-139" not in text
    assert "aim for 145 (nicardipine)" in decisions(graph)["pressure"]


@pytest.mark.parametrize(
    ("turtle", "cause"),
    [
        ("hs:hospital hs:lacks c:manitol .", "is not a drug"),
        ('hs:hospital hs:lacks "mannitol" .', "needs a drug"),
        ('hs:hospital hs:neurosurgery "no" .', "true or false"),
        ('clause:lower hs:text "{dose}"@en .', "braces"),
        ("order:lorazepam hs:perKg 0 .", "over 0"),
    ],
)
def test_a_faulty_overlay_is_refused_at_load(turtle, cause, hospital):
    with pytest.raises(GraphError, match=cause):
        hospital(turtle)


FLAGS = """warfarin apixaban rivaroxaban dabigatran heparin enoxaparin fondaparinux thrombolytic aspirin clopidogrel
hemophilia_a asthma heart_block liver_failure cirrhosis aortic_stenosis acute_heart_failure renal_failure dialysis
heparin_thrombocytopenia blood_refused comfort_care do_not_intubate seizure status_epilepticus pregnancy eclampsia
myasthenia herniation hydrocephalus ivh hematemesis venous_thrombosis avm stimulant_use trauma"""
DRUGS = "nicardipine labetalol urapidil pcc plasma vitamin_k mannitol lorazepam levetiracetam protamine ppi".split()  # noqa: SIM905
ONE_PURPOSE = [{"pcc", "andexanet", "activated_pcc"}, {"cryoprecipitate", "tranexamic_acid"}]


def either(*values):
    return st.sampled_from([None, *values])


PATIENTS = st.builds(
    lambda flags, values: flags | values,
    st.dictionaries(st.sampled_from(FLAGS.split()), st.sampled_from([True, True, True, "unknown"]), max_size=5),
    st.fixed_dictionaries(
        {
            "age": st.sampled_from([35, 70, 9]),
            "site": either("basal_ganglia", "lobar", "cerebellum", "brainstem"),
            "volume_ml": either(5, 25, 70),
            "gcs": either(4, 10, 15),
            "sbp": either(80, 140, 190, 240),
            "inr": either(1.0, 1.6, 3, 7),
            "weight_kg": either(45, 130),
            "sodium_mmol_l": either(140, 162),
            "allergies": st.none() | st.lists(st.sampled_from(DRUGS), max_size=2),
            "given": st.none() | st.lists(st.sampled_from(DRUGS), max_size=2),
        }
    ),
)


@settings(max_examples=300)
@given(patient=PATIENTS, profile=st.sampled_from(["aha", "cn", "eso", "small"]), lang=st.sampled_from(["en", "zh"]))
def test_orders_hold_no_barred_drug_and_no_two_for_one_purpose(patient, profile, lang, graphs, small_hospital):
    graph = graphs.get(profile, small_hospital)
    result = planned(graph, lang, **patient)
    sheet, items = OrderSheet(result, graph), {item.measure: item for item in result.plan}
    ordered = {order.drug for order in sheet.orders if order.drug}
    barred = {agent.agent for item in result.plan for agent in item.agents if agent.status == "avoid"}

    assert not ordered & (barred | set(patient["allergies"] or ()) | graph.rules.ordering.hospital.lacks)
    assert all(items[order.measure].status in ("recommended", "consider") for order in sheet.orders if order.drug)
    assert all(len(ordered & purpose) <= 1 for purpose in ONE_PURPOSE)
    for measure, item in items.items():
        chosen = set(drugs(sheet, measure))
        assert len(chosen) <= 1 or graph.rules.needs_every_agent(measure)
        usable = any(agent.status in ("recommended", "consider") and not agent.done for agent in item.agents)
        assert chosen or profile == "small" or not (item.urgent and usable and not item.done)
    if patient["age"] < 18:
        dose = r"\d (mg|µg|g(?!/L)|IU|U|mL)\b"  # Fibrinogen's threshold, in g/L, is no dose.
        assert not re.search(dose, " ".join(f"{o.text} {o.remarks}" for o in sheet.orders))
    elif patient["weight_kg"] is None:
        assert " kg)" not in sheet.text() and " kg）" not in sheet.text()

    brief = Brief(result, sheet.words)
    assert len(brief.decisions) <= 10
    leading = {item.measure for decision in brief.decisions for item in decision.items}
    assert {item.measure for item in result.plan if item.urgent and item.status == "recommended"} <= leading
    if result.scope == "ich":
        answered = {decision.key for decision in brief.decisions}
        assert answered >= {"surgery", "airway", "pressure", "reversal", "admission", "scan"}


@pytest.mark.parametrize(
    ("findings", "first"),
    [
        (WARFARIN, "Stop warfarin"),
        ({"inr": 5, "anticoagulant": False}, "Withhold any anticoagulant"),
        ({"inr": 3}, "Withhold any anticoagulant"),
        ({"apixaban": True, "last_dose_hours": 100}, "Keep apixaban stopped"),
    ],
)
def test_only_an_anticoagulant_in_use_is_stopped(findings, first, graphs):
    written = [order.text for order in orders(graphs["aha"], **findings).orders if order.measure == "reversal"]
    assert written[0] == first
    assert not any(text.startswith(("Stop", "Withhold", "Keep")) for text in written[1:])


@pytest.mark.parametrize(("lang", "words"), [("en", "full loading dose"), ("zh", "给足负荷量")])
def test_anaesthesia_waits_for_a_full_load(lang, words, graphs):
    findings = {"status_epilepticus": True, "given": ["lorazepam", "levetiracetam"], "weight_kg": 70}
    (order,) = [one for one in orders(graphs["aha"], lang, **findings).orders if one.drug == "midazolam"]
    assert words in order.text
    assert any(words in text for text in decisions(graphs["aha"], lang, **findings).values())


def test_orders_open_with_the_plans_alerts(graphs):
    result = planned(graphs["aha"], **HERNIATING)
    assert result.alerts
    assert {f"! {alert.text}" for alert in result.alerts} <= set(OrderSheet(result, graphs["aha"]).headline())


@pytest.mark.parametrize(
    ("times", "warnings"),
    [
        ((None, None), ["! 2 documents; none has a time"]),
        (("2026-03-01T09:00", None), ["! 2 documents; no time: document 2"]),
        (("2026-03-01T09:00", "2026-03-01T12:00"), []),
    ],
)
def test_orders_say_which_documents_could_not_be_put_in_order(times, warnings, advisor):
    texts = "61M. GCS 14, BP 192/106. CT: left thalamic haemorrhage, 8 mL.", "BP 168/94."
    result = advisor.plan(list(map(Document, texts, times)))
    assert [line for line in OrderSheet(result, advisor.graph).headline() if "2 documents" in line] == warnings


def test_chinese_negates_a_state_and_a_sign_each_in_its_own_way(graphs):
    words = BriefWording(graphs["aha"], "zh")
    assert words.condition(Not(Is("consciousness", "alert"))) == "并非清醒"
    assert words.condition(Not(Is("hydrocephalus", True))) == "无脑积水"


def test_an_undecided_measure_says_in_chinese_too_which_answer_would_call_for_it(graphs):
    assert "若血肿量 ≥30 mL，则可能需要" in decisions(graphs["aha"], "zh", volume_ml=None)["surgery"]
