"""Findings F1 with the tagger alone, the graph's labels alone, and both.

python benchmarks/findings.py [FILE.jsonl ...]     rows of {"id", "text", "facts"}, joined by id across the files

With no file, it scores the held-out annotations.
"""

import json
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from hsystem import Advisor
from hsystem.core.spans import Span
from hsystem.kg.lexicon import Lexicon, tokenise
from hsystem.ner.annotations import is_held_out, project_annotations
from hsystem.notes.note import Note
from hsystem.retraining.cases import same


def outcomes(found: dict[str, object], facts: dict[str, object]) -> Iterator[str]:
    for key in facts.keys() | found.keys():
        if key not in facts or key not in found:
            yield "missed" if key in facts else "extra"
        else:
            yield "right" if same(found[key], facts[key]) else "wrong"


def main() -> None:
    advisor, annotated = Advisor(), project_annotations()
    if sys.argv[1:]:
        rows = defaultdict(dict)
        for row in (json.loads(line) for name in sys.argv[1:] for line in Path(name).read_bytes().splitlines()):
            rows[row["id"]] |= row
        cases = [(Note(row["text"]), row["facts"]) for row in rows.values() if "facts" in row]
    else:
        cases = [(Note(note.text), note.findings) for note in annotated if is_held_out(note) and note.findings]
    core_keys = {key for note in annotated for key in note.findings}
    concepts = advisor.graph.terminology.concepts.values()
    labels = Lexicon((name, min(c.mentioned_as)) for c in concepts if c.mentioned_as for name in c.names)

    tagged = [advisor.tag(note) for note, _ in cases]
    looked_up = [
        ([Span(a, b, found[0]) for a, b, found in labels.find(tokenise(note.folded))], None) for note, _ in cases
    ]
    settings = {
        "both (the product)": (advisor.extractor, tagged),
        "tagger, no back-up": (replace(advisor.extractor, back_up=False), tagged),
        "labels, no tagger": (advisor.extractor, looked_up),
        "both, no Word2vec": (replace(advisor.extractor, similarity=None), tagged),
    }
    for name, (extractor, spans) in settings.items():
        counts: dict[str, Counter[str]] = {"all": Counter(), "zh": Counter(), "en": Counter()}
        trust = Counter[tuple[bool, bool]]()
        for (note, facts), own in zip(cases, spans, strict=True):
            found = extractor.findings(note, *own).found
            for key in found.keys() & core_keys:
                trust[found[key].certain, key in facts and same(found[key].value, facts[key])] += 1
            tally = Counter(outcomes({k: f.value for k, f in found.items() if f.certain and k in core_keys}, facts))
            counts["all"] += tally
            counts[note.language] += tally
        f1 = {group: 2 * n["right"] / max(n.total() + n["right"] + n["wrong"], 1) for group, n in counts.items()}
        wrong = counts["all"]["wrong"] / (counts["all"].total() - counts["all"]["extra"])
        print(f"{name:20}", *(f"{group} {score:.3f} " for group, score in f1.items()), f"wrong values {wrong:.1%}")
        certain, uncertain = (trust[sure, True] + trust[sure, False] for sure in (True, False))
        print(f"  certain but wrong: {trust[True, False]} of {certain}", end="; ")
        print(f"uncertain but right: {trust[False, True]} of {uncertain}")


if __name__ == "__main__":
    main()
