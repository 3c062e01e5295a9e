"""The files of a risk model's folder, and the card that describes them."""

from typing import Literal, TypeVar

from pydantic import BaseModel

from hsystem.risk.evaluation.estimates import Floats

CARD, NETWORK, ARRAYS = "model.json", "classifier.onnx", "arrays.safetensors"

Kind = Literal["number", "flag", "category"]
Number = TypeVar("Number", float, Floats)

UNSEEN = -1  # The code of a category that training never saw.


class CohortColumn(BaseModel, frozen=True):
    name: str
    kind: Kind
    finding: str | None = None  # The key that a note gives it by. Its values are then in that finding's unit.
    levels: tuple[str, ...] = ()  # A category's values are positions in this.
    unit: str | None = None  # Of a finding's column as the cohort wrote it. Empty: the finding's own.
    measured_as: str | None = None  # The concept whose unit that is, as `bun` for urea.
    unit_symbol: str = ""
    factor: float = 1  # With `offset`, from that unit to the finding's.
    offset: float = 0

    @property
    def label(self) -> str:
        return f"{self.name} ({self.unit_symbol})" if self.unit_symbol else self.name

    def as_written(self, value: Number) -> Number:
        return (value - self.offset) / self.factor

    def code(self, level: str) -> int:
        return self.levels.index(level) if level in self.levels else UNSEEN


class Input(CohortColumn, frozen=True):
    low: float  # The training range.
    high: float
    median: float | None = None
    importance: float = 0  # Its share of the mean absolute SHAP value.
    undecided: bool = False  # A treatment, for which a plan gives both cases.


class PredictedOutcome(BaseModel, frozen=True):
    column: str
    event: str
    other: str

    @property
    def text(self) -> str:
        if self.event[0] in "<>=":
            return f"{self.column} {self.event}"
        return self.column if self.event == "yes" else f"{self.column} = {self.event}"


class Recalibration(BaseModel, frozen=True):
    """Risk is the logistic of intercept + slope * margin."""

    smoothing: float | None  # Keeps a probability from 0 and 1 on its way to a margin. None: it is a margin already.
    intercept: float
    slope: float


class Term(BaseModel, frozen=True):
    """A number x, held between `floor` and `ceiling`, and as ln(x + shift) if it has a shift; or 1 for a level.

    Numbers are in the unit of the cohort's column.
    """

    input: str
    level: str | None = None
    reference: str | None = None  # The level that counts as 0.
    floor: float | None = None
    ceiling: float | None = None
    shift: float | None = None
    coefficient: float
    se: float | None = None  # Only of a fit that is neither penalised nor recalibrated.


class Equation(BaseModel, frozen=True):
    """The log odds of a patient whose inputs are all known, with recalibration included."""

    intercept: float
    intercept_se: float | None = None
    terms: tuple[Term, ...]


class Failure(BaseModel, frozen=True):
    """A result that cannot be right."""

    kind: Literal["leak", "below_chance", "miscalibrated"]
    text: str  # With its likely cause.


class RiskCard(BaseModel, frozen=True):
    format_version: Literal[1, 2] = 2  # Version 1 has no units, and no fences or logarithms in its encoder.
    kind: Literal["tabular"] = "tabular"
    hsystem: str
    outcome: PredictedOutcome
    recipe: str
    learner: str
    simulated: bool
    applies_to: tuple[str, ...]  # Scopes or findings, of which a note must have one. Empty: any note.
    inputs: tuple[Input, ...]
    recalibration: Recalibration
    threshold: float
    cohort_sha256: str
    weights_sha256: str  # Of the other two files.
    equation: Equation | None = None  # Of a linear model.
    recalibrated_from: str | None = None  # That model's digest.
    kept: tuple[str, ...] = ()  # Inputs that the user vouched for, with --keep.
    failures: tuple[Failure, ...] = ()  # Of its training. A model that has any declines every patient.
    beats_chance: bool = True  # False if its AUC's interval held 0.5. A plan then gives no estimate.
