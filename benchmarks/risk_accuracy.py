"""Held-out accuracy of the workbench: python benchmarks/risk_accuracy.py COHORTS [--seeds N] [--only NAME]."""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from hsystem.kg.graph import KnowledgeGraph
from hsystem.risk import tabular
from hsystem.risk.evaluation.calibration import calibration
from hsystem.risk.evaluation.discrimination import auc
from hsystem.risk.evaluation.estimates import Estimate
from hsystem.risk.evaluation.performance import Performance, performance

REAL = {"impact": "mort", "gusto": "day30"}


def real(path: Path, outcome: str, seeds: int, graph: KnowledgeGraph) -> None:
    """The default recipe against unpenalised logistic regression on every column, on the same rows."""
    table = pd.read_csv(path, keep_default_na=False, na_values="")  # "None" is a level of impact's pupils.
    coded = pd.get_dummies(table.drop(columns=outcome), drop_first=True, dtype=float)
    figures = []
    for seed in range(seeds):
        training = tabular.train(table, outcome, seed=seed, graph=graph)
        held, test = table.index.isin(training.test_rows), training.metrics.test
        scaled = ((coded - coded[~held].mean()) / coded[~held].std()).fillna(0)
        plain = LogisticRegression(C=np.inf, max_iter=1000).fit(scaled[~held], table[outcome][~held])
        pair = table[outcome][held], plain.predict_proba(scaled[held])[:, 1]
        figures.append(
            (test.auc, auc(*pair).estimate, test.calibration.slope.estimate, calibration(*pair).slope.estimate)
        )
        print(path.stem, f"seed {seed}", training.metrics.learner, line(figures[-1]), flush=True)
    print(path.stem, "mean", line(np.mean(figures, axis=0)))


def line(figures) -> str:
    return "AUC {:.4f} (logistic {:.4f}), calibration slope {:.3f} (logistic {:.3f})".format(*figures)


def noise(selector: str, learner: str, seeds: range, graph: KnowledgeGraph) -> None:
    """200 patients, 300 noise columns and 10% deaths, with selection and SMOTE-Tomek. A test set has only 4 deaths."""
    recipe = tabular.RECIPES["gi-bleeding-after-ich"]
    steps = {**tabular.RECIPES["upper-gi-mortality"].selectors, **recipe.selectors}[selector]
    recipe = replace(
        recipe, selectors={selector: steps}, learners={learner: recipe.learners[learner]}, favourite=learner
    )
    areas = []
    for seed in seeds:
        random = np.random.default_rng(seed)
        table = pd.DataFrame(random.normal(size=(200, 300))).add_prefix("x").assign(died=random.permutation(200) < 20)
        metrics = tabular.train(table, "died", recipe=recipe, seed=seed, graph=graph).metrics
        areas.append((metrics.test.auc, metrics.leaderboard[0].auc))
    for name, values in zip(("held-out", "cross-validated"), np.transpose(areas), strict=True):
        mean, se = values.mean(), values.std(ddof=1) / len(seeds) ** 0.5
        print(f"noise, {selector} and {learner}, {len(seeds)} cohorts: mean {name} AUC {mean:.4f}, SE {se:.4f}")


def small(recipe: str, rows: int, columns: int, effect: float, seeds: range, graph: KnowledgeGraph) -> None:
    """The bootstrap's figures against 20,000 new patients. Four of the columns have this log odds ratio."""

    def patients(count: int, seed: int) -> pd.DataFrame:
        random = np.random.default_rng(seed)
        values = random.normal(size=(count, columns))
        died = random.random(count) < expit(effect * values[:, :4].sum(axis=1) - 1)
        return pd.DataFrame(values).add_prefix("x").assign(died=died)

    def figures(seen: Performance) -> dict[str, Estimate | None]:
        rates = {name: getattr(seen.at_threshold, name) for name in ("sensitivity", "specificity")}
        return {"AUC": seen.c_index, "intercept": seen.calibration.intercept, "slope": seen.calibration.slope, **rates}

    new, areas, held = patients(20_000, 10**6), [], []
    for seed in seeds:
        training = tabular.train(patients(rows, seed), "died", recipe=recipe, bootstrap=20, seed=seed, graph=graph)
        model, metrics = training.model, training.metrics
        true = performance(new["died"], model.risks(new[metrics.inputs].to_numpy()), model.card.threshold)
        areas.append((metrics.bootstrap.apparent_auc, metrics.test.auc, true.auc))
        pairs = zip(figures(metrics.test).items(), figures(true).values(), strict=True)
        held.append({name: ours.low <= real.estimate <= ours.high for (name, ours), real in pairs if ours and real})
    print(f"bootstrap, {recipe}, {len(seeds)} cohorts of {rows} patients and {columns} columns, effect {effect}")
    print("  mean AUC: apparent {:.3f}, corrected {:.3f}, on new patients {:.3f}".format(*np.mean(areas, axis=0)))
    shares = ", ".join(f"{name} {share:.0%}" for name, share in pd.DataFrame(held, dtype=float).mean().items())
    print(f"  intervals that hold the new patients' figure: {shares}", flush=True)


def shap_error(graph: KnowledgeGraph) -> None:
    """The quick SHAP values of the ICH recipe's model against the shap library's exact ones, over 200 patients."""
    import shap

    training = tabular.train(tabular.simulate(graph=graph), "gi_bleed_7d", recipe="gi-bleeding-after-ich", graph=graph)
    model, rows = training.model, training.test.sample.values[:20]
    patients = training.development.learning.only(training.metrics.inputs).values[:200]
    exact = shap.explainers.Exact(model.risks, shap.maskers.Independent(patients, 200))(rows, silent=True).values
    size, error = (100 * np.abs(values).mean() for values in (exact, exact - model.explain(rows)))
    print(f"shap: mean size {size:.1f} points, mean error {error:.1f} points")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cohorts", type=Path)
    parser.add_argument("--seeds", type=int, default=5, help="Simulations take 20 and 8 times as many.")
    parser.add_argument("--only", choices=[*REAL, "noise", "bootstrap", "shap"])
    options, graph = parser.parse_args(), KnowledgeGraph()
    for name, outcome in REAL.items():
        if options.only in (None, name):
            real(options.cohorts / name / f"{name}.csv", outcome, options.seeds, graph)
    if options.only in (None, "noise"):
        noise("univariate", "logistic", range(20 * options.seeds), graph)
        noise("boruta", "extra_trees", range(8 * options.seeds), graph)
    if options.only in (None, "bootstrap"):
        small("default", 200, 20, 0.6, range(20 * options.seeds), graph)
        small("default", 200, 20, 0, range(8 * options.seeds), graph)
        small("logistic", 100, 5, 0.9, range(20 * options.seeds), graph)
    if options.only in (None, "shap"):
        shap_error(graph)
