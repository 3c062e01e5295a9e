"""Finding a column: by a name that the user gives, or by the role that it has in a kind of table."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any
from unicodedata import normalize

from hsystem.core.errors import InputError
from hsystem.core.tables.cells import WORDS

Given = Mapping[str, str | Sequence[str]]  # For a role, the user's own column or columns.

_LONGEST_NAME = 40  # Anything longer may be a note, which no message may repeat.


def column_key(name: object) -> str:
    """One spelling for a name: "Volume mL " and "volume-ml" are both volume_ml."""
    return "_".join(re.sub(r"[-_\ufeff]", " ", normalize("NFKC", str(name)).lower()).split())


def bare(name: object) -> str:
    """Letters and digits alone: "ICP (cm H₂O)" is icpcmh2o."""
    return re.sub(r"[\W_]", "", column_key(name))


def shown(name: object) -> str:
    """A name as a message may give it."""
    return " ".join(str(name).split()) if len(str(name)) <= _LONGEST_NAME else "…"


def find_column(columns: Iterable[Any], *names: str) -> str | None:
    """The column for the first of these names that is there, whatever its letter case and spacing.

    Other punctuation counts, since NEUT% and NEUT# are different tests.
    """
    keyed = {column_key(column): column for column in columns}
    return next((keyed[key] for key in map(column_key, names) if key in keyed), None)


class ColumnRoles:
    """`kind` is a section of `roles` in ontology/tables.toml. `ending` matches what any name may end in, as a unit."""

    def __init__(self, kind: str, given: Given | None = None, ending: str = "") -> None:
        self.usual: dict[str, list[str]] = WORDS["roles"]["any"] | WORDS["roles"][kind]
        self.given = {role: [names] if isinstance(names, str) else [*names] for role, names in (given or {}).items()}
        self._ending = ending
        if unknown := self.given.keys() - self.usual.keys():
            raise InputError(f"{shown(min(unknown))} is not a role of a column: use one of {', '.join(self.usual)}")

    def names(self, *roles: str) -> list[str]:
        """The user's names for these roles, or else the usual ones."""
        return [name for role in roles for name in self.given.get(role) or self.usual[role]]

    def ranked(self, role: str, columns: Iterable[Any]) -> list[list[str]]:
        """For each of the role's names in turn, the columns that have it."""
        keys = {column: bare(column) for column in columns}
        patterns = [*map(bare, self.given.get(role, ()))] or self.usual[role]
        matchers = (re.compile(f"(?:{pattern})(?:{self._ending})?").fullmatch for pattern in patterns)
        return [found for matches in matchers if (found := [column for column, key in keys.items() if matches(key)])]

    def find(self, role: str, columns: Iterable[Any]) -> str | None:
        """The column with the best name for this role."""
        return next((found[0] for found in self.ranked(role, columns)), None)
