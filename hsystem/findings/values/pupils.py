"""The size, shape and light reflex of each pupil."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from hsystem.findings.language import LISTS, MEASUREMENTS
from hsystem.findings.mentions.mention import Mention
from hsystem.findings.observations import Observation, observe, tidy
from hsystem.findings.values.numbers import AMOUNT, NUMBER, midpoint
from hsystem.findings.values.quantities import Quantities

_BOTH = ("right", "left")  # The order in which an unlabelled pair is written.
_PAIR = re.compile(rf"({NUMBER}) ?(?:mm)? ?[/:] ?({NUMBER})")
_ONE_EXAMINATION = 100  # Characters.
_UNEQUAL_MM = 0.5

Eyes = tuple[str, ...]


def read_pupils(mentions: Sequence[Mention], quantities: Quantities) -> Iterator[Observation]:
    folded = quantities.note.folded
    names = [mention for mention in mentions if mention.label == "EYE"]
    eyes_at = _named_eyes(names, folded)
    left_first = {name.sentence for name in names if eyes_at.get(name.start) == _BOTH[::-1]}
    left_first |= {quantities.note.sentence_at(pair.start()) for pair in MEASUREMENTS.left_then_right.finditer(folded)}
    described = (mention for mention in mentions if mention.label in ("PUPIL", "PUPIL_SIZE", "REFLEX"))
    other: Observation | None = None
    for number, sentence in groupby(described, key=lambda mention: mention.sentence):
        both = _BOTH[::-1] if number in left_first else _BOTH
        linked = ((mention, eyes_at.get(mention.target("eye"), both)) for mention in sentence)
        assigned: list[tuple[Mention, Eyes]] = [
            (mention, eyes if len(eyes) == 1 and not _is_a_pair(mention, number in left_first) else both)
            for mention, eyes in linked
        ]
        for mention, eyes in _split_pairs(assigned, folded):
            if mention.label != "PUPIL_SIZE":
                if mention.is_affirmed or mention.is_denied:
                    yield from _description(mention, eyes, quantities)
            elif mention.is_affirmed:
                for size in _sizes(mention, eyes, quantities):
                    if other and _are_of_one_examination(other, size):
                        yield from compare_pupils(other, size)
                    other = size
                    yield size


def _is_a_pair(mention: Mention, is_announced: bool) -> bool:
    """After "L:R", 5:3 is both pupils, whichever side it links to."""
    return is_announced and mention.label == "PUPIL_SIZE" and bool(_PAIR.search(mention.words))


def _are_of_one_examination(first: Observation, last: Observation) -> bool:
    near = last.places[0][0] - first.places[0][1] <= _ONE_EXAMINATION
    return near and first.key != last.key and first.is_earlier == last.is_earlier


def compare_pupils(first: Observation, last: Observation) -> Iterator[Observation]:
    if first.number is not None and last.number is not None:
        difference = tidy(abs(first.number - last.number))
        both = last.with_(first, "pupil_difference_mm", difference)
        if both.places:  # One quotation, since either size alone shows nothing.
            both = both._replace(places=((both.places[0][0], both.end),))
        yield both
        yield both._replace(key="anisocoria", value=difference >= _UNEQUAL_MM)


def _named_eyes(names: Sequence[Mention], folded: str) -> dict[int | None, Eyes]:
    """By where each name starts. "Left and right" is one name, in that order; "the other" is not the last one named."""
    eyes_at: dict[int | None, Eyes] = {}
    last: Eyes = _BOTH
    for name in names:
        if name.names("other_side"):
            eyes_at[name.start] = tuple(side for side in _BOTH if side not in last)
        elif sides := tuple(concept.key for concept in name.concepts):
            last = eyes_at[name.start] = _BOTH if "bilateral" in sides else sides
    for first, second in pairwise(names):
        pair = (*eyes_at.get(first.start, ()), *eyes_at.get(second.start, ()))
        if sorted(pair) == sorted(_BOTH) and LISTS.between_pair.fullmatch(folded, first.end, second.start):
            eyes_at[first.start] = eyes_at[second.start] = pair
    return eyes_at


def _split_pairs(assigned: list[tuple[Mention, Eyes]], folded: str) -> list[tuple[Mention, Eyes]]:
    """Two sizes, or two reflexes, for the same two eyes go one to each."""
    for label in ("REFLEX", "PUPIL_SIZE"):
        pair = [at for at, (mention, _) in enumerate(assigned) if mention.label == label]
        if len(pair) != 2 or len(eyes := assigned[pair[0]][1]) != 2 or assigned[pair[1]][1] != eyes:
            continue
        first, second = (assigned[at][0] for at in pair)
        gap = folded[first.end : second.start]
        if first.attributes != second.attributes:
            continue
        if label == "PUPIL_SIZE" and MEASUREMENTS.pupil_constricts.search(gap):
            del assigned[pair[1]]
        elif LISTS.between_pair.fullmatch(gap):
            for at, eye in zip(pair, eyes, strict=True):
                assigned[at] = (assigned[at][0], (eye,))
    return assigned


def _sizes(mention: Mention, eyes: Eyes, quantities: Quantities) -> Iterator[Observation]:
    text = quantities.digits(mention)
    if not (amount := AMOUNT.search(text)):
        return
    pair = _PAIR.match(text, amount.start()) if len(eyes) == 2 else None
    numbers = [float(pair[1]), float(pair[2])] if pair else [midpoint(amount)] * len(eyes)
    units = quantities.units(text, (pair or amount).end())
    for eye, number in zip(eyes, numbers, strict=False):
        yield from quantities.observe(mention, quantities.graph.terminology.concepts[f"pupil_{eye}_mm"], number, units)


def _description(mention: Mention, eyes: Eyes, quantities: Quantities) -> Iterator[Observation]:
    denied, link = mention.is_denied, quantities.graph.language.linker.link
    # PERRL and "blown" speak of size and reflex at once, whichever label they got.
    one_word = mention.words.isascii() and " " not in mention.words and mention.words != "equally"
    reflex = {c.value for c in link("REFLEX", mention.words)} if mention.label == "REFLEX" or one_word else set()
    shape = {c.key for c in link("PUPIL", mention.words)} if mention.label == "PUPIL" or one_word else set()
    if mention.label == "PUPIL" and (denied or not shape & {"pupils_equal", "pupil_dilated"}):
        reflex = set()
    if denied and mention.label == "REFLEX":
        reflex = set() if "absent" in reflex else {"absent"}
    if state := next((state for state in ("sluggish", "absent", "brisk") if state in reflex), None):
        yield from (observe(mention, f"light_reflex_{eye}", state) for eye in eyes)

    if "anisocoria" in shape or "pupils_equal" in shape:
        yield observe(mention, "anisocoria", ("anisocoria" in shape) != denied)
    for key in shape & {"pupil_dilated", "pupil_pinpoint"} if mention.label == "PUPIL" else ():
        yield observe(mention, key, not denied)
        if len(eyes) == 1 and not denied:
            yield observe(mention, "anisocoria", True)
