"""The rows of the named questions, and the words in which rules are explained."""

import re

import pytest

from hsystem.kg.explaining import Explainer
from hsystem.kg.prefixes import PREFIXES
from hsystem.kg.sparql import QueryEngine
from hsystem.kg.sparql.questions import named_questions

OVERLAY = """
r:evacuate_cerebellum hs:when c:cerebellum, [ hs:finding c:volume_ml ; hs:above 12 ] ;
  hs:text "Call theatre"@en, "通知手术室"@zh .
s:B14 hs:verified false ; hs:text "An unchecked dose"@en .
r:pressure_already_low hs:disabled true . m:platelet_transfusion hs:disabled true . m:craniectomy hs:disabled true .
when:sbp_150_to_220 hs:atLeast 140 . when:comatose hs:atMost 7 . s:B13 hs:text "Our own rate"@en .
c:phenindione a hs:Flag ; skos:broader c:vitamin_k_antagonist ; hs:mentionedAs "DRUG" ;
  skos:prefLabel "phenindione"@en, "苯茚二酮"@zh .
"""


def asking(**options):
    with QueryEngine(**options) as engine:

        def ask(question, lang="en", **wanted):
            rows = [
                {column: term and term.value.removeprefix("urn:hsystem:") for column, term in row.items()}
                for row in engine.query(question, lang=lang).rows
            ]
            return [row for row in rows if wanted.items() <= row.items()]

        yield ask


@pytest.fixture(scope="module")
def ask():
    yield from asking()


@pytest.fixture(scope="module")
def ask_hospital(tmp_path_factory):
    path = tmp_path_factory.mktemp("questions") / "local.ttl"
    path.write_text("".join(f"@prefix {short}: <{iri}> .\n" for short, iri in PREFIXES.items()) + OVERLAY, "utf-8")
    yield from asking(ontology=path)


def rules_of(graph, profile):
    measures = graph.rules.measures_by_profile[profile]
    return {rule.name: rule for one in measures for rules in (one.rules, *one.agents.values()) for rule in rules}


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_every_row_about_a_rule_gives_the_advice_that_a_plan_would(ask, advisor, lang):
    rules = {profile: rules_of(advisor.graph, profile) for profile in advisor.graph.profiles}
    words, checked = Explainer(advisor.graph, lang), set()
    for name in named_questions():
        for row in (row for row in ask(name, lang) if row.get("rule")):
            key = row["rule"].removeprefix("rule:")
            meant = [words.rule(rules[one][key]) for one in row.get("profiles", "").split()]
            meant = meant or [words.rule(own[key]) for own in rules.values() if key in own]
            assert row.get("says", row.get("dose")) in meant and row["condition"]
            assert "profiles" not in row or len(set(meant)) == 1
            checked.add(name)
    assert checked == named_questions().keys() - {
        "anticoagulant-names",
        "conventions",
        "disagreements",
        "sources",
        "terms",
    }


@pytest.mark.parametrize("name", named_questions())
def test_a_question_has_as_many_rows_in_chinese_and_no_unverified_dose(ask, ask_hospital, name):
    english, chinese = ask(name), ask(name, "zh")
    assert len(english) == len(chinese) > 0 and named_questions("zh")[name].title.endswith("？")
    texts = [row[column] for row in chinese for column in ("says", "means", "convention") if row.get(column)]
    assert not [text for text in texts if text.isascii() and re.search("[a-z]{4}", text)]
    assert "An unchecked dose" not in [cell for row in ask_hospital(name) for cell in row.values()]


def test_the_triggers_of_cerebellar_surgery(ask):
    (row,) = ask("cerebellar-surgery", rule="rule:evacuate_cerebellum")
    assert (row["profiles"], row["weight"], row["says"][:28]) == ("aha", "12", "Evacuate the cerebellar clot")
    assert all(trigger in row["condition"] for trigger in ("clot volume ≥15 mL", "hydrocephalus", "clinical worsening"))
    assert "血肿量 ≥15 mL" in ask("cerebellar-surgery", "zh", rule="rule:evacuate_cerebellum")[0]["condition"]
    assert all(row["condition"].startswith("site of the bleed is cerebellum") for row in ask("cerebellar-surgery"))


