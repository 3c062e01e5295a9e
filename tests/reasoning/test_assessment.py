import json

import pytest
from pytest import approx

from hsystem.reasoning.assessment import PlannedCase, assess
from hsystem.reasoning.assessment.decisions import RecordedDecision, own_decisions
from hsystem.reasoning.assessment.intervals import UNDEFINED
from hsystem.reasoning.assessment.metrics import metrics
from hsystem.reasoning.assessment.plan_score import plan_score

SEVERE = {"ich": True, "age": 60, "site": "basal_ganglia", "volume_ml": 45, "gcs": 7, "sbp": 120}


def decisions(*rows):
    """One case for each (done, margin)."""
    return [
        RecordedDecision(str(n), "evd", "surgery", done, margin >= 0, margin) for n, (done, margin) in enumerate(rows)
    ]


TEXTBOOK = decisions(*[(True, 5)] * 20, *[(True, -5)] * 5, *[(False, 0)] * 10, *[(False, -5)] * 15)


def test_the_figures_of_a_table_worked_out_on_paper():
    figures = metrics(TEXTBOOK)
    expected = {"accuracy": 0.7, "sensitivity": 0.8, "specificity": 0.6, "ppv": 2 / 3, "npv": 0.75, "kappa": 0.4}
    assert {name: getattr(figures, name).value for name in expected} == approx(expected)
    assert figures.auc.value == approx((20 * 25 + 5 * 15 / 2) / 25**2)
    assert (figures.accuracy.low, figures.accuracy.high) == approx((0.5625, 0.8090), abs=1e-4)  # Wilson, 35 of 50.
    assert figures.kappa.low < 0.4 < figures.kappa.high
    assert figures == metrics(TEXTBOOK)


def test_more_decisions_about_the_same_patients_do_not_narrow_the_interval():
    once, repeated = metrics(TEXTBOOK).accuracy, metrics(TEXTBOOK * 10).accuracy
    assert (repeated.low, repeated.high) == approx((once.low, once.high), abs=0.03)


def test_the_interval_of_a_nearly_perfect_auc_reaches_further_down_than_up():
    area = metrics(decisions(*[(True, 5)] * 9, (True, -6), *[(False, -5)] * 10)).auc
    assert area.value == approx(0.9) and area.low < 0.65 and 0.95 < area.high < 1  # Wilson's 9 of 10 is 0.60 to 0.98.


def test_what_cannot_be_computed_is_undefined_and_a_perfect_score_is_not_certain():
    figures = metrics(decisions((True, 5), (True, 5), (True, 5)) * 2)
    assert figures.specificity == figures.npv == figures.auc == figures.kappa == UNDEFINED
    assert (figures.accuracy.value, figures.accuracy.low) == approx((1, 0.4385), abs=1e-4)


def test_the_plan_score_gives_a_question_nothing_and_leaves_out_a_group_with_no_record():
    score = plan_score(
        [
            RecordedDecision("a", "mri", "diagnostic", True, True),
            RecordedDecision("a", "eeg", "diagnostic", True, False),
            RecordedDecision("b", "mri", "diagnostic", False, False),
            RecordedDecision("a", "evd", "surgery", True, None),
            RecordedDecision("b", "evd", "surgery", True, True),
        ]
    )
    assert score.groups == {"diagnostic": 11.25, "surgery": 17.5}
    assert (score.total.value, score.out_of, score.asked) == (28.75, 50, 17.5)


def test_a_veto_ranks_below_any_sum(decide):
    case = PlannedCase("a", decide(**SEVERE), {"antihypertensive": False, "eeg": False})
    margins = {decision.measure: decision.margin for decision in own_decisions(case)}
    assert margins["antihypertensive"] < margins["eeg"] < 0


def test_questions_scope_centres_and_raters_are_kept_apart(decide):
    done = {"intubation": True, "evacuation": False, "head_ct": True}
    assessment = assess(
        [
            PlannedCase("a", decide(**SEVERE), done, "north", {"li": {"evacuation": False, "evd": True}}),
            PlannedCase("b", decide(ich=True), {"intubation": True}),
            PlannedCase("c", decide(**SEVERE | {"age": 9}), done, "south", {"li": done}),
        ]
    )
    overall, rater = assessment.plan.overall, assessment.raters["li"].overall
    assert (overall.decided, overall.agreed, overall.questions) == (2, 1, 1)
    assert (assessment.out_of_scope, assessment.unplanned) == ({"c": "other"}, 1)
    assert {centre: card.overall.decided for centre, card in assessment.centres.items()} == {"(none)": 0, "north": 2}
    assert (rater.decided, rater.agreed, rater.auc) == (1, 1, UNDEFINED)
    assert [(each.case, each.measure, each.done) for each in assessment.disagreements] == [("a", "evacuation", False)]


def test_the_command_prints_json(command, root):
    printed = json.loads(command("evaluate", root / "examples/cases.jsonl", "--json", "--guideline", "cn").stdout)
    assert printed["cases"] == 12
    assert list(printed["plan"]["groups"]) == ["diagnostic", "surgery", "rescue", "drugs"]
    assert printed["raters"]["resident"]["overall"]["auc"]["value"] is None


@pytest.mark.parametrize(
    ("row", "code", "message"),
    [({"done": {"evd": True}}, 0, "Out of scope: 1"), ({}, 2, "records no treatment")],
)
def test_cases_with_nothing_to_score(row, code, message, command, tmp_path):
    (path := tmp_path / "cases.jsonl").write_text(json.dumps({"findings": {"ich": True, "age": 9}} | row))
    done = command("evaluate", path)
    assert done.returncode == code
    assert message in done.stdout + done.stderr
