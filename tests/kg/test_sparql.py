"""Queries on the shipped graph, and on servers that the tests start on loopback."""

import csv
import io
import json
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Event
from types import SimpleNamespace

import pytest
import rdflib
from pyoxigraph import BlankNode, Literal, RdfFormat, parse

import hsystem
from hsystem.core.errors import GraphError, InputError
from hsystem.kg.query_limits import NESTING, QUERY_CHARACTERS
from hsystem.kg.remote import fetch_graph
from hsystem.kg.said import with_said
from hsystem.kg.sources import load_graph
from hsystem.kg.sparql import QueryEngine, query
from hsystem.kg.sparql.questions import named_questions

COUNT = "SELECT (COUNT(*) AS ?n) { ?s ?p ?o }"
THALAMUS = 'SELECT ?c { ?c ?p "丘脑"@zh }'
RUNAWAY = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }"
LABELS = "CONSTRUCT WHERE { c:thalamus skos:prefLabel ?label }"


@pytest.fixture(scope="module")
def engine():
    with QueryEngine() as engine:
        yield engine


@pytest.fixture(scope="module")
def exported(command, tmp_path_factory):
    path = tmp_path_factory.mktemp("export") / "graph.ttl"
    assert command("kg", "export", "-o", path).returncode == 0
    return path


@pytest.fixture(scope="module")
def store(exported):
    """The address of an Oxigraph server that holds the exported graph."""
    program, folder = Path(sys.executable).with_name("oxigraph"), exported.with_name("store")
    subprocess.run([program, "load", "--location", folder, "--file", exported], check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    serve = [program, "serve", "--location", folder, "--bind", f"127.0.0.1:{port}"]
    with subprocess.Popen(serve, stderr=subprocess.PIPE) as server:
        try:
            assert b"Listening" in server.stderr.readline()
            yield f"http://127.0.0.1:{port}/query"
        finally:
            server.kill()


@pytest.fixture
def mock():
    """A server that notes each request, and answers as the test says."""
    state = SimpleNamespace(requests=[], status=200, headers={}, chunks=[], pause=0)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            state.requests.append(self.headers)
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            self.send_response(state.status)
            for header in state.headers.items():
                self.send_header(*header)
            self.end_headers()
            for chunk in state.chunks:
                time.sleep(state.pause)
                self.wfile.write(chunk)

        do_GET = do_POST

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        state.url = f"http://127.0.0.1:{server.server_port}/"
        yield state
        server.shutdown()


def test_the_four_forms(engine):
    assert [row["c"].value for row in engine.query(THALAMUS).rows] == ["urn:hsystem:concept:thalamus"]
    assert engine.query("ASK { m:evd a hs:Measure }").boolean is True
    assert not engine.query("ASK { m:evd a hs:Rule }")
    labels = engine.query(LABELS).triples
    assert Literal("丘脑", language="zh") in [triple.object for triple in labels]
    assert set(labels) < set(engine.query("DESCRIBE c:thalamus").triples)


def test_empty_rows_and_unbound_variables_are_kept(engine):
    assert engine.query("SELECT * {}").rows == [{}]
    assert engine.query("SELECT ?a { VALUES ?a { UNDEF 1 } }").rows == [{"a": None}, {"a": Literal(1)}]
    assert engine.query("SELECT ?a { FILTER (false) }").serialize(width=80) == "a\n-\n"


@pytest.mark.parametrize("syntax", ["json", "xml", "csv", "tsv"])
def test_another_library_reads_the_rows(engine, syntax):
    answer = engine.query(r'SELECT ?a ?b { VALUES (?a ?b) { ("丘脑, \"x\"\t<\n"@zh 1.5) } }')
    (row,) = rdflib.query.Result.parse(io.BytesIO(answer.serialize(syntax).encode()), format=syntax)
    assert list(map(str, row)) == ['丘脑, "x"\t<\n', "1.5"]


def test_triples_and_booleans_in_each_format(engine):
    labels, yes = engine.query(LABELS), engine.query("ASK {}")
    for name, syntax in ("turtle", RdfFormat.TURTLE), ("json", RdfFormat.JSON_LD), ("xml", RdfFormat.RDF_XML):
        assert {quad.triple for quad in parse(labels.serialize(name), syntax)} == set(labels.triples)
    assert all("丘脑" in labels.serialize(name) for name in ("table", "csv", "tsv"))
    assert all("true" in yes.serialize(name) for name in ("table", "json", "xml", "csv", "tsv"))
    with pytest.raises(InputError, match="turtle for CONSTRUCT"):
        yes.serialize("turtle")


def test_a_literal_steers_neither_terminal_nor_spreadsheet(engine):
    answer = engine.query(r'SELECT ?a { VALUES ?a { "\u001b[2J[red]\u202e" "=1+1" " @x" "-1+A1"^^xsd:integer -2 } }')
    assert r"\u001b[2J[red]\u202e" in answer.serialize()
    cells = [cell for (cell,) in csv.reader(io.StringIO(answer.serialize("csv")))]
    assert cells[2:] == ["'=1+1", "' @x", "'-1+A1", "-2"]


def test_a_table_too_wide_becomes_paragraphs(engine):
    answer = engine.query('SELECT ?a ?bb { VALUES (?a ?bb) { ("丘脑" c:gcs) (1 UNDEF) } }')
    assert answer.serialize(width=11) == "a     bb\n----  -----\n丘脑  c:gcs\n1\n"
    assert answer.serialize(width=10) == "a   丘脑\nbb  c:gcs\n\na   1\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('SELECT * {\n ?s ?p "脑出血" ?x ?y }', r"line 2, column 14, at '\?x'"),
        ("# service\nSELECT * { ?s foo:x ?o }", "line 2, column 15, at 'foo:x': its prefix is not declared"),
        ("SELEC * {}", "line 1, column 1,"),
        ("SELECT * { ?s ?p ?o", "line 1, column 20, at the end"),
        ("SELECT * { FILTER(1 +) }", "line 1, column 22,"),
        ("SELECT ?a (COUNT(*) AS ?n) { ?a ?b ?c }", "neither grouped nor aggregated"),
        (" # nothing", "empty"),
        ("dose", "did you mean doses"),
        ("ASK { FILTER (c:unknown(1)) }", "the query failed"),
        ('ASK { ?s ?p "\ud800" }', "not valid text"),
        ("PREFIX x: <urn:x:> INSERT DATA { x:a x:b x:c }", "read-only"),
        ("drop all", "read-only"),
        ("ASK " + "{" * (NESTING + 1) + "}" * (NESTING + 1), "nests too deeply"),
        pytest.param("ASK {}" + " " * QUERY_CHARACTERS, "too long", id="long"),
    ],
)
def test_a_bad_query_is_explained(engine, text, message):
    with pytest.raises(InputError, match=message):
        engine.query(text)


