"""The present bleed: whether there is one, where, on which side, and how large."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hsystem.core.spans import LINKS
from hsystem.findings.language import DOCUMENTS
from hsystem.findings.mentions.mention import Mention, Recency
from hsystem.findings.observations import Observation, observe
from hsystem.findings.values.degree import degree_of
from hsystem.findings.values.quantities import Quantities
from hsystem.findings.values.scans import clear_of_blood
from hsystem.findings.values.volume import read_size
from hsystem.kg.traits import Trait

_FLUIDS = ("VOMITING", "SIGN", "DRUG")  # A volume after these is of vomit, melaena or an infusion.
_REPORT_SENTENCES = 3  # From a scan's name to the end of what it is taken to report.


class _Bleed(NamedTuple):
    mention: Mention
    details: list[Mention]  # Its site, side and size.

    @property
    def sites(self) -> set[str]:
        return {c.key for d in self.details if d.label == "SITE" and not d.by_similarity for c in d.concepts}


def read_bleed(mentions: Sequence[Mention], quantities: Quantities, is_known: bool) -> Iterator[Observation]:
    """`is_known` if an earlier document has shown the bleed, so that this one need not say where it lies."""
    scans = [mention for mention in mentions if mention.label == "SCAN" and mention.is_affirmed]
    reported = {scan.sentence + after for scan in scans for after in range(_REPORT_SENTENCES)}
    bleeds, loose = _attach_details(mentions)
    has_other_bleed = any(mention.is_current and mention.has(Trait.OTHER_BLEED) for mention in mentions)
    credible = _in_the_brain(bleeds, loose, mentions, reported, has_other_bleed)
    if is_known:
        credible = [b for b in bleeds if b in credible or b.details or b.mention.sentence in reported]
    ventricular = [m for m in mentions if m.label == "IVH" and m.is_current and not has_other_bleed]
    has_loose_site = any(detail.label == "SITE" for detail in loose)
    if not has_loose_site:  # With no bleed named, "extension" could be anything's.
        stems = quantities.graph.terminology.concepts["ventricles"].stems
        ventricular = [m for m in ventricular if m.names("ivh_large") or any(stem in m.words for stem in stems)]

    denials = clear_of_blood(mentions, scans)
    if denials:  # A dense area is not blood, if the report goes on to say that there is none.
        credible = [b for b in credible if not b.mention.names("dense_area") or b.mention.start > denials[-1].start]
        credible = [b for b in credible if b.details or b.mention.sentence in reported]  # A scan outweighs a diagnosis.
    if denials and any(m.is_current and m.names("calcification") and m.start > scans[-1].start for m in mentions):
        # A new scan finds calcium and no blood, where an older one was read as a bleed.
        credible = [b for b in credible if b.mention.start > scans[-1].start or denials[-1].start < scans[-1].start]
    if present := [bleed for bleed in credible if bleed.mention.is_current]:
        # With the bleed established, a bare "haematoma 49 mL" is of the same one.
        bare = [b for b in bleeds if b.mention.is_current and not has_other_bleed and not b.mention.names("dense_area")]
        present += (b for b in bare if b not in credible and any(one.label == "VOLUME" for one in b.details))
        yield from _present_bleed(present, loose, scans, reported, quantities)
    elif is_known:
        named = [b.mention for b in bleeds if b.mention.is_denied and b.mention.names("inside_the_skull")]
        yield from (observe(mention, "ich", False) for mention in denials or named)
        if not has_other_bleed:
            yield from read_size([one for one in loose if one.sentence in reported], scans, quantities)
    elif ventricular:
        imaged = bool(scans) or any(detail.label != "SIDE" for detail in loose)
        yield observe(ventricular[0], "ich", True).doubted(None if imaged else "unconfirmed")
        if has_loose_site:
            yield from _location(loose, quantities)
            yield from read_size(loose, scans, quantities)
        elif not any(m.names("ivh_extension") for m in ventricular) or denials:
            yield observe(ventricular[0], "site", ["ventricle"])
    else:
        doubts, scanned = [b.mention for b in credible if b.mention.is_affirmed], {scan.sentence for scan in scans}
        if denials and not any(doubt.start > denials[-1].start and doubt.sentence in scanned for doubt in doubts):
            yield from (observe(mention, "ich", False) for mention in denials)
            return
        yield from (observe(mention, "ich", True) for mention in doubts)
        # A site and a size on a scan of the head belong to something, though it was not named in words we know.
        sized = [detail for detail in loose if detail.label == "VOLUME" and detail.sentence in reported]
        if sized and has_loose_site and not has_other_bleed:
            yield observe(sized[0], "ich", True).doubted("unplaced")
            yield from (size.doubted("unplaced") for size in read_size(sized, scans, quantities))


def _in_the_brain(
    bleeds: list[_Bleed], loose: list[Mention], mentions: Sequence[Mention], reported: set[int], has_other_bleed: bool
) -> list[_Bleed]:
    """A bare "haematoma" could lie anywhere, and a dense area could be calcium."""
    bare_counts = not has_other_bleed and any(mention.has(Trait.NEUROLOGICAL) for mention in mentions)
    # On a form, the site has a line of its own.
    placed = reported | {one.sentence + off for one in loose if one.label == "SITE" and one.concepts for off in (-1, 1)}
    calcified = {m.clause - back for m in mentions if m.names("calcification") and not m.is_denied for back in range(3)}
    transformed = {m.sentence for m in mentions if m.is_current and m.names("hemorrhagic_transformation")}
    return [
        bleed
        for bleed in bleeds
        if not (bleed.mention.sentence in transformed and all(one.label in ("SITE", "SIDE") for one in bleed.details))
        and not (bleed.mention.names("dense_area") and bleed.mention.clause in calcified)
        and (
            bleed.mention.names("parenchymal_bleed")
            or bleed.sites
            or (bleed.mention.names("inside_the_skull") and not has_other_bleed)
            or (bare_counts and bleed.mention.sentence in placed)
        )
    ]


def _present_bleed(
    bleeds: list[_Bleed], loose: list[Mention], scans: list[Mention], reported: set[int], quantities: Quantities
) -> Iterator[Observation]:
    details = [detail for bleed in bleeds for detail in bleed.details]
    attached = {detail.label for detail in details if "earlier" not in detail.attributes}
    # A repeat scan gives a new size, and need not name the bleed again.
    details += [
        one
        for one in loose
        if one.label not in attached
        or (
            one.label in ("VOLUME", "SIZE")
            and (one.sentence in reported or one.target("time") or one.recency is Recency.NOW)
        )
    ]
    details.sort(key=lambda detail: detail.start)
    # A diagnosis with nothing from a scan behind it is a suspicion.
    imaged = any(b.mention.sentence in reported for b in bleeds) or any(one.label != "SIDE" for one in details)
    yield from (observe(bleed.mention, "ich", True).doubted(None if imaged else "unconfirmed") for bleed in bleeds)
    yield from _location(details, quantities)
    yield from read_size(details, scans, quantities)
    for bleed in bleeds:
        yield from degree_of(bleed.mention, bleed.details, "clot_size", quantities)
    if len({site for bleed in bleeds for site in bleed.sites}) > 1:
        cerebellar = [detail for bleed in bleeds for detail in _in_the_cerebellum(bleed)]
        volumes = (one for one in read_size(cerebellar, scans, quantities) if one.key == "volume_ml")
        yield from (volume._replace(key="cerebellar_volume_ml") for volume in volumes)


def _in_the_cerebellum(bleed: _Bleed) -> list[Mention]:
    """Its details. A second clot may not be named again: "19 mL, and another of 1 mL in the vermis"."""
    sites, sizes = ([one for one in bleed.details if one.label in labels] for labels in (["SITE"], ["VOLUME"]))
    if bleed.sites == {"cerebellum"}:
        return bleed.details
    if len(sites) != len(sizes) or len(sizes) < 2:
        return []
    return [size for site, size in zip(sites, sizes, strict=True) if site.names("cerebellum")]


def _attach_details(mentions: Sequence[Mention]) -> tuple[list[_Bleed], list[Mention]]:
    """Give each site, side and size to the bleed that it links to. One with no bleed in its sentence is loose."""
    bleeds: dict[int | None, _Bleed] = {}
    others = []
    for before, mention in zip([None, *mentions], mentions, strict=False):
        # The tagger may cut "subdural haematoma" in two.
        second_word = before and before.has(Trait.OTHER_BLEED) and mention.start - before.end <= 1
        if mention.label == "BLEED" and not (second_word and before and before.clause == mention.clause):
            bleeds[mention.start] = _Bleed(mention, [])
        elif mention.has(Trait.HAS_OWN_SITE):
            others.append(mention)

    loose, in_order = [], [bleed.mention for bleed in bleeds.values()]
    for before, detail in zip([None, *mentions], mentions, strict=False):
        of_a_fluid = detail.label == "VOLUME" and before and before.label in _FLUIDS and before.clause == detail.clause
        if detail.label not in LINKS["lesion"].sources or of_a_fluid or not detail.is_affirmed:
            continue
        linked = bleeds.get(detail.target("lesion"))
        owner = linked.mention if linked and linked.mention.sentence == detail.sentence else _nearest(detail, in_order)
        rival = _nearest(detail, others)
        if rival and (
            rival.clause == detail.clause != (owner and owner.clause) or (not owner and rival.end < detail.end)
        ):
            continue
        if owner:
            bleeds[owner.start].details.append(detail)
        elif detail.is_current:
            loose.append(detail)
    return list(bleeds.values()), loose


def _nearest(detail: Mention, lesions: Sequence[Mention]) -> Mention | None:
    """In its sentence."""
    at = bisect_left(lesions, detail.start, key=lambda lesion: lesion.start)
    near = (lesion for lesion in lesions[max(at - 1, 0) : at + 1] if lesion.sentence == detail.sentence)
    return min(near, key=lambda one: (one.clause != detail.clause, abs(one.start - detail.start)), default=None)


def _as_corrected(details: Sequence[Mention], folded: str) -> Sequence[Mention]:
    """Where an addendum gives the side again, it replaces the first report's."""
    sides = [detail for detail in details if detail.label == "SIDE"]
    two_sides = len({side.concepts for side in sides}) > 1
    if not (put_right := two_sides and DOCUMENTS.correction.search(folded, sides[0].end)):
        return details
    after = [detail for detail in details if detail.start > put_right.start()]
    return after if {"SIDE", "SITE"} <= {detail.label for detail in after} else details


def _location(details: Sequence[Mention], quantities: Quantities) -> Iterator[Observation]:
    details = _as_corrected(details, quantities.note.folded)
    if sites := [detail for detail in details if detail.label == "SITE" and detail.concepts]:
        names = sorted({concept.key for site in sites for concept in site.concepts})
        places, guessed = tuple(site.place for site in sites), any(site.by_similarity for site in sites)
        yield Observation("site", names, places, by_similarity=guessed)

    sides: dict[int, dict[str, Mention]] = defaultdict(dict)
    for detail in details:
        for concept in (
            quantities.graph.language.linker.link("SIDE", detail.words) if detail.label in ("SIDE", "SITE") else ()
        ):
            sides[detail.sentence][concept.key] = detail
    for named in sides.values():
        yield Observation(
            "side", next(iter(named)) if len(named) == 1 else "bilateral", tuple(m.place for m in named.values())
        )
