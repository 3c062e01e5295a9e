"""Where a note and a coded entry differ, and neither is surely the newer."""

from collections.abc import Sequence
from datetime import timedelta
from math import isclose

from hsystem.findings.observations import Observation
from hsystem.findings.timeline import Timeline
from hsystem.kg.concepts import Concept
from hsystem.kg.graph import KnowledgeGraph
from hsystem.kg.traits import Trait

_WRITTEN_UP = timedelta(hours=12)  # For so long after a test, a note may be giving its result, or an older one.
_ROUNDING = 0.05
_JUDGED_ELSEWHERE = (Trait.DOUBTED_IF_DENIED, Trait.FLEETING, Trait.CAN_RESOLVE)


def with_disputes(timeline: Timeline, graph: KnowledgeGraph) -> Timeline:
    coded = [
        graph.terminology.concepts[key] for key, said in timeline.items() if any(one.source == "record" for one in said)
    ]
    denied = {concept.key for concept in coded if _is_denied(timeline[concept.key], concept)}
    disputed = dict(timeline)
    for concept in coded:
        said = timeline[concept.key]
        if concept.kind == "Quantity" and "TEST" in concept.mentioned_as:
            disputed[concept.key] = _beside_the_laboratory(said)
        elif concept.kind == "Flag" and denied:
            disputed[concept.key] = [
                one.doubted("conflict") if one.source == "record" and denied & {one.key, *one.basis} else one
                for one in said
            ]
    return disputed


def _is_denied(said: Sequence[Observation], concept: Concept) -> bool:
    """The record affirms it, and the notes only deny it."""
    noted = {one.value for one in said if one.source == "note" and not one.doubt and not one.is_earlier}
    is_judged_here = concept.kind == "Flag" and concept.traits.isdisjoint(_JUDGED_ELSEWHERE)
    return is_judged_here and noted == {False} and any(one.value is True for one in said if one.source == "record")


def _beside_the_laboratory(said: Sequence[Observation]) -> Sequence[Observation]:
    """A result in a note bears the note's time, though it was taken earlier, and so does not replace the last one."""
    timed = [
        (one.period.end, one.number or 0) for one in said if one.source == "record" and one.period and not one.doubt
    ]
    if not timed:
        return said
    taken, value = max(timed)

    def differs(one: Observation) -> bool:
        is_soon_after = one.period is not None and taken < one.period.end <= taken + _WRITTEN_UP
        is_plain = one.source == "note" and not one.time and not one.is_difference
        return is_plain and is_soon_after and not isclose(one.number or 0, value, rel_tol=_ROUNDING)

    return [one.doubted("order") if differs(one) else one for one in said]
