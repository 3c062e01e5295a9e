"""`risk train`: from a cohort to a validated model. Any test rows are set aside first and used once, at the end."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hsystem.core.errors import InputError
from hsystem.core.tables import find_column, shown
from hsystem.kg.graph import KnowledgeGraph
from hsystem.risk.evaluation.decisions import youden
from hsystem.risk.evaluation.discrimination import auc
from hsystem.risk.evaluation.folders import ResultFolder
from hsystem.risk.model.risk_model import RiskModel
from hsystem.risk.tabular import bootstrap as resampling
from hsystem.risk.tabular import comparison
from hsystem.risk.tabular.assembly import as_inputs, assemble
from hsystem.risk.tabular.assessment import SIMULATED_WARNING, Comparators, ModelAssessment, assess, participant_flow
from hsystem.risk.tabular.bedside import rivals
from hsystem.risk.tabular.cells import accepted
from hsystem.risk.tabular.cohort import EMPTY, Roles, TrainingCohort, read_cohort
from hsystem.risk.tabular.folds import USABLE, quietly
from hsystem.risk.tabular.headers import Headers
from hsystem.risk.tabular.inputs import read_inputs
from hsystem.risk.tabular.leaderboard import leaderboard, size
from hsystem.risk.tabular.outcomes import with_outcome
from hsystem.risk.tabular.plausibility import miscalibrated, too_good, wild_columns
from hsystem.risk.tabular.recipes import DEFAULT, Recipe, recipe_named
from hsystem.risk.tabular.records import SampleSize, TrainingMetrics
from hsystem.risk.tabular.reports import training_files
from hsystem.risk.tabular.selection import usable
from hsystem.risk.tabular.selection_report import Development, some
from hsystem.risk.tabular.source import Source, columns_named, open_table, with_findings
from hsystem.risk.tabular.subgroups import read_groups
from hsystem.risk.tabular.validation import NEW_COHORT, Validation, fingerprint, validate

_ENOUGH_EVENTS_PER_VARIABLE = 10


@dataclass(frozen=True, slots=True)
class Training(ResultFolder):
    model: RiskModel
    metrics: TrainingMetrics
    test_rows: "pd.Index[Any]"  # Row numbers of a file, or labels of a DataFrame. Empty with the bootstrap.
    test: ModelAssessment
    external: ModelAssessment | None
    development: Development

    def files(self) -> dict[str, str | bytes]:
        report = training_files(self.model, self.metrics, self.development, self.test, self.external)
        return {**self.model.files, **report}


def train(
    cohort: Source,
    outcome: str,
    *,
    recipe: str | Recipe = DEFAULT,
    roles: Roles | None = None,
    external: Source | None = None,
    compare: Sequence[str] = (),
    subgroups: Sequence[str] = (),
    learner: str | None = None,
    threshold: float | None = None,
    bootstrap: int | None = None,
    seed: int = 0,
    jobs: int = 1,
    encoding: str | None = None,
    graph: KnowledgeGraph | None = None,
    progress: resampling.Progress = iter,
) -> Training:
    """`compare` adds scores or columns to test against. `threshold` is Youden's on the training rows unless given.

    `bootstrap` is the number of rounds, or 0 to hold rows out. By default a small cohort is bootstrapped, unless the
    recipe is a paper's or your own, which keeps its split. `progress` wraps the rounds, as tqdm does.
    """
    method, roles = recipe_named(recipe) if isinstance(recipe, str) else recipe, roles or Roles()
    _check_options(method, learner, threshold, bootstrap, seed, jobs)
    rounds = bootstrap if isinstance(recipe, str) and method.is_general else bootstrap or 0
    method = method.without_selection() if roles.exact else method
    headers = Headers(graph or KnowledgeGraph(), roles.columns)
    read = read_cohort(open_table(cohort, [outcome], encoding), outcome, roles, compare, method, headers, seed, rounds)
    elsewhere = None if external is None else _external(open_table(external, [outcome], encoding), read, headers)
    scores, uncompared = rivals(read.frame, compare, method.study.scores, headers)
    setting = Comparators(scores, read_groups(read.frame, subgroups, headers))
    learning = read.sample.rows(read.split[0])

    # The general recipes are done before a second process would have started.
    contest = comparison.compare(learning, method, seed, 1 if method.is_general else jobs)
    entry, why = comparison.choose(contest.entries, learning, method, learner)
    whole = contest.whole[entry.selector]
    inputs = read.sample.only(whole.names)
    model = assemble(
        entry,
        whole,
        learning.only(whole.names),
        method,
        seed,
        outcome=read.outcomes.outcome,
        applies_to=read.applies_to,
        simulated=read.simulated,
        threshold=threshold or youden(learning.events, entry.risks),
        cohort_sha256=fingerprint(inputs),
        kept=sorted(columns_named(read.outcomes.frame, roles.keep) & {*whole.names}),
    )

    resampled, where = None, "the cohort" if read.rounds else "the test rows"
    if read.rounds:
        named = entry.learner if entry.learner in (learner, method.favourite) else None
        apparent = model.risks(inputs.values)
        draws, resampled = resampling.bootstrap(learning, apparent, method, named, read.rounds, seed, jobs, progress)
        test = assess(model, inputs, setting, where, draws)
    else:
        test = assess(model, inputs.rows(read.split[1]), setting.rows(read.split[1]), where)
    other: Validation | None = None
    if elsewhere is not None:
        groups, columns = [name for name in subgroups if find_column(elsewhere, name)], _given(elsewhere, headers)
        other = validate(
            model,
            elsewhere,
            patient=roles.patient,
            columns=columns,
            compare=compare,
            subgroups=groups,
            graph=headers.graph,
        )
    share = len(read.split[1]) / len(inputs.events)
    area = max(entry.auc, (1 - share) * entry.auc + share * test.performance.auc)  # Few test rows may be lucky.
    failures = too_good(model, inputs, area) + miscalibrated(test, where)
    failures += miscalibrated(other.assessment, NEW_COHORT) if other else []
    # By cross-validation, since a small cohort's test rows are too few to tell.
    beats_chance = auc(learning.events, entry.risks, learning.patients).low > 0.5
    model = model.with_card(failures=tuple(failures), beats_chance=beats_chance)
    simulated, sizes = other.metrics.simulated if other else read.simulated, size(learning, whole)
    cautions = [*read.warnings, *uncompared, *_cautions(model, read, sizes, method, roles, whole.trail[USABLE])]
    metrics = TrainingMetrics(
        kind="training",
        model=model.digest,
        outcome=model.card.outcome.text,
        simulated=simulated,
        test=test.performance,
        scores=test.scores,
        declined=test.declined,
        subgroups=test.subgroups,
        flow=participant_flow(inputs, read.outcomes.unknown),
        failures=[failure.text for failure in failures],
        warnings=[SIMULATED_WARNING] * simulated
        + cautions
        + test.warnings
        + (other.assessment.warnings if other else []),
        external=other.metrics.test if other else None,
        external_scores=other.metrics.scores if other else {},
        external_subgroups=other.metrics.subgroups if other else [],
        bootstrap=resampled,
        equation=model.card.equation,
        recipe=method.name,
        seed=seed,
        learner=entry.learner,
        selector=entry.selector,
        why=why,
        inputs=whole.names,
        left_out=read.left_out,
        training=sizes,
        selection=whole.trail,
        leaderboard=leaderboard(contest.entries, entry, learning),
    )
    development = Development(method, read.sample, learning, contest)
    rows = read.frame.index[read.split[1]]
    return Training(model, metrics, rows, test, other.assessment if other else None, development)


def _given(frame: pd.DataFrame, headers: Headers) -> dict[str, str]:
    """What the user said of the columns that this table has too."""
    return {meant: name for meant, name in headers.given.items() if find_column(frame, name)}


def _external(frame: pd.DataFrame, read: TrainingCohort, headers: Headers) -> pd.DataFrame:
    """Its faults are found before the work."""
    inputs, outcome = as_inputs(read.sample), read.outcomes.outcome
    headers = Headers(headers.graph, _given(frame, headers))
    rows = with_outcome(with_findings(frame, headers, inputs), outcome.column, None, outcome).frame
    accepted(read_inputs(rows, inputs, headers))
    return frame


def _cautions(
    model: RiskModel, read: TrainingCohort, sizes: SampleSize, recipe: Recipe, roles: Roles, varied: Sequence[str]
) -> Iterator[str]:
    if sizes.events_per_candidate < _ENOUGH_EVENTS_PER_VARIABLE:
        yield (
            f"Training has {sizes.events_per_candidate:.1f} events for each candidate parameter;"
            f" under {_ENOUGH_EVENTS_PER_VARIABLE}, another sample may give a quite different model."
        )
    with quietly():
        sound = np.array(read.sample.names)[usable(read.sample.rows(read.split[0]), recipe.most_missing)].tolist()
    barred = {name for name, why in read.left_out.items() if why != EMPTY}
    asked = columns_named(read.outcomes.frame, roles.predictors) - barred
    if weak := sorted(map(shown, asked - {*sound})):
        yield f"Asked for, but nearly constant or over {recipe.most_missing:.0%} missing: {some(weak)}."
    if unused := sorted(map(shown, asked - {*varied})):
        yield f"These could not be inputs: {some(unused)}."
    inputs = read.sample.only([one.name for one in model.card.inputs])
    if wild := wild_columns(inputs):
        fate = "This recipe takes them as they are" if recipe.plain else "The model holds them at a fence"
        yield f"Check the extreme values in {some(wild)}. {fate}."
    if recipe.is_general and not model.card.equation:
        yield f"Trees have no equation to print: --learner {recipe.favourite} gives a model that has."
    if recipe.learners[model.card.learner].keeps_rows:
        yield "This kind of model holds its training rows: guard its folder as you guard the cohort."
    if unread := [shown(one.name) for one in model.card.inputs if one.finding is None]:
        yield f"A plan cannot read these from a note, and will impute them: {some(unread)}."


def _check_options(
    recipe: Recipe, learner: str | None, threshold: float | None, rounds: int | None, seed: int, jobs: int
) -> None:
    learners = [name for name in recipe.learners if name != "dummy"]
    if learner not in (None, *learners):
        raise InputError(f"the learners of the recipe {recipe.name} are: {', '.join(learners)}")
    if threshold is not None and not 0 < threshold < 1:
        raise InputError("the threshold is a risk between 0 and 1, such as 0.2")
    if rounds and not resampling.LEAST_ROUNDS <= rounds <= resampling.MOST_ROUNDS:
        limits = f"{resampling.LEAST_ROUNDS} to {resampling.MOST_ROUNDS:,}"
        raise InputError(f"the bootstrap takes {limits} rounds, or 0 to hold out test rows in its place")
    if not 0 <= seed < 2**30 or jobs < 1:
        raise InputError("the seed must be from 0 to 1,000,000,000, and jobs at least 1")
