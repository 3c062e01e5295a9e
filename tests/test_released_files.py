"""One of each stored format, as release 0.2.0 wrote it. Only the overlay scores.ttl and annotations.txt are inputs.

The results are for the note NOTE. The ICP and risk models were trained on simulated cohorts.
"""

import json
import shutil
from pathlib import Path

import pytest

from hsystem import Advisor, HsystemError, Result, plan_file
from hsystem.core.tables import Table
from hsystem.kg.vectors import Vectors
from hsystem.ner.corpora import read_corpus, write_corpus
from hsystem.ner.evaluation import evaluate
from hsystem.ner.training.lessons import Lessons
from hsystem.ner.training.run import TrainingOptions, train
from hsystem.risk import icp
from hsystem.risk.evaluation.performance import read_metrics
from hsystem.risk.icp.validation import IcpMetrics
from hsystem.risk.model.risk_model import RiskModel
from hsystem.risk.pooling.review import Review

RELEASED = Path(__file__).parent / "data/released"
OVERLAY = RELEASED / "scores.ttl"
NOTE = "CT: left thalamic haemorrhage."
CT = "CT: left thalamic haemorrhage, 25 mL."


def stored(name):
    return json.loads((RELEASED / name).read_bytes())


def leaves(value, path=()):
    """Each value in some JSON, by its path."""
    if not isinstance(value, dict | list):
        return {path: value}
    parts = value.items() if isinstance(value, dict) else enumerate(value)
    return {place: leaf for key, part in parts for place, leaf in leaves(part, (*path, key)).items()}


@pytest.fixture
def archive(tmp_path):
    (path := tmp_path / "notes.jsonl").write_text(json.dumps({"id": "n1", "text": NOTE}) + "\n")
    return path


@pytest.fixture(scope="module")
def overlaid():
    return Advisor(ontology=[OVERLAY])


@pytest.mark.parametrize(
    ("patient", "ich_score", "ward_score"),
    [
        ("85-year-old man. GCS 4.", (4, 4), (4, 4)),
        ("50-year-old man. GCS 14.", (1, 1), (0, 0)),
        ("50-year-old man.", (1, 4), (0, 5)),
        ("GCS 7.", (2, 2), (2, 5)),
        ("", (1, 4), (0, 5)),
    ],
)
def test_an_overlay_gives_the_totals_that_it_gave(patient, ich_score, ward_score, overlaid):
    scores = overlaid.plan(f"{patient} {CT}").scores
    assert [(scores[key].low, scores[key].high) for key in ("ich_score", "ward_score")] == [ich_score, ward_score]


def test_a_changed_score_is_local_and_has_no_published_rate(command):
    done = command("plan", "-", "--ontology", OVERLAY, stdin=f"85-year-old man. GCS 4. {CT}".encode())
    assert "ICH score 4: no outcome rate given [local]" in done.stdout
    assert "Ward score 4: no outcome rate given [local]" in done.stdout


def test_fitted_weights_still_weigh():
    result = Advisor(ontology=[RELEASED / "fitted.ttl"]).plan("60M. GCS 14. CT: left frontal lobar haemorrhage, 45 mL.")
    reasons = {reason.rule: reason for item in result.plan for reason in item.reasons}
    assert (reasons["evacuate_large"].weight, reasons["evacuate_large"].local) == (9, True)


@pytest.mark.parametrize(
    ("model", "fields"),
    [
        (Result, {key: value for key, value in stored("result.jsonl").items() if key != "id"}),
        (icp.Model, stored("icp-model/model.json")),
        (IcpMetrics, stored("icp-model/metrics.json")),
        (icp.Course, stored("icp-prediction.json")["patients"][0]),
        (Review, stored("pooled.json")),
    ],
    ids=["result", "ICP model", "ICP metrics", "ICP prediction", "pooled review"],
)
def test_json_opens_with_every_value(model, fields):
    assert leaves(fields).items() <= leaves(model.model_validate(fields).model_dump(mode="json")).items()


