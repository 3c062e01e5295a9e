"""A mention's attributes: the tagger's beliefs, checked against the cues that reach it.

The tagger decides. A cue moves its odds, and so can settle a close call or put a firm one in doubt.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from math import prod

from hsystem.core.results import Doubt
from hsystem.core.spans import ATTRIBUTE_OF, Assertion, Span
from hsystem.findings.mentions.cues import ENCLOSES, REACHES, TOUCHES, Claim, Cues
from hsystem.findings.mentions.mending import OF_A_KIND
from hsystem.findings.mentions.mention import NOT_ACTUAL, Mention, Recency
from hsystem.findings.mentions.recency import recency_of
from hsystem.kg.traits import Trait
from hsystem.ner.attributes import likeliest

_ODDS = {ENCLOSES: 100.0, TOUCHES: 12.0, REACHES: 2.0}  # What a cue multiplies the tagger's odds by.
_LEAST_BELIEF = 0.01
# A mention is in doubt if the probability that it holds lies between these. One that can change a plan has the wider.
_UNSURE, _UNSURE_IF_CRITICAL = (0.4, 0.7), (0.15, 0.8)
_SURELY, _BEYOND_DOUBT = 0.8, 0.97
_DISMISSING = NOT_ACTUAL | {"denied", "history", "stopped"}
_UNWORDED = 100.0  # Odds against a denial or a past that no word bears out.
_LONGEST_KIND = 24  # Characters.
_MEASURED = ("VOLUME", "SIZE", "SHIFT_SIZE")
_MIMICS = ("atrophy", "tremor")  # Beside these, a description may be of something harmless.
_EFFECTS = frozenset({*Assertion, *ATTRIBUTE_OF})


def qualified(mentions: Sequence[Mention], spans: Sequence[Span], cues: Cues, folded: str) -> Iterator[Mention]:
    """Without those that a cue shows to be about something else."""
    previous: dict[str, Mention] = {}
    measured_at, scan = 0, None
    for mention, span in zip(mentions, spans, strict=True):
        claims = cues.claims(mention)
        if not cues.is_anchored(mention) or any(c.cue.effect == "unrelated" and c.hold >= REACHES for c in claims):
            continue
        if mention.label == "DRUG" and mention.has(Trait.BACK_UP):
            introduces = mention.clause == 0 and folded.startswith(("a ", "an "))
            span = _as_worded(span, claims, cues.names_someone_else(mention), introduces)
        if mention.label == "CONDITION":
            span = _as_a_kind(span, claims, folded)
        is_reported = scan and scan.sentence == mention.sentence and _is_sited(mention, previous.get("SITE"))
        span = _in_a_report(span, claims, measured_at, scan if is_reported else None)
        settled = _qualified(mention, span, claims, cues)
        if settled.label in _MEASURED and settled.is_current:
            measured_at = settled.start
        if settled.label == "SCAN":
            scan = settled if settled.is_current and settled.earlier < _UNSURE[0] else None
        recency = recency_of(settled, previous.get(mention.label), claims, folded)
        previous[mention.label] = mention
        yield settled._replace(recency=recency) if recency is not Recency.UNSAID else settled


def _is_sited(mention: Mention, last_site: Mention | None) -> bool:
    """A site, a side, or a bleed that follows a site in its clause."""
    if mention.label == "BLEED":
        return last_site is not None and last_site.clause == mention.clause
    return mention.label in ("SITE", "SIDE")


def _in_a_report(span: Span, claims: Sequence[Claim], measured_at: int, scan: Mention | None) -> Span:
    """In a long sentence the tagger can carry a denial or a past too far. `scan` is the sentence's, if it is of now."""
    places = [claim.place[0] for claim in claims if claim.cue.effect in _EFFECTS]
    if scan and max(places, default=0) <= scan.start:  # "No vomiting, ..., CT shows a left thalamic bleed."
        return _less_likely(span, ("denied", "history"), _UNWORDED)
    denials = [claim.place[0] for claim in claims if claim.cue.effect == "absent"]
    if denials and max(denials) < measured_at:  # "No hydrocephalus, 9 mm shift, herniation."
        return _less_likely(span, ("denied",), _ODDS[TOUCHES])
    return span


def _as_worded(span: Span, claims: Sequence[Claim], names_someone_else: bool, introduces: bool) -> Span:
    """A drug that could change the plan is seldom someone else's, or denied, with no word to say so."""
    effects = {claim.cue.effect for claim in claims}
    if "family" not in effects and not names_someone_else:
        # The one whom a note introduces first is its patient: "A miner on warfarin".
        span = _less_likely(span, ("other",), _UNWORDED**2 if introduces else _UNWORDED)
    return span if "absent" in effects else _less_likely(span, ("denied",), _ODDS[REACHES] ** 2)


def _less_likely(span: Span, values: Sequence[str], odds: float) -> Span:
    if not span.beliefs:
        return span
    lowered = {key: belief / (belief + (1 - belief) * odds) for key, belief in span.beliefs.items() if key in values}
    return replace(span, beliefs={**span.beliefs, **lowered})


