import json
import subprocess
import sys

import pytest

SECRET = "Zebedee"
NOTE = "男，66岁，突发左侧肢体无力2小时。BP 188/102mmHg，GCS 14分。\n头颅CT：右侧丘脑出血约6ml。"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_json_is_the_python_result_in_any_encoding(encoding, command, advisor):
    done = command("plan", "-", "--json", stdin=NOTE.encode(encoding))
    assert json.loads(done.stdout) == advisor.plan(NOTE).model_dump()


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_english_with_a_few_symbols_keeps_them(encoding, command):
    note = "A 70-year-old man was brought in by his wife. " * 12 + "CT showed a left thalamic bleed of 4×3×2 cm."
    done = command("ner", "tag", "-", stdin=note.encode(encoding))
    assert "4×3×2 cm" in done.stdout


def test_set_and_lang(command):
    done = command(
        "plan", "-", "--json", "--lang", "en", "--set", "gcs=7", "--set", "Warfarin=yes", stdin=NOTE.encode()
    )
    result = json.loads(done.stdout)
    assert (result["findings"]["gcs"]["origin"], result["findings"]["gcs"]["evidence"]) == ("user", [])
    assert result["findings"]["anticoagulant"]["value"] is True
    assert result["diagnosis"]["text"].startswith("Intracerebral haemorrhage, right thalamus")


@pytest.mark.parametrize(
    ("arguments", "stdin", "cause"),
    [
        (["-"], b" \n", "empty"),
        (["-"], bytes(range(256)) * 4, "text"),
        (["-"], SECRET.encode() * 30_000, "under 200,000"),
        (["-"], SECRET.encode() * 300_000, "under 200,000"),
        (["absent.txt"], b"", "absent.txt: No such file"),
        ([f"{SECRET}, 60, has a headache"], b"", "names no file"),
        (["-", "--set", "gcs=19"], SECRET.encode(), "from 3 to 15"),
        (["-", "--set", "gsc=9"], SECRET.encode(), "unknown key"),
        (["-", "--orders", "--json"], SECRET.encode(), "choose one of"),
        (["-", "--set", "gcs"], SECRET.encode(), "KEY=VALUE"),
        (["-", "--guideline", "nice"], SECRET.encode(), "it has: aha"),
        (["-", "--model", "."], SECRET.encode(), "not a model folder"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_gets_one_line_that_names_the_cause(arguments, stdin, cause, command):
    done = command("plan", *arguments, stdin=stdin)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert cause in done.stderr
    assert SECRET not in done.stderr


def test_an_impossible_value_becomes_the_first_question(command):
    done = command("plan", "-", stdin=b"70M. CT: left thalamic haemorrhage. GCS 19.")
    assert done.returncode == 0
    assert "1. The note's GCS is impossible (allowed: 3-15)" in done.stdout


def test_ner_tag(command):
    spans = json.loads(command("ner", "tag", "-", "--json", stdin=NOTE.encode()).stdout)["spans"]
    assert {"start": NOTE.index("丘脑"), "end": NOTE.index("丘脑") + 2, "label": "SITE", "text": "丘脑"} in spans


def test_ner_convert_and_evaluate(command, root, tmp_path):
    converted = tmp_path / "notes.jsonl"
    assert command("ner", "convert", root / "annotations/en/en-plain-1.txt", "-o", converted).returncode == 0
    scores = json.loads(command("ner", "evaluate", converted, "--json").stdout)
    assert scores["labels"]["SITE"]["f1"] > 0.8
    assert "precision" in command("ner", "evaluate", converted).stdout


def test_a_plan_imports_no_heavy_library(root):
    script = (
        "import atexit, sys; atexit.register(lambda: print(*sys.modules)); from hsystem.cli.main import main; main()"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, "plan", root / "examples/note-en.txt"], capture_output=True, check=True
    )
    modules = set(done.stdout.decode().split())
    assert "onnxruntime" in modules
    assert not modules & {"torch", "spacy", "pandas", "transformers", "gensim", "rdflib"}
    assert not modules & {"hsystem.cli.batch", "hsystem.risk.model"}


def test_similar_past_cases_are_shown_and_change_no_item(command, advisor, tmp_path):
    rows = [
        {
            "id": "lobar",
            "findings": {"ich": True, "site": "lobar", "age": 85, "gcs": 5, "volume_ml": 70},
            "done": {"evacuation": True},
        },
        {
            "id": "deep",
            "findings": {"ich": True, "site": "thalamus", "age": 60, "sbp": 190, "volume_ml": 5},
            "done": {"corticosteroids": True},
        },
    ]
    (tmp_path / "past.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    result = json.loads(command("plan", "-", "--json", "--cases", tmp_path / "past.jsonl", stdin=NOTE.encode()).stdout)
    assert (result["similar_cases"][0]["id"], result["similar_cases"][0]["done"]) == ("deep", {"corticosteroids": True})
    assert result["plan"] == advisor.plan(NOTE).model_dump()["plan"]


@pytest.mark.parametrize("times", [(), ("--time", "2026-03-01T09:00", "--time", "2026-03-01T12:00")])
def test_files_with_no_time_get_a_warning_that_names_the_option(times, command, tmp_path):
    (first := tmp_path / "a.txt").write_text("61M. GCS 14. CT: left thalamic haemorrhage, 8 mL.")
    (second := tmp_path / "b.txt").write_text("GCS 9.")
    assert ("! Without times" in command("plan", first, second, *times).stdout) == (not times)
