"""Read-only SPARQL over the graph, over results beside it, or over a remote store."""

from hsystem.kg.sparql.answers import Answer
from hsystem.kg.sparql.engine import Dataset, QueryEngine, query

__all__ = ["Answer", "Dataset", "QueryEngine", "query"]