def _qualified(mention: Mention, span: Span, claims: Sequence[Claim], cues: Cues) -> Mention:
    heard, names = [claim for claim in claims if claim.cue.effect in _EFFECTS], frozenset(c.cue.name for c in claims)
    tagged = span.beliefs if span.beliefs is not None else dict.fromkeys(span.attributes or (), 1.0)
    is_marked = span.beliefs is None and span.attributes is not None  # By a person, and so not second-guessed.
    beliefs = dict(tagged) if is_marked else _with_cues(span, mention, heard)
    if mention.has(Trait.OWN_POLARITY):
        beliefs.pop("denied", None)
    if mention.label == "DRUG" and "wish" not in names and any(c.cue.effect == "absent" for c in heard):
        beliefs["denied"] = min(beliefs.get("denied", 0.0) + beliefs.pop("refused", 0.0), 1.0)  # "Doesn't take it."
    if mention.label == "RESULT" and not is_marked and "threshold" not in names:
        beliefs.pop("target", None)  # A laboratory reports "<10" too.
    attributes, doubt = _settled(mention, tagged, beliefs, heard) if beliefs else (frozenset[str](), None)
    if "refused" in attributes and not is_marked:
        belief = beliefs.get("refused", 0)
        is_worded = "wish" in names or (belief > _BEYOND_DOUBT and cues.tells_of_a_wish(mention))
        doubt = doubt if belief >= _SURELY and is_worded else "unsure"  # It would bar life-saving care.
    if not doubt and not is_marked and not names.isdisjoint(_MIMICS) and not _is_by_name(mention):
        doubt = None if attributes & _DISMISSING else "ambiguous"
    bearing = (c for c in heard if attributes & _values(c, mention.label) or (doubt and c.hold >= REACHES))
    cue = min(bearing, key=lambda claim: claim.distance, default=None)
    return mention._replace(
        attributes=attributes,
        doubt=doubt,
        earlier=beliefs.get("earlier", 0.0),
        links=span.links,
        cue=cue and cue.place,
        cue_names=names,
    )


def _as_a_kind(span: Span, claims: Sequence[Claim], folded: str) -> Span:
    """The "non" of "non-bleeding varices" does not deny the varices."""
    start = folded.rfind("non", max(span.start - _LONGEST_KIND, 0), span.start)
    is_a_kind = span.beliefs and start >= 0 and OF_A_KIND.fullmatch(folded, start, span.start)
    denials = (claim.place[0] for claim in claims if claim.cue.effect == "absent")
    if not is_a_kind or any(not folded.startswith("non-", at) for at in denials):
        return span
    return replace(span, beliefs={**(span.beliefs or {}), "denied": 0.0})


def _is_by_name(mention: Mention) -> bool:
    return any(name.lower() in mention.words for concept in mention.concepts for name in concept.label.values())


def _values(claim: Claim, label: str) -> frozenset[str]:
    effect = claim.cue.effect
    return frozenset({effect}) if effect in ATTRIBUTE_OF else Assertion(effect).attributes(label)


def _with_cues(span: Span, mention: Mention, claims: Sequence[Claim]) -> dict[str, float]:
    """A cue decides alone if it is marked so, if it is a denial inside the mention, or with no tagger."""
    beliefs, moved = dict(span.beliefs or {}), set[str]()
    for claim in sorted(claims, key=lambda claim: (not claim.cue.decides, claim.cue.weak - claim.hold)):
        if (odds := _ODDS.get(claim.hold - claim.cue.weak)) is None:
            continue
        for value in claim.cue.rules_out:
            beliefs.pop(value, None)
        for value in _values(claim, span.label) - moved:
            rivals = {one: belief for one, belief in beliefs.items() if ATTRIBUTE_OF[one] == ATTRIBUTE_OF[value]}
            decides = claim.cue.decides or span.beliefs is None or (value == "denied" and _is_inside(claim, mention))
            before = 1.0 if decides else max(beliefs.get(value, 0.0), _LEAST_BELIEF)
            total = 1 + before * (odds - 1)
            beliefs |= {one: belief / total * (not decides) for one, belief in rivals.items()}
            beliefs[value] = before * odds / total
        moved |= claim.cue.rules_out | _values(claim, span.label)
    return beliefs


def _is_inside(claim: Claim, mention: Mention) -> bool:
    return mention.start <= claim.place[0] < mention.end


def _settled(
    mention: Mention, tagged: Mapping[str, float], beliefs: Mapping[str, float], claims: Sequence[Claim]
) -> tuple[frozenset[str], Doubt | None]:
    """A mention that may or may not hold is affirmed with doubt, so that the plan asks."""
    critical, attributes = mention.has(Trait.BACK_UP) or mention.names("any_medicine"), likeliest(beliefs)
    lasting = bool(mention.concepts) and all(concept.is_lasting for concept in mention.concepts)
    # A lasting disease holds whenever it began. A drug that was taken once was also stopped.
    dismissing = _DISMISSING - {"history"} if lasting else _DISMISSING
    low, high = _UNSURE_IF_CRITICAL if critical else _UNSURE
    holds = _probability_of_none(beliefs, dismissing)
    if holds > high:
        return attributes - dismissing, "stated" if "doubted" in attributes else None
    unfounded = attributes & dismissing == {"denied"} and not any(claim.cue.effect == "absent" for claim in claims)
    if holds > low or (
        (critical or mention.label == "BLEED")
        and unfounded
        and tagged.get("denied", 0) < 1
        and not mention.names("any_medicine")
    ):
        by_tagger = _probability_of_none(tagged, dismissing)
        return attributes - dismissing, "unsure" if low < by_tagger <= high else "cue"
    if attributes.isdisjoint(dismissing):  # It surely does not hold, though no one reason is sure.
        attributes |= {max(dismissing, key=lambda value: beliefs.get(value, 0.0))}
    return attributes, None


def _probability_of_none(beliefs: Mapping[str, float], values: frozenset[str]) -> float:
    by_attribute: dict[str, float] = {}
    for value in values.intersection(beliefs):
        by_attribute[ATTRIBUTE_OF[value]] = by_attribute.get(ATTRIBUTE_OF[value], 0.0) + beliefs[value]
    return prod(max(1 - belief, 0.0) for belief in by_attribute.values())
