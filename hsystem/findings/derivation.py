"""Observations that follow from several others. They are derived after the corrections, and so follow those too."""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce

from hsystem.core.results import Value
from hsystem.findings.observations import Observation, tidy
from hsystem.findings.timeline import Timeline, earliest, latest, precedes
from hsystem.findings.values.pupils import compare_pupils
from hsystem.findings.values.volume import DIAMETERS, ellipsoid
from hsystem.kg.graph import KnowledgeGraph

_AWAKE_GCS = 13  # Writers do pair "light coma" with a GCS of 9 to 12.


def with_derived(timeline: Timeline, graph: KnowledgeGraph) -> Timeline:
    """Each step sees what the steps before it gave. Nothing is derived over a value that the user set."""
    set_by_user, extended = {key for key, said in timeline.items() if said[-1].source == "user"}, dict(timeline)
    for step in _STEPS:
        for derived in list(step(extended, graph)):
            if derived.key not in set_by_user:
                extended[derived.key] = [*extended.get(derived.key, ()), derived]
    return extended


def _newest(timeline: Timeline, keys: Sequence[str]) -> list[Observation]:
    """Of each key, or none unless there is one of each."""
    return [latest(timeline[key]) for key in keys] if all(key in timeline for key in keys) else []


def _is_corrected(observations: Sequence[Observation]) -> bool:
    return any(one.source == "user" for one in observations)


def _is_coded(observations: Sequence[Observation]) -> bool:
    """Whether a record system gives them all, from one examination."""
    return {one.source for one in observations} == {"record"} and len({one.period for one in observations}) == 1


def _together(observations: Sequence[Observation], key: str, value: Value) -> Observation:
    return reduce(lambda first, second: first.with_(second, key, value), observations)


def _gcs_from_parts(timeline: Timeline, graph: KnowledgeGraph) -> Iterator[Observation]:
    parts = _newest(timeline, graph.terminology.concepts["gcs"].parts)
    is_newest = all(one.is_earlier for one in timeline.get("gcs", ())) and not any(one.is_earlier for one in parts)
    if parts and (is_newest or _is_corrected(parts) or _is_coded(parts)):
        yield _together(parts, "gcs", tidy(sum(part.number or 0 for part in parts)))


def _from_corrected_sizes(timeline: Timeline, _: KnowledgeGraph) -> Iterator[Observation]:
    """The readers derive these from a note's own sizes."""
    diameters, volume = _newest(timeline, DIAMETERS), _newest(timeline, ["volume_ml"])
    if _is_corrected(diameters) and not volume:
        yield _together(diameters, "volume_ml", tidy(ellipsoid(one.number or 0 for one in diameters)))
    if _is_corrected(pupils := _newest(timeline, ["pupil_left_mm", "pupil_right_mm"])) or _is_coded(pupils):
        yield from compare_pupils(*pupils)
    if _is_corrected(shift := _newest(timeline, ["midline_shift_mm"])):
        yield shift[0]._replace(key="midline_shift", value=shift[0].value != 0)


def _changes(timeline: Timeline, _: KnowledgeGraph) -> Iterator[Observation]:
    """How far the GCS has fallen, and the clot has grown, since they were first measured.

    A corrected value may mend a misreading, so it shows no change.
    """
    for key in ("gcs", "volume_ml"):
        series = [one for one in timeline.get(key, ()) if not one.doubt and not one.impossible]
        if len(series) < 2 or _is_corrected(series):
            continue
        first, last = earliest(series), latest(series)._replace(earlier=0.0)
        rise = round((last.number or 0) - (first.number or 0), 2)
        if key == "gcs" and rise < 0:
            yield last.with_(first, "gcs_fall", tidy(-rise))
        elif key == "volume_ml" and rise > 0 and first.number:
            yield last.with_(first, "volume_growth_ml", tidy(rise))
            yield last.with_(first, "volume_growth_percent", round(100 * rise / first.number, 1))


def _falling_consciousness(timeline: Timeline, _: KnowledgeGraph) -> Iterator[Observation]:
    """Awake, and then in a stupor or coma."""
    levels = timeline.get("consciousness", ())
    if not levels or _is_corrected(levels) or (now := latest(levels)).value not in ("stupor", "coma"):
        return
    awake = [level for level in levels if level.value == "alert"]
    if now.value == "coma":
        awake += [gcs for gcs in timeline.get("gcs", ()) if gcs.source != "user" and (gcs.number or 0) >= _AWAKE_GCS]
    for before in awake:
        if precedes(before, now):
            yield now.with_(before, "consciousness_fell", True)
            return


_STEPS: tuple[Callable[[Timeline, KnowledgeGraph], Iterator[Observation]], ...] = (
    _gcs_from_parts,
    _from_corrected_sizes,
    _changes,
    _falling_consciousness,
)
