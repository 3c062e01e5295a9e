"""What the page is sent."""

import pytest

from hsystem.core.results import Risk
from hsystem.findings.corrections import parse_corrections
from hsystem.service.page.sheet import compose
from hsystem.service.page.wording import PageWording


def sheet(client, text, **options):
    documents = [{"text": text}] if isinstance(text, str) else text
    return client.post("/page/sheet", json={"documents": documents, "lang": "en", **options}).raise_for_status().json()


def marked(reply, text, kind):
    return {text[mark["start"] : mark["end"]] for mark in reply["marks"] if mark["kind"] == kind}


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_every_example_has_a_plan_and_every_form_offers_what_is_accepted(client, advisor, lang):
    vocabulary = client.get("/page/vocabulary", params={"lang": lang}).json()
    scopes = [sheet(client, text, lang=lang)["plan"]["scope"] for _, text in vocabulary["examples"]]
    assert sorted(scopes) == ["ich"] * 7 + ["suspected"]
    for key, definition in vocabulary["findings"].items():
        offered = {"Quantity": [definition["least"], definition["most"]], "Flag": [True, False]}
        for value in offered.get(definition["kind"]) or [value for value, _ in definition["options"]]:
            assert key in parse_corrections({key: value}, advisor.graph)


@pytest.mark.parametrize(("guideline", "lang"), [("aha", "en"), ("eso", "zh"), ("cn", "en")])
def test_every_measure_is_drawn_with_all_its_rules_and_no_unverified_dose(client, advisor, guideline, lang):
    for measure in advisor.graph.rules.measures_by_profile[guideline]:
        drawing = client.get(
            "/page/drawing", params={"measure": measure.key, "guideline": guideline, "lang": lang}
        ).json()
        rules = [*measure.rules, *(rule for own in measure.agents.values() for rule in own)]
        assert [drawn["rule"] for drawn in drawing["rules"]] == [rule.name for rule in rules]
        assert {drawn["source"] for drawn in drawing["rules"]} == {source["name"] for source in drawing["sources"]}
        for drawn, rule in zip(drawing["rules"], rules, strict=True):
            assert (drawn["text"] != rule.text[lang]) == (rule.is_dose and not rule.source.verified)


def test_only_the_words_that_a_correction_contradicts_are_overruled(client, note):
    assert marked(sheet(client, note, findings={"anticoagulant": False}), note, "overruled") == {"apixaban"}
    assert marked(sheet(client, note, findings={"gcs": 12}), note, "overruled") == set()


def test_an_impossible_value_is_doubted_until_it_is_answered(client, note):
    text = note.replace("GCS 12", "GCS 19")
    assert "GCS 19" in marked(sheet(client, text), text, "doubted")
    assert marked(sheet(client, text, findings={"gcs": 9}), text, "overruled") == {"GCS 19"}


def test_a_contradiction_heads_the_plan(client):
    plan = sheet(client, "头颅CT：左侧基底节区出血。诊断：右侧基底节区脑出血。")["plan"]
    (alert,) = plan["alerts"]
    assert alert["title"].startswith("The note contradicts itself on side of the bleed")
    assert alert["missing"] == ["side"]


def test_what_does_not_exist_is_refused(client):
    assert client.get("/static/examples.toml").status_code == 404
    assert client.get("/page/drawing?measure=leeches&guideline=aha&lang=en").status_code == 422
    assert client.get("/page/drawing?measure=evd&guideline=mine&lang=en").status_code == 422
    assert client.post("/page/note", content=b" \n").json()["detail"].startswith("This file is empty")


def test_the_api_takes_unknown_and_an_empty_list_but_not_null(client, note):
    result = client.post("/v1/plan", json={"text": note, "findings": {"gcs": "unknown", "allergies": []}}).json()
    assert (result["unknown"], result["findings"]["allergies"]["value"]) == (["gcs"], [])
    assert client.post("/v1/plan", json={"text": note, "findings": {"gcs": None}}).status_code == 422


