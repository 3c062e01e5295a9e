"""Words that change what a note asserts of a mention."""

from dataclasses import dataclass

from hsystem.kg.triples import Node


@dataclass(frozen=True, slots=True, eq=False)
class Cue:
    name: str
    effect: str  # An assertion, "stop" (ends other cues' reach), "unrelated", "anchor" or "none".
    direction: str  # forward, backward or both
    reach: str  # adjacent, next, clause, list or sentence
    weak: bool
    targets: frozenset[str]  # Labels; empty means all.
    ends: frozenset[str]  # The effects that a stop ends; empty means all.

    def applies_to(self, label: str) -> bool:
        return not self.targets or label in self.targets


def compile_cue(node: Node) -> Cue:
    targets = node.strings("target") + [label for group in node.nodes("target") for label in group.strings("target")]
    return Cue(
        name=node.name,
        effect=node.string("effect", "none"),
        direction=node.string("direction", "forward"),
        reach=node.string("reach", "clause"),
        weak=node.flag("weak"),
        targets=frozenset(targets),
        ends=frozenset(node.strings("ends")),
    )
