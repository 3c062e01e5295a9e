"""The length of the terminal report, and the time that composing it takes beside a whole plan.

python benchmarks/report.py NOTES.jsonl [--guideline aha]

Only the notes in scope `ich` count. Everything runs on one thread.
"""

import argparse
import io
import statistics
from functools import partial
from pathlib import Path

from rich.console import Console
from timing import median_ms

import hsystem
from hsystem.core.jsonl import note_texts
from hsystem.findings.state import Findings
from hsystem.formats.brief import Brief
from hsystem.formats.citing import BriefWording
from hsystem.formats.orders import OrderSheet
from hsystem.formats.report import Report
from hsystem.reasoning.reasoner import reason

COLUMNS, REPEATS = 100, 3


def measure(advisor: hsystem.Advisor, text: str, result: hsystem.Result) -> dict[str, float]:
    graph, console = advisor.graph, Console(file=io.StringIO(), width=COLUMNS)
    words = BriefWording(graph, result.language)
    reasoning = partial(reason, Findings(result.findings, {}), graph, result.language, advisor.vectors)
    return {
        "lines": len(console.render_lines(Report(result, graph))),
        "decisions": len(Brief(result, words).decisions),
        "whole plan, ms": median_ms(partial(advisor.plan, text), REPEATS),
        "of which reasoning, ms": median_ms(reasoning, REPEATS),
        "composing the brief, ms": median_ms(lambda: Brief(result, words).cautions(), REPEATS),
        "composing the orders, ms": median_ms(lambda: OrderSheet(result, graph).text(), REPEATS),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notes", type=Path)
    parser.add_argument("--guideline", default="aha")
    options = parser.parse_args()
    advisor = hsystem.Advisor(options.guideline, threads=1)
    planned = [(text, advisor.plan(text)) for text in note_texts(options.notes)]
    rows = [measure(advisor, text, result) for text, result in planned if result.scope == "ich"]
    print(f"{len(rows)} notes in scope")
    for name in rows[0]:
        figures = [row[name] for row in rows]
        print(f"{name}: median {statistics.median(figures):.1f}, most {max(figures):.1f}")


if __name__ == "__main__":
    main()
