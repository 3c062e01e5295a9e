"""What the words around a value say of how recent it is, beside the other values of its kind."""

from collections.abc import Sequence

from hsystem.findings.language import LISTS
from hsystem.findings.mentions.cues import REACHES, TOUCHES, Claim
from hsystem.findings.mentions.mention import Mention, Recency

# The labels whose values are written as a series.
SERIAL = frozenset({"BP", "PULSE", "RESP", "TEMP", "SPO2", "GCS", "NIHSS", "RESULT", "VOLUME", "SHIFT_SIZE"})
_BRACKET_REACH, _BEFORE_BRACKET = 24, 4  # Characters.
# Each cue's name, what it says, and how firmly it must hold.
_CUES = (
    ("former_value", Recency.COMPARED, TOUCHES),
    ("compared", Recency.COMPARED, TOUCHES),
    ("before", Recency.BEFORE, REACHES),
    ("present", Recency.NOW, REACHES),
)


def recency_of(mention: Mention, previous: Mention | None, claims: Sequence[Claim], folded: str) -> Recency:
    """`previous` is the last mention with the same label."""
    if _is_an_aside(mention, previous, claims, folded):
        return Recency.COMPARED
    worded = [
        (claim.distance, recency)
        for claim in claims
        for name, recency, hold in _CUES
        if claim.cue.name == name and claim.hold >= hold
    ]
    if worded:
        return min(worded, key=lambda found: found[0])[1]
    return Recency.NOW if "postop" in mention.attributes else Recency.UNSAID


def is_next_step(mention: Mention, previous: Mention | None, folded: str) -> bool:
    """Whether an arrow leads to it from a value of its kind."""
    if previous is None or previous.label != mention.label or mention.label not in SERIAL:
        return False
    return bool(LISTS.between_steps.fullmatch(folded, previous.end, mention.start))


def _is_an_aside(mention: Mention, previous: Mention | None, claims: Sequence[Claim], folded: str) -> bool:
    """In brackets, after another value or a comparison: "11 (15 at midnight)", 较前片（20ml）."""
    opening = folded.rfind("(", max(mention.start - _BRACKET_REACH, 0), mention.start)
    if (
        opening < 0
        or ")" in folded[opening : mention.start]
        or any(c.cue.name == "present" for c in claims if c.place[0] > opening)
    ):
        return False
    before = [claim.place[1] for claim in claims if claim.cue.name == "comparison"]
    # "GCS 7 (E2V2M3)" and "190/110 (25/15 kPa)" say one value twice, with no word of time.
    if previous and any(claim.cue.name == "before" or claim.cue.effect == "earlier" for claim in claims):
        before.append(previous.end)
    return any(0 <= opening - end <= _BEFORE_BRACKET for end in before)
