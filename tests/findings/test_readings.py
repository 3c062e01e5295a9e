"""How real notes are written, in our own words: one note and its findings to a line of `data/readings.txt`."""

import json
from pathlib import Path

import pytest

LINES = (Path(__file__).parents[1] / "data/readings.txt").read_text("utf-8").splitlines()


@pytest.mark.parametrize("line", [line for line in LINES if line and not line.startswith("#")])
def test_reading(line, advisor):
    text, expectations = line.split(" => ")
    findings = advisor.plan(text.replace("⏎", "\n")).findings
    for expectation in expectations.split():
        key, wanted = expectation.split("=")
        finding = findings.get(key.rstrip("!"))
        certain = finding.value if finding and finding.certain else None
        if key.endswith("!"):
            assert certain != json.loads(wanted), key
        elif wanted == "~":
            assert finding and not finding.certain, key
        elif wanted == "?":
            assert certain is None, key
        else:
            value = json.loads(wanted)
            assert certain == (pytest.approx(value, abs=0.01) if isinstance(value, float) else value), key