def test_every_veto_is_a_contraindication_and_is_never_shown_as_advice_to_treat(ask, advisor):
    vetoes = {key for one in advisor.graph.profiles for key, rule in rules_of(advisor.graph, one).items() if rule.veto}
    assert {row["rule"] for row in ask("contraindications")} == {f"rule:{key}" for key in vetoes}
    (low,) = ask("pressure-targets", rule="rule:pressure_already_low")
    assert (low["effect"], low["condition"]) == ("avoid", "systolic pressure <130 mmHg")
    assert low["says"].startswith("Give no antihypertensive")
    assert ask("pressure-targets", rule="rule:icp_before_pressure")[0]["effect"] == "caution: consider at most"


def test_a_dose_comes_with_the_patients_that_it_is_for(ask):
    conditions = {row["rule"]: row["condition"] for row in ask("doses", agent="concept:pcc", profiles="cn")}
    assert "INR 4-6" in conditions["rule:pcc_inr_4_to_6"] and "INR >6" in conditions["rule:pcc_inr_over_6"]


@pytest.mark.parametrize(
    ("drug", "agents"),
    [
        ("warfarin", {"pcc", "plasma", "vitamin_k"}),
        ("apixaban", {"pcc", "andexanet"}),
        ("edoxaban", {"pcc"}),
        ("enoxaparin", {"protamine"}),
    ],
)
def test_each_anticoagulant_has_its_own_agents_only(ask, drug, agents):
    rows = ask("reversal-agents", anticoagulant=f"concept:{drug}")
    assert {row["agent"].removeprefix("concept:") for row in rows} == agents


def test_the_other_questions(ask):
    assert ask("anticoagulant-names", drug="concept:apixaban", name="Eliquis")
    assert ask("gcs-thresholds", measure="measure:icp_monitor", bound="schema:atMost", gcs="8", condition="GCS ≤8")
    assert ask("surgical-volumes", millilitres="15", bound="schema:atLeast", rule="rule:evacuate_cerebellum")
    assert ask("conventions", where="rule:monitor_icp", condition="GCS ≤8")
    assert ask("terms", term="deep bleed", means="site of the bleed is basal ganglia / thalamus")
    assert ask("unverified", rule="rule:magnesium_excluded", condition="myasthenia gravis")
    assert int(ask("sources", source="AHA 2022")[0]["rules"]) > 50
    assert any(row["source"] != row["otherSource"] for row in ask("disagreements"))


def test_the_questions_heed_an_overlay(ask, ask_hospital):
    (row,) = ask_hospital("cerebellar-surgery", rule="rule:evacuate_cerebellum")
    assert (row["condition"], row["says"]) == (
        "site of the bleed is cerebellum; and clot volume >12 mL",
        "Call theatre",
    )
    assert "140-220 mmHg" in ask_hospital("pressure-targets", rule="rule:lower_pressure")[0]["condition"]
    assert ask_hospital("doses", agent="concept:nicardipine", dose="Our own rate")
    assert ask_hospital("reversal-agents", anticoagulant="concept:phenindione", agent="concept:vitamin_k")
    assert "GCS ≤7" in ask_hospital("terms", term="severe bleed")[0]["means"]
    assert ask_hospital("unverified", rule="rule:labetalol")[0]["says"].startswith("Dose not shown")
    for off in {"rule": "rule:pressure_already_low"}, {"measure": "measure:platelet_transfusion"}:
        assert ask("contraindications", **off) and not ask_hospital("contraindications", **off)


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_no_condition_is_doubly_negated_or_shows_a_key(advisor, lang):
    words = Explainer(advisor.graph, lang)
    rules = [rule for profile in advisor.graph.profiles for rule in rules_of(advisor.graph, profile).values()]
    said = [words.sentence(one) for one in (*map(words.explain_rule, rules), *words.glossary().values())]
    assert [text for text in said if re.search(r"\bnot? (not?|an?|the)\b|[无未][无未]|_|\{", text)] == []


def test_the_command_answers_in_chinese(command):
    assert "各指南在哪些问题上有分歧？" in command("sparql", "--list", "--lang", "zh").stdout
    assert "收缩压 <130 mmHg" in command("sparql", "contraindications", "--lang", "zh").stdout
