"""What a worker does for SPARQL. Queries run in a process, because pyoxigraph cannot be interrupted.

It lies outside `sparql`, whose imports would slow each worker's start.
"""

import io
import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from pyoxigraph import NamedNode, QueryResultsFormat, QuerySolutions, QueryTriples, RdfFormat, Store

from hsystem.core.errors import InputError
from hsystem.kg.query_limits import ANSWER_BYTES, too_large

Kind = Literal["rows", "boolean", "triples"]


class QueryStore:
    def __init__(self, triples: bytes, prefixes: dict[str, str], base: str | None, rows: int, memory: int) -> None:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # The engine's last words could quote patients' results.
        self._store, self._prefixes, self._base, self._rows = Store(), prefixes, base, rows
        self._store.load(triples, RdfFormat.N_QUADS)
        _limit_memory(memory)

    def syntax_fault(self, text: str) -> str | None:
        """pyoxigraph has no bare parser, so this begins the query on an empty store. It would call a SERVICE."""
        try:
            Store().query(text, base_iri=self._base, prefixes=self._prefixes)
        except SyntaxError as error:
            return error.msg
        except (RuntimeError, OSError, ValueError):  # It parsed. Another store may have the function that we lack.
            pass
        return None

    def answer(self, text: str, graphs: Mapping[str, Sequence[str]]) -> tuple[Kind, bytes]:
        """Triples come as N-Triples, and the rest as TSV. SyntaxError if the text does not parse."""
        try:
            dataset: dict[str, Any] = {part: [*map(NamedNode, iris)] for part, iris in graphs.items()}
            found = self._store.query(text, base_iri=self._base, prefixes=self._prefixes, **dataset)
            output = _BoundedAnswer(self._rows, has_header=isinstance(found, QuerySolutions))
            if isinstance(found, QueryTriples):
                found.serialize(output, RdfFormat.N_TRIPLES)
                return "triples", output.getvalue()
            found.serialize(output, QueryResultsFormat.TSV)
            return "rows" if isinstance(found, QuerySolutions) else "boolean", output.getvalue()
        except (RuntimeError, OSError, ValueError) as error:
            raise InputError(f"the query failed: {error}") from None


class _BoundedAnswer(io.BytesIO):
    """Stops an answer as it is written. In TSV and in N-Triples, a row is a line."""

    def __init__(self, most_rows: int, has_header: bool) -> None:
        self._most_rows, self._rows = most_rows, -1 if has_header else 0

    def write(self, chunk: Any) -> int:
        self._rows += chunk.count(b"\n")
        if self._rows > self._most_rows:
            raise too_large(self._most_rows, "rows")
        if self.tell() + len(chunk) > ANSWER_BYTES:
            raise too_large(ANSWER_BYTES, "bytes")
        return super().write(chunk)


def _limit_memory(more: int) -> None:
    if sys.platform == "linux":
        import resource

        held = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        present, ceiling = resource.getrlimit(resource.RLIMIT_AS)
        if present == resource.RLIM_INFINITY or present > held + more:
            resource.setrlimit(resource.RLIMIT_AS, (held + more, ceiling))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A core file would hold patients' results.
