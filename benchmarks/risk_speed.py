"""Each recipe's time at its paper's size, and what its model adds to a warm plan: python benchmarks/risk_speed.py.

The default recipe's time includes its 200 bootstrap rounds. Give model folders to time only the plans.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

import hsystem
from hsystem.kg.traits import Trait
from hsystem.risk import tabular
from hsystem.risk.tabular.recipes import PAPERS


def train(recipe: str, paper: str, scratch: Path) -> Path:
    """The whole command, from its start to its report, on a simulated cohort."""
    cohort, path, folder = tabular.simulate(paper), scratch / f"{recipe}.csv", scratch / recipe
    cohort.to_csv(path, index=False)
    command = [Path(sys.executable).with_name("hsystem"), "risk", "train", path, "--outcome", cohort.columns[-2]]
    start, spent = time.perf_counter(), sum(os.times()[2:4])
    subprocess.run([*command, "--recipe", recipe, "-o", folder], check=True, capture_output=True)
    wall, cpu = time.perf_counter() - start, sum(os.times()[2:4]) - spent
    print(f"{recipe}: {len(cohort)} rows in {wall:.1f} s, with {cpu:.1f} s of CPU", flush=True)
    return folder


def added(folder: Path, plain: hsystem.Advisor) -> None:
    """With surgery undecided, and the least telling inputs left to be imputed."""
    advisor, random = hsystem.Advisor(risk_models=[folder]), np.random.default_rng(0)
    card = advisor.risk_models[0].card
    inputs = sorted(card.inputs, key=lambda one: -one.importance)
    given = {"ich": True} | dict.fromkeys(card.applies_to[:1], True)
    for one in inputs[: 1 + 3 * len(inputs) // 4]:
        if one.finding and not one.undecided:
            middle = one.low + (one.high - one.low) * random.uniform(0.3, 0.7)
            whole = Trait.WHOLE in advisor.graph.terminology.concepts[one.finding].traits or one.kind == "flag"
            given[one.finding] = one.levels[0] if one.levels else round(middle) if whole else middle
    note, gaps = "Man of 60. CT: left basal ganglia haemorrhage.", []
    risks = advisor.plan(note, findings=given).risks
    assert all(risk.probability for risk in risks), risks[0].declined
    for _ in range(40):
        gaps.append(seconds(advisor, note, given) - seconds(plain, note, given))
    cases = f"{card.learner}, {len(inputs)} inputs, {len(risks)} estimates"
    print(f"{folder.name} ({cases}) adds {1000 * median(gaps):.1f} ms to a warm plan, SHAP included")


def seconds(advisor: hsystem.Advisor, note: str, findings: dict) -> float:
    start = time.perf_counter()
    advisor.plan(note, findings=findings)
    return time.perf_counter() - start


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        runs = [("default", PAPERS[0]), *zip(PAPERS, PAPERS, strict=True)]
        for folder in [*map(Path, sys.argv[1:])] or [train(*run, Path(scratch)) for run in runs]:
            added(folder, hsystem.Advisor())
