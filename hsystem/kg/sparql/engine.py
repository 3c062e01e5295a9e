"""Queries in, answers out."""

from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from functools import partial
from itertools import chain
from threading import Event
from typing import Self, TypeVar

from pyoxigraph import Quad, RdfFormat, serialize

from hsystem.core.errors import InputError
from hsystem.core.pool import CannotStart, Overdue, Pool, WorkerLost
from hsystem.core.resources import Paths, as_paths
from hsystem.core.results import Language
from hsystem.kg.prefixes import PREFIXES
from hsystem.kg.query_limits import LONGEST_SECONDS, MEMORY_BYTES, ROWS, SECONDS, too_large
from hsystem.kg.query_store import QueryStore
from hsystem.kg.said import with_said
from hsystem.kg.sources import load_graph
from hsystem.kg.sparql.answers import Answer
from hsystem.kg.sparql.data import read_data
from hsystem.kg.sparql.guard import check
from hsystem.kg.sparql.questions import query_text
from hsystem.kg.sparql.syntax import syntax_error

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Dataset:
    """The graphs, by IRI, that take the place of a query's FROM and FROM NAMED."""

    default_graph: tuple[str, ...] = ()
    named_graphs: tuple[str, ...] = ()


class QueryEngine:
    """Keeps the triples loaded for many queries. Safe to share between threads."""

    def __init__(
        self,
        *,
        ontology: Paths = (),
        data: Paths = (),
        endpoint: str | None = None,
        timeout: float = SECONDS,
        max_rows: int = ROWS,
        processes: int = 2,
        named: Iterable[Quad] = (),
        base: str | None = None,
    ) -> None:
        """`ontology` are overlays and `data` are results. With neither, an `endpoint` answers the queries itself.

        `named` fills named graphs, and `base` resolves relative IRIs. A second process starts when queries overlap.
        """
        if not 0.001 <= timeout <= LONGEST_SECONDS:
            raise InputError(f"the timeout must be from 0.001 to {LONGEST_SECONDS:,} seconds")
        if max_rows < 1 or processes < 1:
            raise InputError("max_rows and processes must be 1 or more")
        self._remote = None if ontology or data else endpoint
        self._timeout, self._max_rows = timeout, max_rows
        graph = () if self._remote else with_said(load_graph(as_paths(ontology), endpoint))
        triples = serialize(chain(graph, *map(read_data, as_paths(data))), format=RdfFormat.N_TRIPLES) or b""
        triples += serialize(named, format=RdfFormat.N_QUADS) or b""
        load = partial(QueryStore, triples, PREFIXES, base, max_rows, MEMORY_BYTES)
        self._new_pool = partial(Pool, "sparql", load, processes, timeout, tries=2)
        self._pool = self._new_pool()

    def query(
        self, text: str, dataset: Dataset | None = None, *, lang: Language = "en", cancel: Event | None = None
    ) -> Answer:
        """`text` is SPARQL, or the name of a shipped question, which is answered in `lang`. Set `cancel` to stop it."""
        if dataset and self._remote:
            raise InputError("a remote store takes its dataset from the query: use FROM")
        text, parse = query_text(text, lang), partial(self._run, QueryStore.syntax_fault, cancel=cancel)
        check(text, parse)
        if self._remote:
            if parse(text):
                raise syntax_error(text, parse)
            return self._ask_remote(self._remote, text)
        try:
            return Answer(*self._run(QueryStore.answer, text, asdict(dataset) if dataset else {}, cancel=cancel))
        except SyntaxError:
            raise syntax_error(text, parse) from None

    def close(self) -> None:
        """Ends the processes. A later query starts one again."""
        closed, self._pool = self._pool, self._new_pool()
        closed.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _run(self, job: Callable[..., T], *arguments: object, cancel: Event | None) -> T:
        try:
            return self._pool.run(job, *arguments, cancel=cancel)
        except CannotStart:
            cause = "the process for queries could not load the triples: give fewer results at a time"
        except Overdue:
            late = f"the query was stopped after {self._timeout:g} s: narrow it"
            cause = "the query was cancelled" if cancel and cancel.is_set() else late
        except (WorkerLost, MemoryError):
            cause = f"the query is too complex, or needs over {MEMORY_BYTES / 1e9:g} GB of memory: simplify it"
        raise InputError(cause)

    def _ask_remote(self, url: str, text: str) -> Answer:
        from hsystem.kg.remote import ask

        answer = Answer(*ask(url, text, self._timeout))
        if "said:" in text and not Answer(*ask(url, "ASK { ?use said:rule ?rule }", self._timeout)):
            raise InputError("the endpoint lacks the rules' wording: load a new `hsystem kg export` into it")
        if len(answer.rows) > self._max_rows:
            raise too_large(self._max_rows, "rows")
        return answer


def query(
    text: str,
    *,
    ontology: Paths = (),
    data: Paths = (),
    endpoint: str | None = None,
    timeout: float = SECONDS,
    max_rows: int = ROWS,
    lang: Language = "en",
) -> Answer:
    """One query, on a `QueryEngine` of its own."""
    with QueryEngine(ontology=ontology, data=data, endpoint=endpoint, timeout=timeout, max_rows=max_rows) as engine:
        return engine.query(text, lang=lang)
