"""A fitted model: a scaler and coefficients, kept as JSON. Using one needs no library but numpy."""

from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel, Field, ValidationError, model_validator

from hsystem.core.errors import ModelError
from hsystem.risk.evaluation.estimates import Floats
from hsystem.risk.icp.features import INPUTS
from hsystem.risk.icp.timeline import STEPS

MODEL_FILE = "model.json"


class ScaledTerm(BaseModel, frozen=True, allow_inf_nan=False):
    feature: str
    mean: float
    sd: float = Field(gt=0)
    coefficient: float  # Log odds for each standard deviation.


class Model(BaseModel, frozen=True, allow_inf_nan=False):
    format_version: Literal[1]
    kind: Literal["icp"]
    simulated: bool
    patients: int
    deaths: int
    step_minutes: int  # Samples are reduced to medians of this many minutes.
    threshold: float = Field(gt=0, le=1)
    c: float  # The inverse strength of the L2 penalty.
    intercept: float
    terms: list[ScaledTerm] = Field(min_length=1)

    @model_validator(mode="after")
    def _usable(self) -> Self:
        if self.step_minutes not in STEPS or not {term.feature for term in self.terms} <= set(INPUTS):
            raise ValueError("unknown step or feature")
        return self

    @classmethod
    def load(cls, folder: Path | str) -> Self:
        path = Path(folder) if Path(folder).is_file() else Path(folder) / MODEL_FILE
        if not path.is_file():
            raise ModelError(f"{folder} has no {MODEL_FILE}: give a folder that `hsystem icp train` wrote")
        try:
            return cls.model_validate_json(path.read_bytes())
        except ValidationError:
            raise ModelError(f"{path} is damaged, or is not an ICP model of format 1: train it again") from None

    def risks(self, inputs: Floats) -> Floats:
        """The last axis is `INPUTS`. NaN stays NaN."""
        odds = np.full(inputs.shape[:-1], self.intercept)
        for term in self.terms:
            odds += term.coefficient * (inputs[..., INPUTS.index(term.feature)] - term.mean) / term.sd
        return np.asarray(1 / (1 + np.exp(-np.clip(odds, -30, 30))))