def test_brackets_count_only_as_syntax(engine):
    assert engine.query("ASK " + "{" * NESTING + "}" * NESTING)
    assert engine.query(f'ASK {{ BIND ("{"(" * 99}" AS ?a) }} # {"{" * 99}')


@pytest.mark.parametrize(
    "pattern",
    [
        "SERVICE <URL> { ?s ?p ?o }",
        "service silent <URL> { ?s ?p ?o }",
        "FILTER EXISTS { SeRvIcE # why\n <URL> { ?s ?p ?o } }",
        "?s ?p ?o.SERVICEx:a { ?a ?b ?c }",
        'BIND ("#" AS ?a) SERVICE <URL> { ?s ?p ?o }',
        r"\u0053ERVICE <URL> { ?s ?p ?o }",
        r'BIND ("\u0022 AS ?a) SERVICE <URL> { ?s ?p ?o } #" AS ?a)' + "\n",
        '#\\u000A BIND ("""\n SERVICE <URL> { ?s ?p ?o } # """ AS ?a)\n',
    ],
)
def test_service_opens_nothing(engine, mock, pattern):
    with pytest.raises(InputError, match="SERVICE is refused"):
        engine.query(f"PREFIX x: <URL> SELECT * {{ {pattern} }}".replace("URL", mock.url))
    assert mock.requests == []


def test_the_word_service_is_allowed_elsewhere(engine):
    text = 'PREFIX service: <urn:service:> SELECT * { BIND ("SERVICE <urn:a> {}" AS ?service) } # SERVICE'
    assert engine.query(text).rows == [{"service": Literal("SERVICE <urn:a> {}")}]


