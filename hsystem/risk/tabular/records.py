"""What `metrics.json` holds beyond the figures that every model shares."""

from typing import Any

from pydantic import BaseModel

from hsystem.risk.evaluation.decisions import AtThreshold
from hsystem.risk.evaluation.discrimination import Difference
from hsystem.risk.evaluation.estimates import Estimate
from hsystem.risk.evaluation.performance import Metrics, Performance
from hsystem.risk.model.card import Equation


class ScoreComparison(BaseModel, frozen=True):
    """On the rows that have the score."""

    label: str
    basis: str
    n: int
    auc: Estimate
    delong: Difference  # The model less the score.
    at_threshold: AtThreshold  # At the score's own best cut on these rows, which favours the score.


class LeaderboardRow(BaseModel, frozen=True):
    """A line of the leaderboard, from cross-validation on the training rows."""

    learner: str
    selector: str
    tuned: dict[str, Any]
    chosen: bool
    auc: float
    auc_sd: float
    p_against_best: float
    accuracy: float
    recall: float
    precision: float
    f1: float
    kappa: float
    mcc: float
    log_loss: float
    brier: float


class SampleSize(BaseModel, frozen=True):
    n: int
    events: int
    candidate_parameters: int
    parameters: int
    events_per_candidate: float  # Of the rarer outcome.
    events_per_variable: float


class Subgroup(BaseModel, frozen=True):
    column: str
    level: str
    n: int
    events: int
    observed: Estimate | None
    mean_risk: float
    auc: Estimate | None  # None with under 5 of either outcome.
    sensitivity: Estimate | None  # At the model's threshold.
    specificity: Estimate | None


class ParticipantFlow(BaseModel, frozen=True):
    """From the table's rows to those that were analysed."""

    rows: int
    without_outcome: int
    analysed: int
    patients: int
    events: int
    with_imputed_inputs: int


class Bootstrap(BaseModel, frozen=True):
    rounds: int
    apparent_auc: float  # Of the final model, on the rows that it was fitted to.
    out_of_bag_auc: float  # Of each round's model, on the patients that the round did not draw.
    weight: float  # Of the latter, by the .632+ rule.
    selected: dict[str, float]  # For each candidate, the share of rounds that kept it.


class ValidationMetrics(Metrics, frozen=True):
    scores: dict[str, ScoreComparison]
    declined: int  # Rows that are counted here, though a plan or `risk predict` would decline them.
    subgroups: list[Subgroup]
    flow: ParticipantFlow
    warnings: list[str]


class RecalibrationMetrics(ValidationMetrics, frozen=True):
    """`test` is of the new model, by cross-validation."""

    before: Performance
    intercept: float  # The new log odds are intercept + slope * the old.
    slope: float
    equation: Equation | None


class TrainingMetrics(ValidationMetrics, frozen=True):
    external: Performance | None
    external_scores: dict[str, ScoreComparison]
    external_subgroups: list[Subgroup]
    bootstrap: Bootstrap | None  # If there is one, `test` is of all rows, corrected by it.
    equation: Equation | None
    recipe: str
    seed: int
    learner: str
    selector: str
    why: str
    inputs: list[str]
    left_out: dict[str, str]
    training: SampleSize
    selection: dict[str, list[str]]  # What each step left.
    leaderboard: list[LeaderboardRow]