def test_a_risk_under_surgery_is_no_argument_against_it(advisor, note):
    given = {"model": "m", "outcome": "death", "declined": None, "simulated": False, "baseline": 0.3, "inputs": []}
    risks = [Risk(assuming="with surgery", probability=0.6, **given)]
    plan = compose(advisor.plan(note).model_copy(update={"risks": risks}), PageWording(advisor.graph, "en"))
    assert "no reason to withhold it" in plan.scores[-1].remarks[0].text


@pytest.mark.parametrize(
    ("answer", "later", "recorded"),
    [
        ({"anticoagulant": False}, "Daughter says she takes warfarin.", "warfarin"),
        ({"volume_ml": 12}, "Repeat CT: left thalamic haemorrhage, 5 x 4 x 4 cm.", "clot volume 40 mL"),
        ({"allergies": []}, "Allergic to nicardipine.", "drug allergies nicardipine"),
        ({"inr": "unknown"}, "INR 3.1.", "INR 3.1"),
        ({"gcs": 7}, "GCS 12.", "GCS 12"),  # The value that was overruled, but newly so.
        ({"gcs": 7}, "GCS 7.", "fall in GCS 5"),  # The answer would hide that she has worsened.
        ({"sbp": 170}, "BP 170/90.", None),
        ({"gcs": 7}, "Sodium 139.", None),
        ({"anticoagulant": False}, "BP 150/80.", None),
    ],
)
def test_an_answer_is_in_conflict_only_with_what_came_after_it(client, note, answer, later, recorded):
    documents = [{"text": note, "time": "2026-03-01 09:00"}, {"text": later, "time": "2026-03-01 10:00"}]

    def conflicts(among):
        seen = dict.fromkeys(answer, sheet(client, documents[:among])["said"])
        alerts = sheet(client, documents, findings=answer, seen=seen)["plan"]["alerts"]
        return [alert["title"].split(". The plan")[0] for alert in alerts if alert["kind"] == "conflict"]

    assert conflicts(among=1) == [f"The record now says: {recorded}"] * bool(recorded)
    assert conflicts(among=2) == []


@pytest.mark.parametrize(
    ("documents", "findings", "cause"),
    [
        (["男，58岁。", "女，80岁。"], {}, "两位患者"),
        (["脑出血", "\0"], {}, "文档2没有可读取的文字"),
        (["脑出血" * 70_000], {}, "文档1过长"),
        (["脑出血"] * 201, {}, "最多200份"),
        (["脑出血"], {"sbp": 90, "dbp": 160}, "收缩压须高于舒张压"),
    ],
    ids=["two patients", "binary", "long", "many", "pressure"],
)
def test_a_record_is_refused_in_the_language_of_the_page(client, documents, findings, cause):
    body = {"documents": [{"text": text} for text in documents], "findings": findings, "lang": "zh"}
    assert cause in client.post("/page/sheet", json=body).json()["detail"]


def test_a_file_of_notes_is_refused_by_its_line_and_names_no_path(client):
    def opened(data, suffix):
        return client.post("/page/notes", params={"lang": "en", "suffix": suffix}, content=data).json()

    assert [one["id"] for one in opened(b'{"id": 7, "text": "a"}\n\n{"text": "b"}', ".JSONL")["notes"]] == ["7", ""]
    assert opened(b"GCS 12", ".txt")["notes"] == [{"id": "", "text": "GCS 12"}]
    assert opened(b"GCS B-GCS\n12 I-GCS\n", ".txt")["notes"][0]["spans"][0]["text"] == "GCS 12"
    refusal = opened(b'{"text": "ab", "spans": [{"start": 0, "end": 9, "label": "X"}]}', ".jsonl")["detail"]
    assert refusal.startswith("Line 1 of this file cannot be read")
    assert "out of range" in refusal
    assert "/" not in refusal
    assert "more than 5,000" in opened(b"text\n" + b"a\n" * 5001, ".csv")["detail"]
