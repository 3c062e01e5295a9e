import base64
import json
import re

import pytest
from fhir.resources.R4B import get_fhir_model_class
from fhir.resources.R4B.bundle import Bundle
from hypothesis import given
from hypothesis import strategies as st

from hsystem.core.errors import InputError
from hsystem.core.results import Risk
from hsystem.formats.fhir import plan_as_fhir, plan_record, read_record, to_bundle, to_resources
from hsystem.kg.traits import Trait

BLEED = "CT head: left thalamic haemorrhage. GCS 12."
CHINESE = "患者男，68岁，突发头痛2小时。头颅CT示左侧丘脑出血。"


def document(text=BLEED, content_type="text/plain", encoding="utf-8", **fields):
    attachment = {"contentType": content_type, "data": base64.b64encode(text.encode(encoding)).decode()}
    plain = {
        "resourceType": "DocumentReference",
        "id": "n1",
        "status": "current",
        "subject": {"reference": "Patient/7"},
    }
    return plain | {"content": [{"attachment": attachment}]} | fields


def bundle(*resources):
    return {"resourceType": "Bundle", "type": "collection", "entry": [{"resource": one} for one in resources]}


def coded(resources, kind, code):
    def codes(resource):
        concepts = (resource.get(field, {}) for field in ("code", "medicationCodeableConcept", "method"))
        return [coding["code"] for concept in concepts for coding in concept.get("coding", ())]

    return [resource for resource in resources if resource["resourceType"] == kind and code in codes(resource)]


def references(value):
    return set(re.findall(r'"reference": "([^"]+)"', json.dumps(value)))


@pytest.fixture(scope="module")
def written(advisor, root):
    record = read_record(document((root / "examples/note-en.txt").read_text("utf-8"), date="2026-03-02T08:00:00Z"))
    return to_resources(plan_record(record, advisor.plan, advisor.graph), advisor.graph, record)


@pytest.mark.parametrize(
    "text",
    [
        "examples/note-en.txt",
        "examples/note-zh.txt",
        "Sudden right weakness and aphasia. No scan yet. Possibly on warfarin.",
        "Cirrhosis, haematemesis and melaena. Hb 68 g/L, BP 84/50, INR 1.9. Allergic to penicillin and aspirin.",
        "Thalamic and cerebellar haemorrhage. GCS 6, intubated. Mannitol and nicardipine given. BP 210/110.",
        "Nothing of note.",
    ],
)
def test_a_bundle_validates_and_is_complete(advisor, root, text):
    text = (root / text).read_text("utf-8") if text.startswith("examples") else text
    made = to_bundle(advisor.plan(text), advisor.graph)
    Bundle.model_validate(made)
    urls = [entry["fullUrl"] for entry in made["entry"]]
    assert len(set(urls)) == len(urls)
    assert references(made) <= set(urls)
    assert not re.search(r': (null|""|\[\]|\{\})', json.dumps(made))
    options = references([e["resource"].get("action") for e in made["entry"]])
    for entry in made["entry"]:
        assert entry["resource"].get("intent", "proposal") == ("option" if entry["fullUrl"] in options else "proposal")


def test_single_resources_refer_to_each_other_the_patient_and_the_note(written):
    for resource in written:
        get_fhir_model_class(resource["resourceType"]).model_validate(resource)
    ours = {f"{resource['resourceType']}/{resource['id']}" for resource in written}
    assert references(written) - ours == {"Patient/7", "DocumentReference/n1"}


def test_findings_carry_the_graphs_codes(written):
    (pressure,) = coded(written, "Observation", "85354-9")
    parts = [(c["code"]["coding"][0]["code"], c["valueQuantity"]["value"]) for c in pressure["component"]]
    assert parts == [("8480-6", 196), ("8462-4", 104)]
    assert (pressure["component"][0]["valueQuantity"]["code"], pressure["effectiveDateTime"]) == (
        "mm[Hg]",
        "2026-03-02",
    )
    states = {
        code: coded(written, "Condition", code)[0]["verificationStatus"]["coding"][0]["code"]
        for code in ("I61.0", "hydrocephalus")
    }
    assert states == {"I61.0": "provisional", "hydrocephalus": "refuted"}


def test_oxygen_saturation_has_the_vital_signs_profiles_code(decide, advisor):
    made = to_resources(decide(ich=True, spo2=91), advisor.graph)
    assert coded(made, "Observation", "2708-6") == coded(made, "Observation", "59408-5") != []


def test_every_unit_of_the_graph_has_its_ucum_code(decide, advisor):
    quantities = [
        c for c in advisor.graph.terminology.concepts.values() if c.kind == "Quantity" and Trait.DERIVED not in c.traits
    ]
    result = decide(**{c.key: c.most for c in quantities if c.key == c.recorded_as})
    values = [r["valueQuantity"] for r in to_resources(result, advisor.graph) if "valueQuantity" in r]
    assert len(values) > 40
    assert [value for value in values if "code" not in value] == []