def test_from_opens_nothing_and_leaves_the_graph_alone(engine, mock, exported):
    before = engine.query(COUNT).rows
    for graph in "urn:example:missing", mock.url, exported.as_uri():
        assert engine.query(f"SELECT * FROM <{graph}> {{ ?s ?p ?o }}").rows == []
        assert engine.query(f"SELECT * FROM NAMED <{graph}> {{ GRAPH ?g {{ ?s ?p ?o }} }}").rows == []
    assert (mock.requests, engine.query(COUNT).rows) == ([], before)


def test_eight_threads_on_a_fresh_engine_get_their_own_answers():
    with QueryEngine() as engine, ThreadPoolExecutor(8) as threads:
        assert list(map(bool, threads.map(engine.query, ['ASK {?s ?p "脑出血"@zh}'] * 8))) == [True] * 8
        answers = threads.map(engine.query, [f"SELECT ({n} AS ?n) {{}}" for n in range(64)])
        assert [int(answer.rows[0]["n"].value) for answer in answers] == list(range(64))


def test_a_runaway_is_stopped_and_the_engine_goes_on():
    with QueryEngine(timeout=0.3, max_rows=5, processes=1) as engine:
        start = time.monotonic()
        with pytest.raises(InputError, match=r"stopped after 0\.3 s"):
            engine.query(RUNAWAY)
        assert time.monotonic() - start < 5
        for form in "SELECT *", "CONSTRUCT WHERE":
            assert len(engine.query(f"{form} {{ ?s ?p ?o }} LIMIT 5").rows) == 5
            with pytest.raises(InputError, match="more than 5 rows"):
                engine.query(f"{form} {{ ?s ?p ?o }} LIMIT 6")


@pytest.mark.skipif(sys.platform != "linux", reason="memory is limited on Linux only")
def test_memory_is_limited(monkeypatch):
    monkeypatch.setattr("hsystem.kg.sparql.engine.MEMORY_BYTES", 150_000_000)
    with pytest.raises(InputError, match="of memory"):
        query("SELECT * { ?a ?b ?c . ?d ?e ?f } ORDER BY ?a", timeout=60)


