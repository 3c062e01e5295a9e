import pytest

from hsystem import Advisor
from hsystem.core.folding import fold
from hsystem.kg.audit import audit
from hsystem.kg.prefixes import PREFIXES
from hsystem.kg.sources import load_graph

HEADER = "".join(f"@prefix {short}: <{iri}> .\n" for short, iri in PREFIXES.items())
RULE = "r:x a hs:Rule ; hs:measure m:mri ; hs:weight 5 ; hs:statement s:D8"
NOTE = "60M, HTN. BP 145/90, GCS 15. CT: left thalamic haemorrhage, 5 mL."


@pytest.fixture
def overlay(tmp_path):
    def overlay(turtle):
        (tmp_path / "local.ttl").write_text(HEADER + turtle, "utf-8")
        return [tmp_path / "local.ttl"]

    return overlay


def item(result, measure):
    return next(item for item in result.plan if item.measure == measure)


def test_the_shipped_graph_passes_its_check(command):
    done = command("kg", "check")
    assert (done.returncode, done.stdout.endswith(" 0 faults\n")) == (0, True), done.stdout


def test_every_shipped_concept_has_a_label_in_both_chinese_scripts(advisor):
    assert all(
        {"en", "zh", "zh-hant"} <= concept.label.keys() for concept in advisor.graph.terminology.concepts.values()
    )


def test_no_label_is_only_punctuation_once_hyphens_are_dropped(advisor):
    labels = (
        label for concept in advisor.graph.terminology.concepts.values() for label in concept.names + concept.stems
    )
    assert [label for label in labels if "-" in label and label != "(-)" and not any(map(str.isalnum, label))] == []


def test_the_check_sees_faults_of_logic(overlay, command):
    never = f"{RULE} ; hs:when [ hs:finding c:gcs ; hs:atMost 8 ], [ hs:finding c:gcs ; hs:above 12 ] ."
    vetoed = "r:y a hs:Rule ; hs:measure m:antihypertensive ; hs:weight 5 ; hs:statement s:B1 ; hs:when c:shock ."
    done = command("kg", "check", "--ontology", *overlay(never + vetoed))
    assert done.returncode == 1
    assert sorted(done.stdout.splitlines()[:-1]) == [
        "rule x can never fire",
        "rule y advises only what rule hold_in_hypotension vetoes",
    ]


def test_the_check_sees_a_concept_with_one_language(overlay):
    problems = audit(load_graph(overlay('c:gout a hs:Flag ; skos:prefLabel "gout"@en .')))
    assert problems and all("concept:gout" in problem for problem in problems)


def test_an_overlay_adds_a_brand_name(overlay):
    result = Advisor(ontology=overlay('c:warfarin skos:altLabel "Orfarin"@en .')).plan(f"{NOTE} Takes Orfarin.")
    assert item(result, "reversal").status == "recommended"


def test_an_overlay_moves_a_threshold_and_is_marked_local(overlay, advisor):
    shipped, local = advisor.plan(NOTE), Advisor(ontology=overlay("when:sbp_150_to_220 hs:atLeast 140 .")).plan(NOTE)
    assert [item(result, "antihypertensive").status for result in (shipped, local)] == ["not_indicated", "recommended"]
    assert item(local, "antihypertensive").reasons[0].local
    assert not item(local, "swallow_screen").reasons[0].local
    assert local.versions.graph != shipped.versions.graph


def test_an_overlay_replaces_a_rules_conditions_or_switches_it_off(overlay):
    turtle = "r:eeg_for_seizure hs:when c:thalamus . r:screen_swallowing hs:disabled true ."
    result = Advisor(ontology=overlay(turtle)).plan(NOTE)
    assert item(result, "eeg").status == "consider"
    assert "swallow_screen" not in [planned.measure for planned in result.plan]


def test_the_example_overlay_adds_a_measure(root):
    result = Advisor(ontology=root / "examples/local.ttl").plan(NOTE, findings={"gcs": 7})
    assert (item(result, "urinary_catheter").status, item(result, "urinary_catheter").reasons[0].local) == (
        "recommended",
        True,
    )


@pytest.mark.parametrize(
    ("label", "words", "concepts"),
    [
        ("DRUG", "Eliquis", ["apixaban"]),
        ("DRUG", "低分子肝素", ["lmwh"]),
        ("DRUG", "Clopitab-A", ["aspirin", "clopidogrel"]),
        ("DRUG", "依达拉奉", ["other_drug"]),
        ("DRUG", "antiplatelet drugs", ["antiplatelet"]),
        ("DRUG", "降糖药", ["other_drug"]),
        ("DRUG", "regular medications", ["any_medicine"]),
        ("PROCEDURE", "神经内镜下血肿清除术", ["evacuation"]),
        ("PROCEDURE", "non-invasive ventilation", ["oxygen"]),
        ("LESION", "PH2", ["hemorrhagic_transformation"]),
        ("CONDITION", "intracranial hypotension", ["other_condition"]),
        ("SITE", "腦幹", ["brainstem"]),
        ("SITE", "thalamo-capsular", ["thalamus", "basal_ganglia"]),
        ("SITE", "hemicerebellar", ["cerebellum"]),
        ("CONDITION", "portal hypertension", ["portal_hypertension"]),
        ("CONDITION", "PE", []),
        ("TEST", "serum haemoglobin level", ["hemoglobin_g_l"]),
        ("TEST", "haemoglobin A1c", []),
        ("TEST", "尿白细胞", []),
    ],
)
def test_linking_by_label(label, words, concepts, advisor):
    assert [concept.key for concept in advisor.graph.language.linker.link(label, fold(words))] == concepts