def test_requests_say_what_to_give_what_to_choose_from_and_what_to_avoid(written):
    (pcc,), (labetalol,) = (coded(written, "MedicationRequest", code) for code in ("B02BD01", "labetalol"))
    assert (pcc["status"], pcc["priority"], "doNotPerform" in pcc) == ("draft", "urgent", False)
    assert "3600 IU" in pcc["dosageInstruction"][0]["text"]
    assert (labetalol["doNotPerform"], "dosageInstruction" in labetalol) == (True, False)
    (choice,) = coded(written, "RequestGroup", "antihypertensive")[0]["action"]
    assert choice["selectionBehavior"] == "at-most-one"
    assert f"MedicationRequest/{coded(written, 'MedicationRequest', 'nicardipine')[0]['id']}" in references(choice)
    assert coded(written, "ServiceRequest", "corticosteroids")[0]["doNotPerform"]


def test_what_is_undecided_or_done_is_not_requested(written, decide, advisor):
    assert coded(written, "ServiceRequest", "evacuation") == coded(written, "MedicationRequest", "mannitol") == []
    details = [activity["detail"] for activity in written[0]["activity"] if "detail" in activity]
    assert ("evacuation", "on-hold") in [(d["code"]["coding"][0]["code"], d["status"]) for d in details]
    partly = to_resources(decide(ich=True, warfarin=True, inr=3, given="vitamin_k"), advisor.graph)
    assert [len(coded(partly, "MedicationRequest", drug)) for drug in ("pcc", "vitamin_k")] == [1, 0]


def test_a_doubted_finding_has_no_value(decide, advisor):
    result = decide(ich=True, gcs=7)
    doubted = result.findings | {"gcs": result.findings["gcs"].model_copy(update={"certain": False})}
    (gcs,) = coded(to_resources(result.model_copy(update={"findings": doubted}), advisor.graph), "Observation", "gcs")
    assert ("valueQuantity" in gcs, "dataAbsentReason" in gcs) == (False, True)


def test_a_traumatic_bleed_gets_no_code_for_a_spontaneous_one(decide, advisor):
    made = to_bundle(decide(ich=True, sah=True, contusion=True, trauma=True), advisor.graph)
    assert not re.search(r'"I6[01]', json.dumps(made))


def test_risks_are_in_per_cent_and_a_simulated_one_says_so(decide, advisor):
    risk = Risk(
        model="m",
        outcome="GI bleed",
        assuming="with surgery",
        probability=0.26,
        declined=None,
        simulated=True,
        baseline=0,
        inputs=[],
    )
    result = decide(ich=True, gcs=9, age=60, volume_ml=10, ivh=True, site="thalamus")
    made = to_bundle(result.model_copy(update={"risks": [risk]}), advisor.graph)
    Bundle.model_validate(made)
    resources = [entry["resource"] for entry in made["entry"]]
    assert coded(resources, "RiskAssessment", "ich_score")[0]["prediction"][0]["probabilityDecimal"] == 26
    (prediction,) = resources[-1]["prediction"]
    assert prediction["probabilityDecimal"] == 26
    assert "SIMULATED" in prediction["outcome"]["text"]
    assert "no reason to withhold it" in str(resources[-1]["note"])


def test_ids_repeat_for_the_same_input_only(decide, advisor):
    first, again, other = ({r["id"] for r in to_resources(decide(ich=True), advisor.graph, name=n)} for n in "aab")
    assert first == again
    assert not first & other


@pytest.mark.parametrize(
    ("content_type", "encoding"),
    [
        ("text/plain", "utf-8-sig"),
        ("text/plain", "gb18030"),
        ('Text/Plain; charset="GB2312"', "gbk"),
        ("text/plain;charset=utf-16", "utf-16"),
    ],
)
def test_a_note_is_read_in_its_charset(content_type, encoding):
    assert read_record(document(CHINESE, content_type, encoding)).text == CHINESE


def test_html_is_read_unless_plain_text_is_sent_too():
    html = document(f"<div><s>右侧</s>{CHINESE}</div>", "text/html; charset=gbk", "gbk")
    assert read_record(html).text == CHINESE
    assert read_record(document(content=html["content"] + document()["content"])).text == BLEED


@pytest.mark.parametrize(
    ("fields", "creation", "day"),
    [
        ({"date": "2026-03-02T08:00:00Z"}, "2019-05-04", "2019-05-04"),
        ({}, "2019", "2019-01-01"),
        ({"context": {"period": {"start": "2019-05"}}}, None, "2019-05-01"),
    ],
)
def test_a_note_is_dated_by_when_it_was_made(fields, creation, day):
    resource = document(**fields)
    resource["content"][0]["attachment"]["creation"] = creation
    assert str(read_record(resource).written) == day


