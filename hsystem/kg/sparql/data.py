"""Results from a file: the Turtle of `plan --rdf`, or the JSON Lines of `batch`."""

from collections.abc import Iterator
from pathlib import Path

from pyoxigraph import Literal, RdfFormat, Triple, parse

from hsystem.core.decoding import open_text
from hsystem.core.errors import InputError
from hsystem.core.jsonl import json_rows
from hsystem.core.results import Result
from hsystem.kg.sparql.provenance import FORMAT_VERSION, failure_triples, iri, result_triples


def read_data(path: Path) -> Iterator[Triple]:
    with open_text(path) as file:
        if not (first := next(filter(None, map(str.strip, file)), "")):
            raise InputError(f"{path} is empty")
    return _batch(path) if first.startswith("{") else _turtle(path)


def _batch(path: Path) -> Iterator[Triple]:
    for number, row, _ in json_rows(path):  # A line that is no JSON has no id either.
        try:
            identifier = str(row["id"] if row["id"] is not None else f"line {number}")
            result = None if "error" in row else Result.model_validate(row)
            yield from result_triples(result, identifier) if result else failure_triples(identifier)
        except (ValueError, KeyError, TypeError, RecursionError):  # Their messages could quote a note.
            raise InputError(f"{path}, line {number}: not a row that this version of `hsystem batch` writes") from None


def _turtle(path: Path) -> Iterator[Triple]:
    with open_text(path) as file:
        text, version = file.read(), iri("plan", "formatVersion")
    try:
        for quad in parse(text.encode(errors="replace"), RdfFormat.TURTLE, rename_blank_nodes=True):
            if quad.predicate == version and quad.object != Literal(FORMAT_VERSION):
                raise InputError(f"{path} was written for a newer hsystem")
            yield quad.triple
    except SyntaxError as error:  # The file may be a note, which the parser's message would quote.
        raise InputError(f"{path}, line {error.lineno}: neither Turtle nor the output of `hsystem batch`") from None
