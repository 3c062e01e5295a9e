"""What a later entry of a record does to the observations before it."""

from collections.abc import Container, Sequence
from datetime import datetime

from hsystem.findings.observations import Observation
from hsystem.findings.record.dating import looks_back
from hsystem.findings.timeline import Timeline, latest
from hsystem.kg.concepts import Concept
from hsystem.kg.graph import KnowledgeGraph
from hsystem.kg.traits import Trait

_OF_THE_BLEED = ("site", "side", "volume_ml", "diameter_cm", "second_diameter_cm", "third_diameter_cm", "clot_size")


class Updates:
    """Numbers are put in order later, as in one note. `corrects` are the entries that say they put something right."""

    def __init__(self, whole: Timeline, corrects: Container[int], graph: KnowledgeGraph) -> None:
        self._whole, self._corrects, self._graph = whole, corrects, graph
        self._operated = self._last_operation()
        bedside = (one for concept in graph.terminology.having(Trait.FLEETING) for one in whole.get(concept.key, ()))
        self._examined = max((one.entry for one in bedside if not looks_back(one)), default=0)

    def applied(self) -> Timeline:
        updated = {key: self._updated(said, self._graph.terminology.concepts[key]) for key, said in self._whole.items()}
        if "ich" in updated and not any(one.value for one in updated["ich"]):
            updated = {key: said for key, said in updated.items() if key not in _OF_THE_BLEED}
        return {**updated, **self._outgrown(updated)}

    def _last_operation(self) -> int:
        """The entry that first tells of the newest kind of operation."""
        concepts, first_told = self._graph.terminology.concepts, dict[str, int]()
        for one in self._whole.get("given", ()):
            for key in one.value if isinstance(one.value, list) else ():
                if Trait.RELIEVES_PRESSURE in concepts[key].traits:
                    first_told.setdefault(key, one.entry)
        named = [entry for key, entry in first_told.items() if concepts[key].ancestors]  # More than "surgery".
        return max(named or first_told.values(), default=0)

    def _updated(self, said: Sequence[Observation], concept: Concept) -> Sequence[Observation]:
        if concept.key in ("age", "sex"):
            return self._who(said)
        if Trait.CAN_RESOLVE in concept.traits:
            said = [one._replace(earlier=1.0) if one.entry < self._operated else one for one in said]
        if concept.key in ("site", "side"):
            corrected = max((one.entry for one in said if one.entry in self._corrects), default=0)
            return [one for one in said if one.entry >= corrected]
        if concept.kind != "Flag":
            return said
        if Trait.FLEETING in concept.traits:  # A crisis may be over once the patient has been seen again.
            return [one._replace(earlier=1.0) if one.entry < self._examined else one for one in said]
        last = _newest(said)
        if not concept.traits.isdisjoint((Trait.CAN_RESOLVE, Trait.REVOCABLE)):
            return [one for one in said if not _replaces(last, one)]
        # To deny a class answers a doubt about one of its drugs. What was sure goes only if it is taken back.
        denial = _newest([one for key in concept.lineage for one in self._whole.get(key, ()) if one.value is False])
        takes_back = denial is not None and denial.entry in self._corrects
        kept = [one for one in said if not ((one.doubt or takes_back) and _replaces(denial, one))]
        # A denial that a later history overturns leaves no conflict behind.
        return [one._replace(earlier=1.0) if one.value is False and _replaces(last, one) else one for one in kept]

    def _who(self, said: Sequence[Observation]) -> Sequence[Observation]:
        """The record system decides. Else a document with an age is about the patient, where "she" may be anyone."""
        aged = {one.entry for one in self._whole.get("age", ())}
        coded = [one for one in said if one.source == "record"]
        return coded[-1:] or [one for one in said if one.entry in aged] or said[:1]

    def _outgrown(self, updated: Timeline) -> Timeline:
        """A later scan that says the clot grew, with no figure, makes the old volume a lower bound."""
        sizes = updated.get("volume_ml", ())
        grown = [one for one in updated.get("deterioration", ()) if one.value is True and _is_growth(one)]
        if not sizes or not grown or grown[-1].entry <= max(one.entry for one in sizes):
            return {}
        old = latest([one for one in sizes if not one.is_difference] or sizes)
        bound = [] if old.is_difference or old.doubt else [old._replace(key="volume_at_least_ml")]
        return {"volume_ml": [one.doubted("outdated") for one in sizes], "volume_at_least_ml": bound}


def _is_growth(one: Observation) -> bool:
    return not one.doubt and not one.is_earlier and bool(one.mention and "of_the_clot" in one.mention.cue_names)


def _newest(said: Sequence[Observation]) -> Observation | None:
    news = (one for one in said if not one.doubt and not looks_back(one))
    return max(news, key=lambda one: (one.period.start if one.period else datetime.min, one.entry), default=None)


def _replaces(newer: Observation | None, one: Observation) -> bool:
    """A note never overrules a coded entry, nor the reverse: their conflict is shown."""
    if newer is None or newer.entry == one.entry or newer.source != one.source:
        return False
    if newer.period and one.period:
        return one.period.order(newer.period) > 0
    return one.doubt == "outdated" and one.entry < newer.entry  # Of an earlier illness.
