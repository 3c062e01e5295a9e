"""Drugs and procedures: in use, stopped, given here, refused, or an allergy."""

import re
from collections.abc import Iterator, Mapping, Sequence

from hsystem.core.spans import TREATMENTS
from hsystem.findings.language import TIMES
from hsystem.findings.mentions.mention import Mention
from hsystem.findings.observations import Observation, observe, tidy
from hsystem.findings.values.numbers import in_digits
from hsystem.findings.values.onset import first_timed
from hsystem.findings.values.quantities import Quantities
from hsystem.findings.values.statements import affirm, deny
from hsystem.findings.values.times import Time
from hsystem.kg.concepts import Concept
from hsystem.kg.graph import KnowledgeGraph
from hsystem.kg.traits import Trait

_BLEEDING, _WORSENING = {"BLEED", "IVH", "SAH"}, {"DECLINE", "HERNIATION"}
MOST_UNKNOWN = 8
_REACH = 80  # Characters, from a drug to its last dose.


def read_treatments(
    mentions: Sequence[Mention], graph: KnowledgeGraph, in_hindsight: bool, follows_a_bleed: bool
) -> Iterator[Observation]:
    signs = _BLEEDING if in_hindsight else _BLEEDING | _WORSENING
    may_bleed = follows_a_bleed or any(
        m.is_affirmed and (m.label in signs or m.has(Trait.OTHER_BLEED) or m.names("gi_bleed")) for m in mentions
    )
    # Beside a list of drugs, "no drugs" is about street drugs or another time.
    medicated = any(m.label == "DRUG" and m.is_current and "given" not in m.attributes for m in mentions)
    bled, scanned = follows_a_bleed, in_hindsight
    for mention in _with_stale_lists_doubted(mentions):
        scanned |= mention.label == "SCAN" and mention.is_current
        bled |= mention.label in ("BLEED", "IVH") and mention.is_current
        for concept in mention.concepts if mention.label in TREATMENTS else ():
            yield from _listed(mention, concept, graph)
            # With no bleed in question, a drug begun here is this illness's treatment and not its cause.
            treats = "given" in mention.attributes and mention.label == "DRUG" and scanned and not may_bleed
            if not treats and not (medicated and concept.key == "any_medicine"):
                yield from _in_use(mention, concept, graph, bled)


def _with_stale_lists_doubted(mentions: Sequence[Mention]) -> Iterator[Mention]:
    """A drug on an old list is in doubt if the note's last word on it is that it ended long ago."""
    last = {one.concepts: one for one in mentions if one.label == "DRUG" and one.is_actual and one.has(Trait.BACK_UP)}
    ended = {concepts for concepts, one in last.items() if {"stopped", "history"} <= one.attributes}
    for mention in mentions:
        is_stale = mention.concepts in ended and mention.is_current and "given" not in mention.attributes
        yield mention._replace(doubt="conflict") if is_stale else mention


def read_complete_list(mentions: Sequence[Mention], graph: KnowledgeGraph) -> Iterator[Observation]:
    """ "Takes only amlodipine" denies the rest, if every drug in the note is known. A named drug still counts."""
    only = next((one for one in mentions if one.label == "DRUG" and one.is_current and "only" in one.cue_names), None)
    guessed = any(one.label == "DRUG" and one.by_similarity for one in mentions)
    if only and "given" not in only.attributes and not guessed and not unknown_drugs(mentions):
        yield from (one._replace(earlier=1.0) for one in deny(only, graph.terminology.concepts["any_medicine"], graph))


def read_other_drugs(mentions: Sequence[Mention], graph: KnowledgeGraph) -> Iterator[Observation]:
    """ "No other antithrombotic" denies the class, if those of it that the note names are not in use either."""
    drugs = [one for one in mentions if one.label == "DRUG"]
    rests = [one for one in drugs if one.is_denied and "others" in one.cue_names and one.concepts][:MOST_UNKNOWN]
    classes = [rest.concepts[0].key for rest in rests]
    named = [one for one in drugs if one not in rests and one.names(*classes)]
    for rest in rests if named and not unknown_drugs(mentions) else ():
        if not any(one.names(rest.concepts[0].key) and (one.is_affirmed or one.doubt) for one in named):
            yield from (one._replace(earlier=1.0) for one in deny(rest, rest.concepts[0], graph))


