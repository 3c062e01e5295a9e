"""JSON Lines in, JSON Lines out, in constant memory. A bad row gets an error and the others go on."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TextIO

from hsystem.core.errors import InputError
from hsystem.core.limits import BATCH_ROW_CHARACTERS
from hsystem.core.results import Result
from hsystem.notes.files import open_text


def plan_file(source: Path, target: Path, plan: Callable[[str], Result], overwrite: bool = False) -> Counter[str]:
    """Returns how many rows were "planned" and how many "failed". The target appears only when it is complete."""
    if target.exists() and target.samefile(source):
        raise InputError(f"{target} is the input: name another output")
    if target.is_dir() or (target.is_file() and target.stat().st_size and not overwrite):
        raise InputError(f"{target} exists: name another output file, or add --overwrite")
    # A device or a pipe, such as /dev/stdout, cannot be replaced.
    unfinished = target if target.exists() and not target.is_file() else target.with_name(f"{target.name}.part")
    tally: Counter[str] = Counter()
    with open_text(source) as lines, unfinished.open("w", encoding="utf-8", errors="backslashreplace") as output:
        for number, line in numbered_lines(lines):
            row = _row(line, number, plan)
            tally["failed" if "error" in row else "planned"] += 1
            output.write(json.dumps(row, ensure_ascii=False) + "\n")
    if not tally:
        if unfinished != target:
            unfinished.unlink()
        raise InputError(f"{source} has no rows")
    if unfinished != target:
        unfinished.replace(target)
    return tally


def note_texts(source: Path) -> Iterator[str]:
    """Every note of a file, for work that cannot go on past a bad row."""
    with open_text(source) as lines:
        for number, line in numbered_lines(lines):
            try:
                yield _text(row_fields(line))
            except InputError as error:
                raise InputError(f"{source}, line {number}: {error}") from None


def numbered_lines(file: TextIO) -> Iterator[tuple[int, str | None]]:
    """Each line that is not blank, with its number. None stands for one that is too long to hold."""
    for number, line in enumerate(iter(partial(file.readline, BATCH_ROW_CHARACTERS), ""), 1):
        too_long = len(line) == BATCH_ROW_CHARACTERS
        while len(line) == BATCH_ROW_CHARACTERS and not line.endswith("\n"):
            line = file.readline(BATCH_ROW_CHARACTERS)
        if too_long or line.strip():
            yield number, None if too_long else line


def _row(line: str | None, number: int, plan: Callable[[str], Result]) -> dict[str, object]:
    identifier = None
    try:
        fields = row_fields(line)
        identifier = fields.get("id", number)
        return {"id": identifier} | plan(_text(fields)).model_dump()
    except InputError as error:
        return {"id": identifier, "error": f"line {number}: {error}"}
    except Exception as error:  # One note must not cost the whole run, and the message could quote it.
        return {"id": identifier, "error": f"line {number}: a fault in hsystem ({type(error).__name__})"}


def _text(fields: dict[str, object]) -> str:
    if not isinstance(text := fields.get("text"), str):
        raise InputError('the row needs a "text" that is a string')
    return text


def row_fields(line: str | None) -> dict[str, object]:
    if line is None:
        raise InputError(f"the row has {BATCH_ROW_CHARACTERS:,} characters or more")
    try:
        fields = json.loads(line, strict=False)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise InputError('the row is not a JSON object such as {"id": 1, "text": "..."}')
    return {key.strip().lower(): value for key, value in fields.items()}
