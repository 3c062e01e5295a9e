"""`hsystem sparql`."""

import os
import re
import shutil
import sys
from pathlib import Path
from typing import Annotated

import typer

from hsystem.cli.options import EndpointOption, OntologyOption
from hsystem.core.decoding import open_text
from hsystem.core.errors import InputError
from hsystem.core.results import Language
from hsystem.kg.query_limits import QUERY_CHARACTERS, SECONDS, Format


def sparql(
    query: Annotated[
        str | None, typer.Argument(metavar="QUERY", help="SPARQL, a file of it, or a name from --list.")
    ] = None,
    list_: Annotated[bool, typer.Option("--list", help="List the named questions.")] = False,
    format_: Annotated[Format, typer.Option("--format", case_sensitive=False)] = "table",
    endpoint: EndpointOption = None,
    ontology: OntologyOption = None,
    data: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Results from `plan --rdf` or `batch`. Repeatable.")
    ] = None,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="Stop the query after this long.")] = SECONDS,
    lang: Annotated[Language, typer.Option(case_sensitive=False, help="The language of a named question.")] = "en",
) -> None:
    """Query the knowledge graph, and results beside it."""
    from hsystem.kg.sparql import query as ask
    from hsystem.kg.sparql.questions import named_questions
    from hsystem.kg.sparql.tables import escape_controls

    if list_:
        for name, question in named_questions(lang).items():
            typer.echo(f"{name:24}{question.title}")
        return
    if query is None:
        raise InputError("give a query, a file, or the name of a question: hsystem sparql --list")
    if query not in named_questions() and (os.path.lexists(query) or re.fullmatch(r"[^{<]+\.(rq|sparql)", query)):
        with open_text(Path(query)) as file:
            query = file.read(QUERY_CHARACTERS + 1)
    answer = ask(query, ontology=ontology or (), data=data or (), endpoint=endpoint, timeout=timeout, lang=lang)
    if sys.stdout.isatty():
        text = answer.serialize(format_, width=shutil.get_terminal_size().columns)
        typer.echo("\n".join(map(escape_controls, re.split(r"\r?\n", text))), nl=False)
    else:
        sys.stdout.buffer.write(answer.serialize(format_).encode())