def test_a_script_needs_no_main_guard_and_the_import_is_light(tmp_path):
    (script := tmp_path / "script.py").write_text(
        "import sys\nfrom hsystem.kg.sparql import query\n"
        "print(query('ASK {}').boolean, {'rdflib', 'SPARQLWrapper', 'multiprocessing'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, script], text=True) == "True set()\n"


@pytest.mark.parametrize("name", named_questions())
def test_a_named_question_has_one_answer_here_and_in_a_store(engine, store, name):
    question, rows = named_questions()[name], engine.query(name).rows
    assert question.title.endswith("?") and "ORDER BY" in question.text
    assert rows and not any(isinstance(term, BlankNode) for row in rows for term in row.values())
    assert query(name, endpoint=store).rows == rows


def test_a_cancelled_query_stops_and_the_next_is_answered():
    with QueryEngine(timeout=600, processes=1) as engine, ThreadPoolExecutor(1) as beside:
        finished, cancel = Event(), Event()
        assert engine.query("ASK {}", cancel=finished)
        running = beside.submit(engine.query, RUNAWAY, cancel=cancel)
        finished.set()
        with pytest.raises(TimeoutError):
            running.result(0.3)
        cancel.set()
        with pytest.raises(InputError, match="cancelled"):
            running.result(60)
        assert engine.query("ASK {}")


def test_a_store_with_an_older_export_is_refused(mock, exported):
    lines = rdflib.Graph().parse(exported).serialize(format="nt").splitlines(keepends=True)
    mock.headers = {"Content-Type": "application/n-triples"}
    mock.chunks = ["".join(line for line in lines if "urn:hsystem:phrase:rule_" not in line).encode()]
    with pytest.raises(GraphError, match="or an older one"):
        load_graph(endpoint=mock.url)
    mock.headers, mock.chunks = {"Content-Type": "application/sparql-results+json"}, [b'{"head":{},"boolean":false}']
    with pytest.raises(InputError, match="load a new `hsystem kg export`"):
        query("doses", endpoint=mock.url)


def test_a_store_answers_each_form_and_chinese(engine, store):
    assert query(THALAMUS, endpoint=store).rows == engine.query(THALAMUS).rows != []
    assert query("PREFIX c: <urn:x:> # insert, or add\nASK { m:evd a hs:Measure }", endpoint=store).boolean
    assert set(query(LABELS, endpoint=store).triples) == set(engine.query(LABELS).triples)
    with pytest.raises(InputError, match="more than 5 rows"):
        query("doses", endpoint=store, max_rows=5)


def test_overlays_lie_over_the_files_and_over_a_store(store, root):
    for endpoint in None, store:
        assert query(
            "ASK { c:phenindione skos:broader+ c:anticoagulant }",
            ontology=root / "examples/local.ttl",
            endpoint=endpoint,
        )


def test_a_graph_from_a_store_plans_as_the_files_do(store, advisor, statuses, root):
    remote = hsystem.Advisor(endpoint=store)
    notes = [path.read_text("utf-8") for path in root.glob("examples/note-*.txt")]
    notes += [json.loads(line)["text"] for line in (root / "tests/data/safety.jsonl").read_text("utf-8").splitlines()]
    assert list(map(statuses, remote.plan_many(notes))) == list(map(statuses, advisor.plan_many(notes)))


@pytest.mark.parametrize("text", ["CLEAR ALL", "SELECT * { SERVICE <URL> {} }", "SELECT {"])
def test_a_refused_query_is_not_sent(mock, text):
    with pytest.raises(InputError, match=r"read-only|SERVICE|line 1, column 8"):
        query(text.replace("URL", mock.url), endpoint=mock.url)
    assert mock.requests == []


@pytest.mark.parametrize(
    ("behaviour", "message"),
    [
        ({"status": 404}, "answered 404 Not Found"),
        ({"status": 302, "headers": {"Location": "/elsewhere"}}, "answered 302"),
        ({"headers": {"Content-Type": "text/html"}, "chunks": [b"<html>"]}, "did not send a SPARQL answer"),
        ({"headers": {"Content-Type": "text/turtle"}, "chunks": [b"<html"]}, "did not send a SPARQL answer"),
        ({"headers": {"Content-Type": "text/turtle", "Content-Length": "9"}}, "broke off"),
        ({"chunks": [b" "] * 8, "pause": 0.1}, r"within 0\.5 s"),
    ],
)
def test_a_failing_store_is_one_line_without_the_password(mock, behaviour, message):
    vars(mock).update(behaviour)
    with pytest.raises(InputError, match=message) as error:
        query("ASK {}", endpoint=mock.url.replace("//", "//reader:secret@"), timeout=0.5)
    assert "secret" not in str(error.value) and "\n" not in str(error.value)
    assert [headers["Authorization"] for headers in mock.requests] == ["Basic cmVhZGVyOnNlY3JldA=="]


def test_only_an_http_store_with_our_graph_is_loaded(mock, exported):
    mock.headers = {"Content-Type": "text/turtle"}
    with pytest.raises(InputError, match="holds no hsystem graph"):
        fetch_graph(mock.url)
    for url in exported.as_uri(), "http://", mock.url.removeprefix("http://"):
        with pytest.raises(InputError, match="must be an http"):
            fetch_graph(url)
    with socket.socket() as deaf, pytest.raises(InputError, match="could not be reached"):
        deaf.bind(("127.0.0.1", 0))
        fetch_graph(f"http://127.0.0.1:{deaf.getsockname()[1]}/")


def test_the_export_holds_every_triple_and_replaces_no_file(command, exported):
    triples = len(set(with_said(load_graph())))
    assert len(list(parse(path=exported))) == triples
    assert len(command("kg", "export", "--format", "ntriples").stdout.splitlines()) == triples
    assert command("kg", "export", "-o", exported).returncode == 2


def test_the_command_reads_a_file_and_refuses_in_one_line(command, tmp_path):
    (path := tmp_path / "query.rq").write_text(THALAMUS, "utf-8-sig")
    assert command("sparql", path, "--format", "csv").stdout == "c\r\nurn:hsystem:concept:thalamus\r\n"
    done = command("sparql", RUNAWAY, "--timeout", 0.1)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
