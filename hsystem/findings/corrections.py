"""Findings that the user gives, which replace the note's."""

from collections.abc import Mapping
from difflib import get_close_matches
from math import isfinite

from hsystem.core.errors import InputError, ReversedPressure
from hsystem.core.results import Value
from hsystem.findings.observations import Observation
from hsystem.findings.timeline import Timeline
from hsystem.kg.concepts import NONE, Concept
from hsystem.kg.graph import KnowledgeGraph
from hsystem.kg.traits import Trait

TRUTH = dict.fromkeys(("true", "yes", "y", "1", "是", "有"), True) | dict.fromkeys(
    ("false", "no", "n", "0", "否", "无"), False
)
UNKNOWN = "unknown"
_UNKNOWN_WORDS, _EMPTY_WORDS = (UNKNOWN, "不详", "未知"), (NONE, "无")


def settable(graph: KnowledgeGraph) -> dict[str, Concept]:
    return {
        key: concept
        for key, concept in graph.terminology.concepts.items()
        if concept.kind in ("Quantity", "Flag", "Choice")
        and key == concept.recorded_as
        and Trait.DERIVED not in concept.traits
    }


def allowed_values(choice: Concept, graph: KnowledgeGraph) -> list[str]:
    """Its options, or else the drugs and procedures."""
    terms = [key for key, term in graph.terminology.concepts.items() if term.mentioned_as & {"DRUG", "PROCEDURE"}]
    return [graph.terminology.concepts[option].value for option in choice.options] or terms


def may_be_empty(concept: Concept) -> bool:
    """A patient may have no allergy, but every bleed has a site."""
    return Trait.MANY in concept.traits and not concept.options


def parse_corrections(given: Mapping[str, object], graph: KnowledgeGraph) -> dict[str, Value]:
    """Values may be text, as they come from a command line."""
    concepts = settable(graph)
    values = {}
    for name, value in given.items():
        key = name.strip().lower()
        if key not in concepts:
            similar = get_close_matches(key, concepts, n=1)
            hint = f"did you mean {similar[0]}?" if similar else "docs/findings.md lists the keys"
            raise InputError(f"a finding to set has an unknown key: {hint}")
        values[key] = _parse(concepts[key], value, graph)
    if not _is_a_pressure(values):
        raise ReversedPressure("sbp must be above dbp: they may be the wrong way round")
    return values


def _parse(concept: Concept, value: object, graph: KnowledgeGraph) -> Value:
    text = (",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)).strip().lower()
    if value is None:  # Often only a field that a program left blank, which must not erase what the note says.
        raise InputError(f"{concept.key} has no value: give one, or the word {UNKNOWN}")
    if text in _UNKNOWN_WORDS:
        return UNKNOWN
    if concept.kind == "Flag":
        if text not in TRUTH:
            raise InputError(f"{concept.key} must be true or false")
        return TRUTH[text]
    if concept.kind == "Choice":
        if may_be_empty(concept) and (text in _EMPTY_WORDS or value in ([], ())):
            return []
        allowed = allowed_values(concept, graph)
        chosen = sorted({part.strip() for part in text.split(",")})
        if not set(chosen) <= set(allowed) or (len(chosen) > 1 and Trait.MANY not in concept.traits):
            listed = ", ".join(allowed) if concept.options else "the graph's drugs and procedures"
            raise InputError(f"{concept.key} must be one of: {listed}")
        return chosen if Trait.MANY in concept.traits else chosen[0]
    try:
        number = float(text)
    except ValueError:
        raise InputError(f"{concept.key} must be a number, with no unit") from None
    whole = Trait.WHOLE in concept.traits
    if not (isfinite(number) and concept.allows(number)) or (whole and not number.is_integer()):
        kind = "a whole number " if whole else ""
        raise InputError(
            f"{concept.key} must be {kind}from {concept.least:g} to {concept.most:g} {concept.unit_symbol}".strip()
        )
    return int(number) if number.is_integer() else number


def corrected(
    timeline: Timeline, values: Mapping[str, Value], graph: KnowledgeGraph
) -> tuple[Timeline, list[str], set[str]]:
    """The timeline with the user's values in place of the note's; the keys set to unknown; and those to ask again.

    What rested on a corrected finding alone goes with it: with warfarin ruled out, so is the anticoagulant in doubt.
    """
    if not values:
        return timeline, [], set()
    unknown = [key for key, value in values.items() if value == UNKNOWN]
    given = _with_implied({key: value for key, value in values.items() if key not in unknown}, graph)
    withdrawn = {key for key, value in ({**given, **values}).items() if value is not True}
    kept = {
        key: left
        for key, said in timeline.items()
        if key not in given and (left := [one for one in said if not _is_void(one, withdrawn, given, graph)])
    }
    broader = {other for key in withdrawn for other in graph.terminology.concepts[key].ancestors if other in timeline}
    set_by_user = {key: [Observation(key, value, source="user")] for key, value in given.items()}
    return {**kept, **set_by_user}, unknown, {*unknown, *broader}


def _is_void(one: Observation, withdrawn: set[str], given: Mapping[str, Value], graph: KnowledgeGraph) -> bool:
    concept = graph.terminology.concepts[one.key]
    rests_on = {key for basis in one.basis for key in graph.terminology.concepts[basis].lineage}
    narrower = one.value is not False and not withdrawn.isdisjoint(concept.ancestors)
    graded = any(flag in withdrawn or (flag in given and one.value in (0, NONE)) for flag in concept.grade_of)
    stale = any(key in withdrawn or key in given for key in concept.follows)
    return (
        one.key in withdrawn or narrower or graded or stale or bool(rests_on & withdrawn) or _misfits(one, given, graph)
    )


def _misfits(one: Observation, given: Mapping[str, Value], graph: KnowledgeGraph) -> bool:
    """A total that its corrected parts cannot reach, or a pressure on the wrong side of its corrected partner."""
    if one.number is None:
        return False
    numbers = {key: value for key, value in given.items() if isinstance(value, int | float)}
    parts = [graph.terminology.concepts[key] for key in graph.terminology.concepts[one.key].parts]
    if any(part.key in numbers for part in parts):
        low, high = (sum(numbers.get(part.key, getattr(part, end)) for part in parts) for end in ("least", "most"))
        return not low <= one.number <= high
    return one.key in ("sbp", "dbp") and not _is_a_pressure({one.key: one.number} | numbers)


def _is_a_pressure(values: Mapping[str, object]) -> bool:
    systolic, diastolic = values.get("sbp"), values.get("dbp")
    return not (isinstance(systolic, int | float) and isinstance(diastolic, int | float) and systolic <= diastolic)


def _with_implied(values: Mapping[str, Value], graph: KnowledgeGraph) -> dict[str, Value]:
    """Warfarin is an anticoagulant. No ascites is grade 0, and any other grade is ascites."""
    implied: dict[str, Value] = {}
    for key, value in values.items():
        if value is False and (grade := graph.terminology.grade_of.get(key)):
            implied[grade.key] = NONE if grade.options else 0
        implied |= dict.fromkeys(graph.terminology.concepts[key].grade_of[:1], value not in (0, NONE))
    for key, value in (implied | dict(values)).items():
        broader = graph.terminology.concepts[key].ancestors if value is True else ()
        implied |= {other: True for other in broader if graph.terminology.concepts[other].kind == "Flag"}
    return implied | dict(values)
