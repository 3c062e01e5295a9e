"""Age, weight, vital signs and scales."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from hsystem.findings.language import MEASUREMENTS
from hsystem.findings.mentions.mention import Mention
from hsystem.findings.mentions.recency import is_next_step
from hsystem.findings.observations import Observation, observe
from hsystem.findings.values.coma_scale import read_coma_scale
from hsystem.findings.values.numbers import AMOUNT, in_digits, midpoint
from hsystem.findings.values.quantities import Quantities

_PLAIN = {"AGE", "WEIGHT", "NIHSS"}
_VITAL_SIGNS = {"PULSE", "RESP", "TEMP", "SPO2"}
_SPLIT_AGE = re.compile(r"([0-9]) ([0-9])\b")
_SIGN_AS_UNIT = re.compile("[0-9]+ ?[°μ℃%\u3380-\u33df]")
_DATE = re.compile(r"[0-9]/[0-9]{1,2}/[0-9]")


def read_measurements(mentions: Sequence[Mention], quantities: Quantities) -> Iterator[Observation]:
    # A bare number is a rate or saturation only in a row of them.
    charted = Counter(m.sentence for m in mentions if m.label in _VITAL_SIGNS or m.label in ("BP", "GCS"))
    # The figure in "eyes open to voice (3)" is that part's, and no total.
    described = {m.end + gap for m in mentions if any(concept.implies for concept in m.concepts) for gap in (1, 2)}
    for previous, mention in zip([None, *mentions], mentions, strict=False):
        if not mention.is_affirmed or (
            mention.label == "GCS" and mention.start in described and len(mention.words) == 1
        ):
            continue
        if mention.label == "AGE" and _SIGN_AS_UNIT.match(quantities.digits(mention)):
            continue
        if mention.label == "BP":
            yield from _pressure(mention, quantities)
        elif mention.label == "GCS":
            yield from read_coma_scale(mention, quantities)
        elif mention.label == "TEMP" and MEASUREMENTS.degrees_and_tenths.search(in_digits(mention.words)):
            degrees, tenths = re.findall("[0-9]+", in_digits(mention.words))[:2]
            yield from quantities.observe(mention, mention.concepts[0], float(f"{degrees}.{tenths}"), [])
        elif mention.label == "AGE" and (split := _SPLIT_AGE.match(mention.words)):
            yield observe(mention, "age", int(split[1] + split[2]))
        elif mention.label in _VITAL_SIGNS:
            for sign in quantities.read(mention, mention.concepts[0]):
                unnamed = sign.is_bare and not is_next_step(mention, previous, quantities.note.folded)
                alone = unnamed and mention.label != "TEMP" and charted[mention.sentence] == 1
                is_bare = unnamed or "tracing" in mention.cue_names
                yield sign._replace(is_bare=is_bare).doubted("ambiguous" if alone else None)
        elif mention.label in _PLAIN:
            yield from quantities.read(mention, mention.concepts[0])


def _pressure(mention: Mention, quantities: Quantities) -> Iterator[Observation]:
    mention = mention._replace(words=re.sub(r"(?<=0)'?s\b", "", mention.words))  # "In the 190s" is no time.
    text, concepts = quantities.digits(mention), quantities.graph.terminology.concepts
    around = quantities.note.folded[max(mention.start - 2, 0) : mention.end + 2]
    if not (first := AMOUNT.search(text)) or _DATE.search(around):
        return
    divider = MEASUREMENTS.between_pressures.match(text, first.end())
    second = AMOUNT.match(text, divider.end()) if divider else None
    units = quantities.units(text, (second or first).end())
    keys = ["sbp", "dbp"] if second else ["dbp" if "diastolic" in mention.cue_names else "sbp"]
    if not second and not mention.cue_names & {"systolic", "diastolic"}:
        return
    amounts = [midpoint(amount) for amount in (first, second) if amount]
    found = [
        observation
        for key, amount in zip(keys, amounts, strict=True)
        for observation in quantities.observe(mention, concepts[key], amount, units)
    ]
    impossible = len(found) < len(amounts) or (len(amounts) == 2 and amounts[0] <= amounts[1])
    yield from (one._replace(impossible=True) if impossible and not one.is_difference else one for one in found)
