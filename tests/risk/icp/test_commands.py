import json
import subprocess
import sys

import pandas as pd
import pytest

from hsystem.cli.figures import show
from hsystem.risk.evaluation.report import Listing


def test_predict_gives_json_and_a_table_without_the_risk_extra(trained, stay, tmp_path):
    (tmp_path / "model.json").write_text(trained.model.model_dump_json())
    export = pd.concat([stay().assign(patient="=A1"), stay(10).assign(patient="B")]).assign(age=40)
    export.to_csv(tmp_path / "export.csv", index=False, sep=";", decimal=",")
    hidden = "import sys; sys.modules.update(dict.fromkeys(['sklearn', 'scipy', 'matplotlib', 'statsmodels']))"
    arguments = ["icp", "predict", "export.csv", "--model", ".", "--json", "-o", "risks.csv"]
    script = f"{hidden}; from hsystem.cli.main import main; main()"
    done = subprocess.run([sys.executable, "-c", script, *arguments], cwd=tmp_path, capture_output=True, check=False)
    first, second = json.loads(done.stdout)["patients"]
    table = pd.read_csv(tmp_path / "risks.csv")
    assert done.returncode == 1 and second["refusal"]["reason"] == "too_short"
    assert table["patient"].tolist() == ["'=A1", "'=A1", "B"]
    assert table["risk"].dropna().tolist() == pytest.approx([point["risk"] for point in first["points"]])


def test_no_command_replaces_a_file_unasked(command, stay, tmp_path):
    stay().to_csv(export := tmp_path / "export.csv", index=False)
    before = export.read_bytes()
    for arguments in (("simulate", "-o", export), ("predict", export, "-o", export, "--overwrite")):
        assert command("icp", *arguments).returncode == 2
    assert export.read_bytes() == before


@pytest.mark.parametrize("listed", ["icp", "patient"])
def test_a_parquet_file_of_lists_gets_a_message(listed, command, tmp_path):
    columns = {"patient": ["a", "a"], "minutes": [0, 1], "icp": [10, 11]}
    pd.DataFrame(columns | {listed: [[1, 2], [3]]}).to_parquet(export := tmp_path / "export.parquet")
    done = command("icp", "predict", export)
    assert (done.returncode, f"column {listed}, row 1: the cell is" in done.stderr) == (2, True)


def test_a_chart_keeps_its_spaces_and_loses_control_characters(capsys):
    show(Listing("  Risk    ▁  ▂\x1b\n0      8 h"))
    assert capsys.readouterr().out == "  Risk    ▁  ▂ \n0      8 h\n"
