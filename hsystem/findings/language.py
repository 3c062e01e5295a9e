"""The patterns of `ontology/language.toml`. A missing, unknown or malformed one fails at load."""

import re
import tomllib
from typing import NamedTuple

from hsystem.core.resources import ONTOLOGY

Pattern = re.Pattern[str]


class Lists(NamedTuple):
    opens_item: Pattern
    closes_item: Pattern
    ends_value: Pattern
    between_values: Pattern
    between_tests: Pattern
    between_pair: Pattern
    between_steps: Pattern
    last_item: Pattern


class Measurements(NamedTuple):
    before_unit: Pattern
    between_pressures: Pattern
    degrees_and_tenths: Pattern
    of_the_head: Pattern
    of_blood: Pattern
    pupil_constricts: Pattern
    left_then_right: Pattern
    counted: Pattern


class ComaScale(NamedTuple):
    eye: Pattern
    verbal: Pattern
    motor: Pattern
    after_part: Pattern
    out_of_fifteen: Pattern


class Times(NamedTuple):
    month: Pattern
    year_month_day: Pattern
    month_day: Pattern
    numbered_day: Pattern
    day_number: Pattern
    three_days_ago: Pattern
    two_days_ago: Pattern
    yesterday: Pattern
    next_day: Pattern
    today: Pattern
    last_night: Pattern
    clock: Pattern
    elapsed: Pattern
    before_noon: Pattern
    after_noon: Pattern
    midday: Pattern
    night: Pattern
    part_of_day: Pattern
    last_dose: Pattern
    hours_ago: Pattern


class Documents(NamedTuple):
    correction: Pattern
    article_opening: Pattern
    of_the_present: Pattern


class Idioms:
    def __init__(self, rewritings: dict[str, str]) -> None:
        self._rewritings = [(re.compile(idiom), plain) for idiom, plain in rewritings.items()]

    def rewritten(self, words: str) -> str:
        for idiom, plain in self._rewritings:
            words = idiom.sub(plain, words)
        return words


def _patterns(table: str) -> dict[str, Pattern]:
    return {name: re.compile(pattern) for name, pattern in _TABLES[table].items()}


_TABLES = tomllib.loads((ONTOLOGY / "language.toml").read_text("utf-8"))
LISTS = Lists(**_patterns("lists"))
MEASUREMENTS = Measurements(**_patterns("measurements"))
COMA_SCALE = ComaScale(**_patterns("coma_scale"))
TIMES = Times(**_patterns("times"))
DOCUMENTS = Documents(**_patterns("documents"))
CLOCK_IDIOMS, DURATION_IDIOMS = (Idioms(_TABLES["idioms"][kind]) for kind in ("clock", "duration"))