@pytest.mark.parametrize("name", ["result.jsonl", "result.ttl"])
def test_a_result_can_be_queried(name, command):
    query = """SELECT ?id ?code ?status {
        ?result plan:id ?id ; plan:icd10 ?code ; plan:item [ plan:measure m:corticosteroids ; plan:status ?status ] }"""
    done = command("sparql", query, "--data", RELEASED / name, "--format", "csv")
    assert done.stdout.split() == ["id,code,status", "n1,I61.0,avoid"]


def test_a_table_of_results_opens_and_todays_has_all_its_columns(archive):
    plan_file(archive, target := archive.with_name("now.csv"))
    (then,), (now,) = (Table(path).rows() for path in (RELEASED / "result.csv", target))
    assert then.cells.keys() - now.cells.keys() == set()
    for name, value in {"id": "n1", "site": "thalamus", "hsystem.schema_version": "1"}.items():
        assert then.cells[name] == now.cells[name] == value


def test_an_unfinished_batch_is_kept_and_never_mixed_with_rows_of_another_version(archive):
    folder = shutil.copytree(RELEASED / "batch.csv.unfinished", archive.with_name("batch.csv.unfinished"))
    with pytest.raises(HsystemError, match="unfinished run with other input, options or version"):
        plan_file(archive, target := archive.with_name("batch.csv"))
    assert (folder / "rows").read_bytes() == (RELEASED / folder.name / "rows").read_bytes()
    summary = plan_file(archive, target, overwrite=True)
    assert (summary.planned, summary.resumed, folder.exists()) == (1, 0, False)


def test_an_icp_model_gives_the_risks_that_it_gave():
    (record,) = icp.read_export(RELEASED / "icp-export.csv")
    then = [point["risk"] for point in stored("icp-prediction.json")["patients"][0]["points"]]
    now = [point.risk for point in icp.predict(record, icp.Model.load(RELEASED / "icp-model")).points]
    assert all(then) and now == pytest.approx(then)


def test_a_risk_model_opens_with_its_metrics():
    """tests/risk/tabular/test_faults.py compares its risks."""
    assert read_metrics(RELEASED / "risk-model").model == RiskModel.load(RELEASED / "risk-model").digest


def test_vectors_give_the_similarities_that_they_gave():
    first, *others = Vectors.read(RELEASED / "vectors.safetensors").directions(["warfarin", "warfarine", "华法林"])
    assert [first @ other for other in others] == pytest.approx([0.981, 0.496], abs=0.001)


@pytest.mark.parametrize("name", ["annotations.txt", "annotations.jsonl"])
def test_annotations_open_whole_and_convert(name, tmp_path):
    notes = read_corpus(RELEASED / name).notes
    assert [span.assertion for span in notes[1].spans] == ["past", "allergy", *["present"] * 3, "planned", "planned"]
    assert [set(span.attributes) for span in notes[1].spans[-2:]] == [{"hypothetical"}, {"ordered"}]
    write_corpus(notes, tmp_path / "now.jsonl", "jsonl")
    assert [note.spans for note in read_corpus(tmp_path / "now.jsonl").notes] == [note.spans for note in notes]


@pytest.fixture
def old_tagger(tmp_path):
    """A tiny one, with a label of its own."""
    folder = shutil.copytree(RELEASED / "tagger", tmp_path / "tagger")
    shutil.copy(RELEASED / "vectors.safetensors", folder)
    return folder


def test_a_tagger_plans_and_keeps_its_own_label(old_tagger, statuses):
    first, second = read_corpus(RELEASED / "annotations.txt").notes
    advisor = Advisor(model=old_tagger)
    result = advisor.plan(first.text)
    assert (result.findings["site"].value, result.findings["hydrocephalus"].value) == (["thalamus"], False)
    assert statuses(result)["reversal"] == "recommended"
    assert [span.assertion for span in advisor.read(second.text)[0] if span.label == "JOB"] == ["past"]


def test_a_tagger_can_be_trained_on(old_tagger, tmp_path):
    notes = read_corpus(RELEASED / "annotations.txt").notes
    folder = train(
        Lessons.split(notes, [], {}), TrainingOptions(str(old_tagger), epochs=1), tmp_path / "new", lambda _: None
    )
    advisor = Advisor(model=folder)
    assert advisor.tagger.card.format_version == 2
    assert evaluate(advisor.tagger.tag, notes).total.f1 == 1
    assert advisor.plan(notes[0].text).findings["warfarin"].certain
