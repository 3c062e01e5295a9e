"""Each kind of input and output."""

import base64
import json
from datetime import date
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pytest
from docx import Document
from fhir.resources.R4B import get_fhir_model_class
from pyarrow import parquet

import hsystem
from hsystem import BatchOptions, HsystemError, Setup, plan_file, plan_frame
from hsystem.core.tables import Table
from hsystem.formats.table import table_columns, table_row
from hsystem.risk import tabular

ZH = "女，70岁，头痛3小时。头颅CT：左侧小脑出血约18ml。不排除脑疝形成。"
EN = "Zebedee, 71M. GCS 13. CT: right thalamic haemorrhage, 12 mL."


def table(path):
    return [row.cells for row in Table(path).rows()]


def lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


@pytest.mark.parametrize(("suffix", "formula", "volume"), [("csv", "'=1+1", "18"), ("xlsx", "=1+1", 18)])
def test_a_table_keeps_the_users_cells_and_holds_no_note(suffix, formula, volume, tmp_path):
    rows = f"出院病历\n\n住院号;Text;Age;备注;course\n007;{ZH};69;=1+1;\n008;{EN};;;{EN * 3}\n009;;;;\n010;{EN};;;;x\n"
    (source := tmp_path / "in.csv").write_bytes(rows.encode("gb18030"))
    summary = plan_file(source, target := tmp_path / f"out.{suffix}")
    first, _, empty, stray = written = table(target)
    assert list(first.items())[:4] == [("住院号", "007"), ("Age", "69"), ("备注", formula), ("error", None)]
    assert (first["volume_ml"], int(first["hsystem.age"]), first["hsystem.language"]) == (volume, 70, "zh")
    assert (first["herniation"], first["uncertain"]) == (None, "herniation=true")
    assert (empty["error"], stray["error"][:15]) == ("row 6: the note is empty", "row 7: column 6")
    assert "Zebedee" not in str(written) and "头痛3小时" not in str(written)
    assert (summary.planned, summary.failed, summary.left_out) == (2, 2, ["course"])
    assert (summary.missing["gcs"], summary.missing["age"], summary.uncertain) == (1, 0, {"herniation": 1})
    assert {path.name for path in tmp_path.iterdir()} == {source.name, target.name}


def test_parquet_keeps_each_type(tmp_path):
    own = pa.table({"id": [2**62 + 1, None], "on": [date(2024, 1, 2), None], "fee": [Decimal("1.10")] * 2})
    parquet.write_table(own := own.append_column("note", [[ZH, EN]]), source := tmp_path / "in.parquet")
    plan_file(source, target := tmp_path / "out.parquet", options=BatchOptions(keep_text=True))
    written = parquet.read_table(target)
    assert written.select(own.column_names) == own
    assert written["gcs"].to_pylist() == [None, 13]


def test_a_folder_of_text_word_and_html_files(tmp_path):
    (folder := tmp_path / "notes" / "2024").mkdir(parents=True)
    (folder / "007.TXT").write_text(ZH, "utf-16")
    (document := Document()).add_paragraph(EN)
    document.save(folder / "008.docx")
    for name, content in {"009.pdf": "%PDF-1.4", "~$008.docx": "lock", "scan.dcm": "x"}.items():
        (folder / name).write_text(content)
    (folder / "0071.HTM").write_text(f"<p>{EN}</p>", "utf-8")
    plan_file(folder.parent, target := folder / "out.csv", options=BatchOptions(keep_text=True))
    rows = [(row["id"], row["text"], row["volume_ml"]) for row in table(target)]
    assert rows[:2] == [("2024/007", ZH, "18"), ("2024/0071", EN, "12")]
    assert rows[2:] == [("2024/008", f"{EN}\n", "12"), ("2024/009", None, None)]
    with pytest.raises(HsystemError, match="is the input"):
        plan_file(folder.parent, folder / "007.TXT", overwrite=True)


def test_fhir_in_and_out(tmp_path):
    attachment = {"contentType": "text/plain", "data": base64.b64encode(ZH.encode()).decode()}
    note = {
        "resourceType": "DocumentReference",
        "id": "d1",
        "status": "current",
        "content": [{"attachment": attachment}],
    }
    note["subject"] = {"reference": "Patient/7"}
    (source := tmp_path / "in.ndjson").write_text(f"{json.dumps(note)}\n{json.dumps(note | {'content': []})}")
    plan_file(source, target := tmp_path / "out.ndjson")
    *planned, failed = resources = lines(target)
    for resource in resources:
        get_fhir_model_class(resource["resourceType"]).model_validate(resource)
    assert {each["subject"]["reference"] for each in planned if "subject" in each} == {"Patient/7"}
    assert failed["resourceType"] == "OperationOutcome"
    plan_file(source, target := tmp_path / "out.csv")
    assert [table(target)[0][name] for name in ("id", "patient", "volume_ml")] == ["d1", "Patient/7", "18"]


