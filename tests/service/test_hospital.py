"""FHIR and CDS Hooks over HTTP."""

import base64
import json
import re
import socket
from datetime import UTC, datetime
from uuid import uuid4

import pytest
from fhir.resources.R4B import get_fhir_model_class
from markdown_it import MarkdownIt

from hsystem.formats.fhir.markdown import escaped, literal
from hsystem.kg.graph import KnowledgeGraph
from hsystem.kg.sources import load_graph
from hsystem.risk import tabular
from hsystem.service.hooks import Cards

HOOK = "/cds-services/ich-plan"
BLEED = "CT head: left thalamic haemorrhage. GCS 12."


def document(text, **fields):
    attachment = {"contentType": "text/plain", "data": base64.b64encode(text.encode()).decode()}
    resource = {"resourceType": "DocumentReference", "id": "n1", "status": "current"}
    return resource | {"subject": {"reference": "Patient/7"}, "content": [{"attachment": attachment}]} | fields


def found(*resources, **fields):
    return {"resourceType": "Bundle", "type": "searchset", "entry": [{"resource": r} for r in resources]} | fields


def call(**prefetch):
    context = {"userId": "Practitioner/1", "patientId": "7"}
    return {"hook": "patient-view", "hookInstance": str(uuid4()), "context": context, "prefetch": prefetch}


def valid(resource):
    return get_fhir_model_class(resource["resourceType"]).model_validate(resource)


def test_fhir_gives_what_the_command_gives(client, command, note):
    body = json.dumps(document(note))
    answer = client.post("/fhir", content=body, headers={"Content-Type": "application/fhir+json"})
    assert answer.headers["content-type"] == "application/fhir+json"
    assert answer.json() == json.loads(command("plan", "-", "--fhir", stdin=body.encode()).stdout)
    assert "丘脑" in client.post("/fhir?lang=zh&guideline=cn", content=body).text


def test_fhir_errors_and_capabilities_are_resources(client):
    for body in b"<Bundle/>", b"[]", json.dumps(document(" ")):
        answer = client.post("/fhir", content=body)
        assert (answer.status_code, valid(answer.json()).issue[0].severity) == (422, "error")
    assert valid(client.get("/fhir/metadata").json()).fhirVersion == "4.0.1"


def test_discovery_names_the_service_that_answers(client):
    (service,) = client.get("/cds-services").json()["services"]
    assert (service["hook"], f"/cds-services/{service['id']}") == ("patient-view", HOOK)
    assert "{{context.patientId}}" in service["prefetch"]["notes"]
    assert client.post("/cds-services/another", json=call()).status_code == 404


def test_cards_have_sources_and_suggestions(client, note):
    answer = client.post(HOOK, json=call(notes=found(document(note, date=datetime.now(UTC).isoformat()))))
    cards = Cards.model_validate(answer.json()).cards
    assert not re.search(r': (null|""|\[\]|\{\})', json.dumps(answer.json()))
    assert all(bool(card.suggestions) == bool(card.selection_behavior) for card in cards)
    reversal, pressure = (next(c for c in cards if c.summary.startswith(s)) for s in ("Reversal", "Blood pressure"))
    assert (reversal.indicator, reversal.selection_behavior) == ("critical", "any")
    assert reversal.source.url.startswith("https://doi.org/10.")
    assert "`apixaban`" in reversal.detail
    assert (pressure.selection_behavior, [one.label for one in pressure.suggestions]) == ("any", ["nicardipine"])
    assert "labetalol" not in [suggestion.label for suggestion in pressure.suggestions]
    assert "✗ Avoid labetalol, esmolol**: asthma" in pressure.detail
    assert "**Reversal**: Stop apixaban; PCC 3600 IU now" in cards[0].detail
    for resource in (a.resource for card in cards for offer in card.suggestions or () for a in offer.actions):
        assert (valid(resource).status, resource["subject"]) == ("draft", {"reference": "Patient/7"})
        assert "doNotPerform" not in resource


