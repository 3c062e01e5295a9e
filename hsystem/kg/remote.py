"""A SPARQL store over HTTP."""

import time
from email.message import Message
from http.client import HTTPException, HTTPResponse, responses
from urllib.error import HTTPError, URLError
from urllib.parse import unquote, urlsplit
from urllib.request import HTTPRedirectHandler, build_opener

from pyoxigraph import Quad, QueryBoolean, QueryResultsFormat, RdfFormat, parse, parse_query_results, serialize
from SPARQLWrapper import POST, SPARQLWrapper

from hsystem.core.errors import InputError
from hsystem.kg.prefixes import PREFIXES
from hsystem.kg.query_limits import ANSWER_BYTES, too_large
from hsystem.kg.query_store import Kind

GRAPH_SECONDS = 30.0
_RESULTS = {syntax.media_type: syntax for syntax in (QueryResultsFormat.JSON, QueryResultsFormat.XML)}
_GRAPHS = {syntax.media_type: syntax for syntax in (RdfFormat.N_TRIPLES, RdfFormat.TURTLE, RdfFormat.RDF_XML)}
# On the query's first line, so that the store's own line numbers hold.
_PROLOGUE = "".join(f"PREFIX {prefix}: <{namespace}> " for prefix, namespace in PREFIXES.items())


class _NoRedirects(HTTPRedirectHandler):
    def redirect_request(self, *_: object) -> None:
        """A redirect drops the query, and would carry the password to another host."""


class _Client(SPARQLWrapper):
    def _query(self) -> tuple[HTTPResponse, str]:
        return build_opener(_NoRedirects).open(self._createRequest(), timeout=self.timeout), self.returnFormat


def fetch_graph(url: str) -> list[Quad]:
    """The store's default graph."""
    kind, body = ask(url, "CONSTRUCT WHERE { ?s ?p ?o }", GRAPH_SECONDS)
    quads = list(parse(body, RdfFormat.N_TRIPLES)) if kind == "triples" else []
    if not any(quad.predicate.value.startswith(PREFIXES["hs"]) for quad in quads):
        raise InputError("the endpoint holds no hsystem graph: load `hsystem kg export` into its default graph")
    return sorted(quads, key=str)


def ask(url: str, text: str, timeout: float) -> tuple[Kind, bytes]:
    """Sends the text as it is, after our prefixes. Gives "triples" in N-Triples, or "rows" or "boolean" in TSV."""
    client = _client(url)
    # setQuery guesses the form from words in the text, and can take a comment for an update.
    client.queryString = _PROLOGUE + text
    client.timeout = timeout  # type: ignore[assignment]  # setTimeout rounds down, and takes 0 for no limit.
    deadline = time.monotonic() + timeout
    try:
        with client.query().response as response:
            return _answer(_read(response, deadline), response.headers)
    except HTTPError as error:
        error.close()
        problem = f"answered {error.code} {responses.get(error.code, '')}: check its address, and the query"
    except OSError as error:
        cause = error.reason if isinstance(error, URLError) else error
        late = isinstance(cause, TimeoutError)
        problem = f"did not answer within {timeout:g} s" if late else f"could not be reached: {cause}"
    except (HTTPException, SyntaxError, KeyError, ValueError):
        problem = "did not send a SPARQL answer: give the address of the store's query service"
    raise InputError(f"{client.endpoint} {problem}")


def _client(url: str) -> _Client:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable()
    except ValueError:
        usable = False
    if not usable:
        raise InputError("the endpoint must be an http:// or https:// address")
    client = _Client(parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl(), agent="hsystem")
    if parts.username:
        client.setCredentials(unquote(parts.username), unquote(parts.password or ""))
    client.setMethod(POST)
    client.setOnlyConneg(True)
    client.addCustomHttpHeader("Accept", ", ".join([*_RESULTS, *_GRAPHS]))
    return client


def _read(response: HTTPResponse, deadline: float) -> bytes:
    """The socket's timeout bounds each wait, not their sum."""
    body = bytearray()
    while chunk := response.read1(1 << 16):
        body += chunk
        if time.monotonic() > deadline:
            raise TimeoutError
        if len(body) > ANSWER_BYTES:
            raise too_large(ANSWER_BYTES, "bytes")
    if response.length:  # N-Triples that break off at a line's end would still parse.
        raise ConnectionError("the answer broke off")
    return bytes(body)


def _answer(body: bytes, headers: Message) -> tuple[Kind, bytes]:
    if (media_type := headers.get_content_type()) in _GRAPHS:
        quads = parse(body, _GRAPHS[media_type], rename_blank_nodes=True)
        return "triples", serialize(quads, format=RdfFormat.N_TRIPLES) or b""
    results = parse_query_results(body, _RESULTS[media_type])
    tsv = results.serialize(format=QueryResultsFormat.TSV) or b""
    return "boolean" if isinstance(results, QueryBoolean) else "rows", tsv
