"""Words that change what a note asserts of a mention."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from hsystem.core.spans import ATTRIBUTE_OF, Assertion
from hsystem.kg.lexicon import Lexicon
from hsystem.kg.triples import Node, Triples

_EFFECTS = (*Assertion, "refused", "prophylactic", "context", "unrelated", "stop", "anchor", "none")


@dataclass(frozen=True, slots=True, eq=False)
class Cue:
    name: str
    effect: str  # An assertion, "stop" (ends other cues' reach), "unrelated", "anchor", "context" or "none".
    direction: str  # forward, backward or both
    reach: str  # adjacent, next, clause, list or sentence
    weak: bool
    decides: bool  # Whatever the tagger believes. An overlay's cues do.
    rules_out: frozenset[str]  # Values of attributes.
    targets: frozenset[str]  # Labels; empty means all.
    ends: frozenset[str]  # The effects that a stop ends; empty means all.

    def applies_to(self, label: str) -> bool:
        return not self.targets or label in self.targets


class CueWords(NamedTuple):
    triggers: Lexicon[Cue]
    context_words: Lexicon[Cue]  # Kept apart, since in one lexicon a longer phrase would hide a trigger inside it.
    headings: Lexicon[str]  # Each gives its section.
    of_section: Mapping[str, Cue]
    anchored: Mapping[str, str]  # The labels that count only near an anchor, with its reach.


def compile_cues(triples: Triples) -> CueWords:
    sections, cues = triples.all("Section"), {node: _cue(node) for node in triples.all("Cue")}
    phrases = [(name, cue) for node, cue in cues.items() for name in node.strings("label")]
    return CueWords(
        triggers=Lexicon((name, cue) for name, cue in phrases if cue.effect != "context"),
        context_words=Lexicon((name, cue) for name, cue in phrases if cue.effect == "context"),
        headings=Lexicon((name, node.name) for node in sections for name in node.strings("label")),
        of_section={node.name: _cue(node) for node in sections},
        anchored={label: cue.reach for cue in cues.values() if cue.effect == "anchor" for label in cue.targets},
    )


def _cue(node: Node) -> Cue:
    targets = node.strings("target") + [label for group in node.nodes("target") for label in group.strings("target")]
    if not all(group.strings("target") for group in node.nodes("target")):
        raise node.fault('needs a label such as "DRUG", or a group of them, as its target', "target")
    return Cue(
        name=node.name,
        effect=node.one_of("effect", _EFFECTS, "none"),
        direction=node.one_of("direction", ("forward", "backward", "both"), "forward"),
        reach=node.one_of("reach", ("adjacent", "next", "clause", "list", "sentence"), "clause"),
        weak=node.flag("weak"),
        decides=node.is_local or node.flag("decides"),
        rules_out=frozenset(node.among("rulesOut", list(ATTRIBUTE_OF))),
        targets=frozenset(targets),
        ends=frozenset(node.among("ends", _EFFECTS)),
    )
