"""`risk simulate`: patients drawn from a paper's baseline table, to try the workbench on."""

from math import inf, log
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from hsystem.core.errors import InputError
from hsystem.kg.concepts import Concept
from hsystem.kg.graph import KnowledgeGraph
from hsystem.risk.tabular.recipes import PAPERS, recipe_named
from hsystem.risk.tabular.vocabulary import SIMULATED, Distribution

MOST_ROWS = 1_000_000

_QUARTILE = 0.6745  # Of a normal distribution, in SDs.


def simulate(
    recipe: str = "gi-bleeding-after-ich",
    rows: int | None = None,
    *,
    external: bool = False,
    seed: int = 0,
    graph: KnowledgeGraph | None = None,
) -> pd.DataFrame:
    """At the paper's size unless `rows` is given. Its tables give no correlations, so columns are drawn apart."""
    study = recipe_named(recipe).study
    if study.development is None:
        raise InputError(f"choose a paper to simulate: {', '.join(PAPERS)}")
    if (baseline := study.external if external else study.development) is None:
        raise InputError("that paper has no external cohort: draw a second cohort with another seed")
    count = sum(baseline.rows) if rows is None else rows
    if not 1 <= count <= MOST_ROWS or seed < 0:
        raise InputError(f"rows must be from 1 to {MOST_ROWS:,}, and the seed at least 0")
    random, concepts = np.random.default_rng([seed, external]), (graph or KnowledgeGraph()).terminology.concepts
    events = random.permutation(count) < round(count * baseline.rows[1] / sum(baseline.rows))
    columns: dict[str, Any] = {"id": [f"sim-{seed}{'x' * external}-{number + 1}" for number in range(count)]}
    for name, first in study.development.columns.items():
        shape = first.model_copy(update=baseline.columns.get(name, first).model_dump(exclude_unset=True))
        without, with_event = (_draw(shape, side, count, concepts.get(name), random) for side in (0, 1))
        columns[name] = np.where(events, with_event, without)
    return pd.DataFrame({**columns, study.outcome: events.astype(int), SIMULATED: 1})


def _draw(shape: Distribution, side: int, count: int, concept: Concept | None, random: Generator) -> Any:
    if shape.percent is not None:
        percent = np.asarray(shape.percent[side])
        if shape.levels is None:
            return (100 * random.random(count) < percent).astype(int)
        return random.choice(shape.levels, count, p=percent / percent.sum())
    least = shape.least or (concept.least if concept else 0)
    most = shape.most or (concept.most if concept else inf)
    values = _numbers(shape, side, count, least / shape.factor, most / shape.factor, random) * shape.factor
    rounded = values.round(shape.digits).clip(least, most)
    return rounded if shape.digits else np.ceil(rounded).astype(int)


def _numbers(shape: Distribution, side: int, count: int, least: float, most: float, random: Generator) -> Any:
    if shape.mean:  # A beta distribution has the stated mean and SD, and stays within the possible range.
        mean, sd = shape.mean[side]
        least, most = max(least, mean - 6 * sd), min(most, mean + 8 * sd)
        centre, variance = (mean - least) / (most - least), (sd / (most - least)) ** 2
        size = centre * (1 - centre) / variance - 1
        return least + (most - least) * random.beta(centre * size, (1 - centre) * size, count)
    median, low, high = (shape.median or [])[side]
    normal = random.standard_normal(count) / _QUARTILE
    if shape.reaches_zero:
        return median + normal * np.where(normal < 0, median - low, high - median)
    return median * np.exp(normal * log(high / low) / 2)
