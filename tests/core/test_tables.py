import csv
from datetime import datetime

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook, load_workbook

from hsystem.core.errors import InputError
from hsystem.core.tables import Table, find_column, write_table
from hsystem.core.tables.frames import dates, numbers, read_frame, write_frame

NOTE = ' 患者意识不清，"嗜睡"; GCS 7,\r\n头颅CT：左侧基底节区出血。'
ROWS = [["Audit, 2026"], [], ["ID", "Volume mL ", "备注"], ["007", "12,5", NOTE], ["", "", ""], ["8", "", "无"]]
READ = [(4, {"ID": "007", "Volume mL": "12,5", "备注": NOTE}), (6, {"ID": "8", "Volume mL": None, "备注": "无"})]


def cells(path, *wanted):
    streamed = [(row.number, row.cells) for row in Table(path, wanted).rows()]
    frame = read_frame(path, wanted).astype(object)
    assert list(frame.where(frame.notna(), None).to_dict("index").items()) == streamed
    return streamed


@pytest.mark.parametrize("wanted", [(), ("volume_ml",)])
@pytest.mark.parametrize(
    ("separator", "encoding"), [(",", "utf-8"), (";", "gb18030"), ("\t", "utf-16"), ("|", "utf-8")]
)
def test_a_csv_as_spreadsheets_save_it(separator, encoding, wanted, tmp_path):
    with (path := tmp_path / "a.csv").open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator).writerows(ROWS)
    assert cells(path, *wanted) == READ
    assert Table(path).find("nothing", "volume-ml") == find_column(read_frame(path), "VOLUME_ML") == "Volume mL"


@pytest.mark.parametrize(
    ("content", "encoding", "numbered"),
    [
        ("t;icp\n1;2,5\n\n;\n2;\n", "utf-8-sig", [2, 5]),
        ("sep=;\nt;icp\r\n1;2,5\r\n2;\r\n", "utf-16", [3, 4]),
        ("# Exported: today, by us\n\nt;icp;\n1;2,5;\n2\n", "utf-8", [4, 5]),
        ('t, icp\n1, "2,5"\n2, \n', "utf-8", [2, 3]),
        ("监护;\nt;icp\n1;2,5\n ; \n2;", "gb18030", [3, 5]),
    ],
)
def test_monitor_samples(content, encoding, numbered, tmp_path):
    (path := tmp_path / "a.csv").write_bytes(content.encode(encoding))
    assert cells(path) == list(zip(numbered, [{"t": "1", "icp": "2,5"}, {"t": "2", "icp": None}], strict=True))


def test_names_of_groups_and_an_unnamed_first_column(tmp_path):
    (path := tmp_path / "a.csv").write_text("Details,,Values\nid,sex,age\n1,f,70\n")
    assert Table(path).columns == ["id", "sex", "age"]
    path.write_text('"",sex,site\na,f,pons\n')
    assert Table(path).columns == ["column 1", "sex", "site"]


def test_a_workbook_keeps_what_excel_shows(tmp_path):
    book = Workbook()
    book.active.append(["About this audit"])
    sheet = book.create_sheet()
    for row in [[], [None, "id", "when"], [None, 7, datetime(2024, 1, 2)]]:
        sheet.append(row)
    sheet["B3"].number_format = "000"
    book.save(path := tmp_path / "a.XLSX")
    assert cells(path) == [(3, {"id": "007", "when": datetime(2024, 1, 2)})]
    book.copy_worksheet(sheet)
    book.save(path)
    with pytest.raises(InputError, match="2 sheets with the same columns"):
        read_frame(path)


def test_a_hidden_sheet_of_an_old_workbook_is_not_read(root):
    assert cells(root / "tests/core/hidden-sheet.xls") == [(2, {"id": "a", "text": "visible"})]