def test_the_servers_options_reach_every_interface(serving, root, note, tmp_path):
    roles = tabular.Roles(predictors=["gcs", "sbp", "surgery"])
    tabular.train(tabular.simulate(), "gi_bleed_7d", roles=roles).save(tmp_path / "model")
    options = f"--risk-model={tmp_path / 'model'}", f"--ontology={root / 'examples/local.ttl'}", "--guideline=cn"
    with serving(*options) as server:
        result = server.client.post("/v1/plan", json={"text": note}).json()
        bundle = server.client.post("/fhir?guideline=eso", json=document(note)).json()
        cards = server.client.post(HOOK, json=call(notes=document(note))).json()["cards"]
    overlaid = KnowledgeGraph(source=load_graph([root / "examples/local.ttl"]))
    assert (result["guideline"], result["versions"]["graph"]) == ("cn", overlaid.source.version)
    (prediction,) = valid(bundle).entry[-1].resource.prediction
    assert float(prediction.probabilityDecimal) == pytest.approx(100 * result["risks"][-1]["probability"], abs=0.01)
    assert "SIMULATED" in prediction.outcome.text
    assert "SIMULATED" in cards[0]["detail"]
    assert "no reason to withhold it" in cards[0]["detail"]


def test_a_line_of_a_card_does_not_repeat_its_heading(client, note):
    rest = client.post(HOOK, json=call(notes=found(document(note)))).json()["cards"][-1]["detail"]
    assert "- **IV access** (" in rest
    assert "- **Full care**: no new DNR" in rest
    assert "- **Swallow screen**: a swallow screen before" in rest


def test_notes_of_long_ago_raise_no_alarm_and_offer_no_order(client, note):
    cards = client.post(HOOK, json=call(notes=found(document(note, date="2019-03-02T08:00:00Z")))).json()["cards"]
    assert {(card["indicator"], card["summary"][:24]) for card in cards} == {("info", "From notes of 2019-03-02")}
    assert not any(card.keys() & {"suggestions", "selectionBehavior"} for card in cards)


def test_a_final_slash_is_no_redirect_and_a_long_note_gives_413(client):
    assert client.post("/fhir/", json=document(BLEED)).json()["resourceType"] == "Bundle"
    assert [client.get(path).status_code for path in ("/cds-services/", "/health//", "/static")] == [200, 404, 404]
    long = document("x" * 200_000)
    assert client.post("/fhir", json=long).status_code == client.post(HOOK, json=call(notes=long)).status_code == 413


@pytest.mark.parametrize(
    "prefetch",
    [
        {"notes": None},
        {"notes": found()},
        {"notes": found(document(BLEED, status="entered-in-error"))},
        {"notes": found(document("Sudden right weakness. CT head: no haemorrhage; left MCA infarct."))},
        {"notes": found(document("Cough and fever. Her father had a cerebral haemorrhage."))},
    ],
)
def test_a_patient_without_the_bleed_gets_no_card(client, prefetch):
    assert client.post(HOOK, json=call(**prefetch)).json() == {"cards": []}


def test_notes_that_are_not_at_hand_give_412_and_are_not_fetched(client):
    failure = {"resourceType": "OperationOutcome", "issue": [{"severity": "error", "code": "timeout"}]}
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        for prefetch in (
            {},
            {"notes": failure},
            {"notes": found(failure)},
            {"notes": found(link=[{"relation": "next", "url": url}])},
            {"notes": found(document("", content=[{"attachment": {"contentType": "text/plain", "url": url}}]))},
        ):
            assert client.post(HOOK, json=call(**prefetch) | {"fhirServer": url}).status_code == 412
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.mark.parametrize(
    "change",
    [
        {"hook": "order-sign"},
        {"hookInstance": "1"},
        {"context": {"patientId": "7"}},
        {"context": {"userId": "Practitioner/1", "patientId": "8"}},
        {"fhirAuthorization": {"access_token": "t"}},
    ],
)
def test_a_wrong_call_or_another_patients_note_is_refused(client, change):
    assert client.post(HOOK, json=call(notes=found(document(BLEED))) | change).status_code == 422


def test_feedback_is_checked(client):
    outcome = {"card": str(uuid4()), "outcome": "accepted", "outcomeTimestamp": "2026-03-02T08:00:00Z"}
    sent = outcome, outcome | {"acceptedSuggestions": [{"id": str(uuid4())}]}, outcome | {"outcome": "overridden"}
    assert [client.post(f"{HOOK}/feedback", json={"feedback": [one]}).status_code for one in sent] == [422, 200, 200]


@pytest.mark.parametrize("protect", [escaped, literal])
def test_words_stay_words_in_markdown(protect):
    shown = MarkdownIt().enable("strikethrough").render(protect("a` <img src=x> [b](c) **d** 1~~2~~3 <140"))
    assert set(re.findall(r"<(\w+)", shown)) <= {"p", "code"}
