import shutil

import pytest
from pyshacl import validate
from rdflib import Graph

from hsystem import HsystemError
from hsystem.core.folding import fold
from hsystem.core.resources import ONTOLOGY
from hsystem.kg.graph import KnowledgeGraph, graph_files

PREFIXES = "".join(
    f"@prefix {short}: <urn:hsystem:{name}:> .\n"
    for short, name in {"hs": "schema", "r": "rule", "m": "measure", "s": "statement", "c": "concept"}.items()
)


def conforms(extra=""):
    graph = Graph().parse(data=PREFIXES + extra)
    for path in graph_files():
        graph.parse(path)
    return validate(graph, shacl_graph=Graph().parse(ONTOLOGY / "shapes.ttl"))


def test_the_graph_fits_its_shapes():
    passed, _, report = conforms()
    assert passed, report


def test_the_shapes_catch_a_rule_with_no_statement():
    assert not conforms("r:hunch a hs:Rule ; hs:measure m:mri ; hs:weight 5 .")[0]


@pytest.mark.parametrize(
    ("turtle", "complaint"),
    [
        ("r:hunch a hs:Rule ; hs:measure m:mri ; hs:weight 5 .", "rule:hunch> needs exactly one statement"),
        ("r:x a hs:Rule ; hs:measure m:mri ; hs:weight 5 ; hs:statement s:D8 ; hs:when c:nonesuch .", "nonesuch"),
        (
            "r:x a hs:Rule ; hs:measure m:mri ; hs:weight 5 ; hs:statement s:D8 ; hs:when m:mri .",
            "depend on each other",
        ),
        ("r:x a", "local.ttl"),
    ],
)
def test_a_malformed_rule_does_not_load(turtle, complaint, tmp_path):
    folder = shutil.copytree(ONTOLOGY, tmp_path / "ontology")
    (folder / "local.ttl").write_text(PREFIXES + turtle)
    with pytest.raises(HsystemError, match=complaint):
        KnowledgeGraph(folder=folder)


@pytest.mark.parametrize(
    ("label", "words", "concepts"),
    [
        ("DRUG", "Eliquis", ["apixaban"]),
        ("DRUG", "低分子肝素", ["lmwh"]),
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
    assert [concept.key for concept in advisor.graph.linker.link(label, fold(words))] == concepts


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
    ],
)
def test_linking_by_similarity(label, words, concept, advisor):
    linked = advisor.extractor.similarity.link(label, words)
    assert (linked and linked.key) == concept
