"""The present value of each finding, and which of them are in doubt."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from hsystem.core.results import Evidence, Finding, Reading, Value
from hsystem.core.spans import Place
from hsystem.findings.conflicts import conflicts, follows
from hsystem.findings.corrections import corrected
from hsystem.findings.derivation import with_derived
from hsystem.findings.mentions.mention import Recency
from hsystem.findings.observations import Observation
from hsystem.findings.timeline import Timeline, earliest, has_improved_since, latest
from hsystem.kg.concepts import Concept
from hsystem.kg.graph import KnowledgeGraph
from hsystem.kg.traits import Trait

Quote = Callable[[int, int], Evidence]
_MOST_QUOTES = 8
_SURELY_EARLIER, _PERHAPS_EARLIER = 0.8, 0.3


@dataclass(frozen=True, slots=True)
class Findings:
    found: dict[str, Finding]
    impossible: dict[str, list[Evidence]] = field(default_factory=dict)
    unknown: tuple[str, ...] = ()  # Set so by the user.
    reopened: frozenset[str] = frozenset()  # Those, and the broader findings that rested on a corrected one alone.
    unrecognised: tuple[Evidence, ...] = ()  # Drugs in use that the graph does not know.
    unlinked: tuple[Evidence, ...] = ()  # Those, and any that was given, stopped or named as an allergy.
    is_of_the_admission: bool = False  # The note goes on to the end of the stay.
    hours_since: Mapping[str, float] = field(default_factory=dict)  # Since each length of time was stated.


def findings_given(values: Mapping[str, Value], graph: KnowledgeGraph) -> Findings:
    """With no note to read."""
    return present_state({}, values, lambda start, end: Evidence(start=start, end=end, text=""), graph)


def present_state(
    timeline: Timeline,
    corrections: Mapping[str, Value],
    quote: Quote,
    graph: KnowledgeGraph,
    in_hindsight: bool = False,
) -> Findings:
    """`in_hindsight`, a test that was repeated counts as it was at first."""
    timeline, unknown, reopened = corrected(timeline, corrections, graph)
    timeline = {key: said for key, said in with_derived(timeline, graph).items() if key not in unknown or _is_set(said)}
    operated, sedated = _was_operated_on(timeline, graph), _sedation(timeline)
    present, changed_at = {}, _last_change(timeline, graph)
    for key, said in timeline.items():
        concept = graph.terminology.concepts[key]
        if sedated and Trait.MASKED_BY_SEDATION in concept.traits and (awake := _before_sedation(said, sedated)):
            present[key] = awake
        else:
            present[key] = _unless_outdated(_choose(said, concept, in_hindsight), concept, operated, changed_at)
    against = dict(conflicts(present, graph)) | _listed_and_denied(present, timeline, graph)
    return Findings(
        {
            key: _finding(one, timeline[key], against.get(key), graph.terminology.concepts[key], quote)
            for key, one in present.items()
            if not one.impossible
        },
        {key: _quotes(quote, one.places) for key, one in present.items() if one.impossible},
        tuple(key for key in unknown if key not in present),
        frozenset(reopened - present.keys()),
    )


def _is_set(said: Sequence[Observation]) -> bool:
    return said[-1].source == "user"


def _choose(said: Sequence[Observation], concept: Concept, in_hindsight: bool) -> Observation:
    if _is_set(said) or len(said) == 1:
        return said[-1]
    if Trait.MANY in concept.traits:
        sure = [one for one in said if not one.doubt] or said
        values = sorted({value for one in sure if isinstance(one.value, list) for value in one.value})
        return sure[0]._replace(value=values, places=tuple(place for one in sure for place in one.places))
    if Trait.CONSTANT in concept.traits:
        return next((one for one in said if not one.doubt), said[0])
    if concept.kind == "Flag" and Trait.FLEETING not in concept.traits:
        if Trait.CAN_RESOLVE in concept.traits:
            said = [one for one in said if not one.is_earlier] or said
        if Trait.DENIAL_OUTWEIGHS_DESCRIPTION in concept.traits and any(one.value is False for one in said[-1:]):
            said = [one for one in said if one.value is False or _is_by_name(one, concept)]
        # Denied at first and present later, or present and "no further": what was ever affirmed counts.
        return max(reversed(said), key=lambda one: (one.value is True and not one.doubt, one.value is True))
    # An impossible number with no name of its own was more likely another scale's.
    said = [one for one in said if not (one.impossible and one.mention and one.places == (one.mention.place,))] or said
    if concept.parts:  # "ICH score 1 (age 1, GCS 0)" gives its points.
        said = [one for one in said if not (one.impossible and (one.number or 0) < concept.least)] or said
    if Trait.NEEDS_NAME_OR_UNIT in concept.traits:
        said = [one for one in said if not one.is_bare] or said
    return earliest(said) if in_hindsight and "TEST" in concept.mentioned_as else latest(said)


def _is_by_name(flag: Observation, concept: Concept) -> bool:
    return flag.mention is None or any(name.lower() in flag.mention.words for name in concept.names)


def _unless_outdated(chosen: Observation, concept: Concept, operated: bool, changed_at: int) -> Observation:
    """A bedside value from the scene or from before a change is no longer the patient's state.

    The only value that a note gives is not set aside on the tagger's word alone.
    """
    if chosen.recency is Recency.NOW or chosen.mention is None:
        return chosen
    borne_out = chosen.end < changed_at or not chosen.mention.cue_names.isdisjoint(("elsewhere", "elsewhere_after"))
    borne_out |= operated and chosen.recency is Recency.BEFORE
    borne_out |= has_improved_since(chosen)
    has_ended = concept.kind == "Flag" and chosen.value is True and chosen.earlier > _SURELY_EARLIER
    passed = Trait.FLEETING in concept.traits and (has_ended or (borne_out and chosen.is_earlier))
    passed |= Trait.REVOCABLE in concept.traits and chosen.value is True and chosen.is_earlier
    relieved = operated and Trait.CAN_RESOLVE in concept.traits and chosen.earlier > _PERHAPS_EARLIER
    return chosen.doubted("outdated" if passed or relieved else None)


def _last_change(timeline: Timeline, graph: KnowledgeGraph) -> int:
    """Where the note last tells of something after which a bedside value must be taken again."""
    told = (one for concept in graph.terminology.having(Trait.OUTDATES) for one in timeline.get(concept.key, ()))
    changes = [one.end for one in told if one.value not in (False, "alert") and not one.is_earlier]
    changes += (one.end for said in timeline.values() for one in said if one.recency is Recency.NOW)
    return max(changes, default=0)


def _was_operated_on(timeline: Timeline, graph: KnowledgeGraph) -> bool:
    done = (key for one in timeline.get("given", ()) if isinstance(one.value, list) for key in one.value)
    return any(Trait.RELIEVES_PRESSURE in graph.terminology.concepts[key].traits for key in done)


def _sedation(timeline: Timeline) -> Observation | None:
    sedated = latest(timeline["sedated"]) if "sedated" in timeline else None
    return sedated if sedated and sedated.value is True and not sedated.is_earlier else None


def _before_sedation(said: Sequence[Observation], sedated: Observation) -> Observation | None:
    """Under sedation, the last score from before it is the one that a surgeon goes by."""
    earlier = [one for one in said if one.is_earlier and not one.impossible]
    return latest(earlier)._replace(earlier=0.0) if earlier and not _is_set(said) else None


def _listed_and_denied(
    present: Mapping[str, Observation], timeline: Timeline, graph: KnowledgeGraph
) -> dict[str, list[str]]:
    """A drug that is listed while its class is denied, or a wish that is both stated and revoked."""
    denied = [
        concept.key
        for concept in graph.terminology.having(Trait.DOUBTED_IF_DENIED)
        if concept.key in present
        and present[concept.key].value is True
        and present[concept.key].source != "user"
        and not present[concept.key].doubt
        and any(_denies_still(one, present[concept.key], concept) for one in timeline[concept.key])
        and not any(one.mention and "given" in one.mention.attributes for one in timeline[concept.key])
    ]
    return {
        key: []
        for broader in denied
        for key, one in present.items()
        if one.value is True and graph.terminology.concepts[key].is_a(broader)
    }


def _denies_still(one: Observation, affirmed: Observation, concept: Concept) -> bool:
    """A wish can change: "Full code at 11:00. Now comfort care only"."""
    has_changed = Trait.REVOCABLE in concept.traits and follows(affirmed, one, needs_stated_change=True)
    return one.value is False and not one.is_earlier and not has_changed


def _finding(
    chosen: Observation, said: Sequence[Observation], against: list[str] | None, concept: Concept, quote: Quote
) -> Finding:
    if chosen.source == "user":
        return Finding(value=chosen.value, certain=not chosen.doubt, doubt=chosen.doubt, origin="user")
    agreeing = [one for one in said if one.value == chosen.value and (chosen.doubt or not one.doubt)] or [chosen]
    others = [one for one in said if one.value != chosen.value and Trait.MANY not in concept.traits]
    contradicted = Trait.CANNOT_CHANGE in concept.traits and any(not (one.doubt or one.is_earlier) for one in others)
    doubt = "conflict" if against is not None or (contradicted and concept.kind == "Choice") else chosen.doubt
    return Finding(
        value=chosen.value,
        certain=not doubt,
        doubt=doubt,
        origin=chosen.source,
        evidence=_quotes(quote, (place for one in agreeing for place in one.places)),
        cues=_quotes(quote, (one.cue for one in agreeing if one.cue)),
        others=[Reading(value=one.value, evidence=_quotes(quote, one.places)) for one in others[-_MOST_QUOTES:]],
        contradicted=contradicted,
        conflicts_with=against or [],
        by_similarity=chosen.by_similarity,
    )


def _quotes(quote: Quote, places: Iterable[Place]) -> list[Evidence]:
    return [quote(*place) for place in sorted(set(places))[-_MOST_QUOTES:]]
