"""The time from findings to a result, with the conditions' memos and without them.

    python benchmarks/reasoning.py benchmarks/records/development*.jsonl

Each round compiles a new graph, so every patient is one that it has not seen.
"""

import json
import sys
import time
from pathlib import Path
from unittest.mock import patch

from hsystem import Advisor, Document
from hsystem.kg.graph import KnowledgeGraph
from hsystem.kg.signatures import Signatures
from hsystem.reasoning.reasoner import reason

ROUNDS = 3

advisor = Advisor()
rows = [json.loads(line) for path in sys.argv[1:] for line in Path(path).read_text("utf-8").splitlines()]
records = [row.get("text") or [Document(**one) for one in row["documents"]] for row in rows]
patients = [advisor.explain(record)[0].state(advisor.graph, {}) for record in records]


def milliseconds() -> float:
    graph = KnowledgeGraph()
    start = time.process_time()
    for findings in patients:
        reason(findings, graph, "en", advisor.vectors)
    return 1e3 * (time.process_time() - start) / len(patients)


remembering = min(milliseconds() for _ in range(ROUNDS))
with patch.object(Signatures, "sign", lambda *_: None):  # Knowledge with no signature is evaluated plainly.
    plain = min(milliseconds() for _ in range(ROUNDS))
print(f"{len(patients)} patients: {remembering:.2f} ms each with memos, {plain:.2f} ms without")
