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
_TRAILING = re.compile(r"(?:\b(?:on|in)(?: the)? |\()\Z")
_PUPIL_NOUN = re.compile(" pupil")
_CONSTRICTS = re.compile(r"\bto\b|>|→|至")
_BETWEEN_PAIR = re.compile(r" ?(?:and|vs\.?|versus|[/、,和及与比:]) ?")
_ONE_EXAMINATION = 100  # Characters.
_NAMES_THE_REFLEX = re.compile("反[射应]|reflex|reaction")
_UNEQUAL_MM = 0.5

Eyes = tuple[str, ...]


def read_pupils(mentions: Sequence[Mention], quantities: Quantities) -> Iterator[Observation]:
    relevant = (mention for mention in mentions if mention.label in ("EYE", "PUPIL", "PUPIL_SIZE", "REFLEX"))
    other: Observation | None = None
    for _, sentence in groupby(relevant, key=lambda mention: mention.sentence):
        for mention, eyes in _assign_eyes(list(sentence), quantities.note.folded):
            if mention.label != "PUPIL_SIZE":
                if mention.is_current or mention.assertion in (Assertion.ABSENT, Assertion.UNCERTAIN):
                    yield from _description(mention, eyes, quantities)
            elif mention.is_current:
                for size in _sizes(mention, eyes, quantities):
                    if other and (unequal := _compare(other, size)):
                        yield unequal
                    other = size
                    yield size


def _compare(first: Observation, last: Observation) -> Observation | None:
    if (
        first.key == last.key
        or first.earlier != last.earlier
        or last.places[0][0] - first.places[0][1] > _ONE_EXAMINATION
    ):
        return None
    if not (isinstance(first.value, int | float) and isinstance(last.value, int | float)):
        return None
    unequal, places = abs(first.value - last.value) >= _UNEQUAL_MM, sorted({*first.places, *last.places})
    return Observation("anisocoria", unequal, places, last.certain, last.earlier)


def _assign_eyes(sentence: list[Mention], folded: str) -> list[tuple[Mention, Eyes]]:
    """An eye's name claims what follows it, or with "on the left" what came before. The rest is of both eyes."""
    assigned: list[tuple[Mention, Eyes]] = []
    current: Eyes = _BOTH
    unclaimed: list[int] = []
    leading_clause, named = -1, []
    for mention, following, eyes in _join_eyes(sentence):
        if not eyes:
            second_size = bool(assigned) and mention.label == assigned[-1][0].label == "PUPIL_SIZE"
            if mention.clause != leading_clause or second_size:
                unclaimed.append(len(assigned))
            assigned.append((mention, current))
            continue
        described = _PUPIL_NOUN.match(folded, mention.end)  # "a fixed, dilated right pupil"
        before = [at for at in unclaimed if _claimable(assigned[at][0], mention, bool(described))]
        closes = not following or following.clause != mention.clause
        trails = _TRAILING.search(folded, max(mention.start - 8, 0), mention.start)
        after_size = leading_clause < 0 and before and assigned[before[-1]][0].label == "PUPIL_SIZE"
        current = eyes
        if before and (described or closes or trails or after_size):
            for at in before:
                assigned[at] = (assigned[at][0], eyes)
            current = eyes if described or (following and following.label == "REFLEX" and after_size) else _BOTH
        else:
            leading_clause = mention.clause
            named.append(eyes)
        unclaimed = []
    return _share_closing_reflex(_split_pairs(assigned, folded), named)


def _claimable(mention: Mention, eye: Mention, described: bool) -> bool:
    if mention.names("anisocoria", "pupils_equal"):
        return False
    return eye.start - mention.end <= len(", dilated ") if described else mention.clause == eye.clause


def _join_eyes(sentence: list[Mention]) -> Iterator[tuple[Mention, Mention | None, Eyes]]:
    """Each mention, the next one, and the eyes that it names. "Left and right" is one name, in that order."""
    pending: Eyes = ()
    for mention, following in zip(sentence, [*sentence[1:], None], strict=True):
        sides = tuple(concept.key for concept in mention.concepts) if mention.label == "EYE" else ()
        eyes = _BOTH if "bilateral" in sides else sides
        if len(eyes) == 1 and following and following.label == "EYE" and following.start - mention.end <= len(" and "):
            pending = eyes
        elif eyes or mention.label != "EYE":
            yield mention, following, pending + eyes if len(eyes) == 1 and pending != eyes else eyes
            pending = ()


def _split_pairs(assigned: list[tuple[Mention, Eyes]], folded: str) -> list[tuple[Mention, Eyes]]:
    """Two sizes, or two reflexes, for the same two eyes go one to each."""
    for label in ("REFLEX", "PUPIL_SIZE"):
        pair = [at for at, (mention, _) in enumerate(assigned) if mention.label == label]
        if len(pair) != 2 or len(eyes := assigned[pair[0]][1]) != 2 or assigned[pair[1]][1] != eyes:
            continue
        first, second = (assigned[at][0] for at in pair)
        gap = folded[first.end : second.start]
        if label == "PUPIL_SIZE" and _CONSTRICTS.search(gap):
            del assigned[pair[1]]
        elif _BETWEEN_PAIR.fullmatch(gap):
            for at, eye in zip(pair, eyes, strict=True):
                assigned[at] = (assigned[at][0], (eye,))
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
    # PERRL and "blown" speak of size and reflex at once, whichever label they got.
    one_word = mention.words.isascii() and " " not in mention.words and mention.words != "equally"
    reflex = {c.value for c in link("REFLEX", mention.words)} if mention.label == "REFLEX" or one_word else set()
    shape = {c.key for c in link("PUPIL", mention.words)} if mention.label == "PUPIL" or one_word else set()
    if mention.label == "PUPIL" and (denied or not shape & {"pupils_equal", "pupil_dilated"}):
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
