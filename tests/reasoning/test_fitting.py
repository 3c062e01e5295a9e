import json
from dataclasses import replace
from math import exp
from random import Random
from statistics import mean

import pytest

from hsystem import Advisor
from hsystem.batch.cases import TreatedCase, plan_cases
from hsystem.core.errors import InputError
from hsystem.kg.sources import load_graph
from hsystem.reasoning.fitting import fit_weights
from hsystem.reasoning.fitting.changes import WeightChange, changes, observations
from hsystem.reasoning.fitting.logistic import WeighedDecision, most_likely
from hsystem.reasoning.fitting.overlay import turtle

PLANTED = {
    "evacuate_minimally": 2,
    "evacuate_large": 9,
    "evacuate_cerebellum": 7,
    "intubate_in_coma": 6,
    "drain_ventricles": 3,
    "monitor_icp": 1,
    "decompress": 2,
    "osmotherapy_for_icp": 9,
}
MEASURES = {"evacuation", "intubation", "evd", "icp_monitor", "craniectomy", "osmotherapy", "antihypertensive"}


def patient(random):
    findings = {
        "ich": True,
        "age": random.randint(35, 90),
        "site": random.choice(["basal_ganglia", "basal_ganglia", "thalamus", "lobar", "cerebellum", "brainstem"]),
        "volume_ml": random.randint(2, 70),
        "gcs": random.randint(3, 15),
        "sbp": random.randint(115, 240),
        "anticoagulant": False,
    }
    return findings | {flag: random.random() < 0.2 for flag in ("ivh", "hydrocephalus", "herniation")}


def simulate(advisor, count, seed=0):
    """A hospital that acts on the planted weights, by chance as the model supposes, and heeds every veto."""
    random = Random(seed)
    treated = [TreatedCase(str(number), None, patient(random), {}, None, {}) for number in range(count)]
    planned = plan_cases(treated, advisor)
    for case in planned:  # Each shares its `done` with the treated case.
        for item in (item for item in case.result.plan if item.measure in MEASURES):
            total = sum(PLANTED.get(reason.rule, reason.weight) for reason in item.reasons if not reason.condition)
            chance = 1 / (1 + exp((item.weight.consider_at - 0.5 - total) / 2))
            case.done[item.measure] = item.status != "avoid" and random.random() < chance
    return treated, planned


def fit(advisor, treated, planned):
    def replan(ids, overlay):
        return plan_cases([case for case in treated if case.id in ids], Advisor(ontology=[overlay]))

    return fit_weights(planned, advisor.graph, load_graph(), replan)


def weights(graph):
    return {rule.name: rule.weight for measure in graph.rules.measures for rule in measure.rules}


def write(path, treated):
    path.write_text("\n".join(json.dumps({"id": c.id, "findings": c.findings, "done": c.done}) for c in treated))
    return path


@pytest.fixture(scope="module")
def hospital(advisor):
    return simulate(advisor, 2000)


def test_planted_weights_are_recovered(advisor, hospital, tmp_path):
    fitted = fit(advisor, *hospital)
    (path := tmp_path / "fitted.ttl").write_text(fitted.overlay)
    shipped, found = weights(advisor.graph), weights(Advisor(ontology=[path]).graph)
    errors = {rule: abs(found[rule] - weight) for rule, weight in PLANTED.items()}
    drift = [abs(found[rule] - weight) for rule, weight in shipped.items() if rule not in PLANTED]
    print(f"\nmean distance from the planted weights: {mean(abs(shipped[r] - w) for r, w in PLANTED.items()):.2f}")
    print(f"after fitting: {errors}; others drift at most {max(drift):g}")
    print(fitted.overlay)
    assert mean(errors.values()) <= 0.5
    # This rule holds alone in only 31 cases; beside another, nearly everyone is operated on at either weight.
    # Over 40 redraws of the treatments its error had a standard deviation of 0.8, and passed 1 in four. No other did.
    assert errors.pop("evacuate_cerebellum") <= 2
    assert max(errors.values()) <= 1
    assert max(drift) <= 1
    assert all(found[rule] * weight > 0 or found[rule] == weight == 0 for rule, weight in shipped.items())
    assert fitted.after.overall.agreed > fitted.before.overall.agreed
    assert "local habit, not evidence" in fitted.overlay.splitlines()[0]
    assert "intubate_in_coma" not in [change.rule for change in fitted.changes if change.stops_advising]
    assert "drain_ventricles" in [change.rule for change in fitted.changes if change.stops_advising]


