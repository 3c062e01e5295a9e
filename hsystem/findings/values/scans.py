"""Which scans are of the head, and which of them rule a bleed out."""

import re
from collections.abc import Sequence

from hsystem.core.spans import Span
from hsystem.findings.language import MEASUREMENTS
from hsystem.findings.mentions.mention import LONGEST_MENTION, Mention
from hsystem.kg.graph import KnowledgeGraph

_NAME_BEFORE = re.compile(r"(?:[a-z]+ |[\u3400-\u9fff]{1,3})?\Z")
_NAME_AFTER = re.compile(r"\)?(?: scan| imaging| of| the| his| her)*(?: [a-z]+(?:(?:,| and) [a-z]+)?)?")


def is_of_another_organ(scan: Span, folded: str, graph: KnowledgeGraph) -> bool:
    before, after = (
        _NAME_BEFORE.search(folded, max(scan.start - 20, 0), scan.start),
        _NAME_AFTER.match(folded, scan.end, scan.end + LONGEST_MENTION),
    )
    name = folded[before.start() if before else scan.start : after.end() if after else scan.end]
    head, other = (
        any(stem in name for stem in graph.terminology.concepts[key].stems) for key in ("head", "other_organ")
    )
    return other and not head


def clear_of_blood(mentions: Sequence[Mention], scans: Sequence[Mention]) -> list[Mention]:
    """The words that deny a bleed after a scan, or call a scan of the brain itself normal."""
    if not scans:
        return []
    of_the_brain = {scan.sentence for scan in scans if not scan.names("angiography")}
    # A report's summary may stand alone, if it says that it is of the head.
    of_the_brain |= {
        m.sentence for m in mentions if m.start > scans[0].start and m.label == "LESION" and _of_the_head(m)
    }
    reported = {scan.sentence + after for scan in scans for after in range(3)}
    abnormal = {m.sentence for m in mentions if m.is_current and m.names("infarct", "brain_tumor")}
    return [
        mention
        for mention in mentions
        if (mention.sentence >= scans[0].sentence and _denies_a_bleed(mention, reported))
        or (mention.sentence in of_the_brain and mention.sentence not in abnormal and _says_normal(mention))
    ]


def _of_the_head(mention: Mention) -> bool:
    return bool(MEASUREMENTS.of_the_head.search(mention.words))


def _denies_a_bleed(mention: Mention, reported: set[int]) -> bool:
    """Far from a scan, "no bleeding" is about gums and bowels."""
    if mention.words == "bleeding" and mention.sentence not in reported:
        return False
    return mention.label == "BLEED" and mention.is_denied and "others" not in mention.cue_names


def _says_normal(mention: Mention) -> bool:
    if mention.is_denied and mention.names("any_abnormality"):
        return True
    return (mention.is_current or mention.is_denied) and mention.names("normal_scan") and _says_so_itself(mention)


def _says_so_itself(mention: Mention) -> bool:
    """ "No acute abnormality" may be marked as denied, but "not normal" is."""
    return not mention.is_denied or mention.cue is None or mention.cue[0] >= mention.start
