import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from rich.console import Console

import hsystem
from hsystem.core.errors import ModelError
from hsystem.formats.report import Report
from hsystem.risk import tabular
from hsystem.risk.model.shapley import ShapExplainer

NOTE = "Man of 60. GCS 8. CT: left basal ganglia haemorrhage, 40 mL, no intraventricular extension."
ALBUMIN = " Albumin 3.4 g/dL."


@pytest.fixture(scope="module")
def advised(folder):
    return hsystem.Advisor(risk_models=[folder])


def test_a_note_gets_the_risk_of_its_row_in_both_cases_of_surgery(advised, trained, graph):
    risks = advised.plan(NOTE + ALBUMIN).risks
    row = {"gcs": 8, "albumin_g_l": 34, "volume_ml": 40, "ivh_level": "none"}
    table = tabular.predict(trained.model, pd.DataFrame({**row, "surgery": [0, 1]}), graph=graph)
    assert [risk.probability for risk in risks] == pytest.approx(list(table["risk.probability"]))
    assert [risk.assuming.split()[0] for risk in risks] == ["without", "with"]
    for risk in risks:
        assert risk.baseline + sum(one.shap for one in risk.inputs) == pytest.approx(risk.probability, abs=1e-6)
        assert "40 mL" in next(one for one in risk.inputs if one.name == "volume_ml").evidence[-1].text
    (decided,) = advised.plan(NOTE + ALBUMIN, findings={"surgery": True}).risks
    assert (decided.probability, decided.assuming) == (risks[1].probability, None)


def test_a_model_changes_nothing_else(advised, advisor):
    assert advised.plan(NOTE).model_copy(update={"risks": []}) == advisor.plan(NOTE)


@pytest.mark.parametrize(
    ("note", "reason"),
    [
        ("Man of 60. CT: left basal ganglia haemorrhage.", "too much is missing"),
        (NOTE.replace("40 mL", "350 mL"), "outside the training range: clot volume"),
        ("Man of 60 with melaena. GCS 15." + ALBUMIN, "the model is for patients with"),
    ],
)
def test_a_model_declines(advised, note, reason):
    (risk,) = advised.plan(note).risks
    assert risk.probability is None and risk.assuming is None and risk.declined.startswith(reason)


@pytest.mark.parametrize(
    ("lang", "words"),
    [("en", ["SIMULATED", "no reason to withhold", "so imputed: albumin"]), ("zh", ["模拟", "已插补：白蛋白"])],
)
def test_the_report_names_imputed_inputs_and_the_simulation(advised, lang, words):
    result, console = advised.plan(NOTE, lang=lang), Console(width=200)
    with console.capture() as shown:
        console.print(Report(result, advised.graph))
    assert all(word in shown.get() for word in [*words, f"{result.risks[1].probability:.0%}", "SHAP"])


def test_shap_of_an_additive_model_is_each_term_less_its_mean():
    reference, weights = np.random.default_rng(0).normal(size=(8, 4)), np.array([1, -2, 3, 4])
    terms = (1 - reference.mean(axis=0)) * weights
    explainer = ShapExplainer(lambda rows: rows @ weights, reference, np.array([0, 1, 1, 2]))
    assert explainer.values(np.ones(4)) == pytest.approx([terms[0], terms[1] + terms[2], terms[3]])


def test_a_plan_with_a_model_imports_no_training_library(folder):
    heavy = "{'pandas', 'sklearn', 'scipy', 'shap'} & set(sys.modules)"
    code = f"import hsystem, sys; hsystem.Advisor(risk_models=sys.argv[1:]).plan('GCS 8'); print({heavy})"
    assert subprocess.run([sys.executable, "-c", code, folder], capture_output=True, text=True).stdout == "set()\n"


@pytest.mark.parametrize("name", ["model.json", "classifier.onnx", "arrays.safetensors"])
def test_a_damaged_folder_is_refused(folder, tmp_path, name):
    copy = shutil.copytree(folder, tmp_path / "copy")
    (copy / name).write_bytes((copy / name).read_bytes()[:-9])
    with pytest.raises(ModelError, match="damaged"):
        tabular.RiskModel.load(copy)
    (copy / name).unlink()
    with pytest.raises(ModelError, match=f"has no {name}"):
        tabular.RiskModel.load(copy)
