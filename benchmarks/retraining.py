"""Retrain on fifty simulated notes with a new label and a new phrasing; also compare int8 with float.

python benchmarks/retraining.py
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from random import Random

from hsystem.core.resources import MODEL
from hsystem.ner.annotations import AnnotatedNote, is_held_out, parse_marks, project_annotations
from hsystem.ner.corpora import write_corpus
from hsystem.ner.evaluation import evaluate
from hsystem.ner.tagger import Tagger
from hsystem.ner.training.model import FloatTagger, open_model

# BLOOD_GROUP is the new label. The phrasing is one ward's slang for ventricular blood.
OPENINGS = [
    "男，{age}岁，突发头痛{n}小时。",
    "患者女性，{age}岁，左侧肢体无力{n}小时。",
    "{age}M, right weakness for {n} h. ",
    "A {age}-year-old woman, vomiting. ",
]
GROUPS = [
    "血型[{group}型Rh阳性|BLOOD_GROUP]。",
    "备血：[{group}型|BLOOD_GROUP]。",
    "Blood group [{group} positive|BLOOD_GROUP]. ",
    "Typed as [{group} neg|BLOOD_GROUP]. ",
]
SCANS = [
    "头颅CT：丘脑出血，[水房见红|IVH]。",
    "CT示基底节血肿{n}0ml，已[水房见红|IVH]。",
    "CT: thalamic bleed, [wet chambers|IVH].",
    "Scan shows a caudate clot and [wet chambers|IVH].",
]


def simulated(seed: int) -> Iterator[AnnotatedNote]:
    random = Random(seed)
    while True:
        language = random.choice((0, 2))
        parts = [random.choice(part[language : language + 2]) for part in (OPENINGS, GROUPS, SCANS)]
        blanks = {
            "age": random.randint(40, 89),
            "n": random.randint(1, 6),
            "group": random.choice(["A", "B", "AB", "O"]),
        }
        yield AnnotatedNote(
            *parse_marks(parts[0].format(**blanks) + "".join(random.sample(parts[1:], 2)).format(**blanks))
        )


def main() -> None:
    held_out, shipped = list(filter(is_held_out, project_annotations())), Tagger()
    before, exact = evaluate(shipped.tag, held_out), evaluate(FloatTagger(open_model(MODEL)).tag, held_out)
    print(f"shipped model on held-out notes: int8 F1 {100 * before.total.f1:.2f}, float {100 * exact.total.f1:.2f}")

    with tempfile.TemporaryDirectory() as folder:
        write_corpus(list(islice(simulated(1), 50)), Path(folder, "new.jsonl"), "jsonl")
        start = time.perf_counter()
        program = Path(sys.executable).with_name("hsystem")
        code = subprocess.run([program, "ner", "train", "new.jsonl", "-o", "model"], cwd=folder, check=False).returncode
        print(f"retrained in {time.perf_counter() - start:.0f} s, exit code {code}")
        retrained = Tagger(Path(folder, "model"))

    unseen = list(islice(simulated(2), 40))
    for name, tagger in {"before": shipped, "after": retrained}.items():
        print(name, json.dumps({label: round(n.f1, 3) for label, n in evaluate(tagger.tag, unseen).by_label.items()}))
    after = evaluate(retrained.tag, held_out)
    changes = {label: 100 * (after.by_label[label].f1 - old.f1) for label, old in before.by_label.items()}
    print(f"old labels: F1 {100 * before.total.f1:.2f} to {100 * after.total.f1:.2f}; those that lost over a point:")
    print(
        [(label, round(change, 1), before.by_label[label].marked) for label, change in changes.items() if change < -1]
    )


if __name__ == "__main__":
    main()
