"""The Glasgow Coma Scale: a total, its parts, or both."""

import re
from collections.abc import Iterator

from hsystem.findings.language import COMA_SCALE
from hsystem.findings.mentions.mention import Mention
from hsystem.findings.observations import Observation
from hsystem.findings.values.numbers import AMOUNT, in_digits
from hsystem.findings.values.quantities import Quantities

_GCS_PARTS = {f"gcs_{part}": getattr(COMA_SCALE, part).pattern for part in ("eye", "verbal", "motor")}
_GCS_PART = {
    key: re.compile(rf"([0-9]) for (?:{names})|(?<![a-z])(?:{names}){COMA_SCALE.after_part.pattern}([0-9])分?")
    for key, names in _GCS_PARTS.items()
}
_GCS_PART_NAME = re.compile(rf"(?<![a-z])(?:{'|'.join(_GCS_PARTS.values())})[ :=,\-]{{0,3}}\Z")
_GCS_TRIPLE = re.compile(r"(?<![0-9])([1-4]) ?[/+\-] ?([1-5]) ?[/+\-] ?([1-6])(?![0-9])")
_OTHER_TRIPLE = re.compile("[0-9]/[0-9]{1,2}/[0-9]")


def read_coma_scale(mention: Mention, quantities: Quantities) -> Iterator[Observation]:
    if re.fullmatch("[0-9]/", quantities.note.folded[max(mention.start - 2, 0) : mention.start]):
        return  # The foot of a fraction, as in "power 4/5".
    if mention.words.isdigit() and re.match("/[0-9]{2}/[0-9]", quantities.note.folded[mention.end : mention.end + 5]):
        return  # The first of three scales.
    part_name = _GCS_PART_NAME.search(quantities.note.folded, max(mention.start - 20, 0), mention.start)
    words = (part_name[0] if part_name else "") + mention.words
    text, concepts = (
        in_digits(re.sub("(?<=[0-9]),|(?<=v)(?:nt|[tae])(?=m)", ";", words)),
        quantities.graph.terminology.concepts,
    )
    parts: dict[str, float] = {}
    for key, pattern in _GCS_PART.items():
        if match := pattern.search(text):
            parts[key] = float(match[1] or match[2])
            text = f"{text[: match.start()]};{text[match.end() :]}"
    if match := _GCS_TRIPLE.search(text):
        parts = dict(zip(_GCS_PARTS, map(float, match.groups()), strict=True))
        text = text.replace(match[0], ";")
    elif _OTHER_TRIPLE.search(text):
        return  # Three scales in a row, as in "NIHSS/GCS/ICH 6/15/0", or a date.
    text = re.sub(r";[~-][0-9]", ";", text)  # The rest of a part given as a range: V4~5.
    total = AMOUNT.search(COMA_SCALE.out_of_fifteen.sub("", text))

    found = [found for key, part in parts.items() for found in quantities.observe(mention, concepts[key], part, [])]
    totals = [float(total[1])] if total else []  # Of a range, the worse end.
    if len(parts) == len(_GCS_PARTS):
        totals.append(sum(parts.values()))
    scores = [score for number in totals[:1] for score in quantities.observe(mention, concepts["gcs"], number, [])]
    yield from (part for part in found if not part.impossible)
    for score in scores:
        impossible = any(one.impossible for one in (score, *found))
        yield score._replace(impossible=impossible).doubted("conflict" if len(set(totals)) > 1 else None)
