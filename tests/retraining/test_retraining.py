"""Real retraining from the shipped model. To save time, it is judged on a sample of the notes and cases."""

import json
import shutil
from dataclasses import replace
from itertools import product
from random import Random

import pytest
from typer.testing import CliRunner

from hsystem import Advisor, HsystemError
from hsystem.cli.ner import app
from hsystem.core.resources import MODEL
from hsystem.ner.annotations import AnnotatedNote, is_held_out, parse_marks, project_annotations
from hsystem.ner.corpora import write_corpus
from hsystem.ner.evaluation import Counts, Evaluation
from hsystem.ner.training.lessons import Lessons
from hsystem.retraining import judging, run
from hsystem.retraining.cases import safety_cases, statuses
from hsystem.retraining.judging import Scores, Verdict, spans_read

LOW = "男，60岁，职业会计，头痛2小时。血糖2.1mmol/L，血小板35×10^9/L。头颅CT：左侧丘脑出血。"
# LAB covers the names of tests, and PART has mentions that occur in most notes.
OVERLAPPING = [
    AnnotatedNote(*parse_marks(f"{person}，职业[{job}|JOB]，[头|PART]晕，查[{test}|LAB]{figure}，[n|PART] 正常。"))
    for (person, figure), job, test in product(
        [("男，61岁", "4.2mmol/L"), ("女，55岁", "偏低"), ("患者男性", "88")],
        ["矿工", "会计", "渔民", "裁缝"],
        ["血糖", "血小板", "肌酐"],
    )
]


@pytest.fixture(scope="module")
def notes():
    return project_annotations()


@pytest.fixture(scope="module")
def train(notes, tmp_path_factory):
    def train(lessons, folder, epochs):
        write_corpus(lessons, data := tmp_path_factory.mktemp("notes") / "notes.jsonl", "jsonl")
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(run, "project_annotations", lambda: notes[::11])
            patch.setattr(judging, "safety_cases", lambda: safety_cases()[:24])
            arguments = ["train", str(data), "-o", str(folder), "--epochs", str(epochs)]
            return CliRunner().invoke(app, arguments, catch_exceptions=False)

    return train


@pytest.fixture(scope="module")
def overlapped(train, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    return train(OVERLAPPING, folder, 2), folder


def test_a_new_label_takes_no_mention_from_the_findings(overlapped, advisor):
    done, folder = overlapped
    assert done.exit_code == 0, done.output
    assert "LAB 36 TEST" in " ".join(done.stderr.split())
    retrained = Advisor(model=folder)
    added = {(LOW[span.start : span.end], span.label) for span in retrained.tagger.tag(LOW)}
    assert added >= {("会计", "JOB"), ("血糖", "LAB"), ("血小板", "LAB")}

    spans, result = retrained.read(LOW)
    assert statuses(result)["glucose_control"] == statuses(result)["platelet_transfusion"] == "recommended"
    assert [span for span in spans if span.label != "JOB"] == advisor.read(LOW)[0] != spans
    assert result.versions.model != advisor.plan(LOW).versions.model


def test_labels_that_were_not_taught_are_read_exactly_as_before(overlapped, advisor, notes):
    retrained = Advisor(model=overlapped[1])
    for note in notes[::200]:
        assert spans_read(retrained, note.text) == spans_read(advisor, note.text)


def test_an_overlay_makes_a_new_label_a_finding(overlapped, tmp_path):
    (tmp_path / "jobs.ttl").write_text(
        """@prefix hs: <urn:hsystem:schema:> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
        <urn:hsystem:concept:accountant> a hs:Flag ; hs:mentionedAs "JOB" ;
          skos:prefLabel "accountant"@en, "会计"@zh .""",
        "utf-8",
    )
    findings = Advisor(model=overlapped[1], ontology=[tmp_path / "jobs.ttl"]).plan(LOW).findings
    assert (findings["accountant"].value, findings["platelets"].value) == (True, 35)


def test_a_retrained_model_needs_its_own_base(overlapped, tmp_path):
    folder = shutil.copytree(overlapped[1], tmp_path / "model")
    shutil.rmtree(folder / "base")
    with pytest.raises(HsystemError, match="copy the whole folder"):
        Advisor(model=folder)


def test_every_note_is_replayed_and_only_the_words_in_conflict_are_masked(advisor, notes):
    lessons = Lessons.split(OVERLAPPING, [], {}).remembering(advisor.tagger)
    assert len(lessons.replay) == sum(not is_held_out(note) for note in notes)
    replayed = lessons.draw_replay(list(advisor.tagger.tokenizer.get_vocab()), Random(0))
    masked = {note.text[span.start : span.end] for note in replayed for span in note.spans}
    assert {"头", "血糖"} <= masked <= {"头", "n", "血糖", "血小板", "肌酐", "矿工", "会计", "渔民", "裁缝"}


def test_a_model_whose_negation_was_damaged_exits_with_1_and_replaces_nothing(train, notes, tmp_path):
    short = (note for note in notes if len(note.text) < 200)
    denying = [note for note in short if sum("denied" in span.attributes for span in note.spans) > 2]
    affirming = [
        replace(note, spans=tuple(replace(span, attributes=span.attributes - {"denied"}) for span in note.spans))
        for note in denying
        if not is_held_out(note)
    ]
    folder = shutil.copytree(MODEL, tmp_path / "model", copy_function=shutil.copyfile)
    done = train(Random(0).sample(affirming, 100), folder, 2)
    assert done.exit_code == 1
    assert "polarity: denied" in " ".join(done.stdout.split("got worse on:")[1].split())
    assert (folder / "model.json").read_bytes() == (MODEL / "model.json").read_bytes()
    assert json.loads((tmp_path / "model.worse/model.json").read_bytes())["taught"]


class Deaf(Advisor):
    """The shipped model, but that it misses one word."""

    word = ""

    def tag(self, note):
        spans, qualify = super().tag(note)
        return [span for span in spans if note.folded[span.start : span.end] != self.word], qualify


def test_a_plan_that_got_worse_is_named_and_one_that_got_better_is_not(advisor, monkeypatch):
    deaf, own = Deaf(), Scores(None, Evaluation())
    deaf.word = "190/110"
    text, spans = parse_marks("[CT|SCAN]: [thalamic|SITE] [haemorrhage|BLEED]. BP [190/110|BP].")
    note = AnnotatedNote(text, spans, "one", findings={"sbp": 190, "ich": True})
    case = {"id": "s", "why": "pressure", "text": text, "give": ["antihypertensive"]}
    monkeypatch.setattr(judging, "safety_cases", lambda: [case])

    verdict = judging.judge(advisor, deaf, own, False, [note])
    assert verdict.worse == ["plans", "findings"]
    assert verdict.harms[0] == ("safety case s (pressure)", ["fails give antihypertensive"])
    assert verdict.harms[1].note == "note one"
    assert any(change.startswith("antihypertensive: ") for change in verdict.harms[1].changes)
    assert judging.judge(deaf, advisor, own, False, [note]).worse == []


def test_a_label_attribute_or_link_that_loses_is_named():
    before, after = (
        Evaluation(
            by_label={"SITE": Counts(right, right, 100), "SEX": Counts(9, 9, 10)},
            by_attribute={"polarity: denied": Counts(right, right, 100)},
            by_link={"eye": Counts(right, right, 100)},
        )
        for right in (95, 91)
    )
    assert Verdict(Scores(None, after), False, Scores(before, after)).worse == ["SITE", "polarity: denied", "link: eye"]
    assert Verdict(Scores(after, before), False).worse == []
