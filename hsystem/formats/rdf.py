"""A result as RDF. The mapping lies in `kg`, which also needs it to query the output of `batch`."""

from hsystem.core.results import Result
from hsystem.kg.sparql.provenance import result_triples
from hsystem.kg.sparql.vocabulary import write_triples

__all__ = ["result_triples", "to_turtle"]


def to_turtle(result: Result, identifier: str) -> str:
    return write_triples(result_triples(result, identifier))
