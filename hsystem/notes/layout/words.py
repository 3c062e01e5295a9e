"""The words that layout goes by. `ontology/layout.toml` says what each list is."""

import re
import tomllib
from enum import StrEnum
from typing import NamedTuple

from hsystem.core.resources import ONTOLOGY

Words = frozenset[str]


class SentenceWords(NamedTuple):
    abbreviations: Words
    short_forms: Words
    before_a_size: Words


class BreakWords(NamedTuple):
    never_last: Words
    denials: Words
    seldom_last: Words
    seldom_last_characters: Words
    often_last: Words
    often_last_characters: Words
    never_first: Words
    seldom_first: Words
    seldom_first_characters: Words
    often_first: Words
    often_first_characters: Words
    terms: Words
    before_hyphen: Words
    after_hyphen: Words


class FormWords(NamedTuple):
    yes: Words
    no: Words
    unknown: Words
    if_yes: Words
    units: Words
    flags: Words
    sides: Words
    reports: Words
    fields: Words
    sections: Words


class TimeWords(NamedTuple):
    moments: Words
    months: Words


class ColumnRole(StrEnum):
    """What a table's column holds."""

    NAME = "name"
    RESULT = "result"
    RANGE = "range"
    LIMIT = "limit"
    UNIT = "unit"
    FLAG = "flag"
    TIME = "time"
    SERIAL = "serial"
    DRUG = "drug"
    DOSING = "dosing"
    ALLERGEN = "allergen"
    REACTION = "reaction"
    STATUS = "status"
    IN_USE = "in_use"


def _words(name: str, listed: str) -> Words:
    return frozenset("".join(listed.split()) if name.endswith("_characters") else re.split(r",\s+", listed.strip()))


_LISTS = {
    table: {name: _words(name, listed) for name, listed in lists.items()}
    for table, lists in tomllib.loads((ONTOLOGY / "layout.toml").read_text("utf-8")).items()
}
SENTENCES = SentenceWords(**_LISTS["sentences"])
BREAKS = BreakWords(**_LISTS["breaks"])
FORMS = FormWords(**_LISTS["forms"])
TIMES = TimeWords(**_LISTS["times"])
ROLES = {heading: ColumnRole(role) for role, headings in _LISTS["columns"].items() for heading in headings}
ANSWERS = FORMS.yes | FORMS.no | FORMS.unknown
KNOWN_WORDS = frozenset(
    word for lists in _LISTS.values() for words in lists.values() for phrase in words for word in phrase.split()
)
