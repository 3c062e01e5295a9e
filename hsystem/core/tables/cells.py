"""What one cell says: nothing, yes or no, or a date with its day first."""

import json
import re
import tomllib
from collections.abc import Sequence
from unicodedata import normalize

from hsystem.core.resources import ONTOLOGY

Cells = Sequence[object]

WORDS = tomllib.loads((ONTOLOGY / "tables.toml").read_text("utf-8"))
MISSING = frozenset(WORDS["cells"]["missing"])
ANSWERS = dict.fromkeys(WORDS["cells"]["yes"], True) | dict.fromkeys(WORDS["cells"]["no"], False)
YEAR_LAST = r"^([0-9]{1,2})[-/.]([0-9]{1,2})[-/.]([0-9]{4})"

_WHOLE = re.compile(r"(?<=[0-9])[.,]00?$")


def cell_text(cell: object) -> str:
    """As it is written to a file."""
    return json.dumps(cell, ensure_ascii=False, default=str) if isinstance(cell, bool | list | dict) else str(cell)


def plain_text(cell: object) -> str:
    """In half-width characters, with no spaces around. A spreadsheet's 7.0 is 7."""
    text = "" if cell is None else normalize("NFKC", str(cell)).strip()
    whole = _WHOLE.sub("", text)
    return whole if whole.removeprefix("-").isdigit() else text


def cell_key(cell: object) -> str:
    """One spelling for all the ways to write a cell."""
    return plain_text(cell).lower()


def is_blank(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def is_missing(cell: object) -> bool:
    """Blank, or a mark such as NA or 不详."""
    return cell_key(cell) in MISSING


def yes_or_no(cell: object) -> bool | None:
    """None if it says neither, whether or not it is missing."""
    return ANSWERS.get(cell_key(cell))


def shows_day_first(text: str) -> bool | None:
    """True for 31/12/2026 and False for 12/31/2026. None for a date that does not show the order."""
    first, second = map(int, found.groups()[:2]) if (found := re.match(YEAR_LAST, text)) else (0, 0)
    return first > 12 if (first > 12) != (second > 12) else None


def year_first(text: str, day_first: bool) -> str:
    """31/12/2026 08:30 as 2026-12-31 08:30."""
    return re.sub(YEAR_LAST, r"\3-\2-\1" if day_first else r"\3-\1-\2", text)
