"""Findings that cannot both hold, as `ontology/reading.ttl` lists them."""

from collections.abc import Iterator, Mapping

from hsystem.findings.observations import Observation
from hsystem.findings.timeline import precedes, stated_order
from hsystem.kg.conditions import Knowledge, atoms
from hsystem.kg.graph import KnowledgeGraph


def conflicts(present: Mapping[str, Observation], graph: KnowledgeGraph) -> Iterator[tuple[str, list[str]]]:
    """Each finding that is in doubt, with those that speak against it. One that came after them stands."""
    known = Knowledge({key: one.value for key, one in present.items() if not one.doubt and not one.impossible}, (), {})
    for conflict in graph.rules.unknowns.conflicts:
        doubted = present.get(conflict.doubts)
        if doubted and doubted.source != "user" and conflict.when.reduce(known) is True:
            keys = {atom.key: None for atom in atoms(conflict.when) if atom.reduce(known) is True}
            others = [present[key] for key in keys if key != conflict.doubts and key in present]
            if against := [one.key for one in others if not follows(doubted, one, conflict.needs_stated_change)]:
                yield conflict.doubts, against


def follows(doubted: Observation, other: Observation, needs_stated_change: bool) -> bool:
    """Whether the doubted one is the newer, and so stands."""
    if other.source == "user":
        return False
    if order := stated_order(other, doubted):
        return order > 0
    stated = other.is_earlier or bool(doubted.mention and "change" in doubted.mention.cue_names)
    return precedes(other, doubted) and (stated or not needs_stated_change)
