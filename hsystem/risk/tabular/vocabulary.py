"""What the ontology says about cohorts: the meaning of their columns' names, and each paper's patients."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache

from pydantic import BaseModel

from hsystem.core.folding import fold
from hsystem.core.resources import ONTOLOGY
from hsystem.core.tables import ColumnRoles, bare, column_key

SIMULATED = "simulated"  # The column that marks a simulated cohort.
ROLES = ColumnRoles("cohort")
_COLUMNS = ONTOLOGY / "cohorts/columns.toml"


class Vocabulary(BaseModel, frozen=True):
    later: list[str]
    endoscopic: list[str]
    earlier: list[str]
    identifier: list[str]
    serial: list[str]
    date: list[str]
    output: list[str]
    undecided: list[str]
    event: list[str]
    grades: dict[str, tuple[int, int]]
    plain_prefixes: list[str]
    history: list[str]
    plain_suffixes: list[str]
    names: dict[str, list[str]]
    options: dict[str, list[str]]
    scores: dict[str, list[str]]


class Distribution(BaseModel, frozen=True):
    """Each figure is given for those without the event, then those with it."""

    mean: list[tuple[float, float]] | None = None
    median: list[tuple[float, float, float]] | None = None
    percent: list[float] | list[list[float]] | None = None
    levels: list[str] | list[int] | None = None
    reaches_zero: bool = False
    factor: float = 1
    digits: int = 0
    least: float | None = None
    most: float | None = None


class Baseline(BaseModel, frozen=True):
    rows: tuple[int, int]
    columns: dict[str, Distribution]


class Study(BaseModel, frozen=True):
    outcome: str = ""
    applies_to: tuple[str, ...] = ()
    scores: tuple[str, ...] = ()
    before_endoscopy: bool = False
    development: Baseline | None = None
    external: Baseline | None = None  # Where it differs.


@cache
def vocabulary() -> Vocabulary:
    return Vocabulary(**tomllib.loads(_COLUMNS.read_text("utf-8")))


@cache
def study(name: str) -> Study:
    """Empty for a recipe that is no paper's."""
    papers = {path.stem: path for path in ONTOLOGY.glob("cohorts/*.toml") if path != _COLUMNS}
    return Study(**tomllib.loads(papers[name].read_text("utf-8"))) if name in papers else Study()


def named_like(name: str, patterns: Sequence[str]) -> bool:
    """Both with and without a break before each capital: transfusionUnits is two words, and mRS is one."""
    spellings = {name, re.sub("(?<=[a-z])(?=[A-Z])", " ", name)}
    keys = [column_key(re.sub(r"[()\[\],/]", " ", fold(spelling))) for spelling in spellings]
    whole = [f"(?<![a-z])(?:{pattern})(?![a-z])" if pattern.isascii() else pattern for pattern in patterns]
    return any(re.search(pattern, key) for pattern in whole for key in keys)


def squashed(name: str) -> str:
    """Letters and figures alone, so that "Albumin (g/L)" and albumin_g_l are one name."""
    return bare(fold(name).replace("%", "percent")).replace("μ", "u").replace("ae", "e")