def unknown_drugs(mentions: Sequence[Mention]) -> list[Mention]:
    in_use = (one for one in mentions if one.label == "DRUG" and one.is_affirmed and "given" not in one.attributes)
    return [mention for mention in in_use if not mention.concepts][:MOST_UNKNOWN]


def unlinked_drugs(mentions: Sequence[Mention]) -> list[Mention]:
    """The patient's own, whatever their status."""
    drugs = (one for one in mentions if one.label == "DRUG" and not one.concepts)
    return [one for one in drugs if one.attributes.isdisjoint(("denied", "other", "hypothetical"))]


def _listed(mention: Mention, concept: Concept, graph: KnowledgeGraph) -> Iterator[Observation]:
    attributes = mention.attributes - {"denied"} if "refused" in mention.attributes else mention.attributes
    if not attributes.isdisjoint(("denied", "other", "hypothetical")):
        return
    if "allergy" in attributes and concept.key != "any_medicine":
        yield observe(mention, "allergies", [concept.key])
    elif "refused" in attributes and "history" not in attributes:
        yield from (observe(mention, wish, True) for wish in concept.refused_as)
    elif "consent" in mention.cue_names and "given" not in attributes:
        yield from (observe(mention, wish, False) for wish in concept.refused_as)
    elif Trait.CAN_RESOLVE in concept.traits and "earlier" in attributes:
        return  # A tube that has come out may be needed again.
    elif (
        mention.is_affirmed and ("given" in attributes or mention.label == "PROCEDURE") and concept.key != "other_drug"
    ):
        yield observe(mention, "given", [concept.key])


def _in_use(mention: Mention, concept: Concept, graph: KnowledgeGraph, bled: bool) -> Iterator[Observation]:
    """`bled` is whether the note has named the bleed before this mention."""
    if mention.is_affirmed and "prophylactic" in mention.attributes and mention.names("heparin", "lmwh"):
        yield observe(mention, "prophylactic_heparin", True)
    elif mention.is_affirmed:
        either = any(concept.is_a(other.key) for other in graph.terminology.having(Trait.GIVEN_AFTER_BLEEDS))
        unclear = either and bled and "given" in mention.attributes and "treatment_dose" not in mention.cue_names
        unclear |= concept.key == "anticoagulant" and "prophylactic" in mention.attributes
        yield from (one.doubted("ambiguous" if unclear else None) for one in affirm(mention, concept, graph))
    elif mention.is_history and mention.label == "DRUG" and not mention.by_similarity:
        # An anticoagulant acts for days after the last dose. A drug that was stopped says nothing of its successor.
        long_ago = "history" in mention.attributes and mention.cue_names & {"distant", "recent"} != {"recent"}
        lingers = concept.is_a("anticoagulant") and not long_ago
        for one in affirm(mention, concept, graph):
            yield one.doubted("ambiguous") if lingers else one._replace(value=False, earlier=1.0)
    elif mention.is_actual and "denied" in mention.attributes and "others" not in mention.cue_names:
        yield from deny(mention, concept, graph)
    elif mention.attributes - {"history"} == {"refused"} and mention.label == "DRUG":
        yield from (one._replace(earlier=1.0) for one in deny(mention, concept, graph))


def read_last_dose(
    mentions: Sequence[Mention], times: Mapping[int, Time], quantities: Quantities
) -> Iterator[Observation]:
    """Hours since an anticoagulant was last taken: as stated, or from its time to that of arrival."""
    folded, arrival = quantities.note.folded, first_timed("ARRIVAL_AT", mentions, times)
    for drug in mentions:
        if drug.label == "DRUG" and drug.is_current and drug.names("anticoagulant") and "given" not in drug.attributes:
            said = TIMES.last_dose.search(folded, max(drug.start - _REACH // 4, 0), drug.end + _REACH)
            rest = re.split(r"[。;\n]|\. ", folded[said.end() : said.end() + _REACH // 2])[0] if said else ""
            taken = None if (start := drug.target("time")) is None else times.get(start)
            if said and (ago := TIMES.hours_ago.search(in_digits(rest))):
                found = observe(drug, "last_dose_hours", tidy(float(ago[1])))
                yield found._replace(places=((said.start(), said.end() + len(rest)),))
            elif said and taken and taken.hour and arrival and (hours := taken.hours_until(times[arrival.start])):
                yield observe(drug, "last_dose_hours", tidy(round(hours, 1)), arrival)
