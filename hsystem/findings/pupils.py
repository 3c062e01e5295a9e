"""Which eye each size, reflex and description belongs to."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from hsystem.core.spans import Assertion
from hsystem.findings.mentions import Mention, Observation
from hsystem.findings.numbers import AMOUNT, NUMBER, midpoint
from hsystem.findings.quantities import Quantities

_BOTH = ("right", "left")  # The order in which an unlabelled pair is written.
_PAIR = re.compile(rf"({NUMBER}) ?(?:mm)? ?[/:] ?({NUMBER})")
_TRAILING = re.compile(r"(?:\b(?:on|in)(?: the)? |\()$")
_NAMES_THE_REFLEX = re.compile("反[射应]|reflex|reaction")
_UNEQUAL_MM = 0.5

Eyes = tuple[str, ...]


def read_pupils(mentions: Sequence[Mention], quantities: Quantities) -> Iterator[Observation]:
    relevant = (mention for mention in mentions if mention.label in ("EYE", "PUPIL", "PUPIL_SIZE", "REFLEX"))
    for _, sentence in groupby(relevant, key=lambda mention: mention.sentence):
        sizes: dict[str, Observation] = {}
        for mention, eyes in _assign_eyes(list(sentence), quantities.note.folded):
            if mention.label == "PUPIL_SIZE" and mention.is_current:
                for size in _sizes(mention, eyes, quantities):
                    sizes[size.key] = size
                    yield size
            elif mention.is_current or mention.assertion in (Assertion.ABSENT, Assertion.UNCERTAIN):
                yield from _description(mention, eyes, quantities)
        if len(sizes) == 2:
            first, last = sorted(sizes.values(), key=lambda size: size.places)
            if isinstance(first.value, int | float) and isinstance(last.value, int | float):
                unequal, places = abs(first.value - last.value) >= _UNEQUAL_MM, sorted({*first.places, *last.places})
                yield Observation("anisocoria", unequal, places, last.certain, last.earlier)


def _assign_eyes(sentence: list[Mention], folded: str) -> list[tuple[Mention, Eyes]]:
    """An eye's name claims what follows it, or with "on the left" what came before. The rest is of both eyes."""
    assigned: list[tuple[Mention, Eyes]] = []
    current: Eyes = _BOTH
    unclaimed: list[int] = []
    leading_clause, named = -1, []
    for index, mention in enumerate(sentence):
        following = sentence[index + 1] if index + 1 < len(sentence) else None
        if mention.label != "EYE":
            if mention.clause != leading_clause:
                unclaimed.append(len(assigned))
            assigned.append((mention, current))
            continue
        eyes = _named_eyes(mention)
        before = [at for at in unclaimed if assigned[at][0].clause == mention.clause]
        closes = not following or following.clause != mention.clause or _TRAILING.search(folded, 0, mention.start)
        if before and (closes or (leading_clause < 0 and assigned[before[-1]][0].label == "PUPIL_SIZE")):
            for at in before:
                assigned[at] = (assigned[at][0], eyes)
            current = _BOTH
        else:
            paired = index and sentence[index - 1].label == "EYE" and len(current) == len(eyes) == 1 and current != eyes
            current, leading_clause = current + eyes if paired else eyes, mention.clause
            named.append(eyes)
        unclaimed = []
    return _share_closing_reflex(_split_pairs(assigned), named)


def _named_eyes(mention: Mention) -> Eyes:
    sides = tuple(concept.key for concept in mention.concepts)
    return _BOTH if not sides or "bilateral" in sides else sides


def _split_pairs(assigned: list[tuple[Mention, Eyes]]) -> list[tuple[Mention, Eyes]]:
    """Two sizes after "left and right" go one to each."""
    sizes = [at for at, (mention, _) in enumerate(assigned) if mention.label == "PUPIL_SIZE"]
    if len(sizes) == 2 and len(eyes := assigned[sizes[0]][1]) == 2 and assigned[sizes[1]][1] == eyes:
        if eyes is not _BOTH:
            for at, eye in zip(sizes, eyes, strict=True):
                assigned[at] = (assigned[at][0], (eye,))
        elif assigned[sizes[0]][0].clause == assigned[sizes[1]][0].clause:
            del assigned[sizes[1]]  # The size after light.
    return assigned


def _share_closing_reflex(assigned: list[tuple[Mention, Eyes]], named: list[Eyes]) -> list[tuple[Mention, Eyes]]:
    """In 左4mm，右3mm，对光反射迟钝 the one reflex covers both eyes."""
    if len(assigned) > 2 and {("left",), ("right",)} <= set(named):
        last, reflexes = assigned[-1][0], [mention for mention, _ in assigned if mention.label == "REFLEX"]
        if reflexes == [last] and last.clause != assigned[-2][0].clause and _NAMES_THE_REFLEX.search(last.words):
            assigned[-1] = (last, _BOTH)
    return assigned


def _sizes(mention: Mention, eyes: Eyes, quantities: Quantities) -> Iterator[Observation]:
    text = quantities.digits(mention)
    if not (amount := AMOUNT.search(text)):
        return
    pair = _PAIR.match(text, amount.start()) if len(eyes) == 2 else None
    numbers = [float(pair[1]), float(pair[2])] if pair else [midpoint(amount)] * len(eyes)
    units = quantities.units(text, (pair or amount).end())
    for eye, number in zip(eyes, numbers, strict=False):
        yield from quantities.observe(mention, quantities.graph.concepts[f"pupil_{eye}_mm"], number, units)


def _description(mention: Mention, eyes: Eyes, quantities: Quantities) -> Iterator[Observation]:
    denied, link = mention.assertion is Assertion.ABSENT, quantities.graph.linker.link
    # PERRL speaks of size and reflex at once, whichever label it got.
    one_word = mention.words.isascii() and mention.words.isalpha() and mention.words != "equally"
    reflex = {c.value for c in link("REFLEX", mention.words)} if mention.label == "REFLEX" or one_word else set()
    shape = {c.key for c in link("PUPIL", mention.words)} if mention.label == "PUPIL" or one_word else set()
    if mention.label == "PUPIL" and "pupils_equal" not in shape:
        reflex = set()
    if denied and mention.label == "REFLEX":
        reflex = set() if "absent" in reflex else {"absent"}
    if state := next((state for state in ("sluggish", "absent", "brisk") if state in reflex), None):
        yield from (mention.observe(f"light_reflex_{eye}", state) for eye in eyes)

    if "anisocoria" in shape or "pupils_equal" in shape:
        yield mention.observe("anisocoria", ("anisocoria" in shape) != denied)
    for key in shape & {"pupil_dilated", "pupil_pinpoint"} if mention.label == "PUPIL" else ():
        yield mention.observe(key, not denied)
        if len(eyes) == 1 and not denied:
            yield mention.observe("anisocoria", True)
