"""Results as RDF, and queries that span them and the graph."""

import json

import pytest
from pyoxigraph import Literal, NamedNode, RdfFormat, parse

from hsystem.core.errors import InputError
from hsystem.formats.rdf import result_triples, to_turtle
from hsystem.kg.sources import load_graph
from hsystem.kg.sparql import query

GROUNDS = """SELECT DISTINCT ?id ?grade ?start WHERE {
  ?result plan:id ?id ; plan:item ?item .
  ?item plan:measure m:reversal ; plan:status "recommended" ; plan:reason ?reason .
  ?reason plan:rule/hs:statement/hs:grade ?grade ; prov:wasDerivedFrom [ plan:evidence/plan:start ?start ] .
} ORDER BY ?id ?grade ?start"""


@pytest.fixture(scope="module")
def result(advisor, root):
    return advisor.plan((root / "examples/note-en.txt").read_text("utf-8"))


def test_turtle_holds_the_triples_and_none_of_the_note(result):
    quoted = result.findings["gcs"].evidence[0].model_copy(update={"text": "Mrs Example"})
    gcs = result.findings["gcs"].model_copy(update={"evidence": [quoted], "cues": [quoted]})
    result = result.model_copy(update={"findings": result.findings | {"gcs": gcs}})
    turtle = to_turtle(result, "床 7/<b>")
    triples = {quad.triple for quad in parse(turtle, RdfFormat.TURTLE)}
    assert triples == set(result_triples(result, "床 7/<b>"))
    assert set(map(Literal, ["床 7/<b>", quoted.start, result.versions.graph])) <= {one.object for one in triples}
    assert "Mrs Example" not in turtle


def test_every_name_of_the_graph_that_a_result_uses_is_in_the_graph(advisor, root):
    results = advisor.plan_many(path.read_text("utf-8") for path in root.glob("examples/note-*.txt"))
    terms = {triple.object for result in results for triple in result_triples(result, "1")}
    names = {term for term in terms if isinstance(term, NamedNode) and term.value.startswith("urn:")}
    graphs = {name for name in names if name.value.split(":")[2] not in ("plan", "result")}
    assert graphs and graphs <= {quad.subject for quad in load_graph().quads}


def test_one_query_spans_patients_and_rules_from_either_file(result, tmp_path):
    (turtle := tmp_path / "one.ttl").write_text(to_turtle(result, "7"), "utf-8")
    rows = [{"id": 7} | result.model_dump(), {"id": 8, "error": "line 2: no text"}]
    (batch := tmp_path / "all.jsonl").write_text("\n\n".join(map(json.dumps, rows)))
    found = query(GROUNDS, data=[turtle]).rows
    assert found and found == query(GROUNDS, data=batch).rows
    kinds = "SELECT ?id { VALUES ?kind { plan:Result plan:Failure } ?x a ?kind ; plan:id ?id } ORDER BY ?id"
    assert [row["id"].value for row in query(kinds, data=[turtle, batch]).rows] == ["7", "8"]


def test_two_results_under_one_identifier_stay_apart(result, decide):
    first, second = (next(result_triples(one, "7")).subject for one in (result, decide(gcs=7)))
    assert first != second


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('\n{"id": 1, "text": "Mrs Example"}', "line 2: not a row"),
        ('{"id": 1, "error": ""}\n["Mrs Example"]', "line 2: not a row"),
        ("\nMrs Example, 68, has a headache.", "line 2: neither Turtle"),
        ("<urn:a> <urn:hsystem:plan:formatVersion> 2 .", "newer hsystem"),
    ],
)
def test_other_files_are_refused_without_being_quoted(tmp_path, content, message):
    (path := tmp_path / "data").write_text(content)
    with pytest.raises(InputError, match=message) as error:
        query("ASK {}", data=path)
    assert "Mrs" not in str(error.value)
