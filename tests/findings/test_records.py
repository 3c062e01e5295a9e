"""Several documents of one patient."""

import json
from datetime import UTC, date, datetime
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hsystem import Coded, Document, HsystemError
from hsystem.retraining.cases import certain_values as certain

DATA = Path(__file__).parents[1] / "data"
STAYS = [json.loads(line) for line in (DATA / "stays.jsonl").read_text("utf-8").splitlines()]
ARRIVAL = "67M, sudden left weakness for 2 hours. No anticoagulants. GCS 15, BP 188/102."
SCAN = "CT head: right putaminal haemorrhage, 14 mL. No hydrocephalus."
WORSE = "GCS 8, BP 204/110. Repeat CT: haematoma 52 mL, with obstructive hydrocephalus."


def hourly(*texts):
    return [Document(text, f"2026-03-01T{10 + hour}:00") for hour, text in enumerate(texts)]


@settings(max_examples=20)
@given(data=st.data(), stay=st.sampled_from(STAYS))
def test_the_order_of_timed_documents_changes_nothing_but_their_numbers(advisor, data, stay):
    listed = [Document(**document) for document in stay["documents"]]
    shuffled = data.draw(st.permutations(listed))
    first, second = advisor.plan(listed), advisor.plan(shuffled)
    assert (first.plan, certain(first)) == (second.plan, certain(second))
    for quote in (quote for finding in second.findings.values() for quote in finding.evidence):
        assert shuffled[quote.document].text[quote.start : quote.end] == quote.text


def test_one_document_is_one_note(advisor):
    assert advisor.plan([Document(f"{ARRIVAL} {SCAN}")]) == advisor.plan(f"{ARRIVAL} {SCAN}")


@pytest.mark.parametrize(
    ("last", "wanted"),
    [
        (f"Handover.\nAdmission: {ARRIVAL} {SCAN}", {"gcs": 8, "sbp": 204, "volume_ml": 52, "hydrocephalus": True}),
        ("Repeat CT: the haematoma has grown by 10 mL.", {"volume_ml": 62}),
        ("Drain inserted. CT: the hydrocephalus has resolved.", {"hydrocephalus": False}),
        ("His daughter has brought his tablets: he takes warfarin.", {"anticoagulant": True, "sex": "male"}),
        ("Addendum: the side was wrong. The haemorrhage is in the left putamen.", {"side": "left"}),
    ],
)
def test_what_a_later_document_does(advisor, last, wanted):
    found = certain(advisor.plan(hourly(ARRIVAL, SCAN, WORSE, last)))
    assert {key: found.get(key) for key in wanted} == wanted


def test_a_later_denial_is_a_conflict_unless_it_takes_the_drug_back(advisor):
    listed = "79M on warfarin. GCS 14. CT: 7 mL left thalamic haemorrhage."
    assert advisor.plan(hourly(listed, "He takes no anticoagulant.")).findings["anticoagulant"].doubt == "conflict"
    corrected = advisor.plan(hourly(listed, "Correction: he takes no anticoagulant."))
    assert certain(corrected)["anticoagulant"] is False


def test_values_with_no_time_to_order_them_are_in_doubt(advisor):
    result = advisor.plan([Document(f"{ARRIVAL} {SCAN}"), Document("Nursing: GCS 8.")])
    assert result.findings["gcs"].doubt == "order"
    assert "gcs" in [question.finding for question in result.questions]


def test_a_document_is_timed_by_its_heading(advisor):
    result = advisor.plan([Document("2026-03-01 14:20 GCS 8."), Document(f"2026-03-01 10:00 {ARRIVAL} {SCAN}")])
    assert certain(result)["gcs"] == 8
    assert [(one.document, one.time) for one in result.documents] == [(1, "2026-03-01T10:00"), (0, "2026-03-01T14:20")]


def test_of_an_earlier_illness_only_what_lasts_is_kept(advisor):
    old = Document("Asthma. Allergic to nicardipine. On warfarin. GCS 5, BP 220/120. INR 4.1.", "2021-06-01")
    result = advisor.plan([*hourly(f"67M, left weakness. GCS 15. {SCAN}"), old])
    found = certain(result)
    assert (found["gcs"], found["asthma"], found["allergies"]) == (15, True, ["nicardipine"])
    assert not {"sbp", "inr"} & result.findings.keys()
    assert result.findings["warfarin"].doubt == "outdated"
    assert [one.past for one in result.documents] == [True, False]


def test_time_since_onset_runs_on_to_the_newest_document(advisor):
    def rules(time):
        result = advisor.plan([*hourly(f"{ARRIVAL} {SCAN}"), Document("GCS 15, BP 180/95.", time)])
        assert result.findings["onset_hours"].value == 2
        return {reason.rule for item in result.plan for reason in item.reasons}

    assert "lower_pressure_late" in rules("2026-03-10T10:00") - rules("2026-03-01T11:00")


def test_a_coded_entry_names_its_resource_and_conflicts_with_a_denial(advisor):
    warfarin = Coded("MedicationStatement/1", "Warfarin 5 mg", {"warfarin": True})
    finding = advisor.plan([Document(f"67M. GCS 15. {SCAN}"), warfarin]).findings["anticoagulant"]
    assert (finding.certain, finding.origin, finding.evidence[0].resource) == (True, "record", warfarin.resource)
    assert advisor.plan([Document(f"{ARRIVAL} {SCAN}"), warfarin]).findings["anticoagulant"].doubt == "conflict"


@pytest.mark.parametrize(
    "time",
    [
        "2026-03-01 14:20",
        "2026/3/1 14:20",
        "1 March 2026 2:20 pm",
        "2026年3月1日14时20分",
        datetime(2026, 3, 1, 14, 20),
    ],
)
def test_times_as_people_write_them(advisor, time):
    assert advisor.plan([Document(ARRIVAL, time)]).documents[0].time == "2026-03-01T14:20"


def test_zones_are_compared_and_a_bare_date_is_its_whole_day(advisor):
    east = Document("GCS 8.", "2026-03-01T17:00+08:00")
    assert certain(advisor.plan([east, Document(ARRIVAL, datetime(2026, 3, 1, 10, tzinfo=UTC))]))["gcs"] == 15
    assert not advisor.plan([east, Document(ARRIVAL, date(2026, 3, 1))]).findings["gcs"].certain


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ([], "no document"),
        ([ARRIVAL], "list of hsystem.Document"),
        ([Document(ARRIVAL), Document(" ")], "document 2: the note is empty"),
        ([Document(ARRIVAL, "03/04/2026")], "time of document 1"),
        ([Document(ARRIVAL, "2026-03-01 25:00")], "time of document 1"),
        ([Document(ARRIVAL, "after lunch")], "time of document 1"),
        ([Document(ARRIVAL), Document("34-year-old woman with a headache.")], "documents 1 and 2 differ"),
        ([Document(ARRIVAL)] * 201, "201 documents"),
    ],
)
def test_a_bad_record_is_refused_without_its_words(advisor, record, message):
    with pytest.raises(HsystemError, match=message) as refusal:
        advisor.plan(record)
    assert "weakness" not in str(refusal.value) and "lunch" not in str(refusal.value)


def test_the_time_since_a_dose_runs_on_from_the_document_that_last_gives_it(advisor):
    record = [
        Document("70M, admitted with a DVT. On apixaban, last dose 3 hours ago.", "2026-03-01T10:00"),
        Document(f"On apixaban, last dose 2 hours ago. GCS 14, BP 170/95. {SCAN}", "2026-03-08T10:00"),
    ]
    assert next(item for item in advisor.plan(record).plan if item.measure == "reversal").status == "recommended"
