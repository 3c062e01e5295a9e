"""The site of a bleed, as a doctor names it."""

from hsystem.core.folding import fold
from hsystem.core.results import Finding
from hsystem.reasoning.wording import Wording


def name_site(site: str, found: Finding, words: Wording, as_adjective: bool = False) -> str:
    """A lobar bleed is named by the lobes that the note gives."""
    if site == "lobar":
        said = fold(" ".join(one.text for one in found.evidence))
        lobes = [label[words.language] for stems, label in words.graph.phrases.lobes if any(s in said for s in stems)]
        if lobes:
            return words.phrase("lobe", what=words.listed(lobes, "lobe_joint"))
    if as_adjective and f"of_{site}" in words.graph.phrases.texts:
        return words.phrase(f"of_{site}", what=words.value("site", site))
    return words.value("site", site)
