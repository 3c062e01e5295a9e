import json
from io import StringIO

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit
from scipy.stats import norm

from hsystem.core.errors import InputError
from hsystem.risk.evaluation.performance import METRICS, Metrics, performance
from hsystem.risk.pooling import pool, read_studies, studies_of


def read(text, by=None):
    return studies_of(pd.read_csv(StringIO(text), sep="|", dtype=str), by=by)


@pytest.mark.parametrize(
    "text",
    [
        "c.index|c.index.95CIl|c.index.95CIu\n0.85|0.77|0.92",
        "AUC|Lower 95% CI|Upper 95% CI\n0,85|0,77|0,92",
        "C-statistic (95% CI)|n\n0.85 (0.77‐0.92)|NR",
        "AUROC|95% CI\n85|77 to 92",
        "auc|ci\n85%|[0.77, 0.92]",
        "auc|ci\n0·85|0.77,0.92",
        "auc|ci_low|ci_high\n.85|.77|.92",
    ],
)
def test_a_c_index_is_read_as_papers_print_it(text):
    (study,) = read(text)
    assert (study.c_index, study.low, study.high) == pytest.approx((0.85, 0.77, 0.92))


def test_per_cents_and_thousands_are_read_and_a_total_is_no_study():
    (study,) = read("Study|AUC|SE|N|Events|Sens|Spec\nA|85|0.9|1,100|100|93|70%\nTotal|85||1,100|100||")
    assert (study.se, study.counts, study.rebuilt) == (pytest.approx(0.009), (93, 7, 300, 700), True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("auc|se\n0.8|0.1\n85|0.1", "mixes shares and per cents"),
        ("auc|ci\n0.8|0.5-0.6", "outside its interval"),
        ("auc|ci\n0.8|wide", "write the interval"),
        ("auc|n|events\n0.8|50|60", "more events"),
        ("auc|n|events\n0.8|50|0.2", "must be a count"),
        ("auc|analysis\n0.8|low\n0.7|hihg", "row 1: a rating must be"),
        ("auc|se\n0.8|0.1", "needs two studies"),
    ],
)
def test_a_doubtful_table_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        pool(read(text))


def test_what_is_left_out_or_does_not_add_up_is_noted():
    review = pool(read("study|auc|se|events|n|sens|spec\nA|.8|.02|10|50|.85|.5\nB|.7|.03|||.9|.6\nC|.9|||||"))
    assert [study.weight is None for study in review.studies] == [False, False, True]
    assert [note[:12] for note in review.notes] == ["A: its rates", "B: its figur", "C: its c-ind"]


def test_a_row_with_only_a_name_is_reported():
    review = pool(read("study|auc|se\nA|.8|.02\nLi 2021||\nB|.7|.03\n||"))
    assert review.notes == ["Li 2021: it has no figure to pool."] and review.c_index.studies == 2


def test_a_row_of_punctuation_is_no_study():
    assert len(read("study|auc|se\nA|.8|.02\nB|.7|.03\n```||")) == 2


def test_probast_overall_is_the_worst_domain():
    header = "auc|se|participants|predictors|outcome|rob_outcome|analysis"
    studies = read(
        f"{header}\n.8|.1|Low|+|EVB|low risk|低\n.7|.1|low|?|EVB|low|low\n.9|.1|low||EVB|low|-", by="probast"
    )
    assert [study.group for study in studies] == ["low", "unclear", "high"]
    assert pool(studies).probast["predictors"] == {"low": 1, "unclear": 2, "high": 0}


def test_subgroups_are_pooled_apart_and_compared():
    studies = read("auc|se|Set\n.7|.02|External\n.72|.03|external \n.8|.02|split\n.9|.01|", by="set")
    review = pool(studies, "fixed")
    first, second = (part.c_index for part in review.subgroups)
    assert first == pool(studies[:2], "fixed").c_index and second.estimate == pytest.approx(0.8)
    gap = (logit(second.estimate) - logit(first.estimate)) / np.hypot(first.se, second.se)
    assert review.p_subgroups == pytest.approx(2 * norm.sf(gap)) and "no subgroup" in review.notes[0]


def test_the_folders_of_several_hospitals_are_pooled(tmp_path):
    random, tests = np.random.default_rng(0), []
    for name in "ABC":
        risks = random.uniform(size=200)
        tests.append(performance(random.uniform(size=200) < risks, risks, 0.5))
        metrics = Metrics(
            kind="validation", model=name.replace("B", "A"), outcome="y", simulated=name == "B", test=tests[-1]
        )
        (tmp_path / name).mkdir()
        (tmp_path / name / METRICS).write_text(metrics.model_dump_json())
    review = pool(read_studies(tmp_path), "fixed", "raw")
    expected = np.average([test.auc for test in tests], weights=[test.auc_se**-2 for test in tests])
    assert review.c_index.estimate == pytest.approx(expected)
    assert review.simulated and review.accuracy.studies == 3 and "C: it is of another model" in review.notes[1]
    with pytest.raises(InputError, match="twice"):
        read_studies(tmp_path, tmp_path / "A")


def test_the_command_prints_json_and_writes_the_plots(command, root, tmp_path):
    table = (root / "examples/invented-studies.csv").read_text().replace("Invented A", "<script>$a$")
    (tmp_path / "studies.csv").write_text(table)
    done = command("risk", "pool", "studies.csv", "--method", "reml", "--json", "-o", "out", cwd=tmp_path)
    assert (
        json.loads(done.stdout)["c_index"] == pool(read_studies(tmp_path / "studies.csv"), "reml").c_index.model_dump()
    )
    written = {path.name: path.read_text("utf-8") for path in (tmp_path / "out").iterdir()}
    assert written.keys() == {"report.html", "pooled.json", "forest.svg", "accuracy.svg", "sroc.svg", "probast.svg"}
    assert not any("<script>" in text for name, text in written.items() if name != "pooled.json")
