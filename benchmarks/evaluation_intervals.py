"""How often the 95% intervals of `hsystem evaluate` hold the truth: python benchmarks/evaluation_intervals.py."""

import numpy as np

from hsystem.reasoning.assessment.decisions import RecordedDecision
from hsystem.reasoning.assessment.metrics import metrics
from hsystem.reasoning.assessment.plan_score import POINTS, plan_score
from hsystem.risk.evaluation.estimates import Estimate

AUDITS = 500


def audit(cases: int, seed: int) -> dict[str, Estimate]:
    """Simulated cases of four decisions each. Some cases are harder than others, and about 91% of decisions agree."""
    random, decisions = np.random.default_rng(seed), []
    for case in range(cases):
        noise = random.lognormal(1.1, 0.5)
        for group in POINTS:
            done = bool(random.random() < 0.4)
            margin = round(random.normal(4 if done else -5, noise))
            decisions.append(RecordedDecision(str(case), group, group, done, margin >= 0, margin))
    overall = metrics(decisions)
    figures = {name: getattr(overall, name) for name in ("accuracy", "sensitivity", "specificity", "auc", "kappa")}
    return figures | {"plan score": plan_score(decisions).total}


if __name__ == "__main__":
    truth = audit(10_000, 10**6)
    for size in (12, 30, 100):
        audits = [audit(size, seed) for seed in range(AUDITS)]
        for name, true in truth.items():
            held = [one[name].low <= true.estimate <= one[name].high for one in audits if not np.isnan(one[name].low)]
            print(f"{size} cases, {name}: {np.mean(held):.0%} of {len(held)} intervals")
