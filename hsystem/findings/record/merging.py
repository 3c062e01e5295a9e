"""The timelines of a record's entries as one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from hsystem.core.errors import MixedPatients
from hsystem.findings.extraction import Stages
from hsystem.findings.language import DOCUMENTS
from hsystem.findings.observations import Observation
from hsystem.findings.record.dating import Dating
from hsystem.findings.record.disputes import with_disputes
from hsystem.findings.record.entries import Entry
from hsystem.findings.record.updates import Updates
from hsystem.findings.timeline import Timeline, with_differences
from hsystem.kg.concepts import Concept
from hsystem.kg.graph import KnowledgeGraph
from hsystem.kg.traits import Trait

_AGE_SLIP = 2  # Years. Chinese notes may count age from conception.


def merged(
    entries: Sequence[Entry], timelines: Sequence[Timeline], offsets: Sequence[int], graph: KnowledgeGraph
) -> Timeline:
    """Each entry's places are moved on by its offset, as if all were one text in order of time."""
    _check_one_patient(entries, timelines)
    whole: dict[str, list[Observation]] = defaultdict(list)
    dating = Dating(entries, graph)
    for rank, (entry, timeline, offset) in enumerate(zip(entries, timelines, offsets, strict=True)):
        if entry.is_past:
            timeline = {
                key: list(_still_true(said, graph.terminology.concepts[key], entry)) for key, said in timeline.items()
            }
        for one in dating.dated(entry, timeline):
            whole[one.key].append(_moved(one, offset)._replace(entry=rank))
    corrects = {rank for rank, entry in enumerate(entries) if entry.stages and _is_a_correction(entry.stages)}
    return with_differences(with_disputes(Updates(whole, corrects, graph).applied(), graph), graph)


def _is_a_correction(stages: Stages) -> bool:
    return bool(DOCUMENTS.correction.search(stages.note.folded))


def _check_one_patient(entries: Sequence[Entry], timelines: Sequence[Timeline]) -> None:
    """Either of age and sex alone may be a slip, or a relative's, and is shown as a contradiction."""
    first: tuple[int, float, object] | None = None
    for entry, timeline in zip(entries, timelines, strict=True):
        ages, sexes = ([one for one in timeline.get(key, ()) if not one.doubt] for key in ("age", "sex"))
        if entry.stages and not entry.is_past and ages and sexes and (age := ages[0].number) is not None:
            first = first or (entry.number, age, sexes[0].value)
            if abs(age - first[1]) > _AGE_SLIP and sexes[0].value != first[2]:
                numbers = " and ".join(str(number + 1) for number in sorted((first[0], entry.number)))
                raise MixedPatients(f"documents {numbers} differ in both age and sex: give one patient's documents")


def _still_true(said: Sequence[Observation], concept: Concept, entry: Entry) -> Iterator[Observation]:
    """Of an earlier illness: lasting diseases, allergies, and the drugs and wishes that may have changed since."""
    for one in said:
        if concept.key in ("allergies", "sex") or (concept.is_lasting and one.value is True):
            yield one._replace(earlier=1.0) if entry.stages and Trait.REVOCABLE in concept.traits else one
        elif "DRUG" in concept.mentioned_as and one.value is True:
            yield one.doubted("outdated") if entry.stages else one


def _moved(one: Observation, offset: int) -> Observation:
    return one._replace(
        places=tuple((start + offset, end + offset) for start, end in one.places),
        cue=one.cue and (one.cue[0] + offset, one.cue[1] + offset),
        mention=one.mention and one.mention._replace(start=one.mention.start + offset, end=one.mention.end + offset),
    )
