"""Mentions that match no label."""

from collections import Counter

import pytest
from rich.console import Console

from hsystem.core.folding import fold
from hsystem.core.spans import Span
from hsystem.formats.orders import OrderSheet
from hsystem.formats.report import Report
from hsystem.kg.paraphrase import senses, word_lists
from hsystem.notes.note import Note

BLEED = "BP 190/100, GCS 14. CT: left thalamic haemorrhage, 8 mL."


@pytest.mark.parametrize(
    ("label", "words", "concept"),
    [
        ("DRUG", "warfrain", "warfarin"),
        ("DRUG", "利伐沙般", "rivaroxaban"),
        ("CONDITION", "hypertention", "hypertension"),
        ("SITE", "thalmus", "thalamus"),
        ("DRUG", "metformin", None),
        ("CONDITION", "warfrain", None),
        ("SIDE", "rigth", None),
        ("CONDITION", "the liver has failed", "liver_failure"),
        ("CONDITION", "门静脉压力增高", "portal_hypertension"),
        ("SIGN", "blood in the vomit", "hematemesis"),
        ("CONDITION", "孝喘", "asthma"),
        ("CONDITION", "endocard.", "endocarditis"),
        ("CONDITION", "myocarditis", None),
        ("CONDITION", "adrenal insufficiency", None),
        ("CONDITION", "heart disease", None),
        ("CONDITION", "眼压高", None),
        ("PROCEDURE", "extubation", None),
        ("PROCEDURE", "catheter", None),
        ("SIGN", "afebrile", None),
        ("SIGN", "dysphasia", None),
        ("SIGN", "心跳没停", None),
        ("LESION", "微出血", None),
        ("DRUG", "vitamin a", None),
        ("DRUG", "bevacizumab", None),
        ("DRUG", "proton pum inhibitor", "ppi"),
        ("DRUG", "metfromin", None),
    ],
)
def test_linking_by_similarity(label, words, concept, advisor):
    linked = advisor.extractor.similarity.link(label, words)
    assert (linked and linked.key) == concept


def test_half_of_the_new_mentions_are_linked_and_hardly_any_wrongly(advisor, root):
    rows = [line.split("\t") for line in (root / "benchmarks/mentions-new.tsv").read_text("utf-8").splitlines()]
    concepts, verdicts = advisor.graph.terminology.concepts, Counter()
    for label, words, _, meant in rows:
        assert not advisor.graph.language.linker.link(label, fold(words)), "these must never become labels"
        if link := advisor.extractor.similarity.link(label, fold(words)):
            verdicts[bool(meant) and (link.is_a(meant) or concepts[meant].is_a(link.key))] += 1
    assert len(rows) == 100 and verdicts[True] >= 50 and verdicts[False] <= 2


def test_a_word_has_one_meaning():
    idle, _, groups = word_lists()
    assert [word for word in idle if senses(word)] == []
    assert [word for group in groups for word in group if senses(word) != {group[0]}] == []


def test_each_drug_that_a_rule_gives_has_a_name_besides_its_generic_ones(advisor):
    drugs = [
        advisor.graph.terminology.concepts[key] for measure in advisor.graph.rules.measures for key in measure.agents
    ]
    drugs += [advisor.graph.terminology.concepts[key] for key in advisor.graph.terminology.narrower["antithrombotic"]]
    assert [drug.key for drug in drugs if len({*drug.names, *drug.stems} - set(drug.label.values())) == 0] == []


def test_a_guessed_drug_completes_no_list(advisor):
    def anticoagulant(second):
        text = f"Takes only amlodipine and {second}."
        spans = [Span(text.index(drug), text.index(drug) + len(drug), "DRUG") for drug in ("amlodipine", second)]
        found = advisor.extractor.findings(Note(text), spans).found
        return found["anticoagulant"].value if "anticoagulant" in found else None

    assert (anticoagulant("pantoprazole"), anticoagulant("pantaprazole")) == (False, None)


def test_a_drug_that_links_to_nothing_is_listed_though_no_question_is_open(advisor):
    result = advisor.plan(f"70M, takes zorvexamide and apixaban. Allergic to quintamycin. {BLEED}")
    assert [drug.text for drug in result.unrecognised] == ["zorvexamide", "quintamycin"]
    console = Console(width=200, record=True)
    console.print(Report(result, advisor.graph, False))
    for shown in console.export_text(), OrderSheet(result, advisor.graph).text():
        assert 'Drugs not recognised: "zorvexamide", "quintamycin"' in shown
    assert advisor.plan(f"70M, takes metformin and apixaban. {BLEED}").unrecognised == []
