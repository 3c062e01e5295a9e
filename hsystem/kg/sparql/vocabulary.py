"""The prefixes that every query and every Turtle output has."""

from collections.abc import Iterable

from pyoxigraph import RdfFormat, Triple, serialize

from hsystem.kg import sources

PREFIXES = sources.PREFIXES | {"plan": "urn:hsystem:plan:", "prov": "http://www.w3.org/ns/prov#"}


def write_triples(triples: Iterable[Triple], syntax: RdfFormat = RdfFormat.TURTLE) -> str:
    """Each triple once, and those of one subject together."""
    subjects: dict[object, dict[Triple, None]] = {}
    for triple in triples:
        subjects.setdefault(triple.subject, {})[triple] = None
    grouped = (triple for group in subjects.values() for triple in group)
    return (serialize(grouped, format=syntax, prefixes=PREFIXES) or b"").decode()
