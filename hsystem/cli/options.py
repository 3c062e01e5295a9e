"""Arguments that several commands share."""

import os
import re
import sys
from pathlib import Path
from typing import Annotated

import typer

from hsystem.core.errors import InputError
from hsystem.core.results import Language
from hsystem.notes.files import NoteFile, read_file, read_note

_FILE_NAME = re.compile(r"[^,，。;；]{1,200}\.[A-Za-z]{2,5}|[\w./-]{1,200}(?<=[A-Za-z0-9])")


NoteArgument = Annotated[
    Path,
    typer.Argument(metavar="NOTE", help="A text, Markdown, .docx, HTML, RTF or PDF file, or - for standard input."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
LangOption = Annotated[
    Language | None, typer.Option(case_sensitive=False, help="The plan's language; by default the note's.")
]
GuidelineOption = Annotated[str, typer.Option(help="The guideline profile.")]
SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Give or correct a finding, as gcs=7. Repeatable."),
]
ModelOption = Annotated[Path | None, typer.Option(metavar="DIR", help="A model folder from `ner train`.")]
OntologyOption = Annotated[
    list[Path] | None, typer.Option(metavar="FILE", help="Turtle to lay over the shipped graph. Repeatable.")
]
RiskModelOption = Annotated[
    list[Path] | None, typer.Option(metavar="DIR", help="A model folder from `risk train`. Repeatable.")
]
CasesOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Past cases, of which the most similar are shown.")
]
EncodingOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="The input's encoding, such as gb18030, if it is not recognised.")
]
OverwriteOption = Annotated[bool, typer.Option("--overwrite", help="Replace an existing output.")]
EndpointOption = Annotated[str | None, typer.Option(metavar="URL", help="A SPARQL store that holds the graph.")]


def note_file(path: Path, encoding: str | None = None) -> NoteFile:
    if str(path) == "-":
        return read_note(sys.stdin.buffer, "standard input", encoding)
    if not os.path.lexists(path) and not _FILE_NAME.fullmatch(str(path)):
        # It may be a note typed in place of a file's name, which no message may repeat.
        raise InputError("NOTE names no file: give a text file, or - to read the note from standard input")
    return read_file(path, encoding)


def settings(pairs: list[str] | None) -> dict[str, str]:
    if not all("=" in pair for pair in pairs or ()):
        raise InputError("--set takes KEY=VALUE, as in --set gcs=7")
    return dict(pair.split("=", 1) for pair in pairs or ())


def named_columns(pairs: list[str] | None, form: str) -> dict[str, list[str]]:
    """The columns that `--column` gives for each role or finding."""
    named: dict[str, list[str]] = {}
    for role, _, name in (pair.partition("=") for pair in pairs or ()):
        if not name.strip():
            raise InputError(f"--column takes {form}")
        named.setdefault(role.strip().lower(), []).append(name)
    return named


def print_json(text: str) -> None:
    """JSON and Turtle are UTF-8, whatever the console's encoding."""
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode() + b"\n")
