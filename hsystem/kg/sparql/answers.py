"""What a query returns."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import cast

from pyoxigraph import QueryResultsFormat, QuerySolutions, RdfFormat, Triple, parse, parse_query_results

from hsystem.core.errors import InputError
from hsystem.kg.prefixes import write_triples
from hsystem.kg.query_limits import Format
from hsystem.kg.query_store import Kind
from hsystem.kg.sparql.tables import Term, as_csv, as_table, as_tsv

_RESULT_SYNTAX = {"json": QueryResultsFormat.JSON, "xml": QueryResultsFormat.XML, "tsv": QueryResultsFormat.TSV}
_GRAPH_SYNTAX = {"json": RdfFormat.JSON_LD, "xml": RdfFormat.RDF_XML, "turtle": RdfFormat.TURTLE}


@dataclass(frozen=True)
class Answer:
    """SELECT gives `rows`, ASK a `boolean`, and CONSTRUCT and DESCRIBE `triples`, which also read as rows."""

    kind: Kind
    _body: bytes = field(repr=False)  # N-Triples for triples, otherwise TSV.

    @property
    def boolean(self) -> bool:
        """The answer to ASK; for other queries, whether anything was found."""
        return self._body.strip() == b"true" if self.kind == "boolean" else bool(self.rows)

    def __bool__(self) -> bool:
        return self.boolean

    @cached_property
    def triples(self) -> list[Triple]:
        return [quad.triple for quad in parse(self._body, RdfFormat.N_TRIPLES)] if self.kind == "triples" else []

    @cached_property
    def variables(self) -> list[str]:
        if self.kind == "rows":
            return [variable.value for variable in self._solutions().variables]
        return ["subject", "predicate", "object"] if self.kind == "triples" else []

    @cached_property
    def rows(self) -> list[dict[str, Term | None]]:
        """None stands for an unbound variable."""
        found = self._solutions() if self.kind == "rows" else self.triples
        return [dict(zip(self.variables, row, strict=True)) for row in found]

    def serialize(self, format: Format = "table", *, width: int | None = None) -> str:
        """A table that is wider than `width` becomes a paragraph for each row."""
        if self.kind == "triples" and format in _GRAPH_SYNTAX:
            text = write_triples(self.triples, _GRAPH_SYNTAX[format])
        elif self.kind != "triples" and format in _RESULT_SYNTAX:
            results = parse_query_results(self._body, QueryResultsFormat.TSV)
            text = (results.serialize(format=_RESULT_SYNTAX[format]) or b"").decode()
        elif format not in ("table", "csv", "tsv"):
            raise InputError("the formats are table, json, xml, csv and tsv, and turtle for CONSTRUCT and DESCRIBE")
        elif self.kind == "boolean":
            text = str(self.boolean).lower()
        else:
            rows = [list(row.values()) for row in self.rows]
            if format == "table":
                return as_table(self.variables, rows, width)
            return (as_csv if format == "csv" else as_tsv)(self.variables, rows)
        return text if text.endswith("\n") else text + "\n"

    def _solutions(self) -> QuerySolutions:
        return cast(QuerySolutions, parse_query_results(self._body, QueryResultsFormat.TSV))
