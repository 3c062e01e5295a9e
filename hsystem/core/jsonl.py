"""The rows of JSON Lines, in constant memory."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TextIO

from hsystem.core.decoding import open_text
from hsystem.core.errors import InputError
from hsystem.core.limits import BATCH_ROW_CHARACTERS

SUFFIXES = (".jsonl", ".ndjson", ".json")


def json_rows(path: Path, encoding: str | None = None) -> Iterator[tuple[int, dict[str, object], str | None]]:
    """Each line that is not blank: its number, its fields, and what is wrong with it if it has none."""
    with open_text(path, encoding) as file:
        for number, line in numbered_lines(file):
            try:
                fields = json.loads(line or "", strict=False)
            except (ValueError, RecursionError):
                fields = None
            if line is None:
                yield number, {}, f"the row has {BATCH_ROW_CHARACTERS:,} characters or more"
            elif not isinstance(fields, dict):
                yield number, {}, 'the row is not a JSON object such as {"id": 1, "text": "..."}'
            else:
                yield number, fields, None


def sound_rows(path: Path, encoding: str | None = None) -> Iterator[tuple[int, dict[str, object]]]:
    """For work that cannot go on past a bad row. The keys are in lower case."""
    for number, fields, error in json_rows(path, encoding):
        if error:
            raise InputError(f"{path}, row {number}: {error}")
        yield number, {key.strip().lower(): value for key, value in fields.items()}


def note_texts(path: Path) -> Iterator[str]:
    for number, fields in sound_rows(path):
        if not isinstance(text := fields.get("text"), str):
            raise InputError(f'{path}, row {number}: the row needs a "text" that is a string')
        yield text


def numbered_lines(file: TextIO) -> Iterator[tuple[int, str | None]]:
    """Each line that is not blank, with its number. None stands for one that is too long to hold."""
    for number, line in enumerate(iter(partial(file.readline, BATCH_ROW_CHARACTERS), ""), 1):
        too_long = len(line) == BATCH_ROW_CHARACTERS and not line.endswith("\n")
        while len(line) == BATCH_ROW_CHARACTERS and not line.endswith("\n"):
            line = file.readline(BATCH_ROW_CHARACTERS)
        if too_long or line.strip():
            yield number, None if too_long else line
