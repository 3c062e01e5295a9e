"""A clot's volume, as stated or from its diameters."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from math import prod

from hsystem.findings.mentions.mention import LONGEST_MENTION, Mention, Recency
from hsystem.findings.observations import Observation
from hsystem.findings.values.numbers import NUMBER, in_digits
from hsystem.findings.values.quantities import Quantities

DIAMETERS = ("diameter_cm", "second_diameter_cm", "third_diameter_cm")
_BOUNDS = {"more_than": "volume_at_least_ml", "less_than": "volume_at_most_ml"}
_SIGNS = {"more_than": re.compile("(?<![-=])(?:[>≥]=?) ?$"), "less_than": re.compile("[<≤]=? ?$")}
_LONGEST_CLOT_CM = 14
_DIAMETER_GAP = 12  # Characters between diameters given apart: 长径4.5cm，宽径4.0cm.


def read_size(details: Sequence[Mention], scans: Sequence[Mention], quantities: Quantities) -> Iterator[Observation]:
    """One volume for each scan or time: a stated one before ABC/2, and the largest of several clots."""
    scan_starts, by_scan = [scan.start for scan in scans], defaultdict(list)
    for detail in _join_diameters(details, quantities.note.folded):
        by_scan[bisect_right(scan_starts, detail.start), detail.target("time"), _is_older(detail)].append(detail)
    for own in by_scan.values():
        stated = [one for detail in own if detail.label == "VOLUME" for one in _volume(detail, quantities)]
        yield from (one for one in stated if one.is_difference or one.key != "volume_ml")
        stated = [one for one in stated if not one.is_difference and one.key == "volume_ml"]
        sizes = [_size(detail, quantities) for detail in own if detail.label == "SIZE"]
        largest = max(
            sizes,
            key=lambda size: (len(size) > len(DIAMETERS), size[0].number or 0) if size else (False, 0),
            default=[],
        )
        yield from (one for one in largest if one.key != "volume_ml" or not stated)
        if stated:
            yield max(stated, key=lambda volume: (not volume.doubt, volume.number or 0))


def _is_older(detail: Mention) -> bool:
    return "earlier" in detail.attributes or detail.recency in (Recency.BEFORE, Recency.COMPARED)


def _volume(mention: Mention, quantities: Quantities) -> list[Observation]:
    """ "Over 30 mL" is a bound, and no volume."""
    before = quantities.note.folded[max(mention.start - 4, 0) : mention.start] + re.split("[0-9]", mention.words)[0]
    bounds = (key for cue, key in _BOUNDS.items() if cue in mention.cue_names or _SIGNS[cue].search(before))
    return quantities.read(mention, quantities.graph.terminology.concepts[next(bounds, "volume_ml")])


def _size(mention: Mention, quantities: Quantities) -> list[Observation]:
    """The diameters, longest first, and the volume if there are three."""
    (diameters, has_unit), concepts = _diameters(mention, quantities), quantities.graph.terminology.concepts
    found = [
        one
        for key, diameter in zip(DIAMETERS, sorted(diameters, reverse=True), strict=False)
        for one in quantities.observe(mention, concepts[key], diameter, ["cm"])
    ]
    if len(diameters) == len(DIAMETERS):
        volumes = quantities.observe(mention, concepts["volume_ml"], ellipsoid(diameters), [])
        found += [volume._replace(basis=DIAMETERS) for volume in volumes]
    # With no unit, 12 × 5 × 4 is either a speck in millimetres or a fatal clot in centimetres.
    ambiguous = not has_unit and 1 <= max(diameters, default=0) <= _LONGEST_CLOT_CM / 10
    return [one.doubted("ambiguous" if ambiguous and "." not in mention.words else None) for one in found]


def ellipsoid(diameters: Iterable[float]) -> float:
    """ABC/2."""
    return round(prod(diameters) / 2, 2)


def _join_diameters(details: Sequence[Mention], folded: str) -> list[Mention]:
    joined: list[Mention] = []
    for detail in details:
        last = joined[-1] if joined else None
        apart = last and last.label == detail.label == "SIZE" and detail.start - last.end <= _DIAMETER_GAP
        unfinished = last and apart and len(last.words) < LONGEST_MENTION and len(re.findall(NUMBER, last.words)) < 3
        if last and unfinished and len(re.findall(NUMBER, detail.words)) == 1:
            joined[-1] = last._replace(end=detail.end, words=folded[last.start : detail.end].replace(",", ";"))
        else:
            joined.append(detail)
    return joined


def _diameters(mention: Mention, quantities: Quantities) -> tuple[list[float], bool]:
    """In centimetres, and whether any has a unit. A diameter with no unit takes the next one's."""
    text = quantities.digits(mention)
    numbers = list(re.finditer(NUMBER, text[: len(in_digits(mention.words))]))
    if not 1 <= len(numbers) <= 3:
        return [], False
    factor, diameters = 0.1 if max(float(number[0]) for number in numbers) >= 10 else 1, []
    has_unit = False
    for number in reversed(numbers):
        units = quantities.units(text, number.end())
        has_unit |= "mm" in units or "cm" in units
        factor = 0.1 if "mm" in units else 1 if "cm" in units else factor
        diameters.append(factor * float(number[0]))
    return diameters, has_unit
