"""The drawing's marks and words, and the SPARQL box."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from playwright.sync_api import expect

from hsystem.findings.corrections import parse_corrections
from hsystem.kg.conditions import Knowledge, can_hold
from hsystem.reasoning.case import Case
from hsystem.reasoning.causes import rank_causes
from hsystem.reasoning.reasoner import weigh_all

NOTE = "70M on warfarin. BP 190/100, GCS 15. Platelets 80. CT: left basal ganglia haemorrhage, 8 mL."
RUNAWAY = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }"
FLAGS = (
    *("warfarin", "dabigatran", "apixaban", "aspirin", "hydrocephalus", "herniation", "seizure", "status_epilepticus"),
    *("asthma", "trauma", "aneurysm", "ivh", "cirrhosis", "hematemesis", "dnr", "shock", "deterioration"),
)
PATIENTS = st.fixed_dictionaries(
    {},
    optional={
        "age": st.integers(5, 95),
        "gcs": st.integers(3, 15),
        "sbp": st.integers(70, 240),
        "volume_ml": st.integers(1, 90),
        "inr": st.sampled_from([1.0, 1.4, 2.5, 5.0]),
        "platelets": st.sampled_from([30, 80, 200]),
        "site": st.sampled_from(["basal_ganglia", "lobar", "cerebellum", "brainstem"]),
    },
).flatmap(
    lambda measured: st.dictionaries(st.sampled_from(FLAGS), st.sampled_from([True, "unknown"]), max_size=4).map(
        lambda flags: measured | flags
    )
)
TEXTS = st.sampled_from(["CT: intracerebral haemorrhage."] * 3 + ["Sudden left weakness.", "CT: subdural haematoma."])
MARKED = """() => [...document.querySelectorAll(".rule.holds, .rule.may_hold")].map(
    ({ dataset, classList }) => [dataset.agent || null, dataset.rule, classList.contains("holds")])"""
# Gives the page a reply of the server's, as a plan does.
SHOW = "async changes => (await import('./static/state.js')).update(changes)"


def live_rules(advisor, graph, text, findings):
    """By measure, from each rule's condition taken afresh: with none of the reasoner's gates, caches or weighing."""
    record, _ = advisor.explain(text)
    case = Case(record.state(graph, parse_corrections(findings, graph)), graph)
    if case.scope == "ich":
        rank_causes(case, advisor.vectors)
    live = {measure.key: set() for measure in graph.rules.measures}
    for measure in weigh_all(graph.rules.measures, case):
        known = Knowledge(case.known.values, case.known.open, case.known.ranges)
        own = measure.rules_in[case.scope]
        for agent, rules in {None: own, **(measure.agents if own else {})}.items():
            for rule in rules:
                left = rule.when.reduce(known)
                if left is True or (left is not False and can_hold(left, tuple(known.ranges.items()))):
                    live[measure.key].add((agent, rule.name, left is True))
    return live


@pytest.fixture
def at_graph(doctor):
    doctor.find("[data-view=graph]").click()
    expect(doctor.find(".node.goal")).to_be_visible()
    return doctor


def draw(doctor, measure):
    doctor.find("#measure").select_option(measure)
    doctor.find(".node.goal").wait_for()


def run(doctor, query):
    doctor.find("#query").fill(query)
    doctor.find("#run").click()


@settings(max_examples=100)
@given(text=TEXTS, findings=PATIENTS, guideline=st.sampled_from(["aha", "eso", "cn"]))
def test_the_marks_are_the_rules_that_hold_or_are_open(client, advisor, graphs, text, findings, guideline):
    reply = client.post(
        "/page/sheet", json={"documents": [{"text": text}], "findings": findings, "guideline": guideline}
    ).json()
    live = live_rules(advisor, graphs[guideline], text, findings)
    marks = {(one["measure"], one["agent"], one["rule"], one["holds"]): one["cited"] for one in reply["bearings"]}
    assert marks.keys() == {(measure, *rule) for measure, rules in live.items() for rule in rules}

    result = client.post(
        "/v1/plan", json={"documents": [{"text": text}], "findings": findings, "guideline": guideline}
    ).json()
    weighed = [
        (item["measure"], part.get("agent"), part) for item in result["plan"] for part in (item, *item["agents"])
    ]
    reasons = {(*owner, one["rule"], one["condition"] is None) for *owner, part in weighed for one in part["reasons"]}
    assert {mark for mark, cited in marks.items() if cited} == reasons


def test_the_drawing_shows_those_marks(at_graph, client, advisor):
    @settings(max_examples=8)
    @given(text=TEXTS, findings=PATIENTS, measure=st.sampled_from(["evacuation", "reversal", "antihypertensive"]))
    @example(text=NOTE, findings={}, measure="reversal")
    def check(text, findings, measure):
        reply = client.post(
            "/page/sheet", json={"documents": [{"text": text}], "findings": findings, "lang": "en"}
        ).json()
        at_graph.page.evaluate(SHOW, {"text": text, "reply": reply})
        draw(at_graph, measure)
        marked = at_graph.page.evaluate(MARKED)
        assert set(map(tuple, marked)) == live_rules(advisor, advisor.graph, text, findings)[measure]

    check()


def test_rules_of_weight_0_are_marked_though_the_plan_does_not_cite_them(doctor):
    doctor.paste(NOTE)
    doctor.find("[data-view=graph]").click()
    for rule in "reverse_before_operating", "platelets_before_operating":
        expect(doctor.find(f"[data-rule={rule}] .tag")).to_have_text("holds for this patient, not cited in the plan")
    expect(doctor.find("[data-rule=evacuate_cerebellum] .tag")).to_have_count(0)
    draw(doctor, "reversal")
    expect(doctor.find("[data-rule=vitamin_k_dose] .tag")).to_have_text("holds for this patient")
    expect(doctor.find("[data-rule=pcc_high_inr] .tag")).to_have_text("may hold")


def test_a_rule_is_drawn_with_its_convention_caution_and_scope(at_graph):
    find = at_graph.find
    draw(at_graph, "antihypertensive")
    thrombosis = find("[data-rule=pressure_in_thrombosis]")
    for said in (
        "† The targets are for arterial bleeds",
        "caution: consider at most",
        "for an adult's spontaneous bleed",
    ):
        expect(thrombosis).to_contain_text(said)
    expect(find("[data-rule=hold_out_of_scope]")).to_contain_text(
        "for another diagnosis, trauma or a child; a suspected"
    )
    find("[data-rule=icp_before_pressure] summary").click()
    expect(find("[data-rule=icp_before_pressure] dd")).to_contain_text("† A measured pressure over 25 mmHg counts")

    draw(at_graph, "vasoactive_drug")
    expect(find(".planned-if")).to_be_visible()
    find(".rule", has_text="suspected variceal bleed").first.locator("summary").first.click()
    expect(find(".terms dd").first).to_contain_text("variceal bleeding not ruled out")


def test_a_named_question_follows_the_pages_language(at_graph):
    at_graph.find("#question").select_option("pressure-targets")
    veto = at_graph.find("#answer tr", has_text="r:pressure_already_low")
    expect(veto).to_contain_text("avoidsystolic pressure <130 mmHgGive no antihypertensive")
    at_graph.page.get_by_role("button", name="中文").click()
    expect(veto).to_contain_text("避免收缩压 <130 mmHg")
    expect(at_graph.find("#question option:checked")).to_have_text("各指南对降压有何建议？")


def test_the_box_keeps_prefixes_and_says_when_nothing_was_found(at_graph):
    run(at_graph, "SELECT * { VALUES ?thing { c:evd m:evd <urn:ward:evd> } }")
    expect(at_graph.find("#answer td")).to_have_text(["c:evd", "m:evd", "<urn:ward:evd>"])
    run(at_graph, "CONSTRUCT WHERE { m:evd hs:weight ?weight }")
    expect(at_graph.find("#answer")).to_have_text("The query found no triples.")


def test_cancel_stops_a_runaway_query_on_the_server_too(at_graph, server):
    for _ in range(3):  # More than the server has processes for.
        with at_graph.page.expect_request("**/sparql*"):
            run(at_graph, RUNAWAY)
        at_graph.page.wait_for_timeout(200)
        at_graph.find("#cancel-query").click()
        expect(at_graph.find("#answer")).to_have_text("The query was cancelled.")
    expect(at_graph.find("#run")).to_be_focused()
    expect(at_graph.find("#cancel-query")).to_be_hidden()
    # Left to run, they would hold every process until the time limit of 10 s.
    assert server.client.get("/sparql", params={"query": "ASK {}"}, timeout=6).json()["boolean"]
