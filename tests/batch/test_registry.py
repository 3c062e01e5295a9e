"""A registry's table: chosen columns, the data dictionary and the sheet of evidence."""

import json

import pandas as pd
import pytest
from openpyxl import load_workbook

from hsystem import BatchOptions, HsystemError, Setup, plan_file, plan_frame
from hsystem.core.tables import Table, workbook
from hsystem.formats.registry import define
from hsystem.formats.table import table_columns

NOTE = "71M. GCS 13, BP 190/100. No vomiting. CT: right thalamic haemorrhage, 12 mL."


@pytest.fixture
def source(tmp_path):
    rows = [{"id": "=007", "age": 70, "text": NOTE}, {"id": "8", "text": ""}]
    documents = [{"text": "GCS 9.", "time": "2026-03-02", "name": "ward"}, {"text": NOTE, "time": "2026-03-01"}]
    (path := tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, [*rows, {"id": "9", "documents": documents}])))
    return path


def sheets(path):
    return pd.read_excel(path, sheet_name=None, engine="openpyxl", dtype=object, keep_default_na=False)


def test_chosen_columns_come_in_the_order_asked_and_hold_what_the_whole_table_does():
    frame = pd.DataFrame({"age": [70], "text": [NOTE]})
    chosen = plan_frame(frame, options=BatchOptions(columns=["Volume mL, hsystem.age，gcs", "score.ich_score*", "gcs"]))
    scores = [f"score.ich_score{end}" for end in ("", ".low", ".high")]
    assert list(chosen) == ["age", "error", "volume_ml", "hsystem.age", "gcs", *scores]
    pd.testing.assert_frame_equal(chosen, plan_frame(frame)[list(chosen)])


def test_a_workbook_defines_each_of_its_columns_and_quotes_nothing_unasked(source, tmp_path):
    plan_file(source, target := tmp_path / "out.xlsx")
    table, dictionary = (book := sheets(target)).values()
    assert dictionary["column"].tolist() == list(table)
    defined = dictionary.set_index("column")
    assert defined.loc["sbp", ["unit", "values", "code"]].tolist() == ["mmHg", "30 to 350", "LOINC 8480-6"]
    assert defined.loc["age", "meaning"].startswith("Your") and "年龄" in defined.loc["hsystem.age", "meaning_zh"]
    for column in "site", "sex", "scope", "plan.antihypertensive":
        assert table.loc[0, column] in defined.loc[column, "values"]
    assert "No vomiting" not in "".join(sheet.to_csv() for sheet in book.values())


def test_a_workbooks_columns_are_wide_enough_to_tell_apart(source, tmp_path):
    plan_file(source, target := tmp_path / "out.xlsx")
    sheet = load_workbook(target).active
    widths = {cell.value: sheet.column_dimensions[cell.column_letter].width for cell in sheet[1]}
    assert [name for name, width in widths.items() if width < len(name)] == []
    assert widths["diagnosis"] > 40


def test_every_column_has_a_meaning_in_both_languages(advisor):
    columns = table_columns(advisor.graph, ["bleed"])
    defined = [define(advisor.graph, name, name, kind) for name, kind in columns.items()]
    assert [one.column for one in defined if not (one.meaning and one.meaning_zh and one.type)] == []


def test_evidence_points_into_each_patients_own_document(source, tmp_path):
    options = BatchOptions(columns="gcs,vomiting,inr", evidence=True)
    plan_file(source, target := tmp_path / "out.xlsx", Setup(findings={"inr": 2}), options)
    table, _, evidence = sheets(target).values()
    assert set(evidence["finding"]) == {"gcs", "vomiting", "inr"}
    texts = {"=007": [NOTE], "9": ["GCS 9.", NOTE]}
    for one in evidence.itertuples():
        assert table.loc[one.row - 2, "id"] == one.id
        assert one.role == "user" or texts[one.id][one.document][one.start : one.end] == one.words
        assert one.role != "evidence" or table.loc[one.row - 2, one.finding] == one.value
    newest = evidence.query("id == '9' and finding == 'gcs' and role == 'evidence'")
    assert newest[["value", "document_name"]].to_numpy().tolist() == [[9, "ward"]]
    assert set(evidence.query("finding == 'inr'")["role"]) == {"user"}


def test_evidence_goes_on_in_further_sheets_and_none_is_taken_for_the_table(tmp_path, monkeypatch):
    (source := tmp_path / "in.jsonl").write_text(json.dumps({"id": 1, "text": NOTE}))
    options = BatchOptions(columns="gcs,sbp,dbp,age,volume_ml", evidence=True)
    plan_file(source, whole := tmp_path / "whole.xlsx", options=options)
    monkeypatch.setattr(workbook, "EXCEL_ROWS", 2)
    plan_file(source, split := tmp_path / "split.xlsx", options=options)
    parts = [sheet for title, sheet in sheets(split).items() if "evidence" in title]
    assert len(parts) > 2
    pd.testing.assert_frame_equal(pd.concat(parts, ignore_index=True), sheets(whole)["hsystem evidence"])
    for path in whole, split:
        (table := Table(path, ["id"])).check_alone()
        assert [row.cells["gcs"] for row in table.rows()] == [13]


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("out.csv", {"columns": "gcs,volume"}, "no column 'volume': did you mean volume_ml"),
        ("out.jsonl", {"columns": "gcs"}, "chooses among a table's"),
        ("out.csv", {"evidence": True}, "name the output .xlsx"),
    ],
)
def test_an_option_that_cannot_be_met_is_refused_before_any_planning(name, options, message, source, tmp_path):
    with pytest.raises(HsystemError, match=message):
        plan_file(source, tmp_path / name, options=BatchOptions(**options), progress=pytest.fail)
    assert list(tmp_path.iterdir()) == [source]


def test_the_summary_names_only_what_a_plan_asks_for(command, source, tmp_path):
    named = command("batch", source, "-o", tmp_path / "out.csv", "--columns", "gcs").stderr.split()
    assert {"gcs", "anticoagulant", "volume_ml"} <= set(named)
    assert not {"vomiting", "dbp", "dabigatran"} & set(named)