def test_a_rule_keeps_its_sign_whatever_was_done():
    rows = [WeighedDecision(frozenset({"for"}), 5, False), WeighedDecision(frozenset({"against"}), -10, True)]
    assert most_likely(rows * 500, {"for": 10, "against": -5}) == {"for": 1, "against": -1}


def test_a_weight_moves_as_the_cases_mount_up():
    rows = [WeighedDecision(frozenset({"rule"}), 5, done) for done in (True, False)]
    chance, few, many = (most_likely(rows * times, {"rule": 10})["rule"] for times in (1, 5, 500))
    assert 10 == chance > few > many + 0.5
    assert many == pytest.approx(4.5, abs=0.05)


def test_vetoed_and_undecided_measures_teach_nothing(decide, hospital):
    results = {"vetoed": decide(ich=True, sbp=110), "undecided": decide(ich=True)}
    done = [{"antihypertensive": number % 2 == 0} for number in range(40)]
    assert not observations([replace(hospital[1][0], result=r, done=d) for r in results.values() for d in done])


def test_records_of_only_what_was_done_are_refused(advisor, hospital):
    sparse = [replace(case, done={key: True for key, done in case.done.items() if done}) for case in hospital[1]]
    with pytest.raises(InputError, match="too few cases to fit any weight"):
        changes(observations(sparse), advisor.graph)


def test_a_hospitals_own_rule_keeps_its_name(tmp_path):
    (path := tmp_path / "own.ttl").write_text(
        "<urn:ward:own> a <urn:hsystem:schema:Rule> ; <urn:hsystem:schema:weight> 5 ."
    )
    assert "<urn:ward:own> hs:weight 7 ." in turtle([WeightChange("own", 5, 7, 20, False)], load_graph([path]))


def test_the_command_writes_an_overlay_and_never_overwrites_unasked(command, hospital, tmp_path):
    cases = write(tmp_path / "cases.jsonl", hospital[0][:300])
    done = command("kg", "fit", cases, cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    assert "r:evacuate_minimally hs:weight" in (tmp_path / "fitted.ttl").read_text()
    assert "add --overwrite" in command("kg", "fit", cases, cwd=tmp_path).stderr
    assert "is the input" in command("kg", "fit", cases, "-o", cases, "--overwrite").stderr


def test_a_worse_held_out_result_exits_with_1(advisor, command, hospital, tmp_path):
    treated, planned = (cases[:160] for cases in hospital)
    held_out = set()
    fit_weights(planned, advisor.graph, load_graph(), lambda ids, _: held_out.update(ids) or [])
    # The held-out cases were treated just as the shipped weights advise.
    advice = {c.id: {i.measure: i.status in ("recommended", "consider") for i in c.result.plan} for c in planned}
    treated = [replace(case, done=advice[case.id]) if case.id in held_out else case for case in treated]
    done = command("kg", "fit", write(tmp_path / "cases.jsonl", treated), cwd=tmp_path)
    assert done.returncode == 1
    assert "worse" in done.stdout
    assert "worse" in (tmp_path / "fitted.ttl").read_text()


def test_too_few_cases_are_refused(command, root, tmp_path):
    done = command("kg", "fit", root / "examples/cases.jsonl", cwd=tmp_path)
    assert done.returncode == 2
    assert "at least 100 cases" in done.stderr
    assert not list(tmp_path.iterdir())