def test_rdf_answers_as_json_lines_does(tmp_path):
    (source := tmp_path / "in.csv").write_text(f'id,text\na,{ZH}\nb,"{EN}"\nc,\n', "utf-8")
    answers = []
    for name in ("out.ndjson", "out.ttl", "out.nt"):
        plan_file(source, tmp_path / name)
        query = "SELECT ?id ?kind (COUNT(?f) AS ?n) { ?r plan:id ?id; a ?kind OPTIONAL { ?r plan:finding ?f } }"
        answers.append(hsystem.sparql(f"{query} GROUP BY ?id ?kind ORDER BY ?id ?kind", data=tmp_path / name).rows)
    assert {row["id"].value for row in answers[0]} == {"a", "b", "c"}
    assert answers[0] == answers[1] == answers[2]


def test_a_frame_with_a_column_for_each_section():
    sections = {"家族史": ["父亲有高血压。\n\n长期服华法林。", None], "现病史": "突发头痛2小时。", "辅助检查": ZH[11:]}
    frame = pd.DataFrame(sections | {"PE": [0, 1], "ward": pd.Categorical(["a", "b"])}, index=["x", "x"])
    planned = plan_frame(frame, Setup(findings={"gcs": 9}))
    pd.testing.assert_frame_equal(planned.iloc[:, :2], frame[["PE", "ward"]])
    assert planned[["gcs", "volume_ml"]].to_numpy().tolist() == [[9, 18]] * 2
    assert planned["warfarin"].isna().all()
    assert planned.attrs["summary"]["text_columns"] == list(sections)


def test_a_notes_number_is_kept_and_is_no_part_of_the_note():
    planned = plan_frame(pd.DataFrame({"Note #": ["NOTE-0001"], "Admission Note": [EN]}))
    assert planned.attrs["summary"]["text_columns"] == ["Admission Note"]
    assert planned.loc[0, ["Note #", "gcs"]].tolist() == ["NOTE-0001", 13]


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.csv", "id,body\n1,Secret", {}, 'no column "text"'),
        ("a.csv", f"HPI,Imaging,Drugs\nSecret,Secret,{'Secret ' * 30}", {}, "'Drugs' may be part of the note"),
        ("a.csv", "id,text\n1,Secret", {"id_column": "mrn"}, "no column 'mrn'"),
        ("a.csv", "id,text\n1,Secret", {"encoding": "chinese simplified"}, "no such encoding"),
        ("a.csv", 'id,text\n1,Secret\n2,"Secret\n3,Secret', {}, "row 3: a cell's quotation marks"),
        ("a.json", '[\n {"text": "Secret"}]', {}, "one JSON document"),
        ("a.jsonl", "\n", {}, "has no rows"),
        ("a.jsonl", '{"text": "Secret"}', {"ray_address": "local"}, "running Ray cluster"),
    ],
)
def test_a_refusal_leaves_nothing_behind(name, content, options, message, tmp_path):
    (source := tmp_path / name).write_text(content)
    with pytest.raises(HsystemError, match=message) as refusal:
        plan_file(source, tmp_path / "out.csv", options=BatchOptions(**options))
    assert "Secret" not in str(refusal.value)
    assert list(tmp_path.iterdir()) == [source]


def test_every_cell_of_a_row_has_a_column_of_its_type(advisor, root):
    columns = table_columns(advisor.graph)
    for case in lines(root / "tests/data/safety.jsonl"):
        for name, cell in table_row(advisor.plan(case["text"])).items():
            assert isinstance(cell, (int, float) if columns[name] is float else columns[name]), name


def test_the_command_takes_an_encoding_and_ends_with_a_summary(command, tmp_path):
    (source := tmp_path / "in.txt").write_text(f"Médecin\tbody\tscan\nÉ\t{EN[:21]}\t{EN[22:]}\nÈ\t\t\n", "mac_roman")
    columns = "--text-column", "BODY", "--text-column", "scan"
    done = command("batch", source, "-o", "/dev/stdout", "--format", "csv", "--encoding", "macintosh", *columns)
    assert done.returncode == 1
    assert [line[:7] for line in done.stdout.splitlines()] == ["\ufeffid,Méd", "2,É,,ic", "3,È,row"]
    summary = " ".join(done.stderr.split())
    assert all(part in summary for part in ("1 planned, 1 failed", "the note is empty (1)", "gcs 0%", "sbp 100%"))


def test_a_risk_model_has_its_columns(tmp_path):
    roles = tabular.Roles(predictors=["gcs", "sbp", "volume_ml", "surgery"])
    tabular.train(tabular.simulate(), "gi_bleed_7d", roles=roles).save(model := tmp_path / "bleed")
    note = "71M. GCS 9, BP 190/100. CT: right thalamic haemorrhage, 35 mL, with IVH."
    risks = hsystem.Advisor(risk_models=[model]).plan(note).risks
    row = plan_frame(pd.DataFrame({"text": [note]}), Setup(risk_models=[model])).iloc[0]
    name, estimates = f"risk.{risks[0].model}", [risk.probability for risk in risks]
    assert row[[f"{name}.low", f"{name}.high", f"{name}.simulated"]].tolist() == [min(estimates), max(estimates), True]