def test_a_patient_may_be_contained_or_named_by_an_identifier(advisor):
    number = {"system": "urn:example:mrn", "value": "007"}
    child = {"resourceType": "Patient", "id": "p", "birthDate": "2016", "identifier": [number]}
    inside = document(subject={"reference": "#p"}, contained=[child], date="2026-03-02T08:00:00Z")
    for resource in inside, bundle(child, inside | {"subject": {"identifier": number}, "contained": []}):
        record = read_record(resource)
        result = plan_record(record, advisor.plan, advisor.graph)
        assert (result.findings["age"].value, result.scope) == (9, "other")
        assert "#p" not in references(to_bundle(result, advisor.graph, record))
    with pytest.raises(InputError, match="one patient"):
        read_record(bundle(inside, inside | {"contained": [child | {"birthDate": "1950"}]}))


def test_a_binary_in_the_bundle_is_read():
    binary = {"resourceType": "Binary", "id": "b"} | document()["content"][0]["attachment"]
    pointer = document(content=[{"attachment": {"url": "Binary/b"}}])
    assert read_record(bundle(pointer, binary)).text == BLEED


def test_each_current_document_is_read_at_its_own_time(advisor):
    def stay(name):
        return {"encounter": [{"reference": f"Encounter/{name}"}]}

    record = read_record(
        bundle(
            document("scan", date="2026-03-02T09:00:00Z", context=stay("now")),
            document("history", date="2026-03-02T16:00:00+08:00", subject={"reference": "https://x.example/Patient/7"}),
            document("withdrawn", date="2026-03-02T10:00:00Z", status="superseded"),
            document("mistaken", date="2026-03-02T10:00:00Z", docStatus="entered-in-error"),
            document("another visit", date="2026-03-01T10:00:00Z", context=stay("before")),
            document("long ago", date="2019-03-02T10:00:00Z"),
            document("picture", "image/png", date="2026-03-02T08:30:00Z"),
        )
    )
    assert (record.text.split("\n\n"), record.encounter) == (
        ["long ago", "another visit", "history", "scan"],
        "Encounter/now",
    )
    result = plan_record(record, advisor.plan, advisor.graph)
    assert [(one.time[:10], one.past) for one in result.documents] == [
        ("2019-03-02", True),
        ("2026-03-01", False),
        ("2026-03-02", False),
        ("2026-03-02", False),
    ]
    assert [part.kind for part in result.unread] == ["document"]


@pytest.mark.parametrize(("born", "age"), [("2016-03-02", 10), ("2016-03-03", 9), ("2016", 9), ("2016-02", 10)])
def test_the_patient_gives_the_age_that_a_note_lacks(advisor, born, age):
    patient = {"resourceType": "Patient", "id": "7", "birthDate": born}
    record = read_record(bundle(patient, document(date="2026-03-02T08:00:00Z")))
    result = plan_record(record, advisor.plan, advisor.graph)
    assert (result.findings["age"].value, result.scope) == (age, "other")


@pytest.mark.parametrize(
    ("resource", "says"),
    [
        ({"resourceType": "Patient"}, "DocumentReference"),
        (document(status="superseded"), "current"),
        (document(content=[{"attachment": {"url": "Binary/Zhang"}}]), "never fetched"),
        (document(content=[{"attachment": {"data": "Zhang!"}}]), "base64"),
        (document(CHINESE, "text/plain; charset=utf-8", "gbk"), "charset"),
        (document("<img alt=Zhang>", "text/html"), "no text"),
        (document(r"{\rtf1 Zhang"), "RTF"),
        (document(status="Current"), "DocumentReference.status"),
        (document(date="Zhang"), "DocumentReference.date"),
        (bundle(document(), document(subject={"reference": "Patient/Zhang"})), "one patient"),
        (bundle(document(), {"resourceType": "Patient", "id": "8"}), "one patient"),
    ],
)
def test_what_cannot_be_read_is_refused_without_quoting_it(resource, says):
    with pytest.raises(InputError, match=says) as refusal:
        read_record(resource)
    assert "Zhang" not in str(refusal.value)


JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=4),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(["reference", "attachment", "data", "url", "encounter", "id"]), inner, max_size=2
        )
    ),
    max_leaves=4,
)


@given(st.sampled_from([*document(), "date", "context", "contained"]), JSON)
def test_a_malformed_field_is_refused_or_harmless(field, value):
    try:
        assert read_record(bundle(document() | {field: value})).text == BLEED
    except InputError:
        assert value != document().get(field, ...)


def test_a_file_may_hold_a_note_or_a_resource(advisor):
    plain, wrapped = (plan_as_fhir(text, advisor.plan, advisor.graph) for text in (BLEED, json.dumps(document())))
    assert ("I61.0" in plain, "Patient/7" in plain) == (True, False)
    assert ("I61.0" in wrapped, "Patient/7" in wrapped) == (True, True)