def test_a_workbook_in_the_old_format(root):
    assert cells(root / "tests/core/old.xls") == [(3, {"id": "007", "age": 70, "text": "左侧丘脑出血"})]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "a,b\n1,2\n3,Secret,4", "row 3, column 3: the cell has no header"),
        ("a.csv", 'a,b\n1,"Secret\n3,4\n', "row 2: a cell's quotation marks do not pair"),
        ("a.csv", "a,A \n1,2", "row 1, column 2: an earlier column has the same name"),
        ("a.csv", "1,2\n3,4", "has no header"),
        ("a.csv", "", "has no header"),
        ("a.csv", "a,b\n", "has no rows"),
        ("a.xlsx", "Secret", "not a readable workbook"),
        ("a.parquet", "Secret", "not a readable Parquet file"),
    ],
)
def test_a_bad_table_is_refused_by_place(name, content, message, tmp_path):
    (path := tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message) as refusal:
        read_frame(path)
    assert "Secret" not in str(refusal.value)


def column(text):
    return pd.Series(text.split("|"), name="x").rename(lambda index: index + 2)


@pytest.mark.parametrize(
    "text", ["1234.5|-2|", "1,234.5|-2.0|NA", "1.234,5|−2|n/a", "1\xa0234,5| -2 |不详", "１２３４．５|-2e0|NaN"]
)
def test_numbers_as_people_write_them(text):
    assert numbers(column(text)).fillna(0).tolist() == [1234.5, -2, 0]


@pytest.mark.parametrize(
    "text",
    [
        "2024-02-13 08:30|2024-02-01|",
        "13/02/2024 8:30|01/02/2024|NA",
        "2/13/2024 8:30 AM|2/1/2024|",
        "2024年2月13日8时30分|2024/2/1|",
        "13 Feb 2024 08:30|Feb 1, 2024|",
        "2024-02-13T16:30:00+08:00|2024-02-01T00:00Z|",
        "20240213083000|20240201|",
    ],
)
def test_dates_as_people_write_them(text):
    assert dates(column(text)).tolist() == [datetime(2024, 2, 13, 8, 30), datetime(2024, 2, 1), pd.NaT]


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (numbers, "1|Secret", "not a number"),
        (numbers, "1|inf", "not a number"),
        (numbers, "1|1,234", "decimal mark or thousands"),
        (dates, "01/01/2024|01/02/2024", "day or the month first"),
        (dates, "2024-01-01|45000", "not a date"),
        (dates, "2024-01-01|2024-13-01", "not a date"),
        (dates, "2024-01-01 08:00Z|2024-01-01 09:00", "no time zone"),
    ],
)
def test_an_unreadable_or_ambiguous_cell_is_refused(read, text, message):
    with pytest.raises(InputError, match=f"column x, row 3: .*{message}") as refusal:
        read(column(text))
    assert text.split("|")[1] not in str(refusal.value)


def test_no_cell_is_a_formula_and_excel_sees_chinese(tmp_path):
    row = ["=1+1", "-5", "脑出血", 110101199003071234]
    for name in ("a.csv", "a.xlsx"):
        write_table(tmp_path / name, dict.fromkeys(["@a", "b", "c", "d"], str), [row])
    assert (tmp_path / "a.csv").read_bytes().decode() == "\ufeff'@a,b,c,d\r\n'=1+1,-5,脑出血,110101199003071234\r\n"
    written = load_workbook(tmp_path / "a.xlsx").active[2]
    assert [(cell.value, cell.data_type) for cell in written] == [(str(cell), "s") for cell in row]


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".parquet"])
def test_what_is_written_reads_back(suffix, tmp_path):
    @given(st.lists(st.text('a7脑 ,;|"\n\r\t\x1b').map("0{}".format), min_size=1, max_size=4))
    def check(texts):
        write_frame(pd.DataFrame({"id": texts, "n": 1.5}), path := tmp_path / f"a{suffix}")
        frame = read_frame(path)
        assert (frame["id"].tolist(), numbers(frame["n"]).tolist()) == (texts, [1.5] * len(texts))

    check()
