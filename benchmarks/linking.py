"""Linking by similarity, on mentions that match no label.

python benchmarks/linking.py
"""

import json
from collections.abc import Iterator
from pathlib import Path
from random import Random

from hsystem import Advisor
from hsystem.core.folding import fold
from hsystem.kg.similarity import LINKED_LABELS
from hsystem.ner.annotations import is_held_out, project_annotations

Mention = tuple[str, str, str | None]  # Label, words, and the concept that they mean.


def held_out_mentions() -> set[Mention]:
    """links.json names, model-labelled, those that mean a concept of the graph. The others mean none."""
    meant = json.loads(Path(__file__).with_name("links.json").read_text("utf-8"))
    notes = filter(is_held_out, project_annotations())
    spans = ((span.label, fold(note.text[span.start : span.end])) for note in notes for span in note.spans)
    return {(label, words, meant.get(words)) for label, words in spans if label in LINKED_LABELS}


def listed(name: str) -> list[Mention]:
    """Model-written and model-labelled. Nothing is tuned on the new mentions, and none may become a label."""
    rows = (line.split("\t") for line in Path(__file__).with_name(name).read_text("utf-8").splitlines())
    return [(label, fold(words), meant or None) for label, words, *_, meant in rows]


def misspellings(advisor: Advisor) -> Iterator[Mention]:
    """Simulated: one letter of a label is dropped, doubled, changed, or swapped with the next."""
    random = Random(0)
    for concept in advisor.graph.terminology.concepts.values():
        for label in sorted(concept.mentioned_as & LINKED_LABELS)[:1]:
            for name in (name.lower() for name in concept.names if name.isascii() and len(name) > 6):
                if (
                    len(advisor.graph.language.linker.link(label, name)) > 1
                ):  # A tablet of two drugs has no one right link.
                    continue
                at = random.randrange(1, len(name) - 2)
                a, b = name[at : at + 2]
                slip = random.choice([b, a + a + b, random.choice("aeiou") + b, b + a])
                yield label, name[:at] + slip + name[at + 2 :], concept.key


def main() -> None:
    advisor = Advisor()
    assert advisor.extractor.similarity
    for name, mentions in {
        "new mentions": listed("mentions-new.tsv"),
        "development mentions": listed("mentions-development.tsv"),
        "held-out mentions": held_out_mentions(),
        "simulated misspellings": misspellings(advisor),
    }.items():
        unmatched = [mention for mention in mentions if not advisor.graph.language.linker.link(*mention[:2])]
        links = [(advisor.extractor.similarity.link(label, words), meant) for label, words, meant in unmatched]
        made = [
            bool(meant and (link.is_a(meant) or advisor.graph.terminology.concepts[meant].is_a(link.key)))
            for link, meant in links
            if link
        ]
        linkable = sum(meant is not None for _, meant in links)
        print(f"{name}: {len(links)} match no label, {linkable} mean a concept;", end=" ")
        print(f"{sum(made)} linked rightly, {len(made) - sum(made)} wrongly")


if __name__ == "__main__":
    main()
