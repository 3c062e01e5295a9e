"""One patient's result: time beyond the limits, and the features and risk at each time point."""

from math import isnan
from typing import Literal

from pydantic import BaseModel

from hsystem.risk.icp.burden import Burden, burdens
from hsystem.risk.icp.features import HOURS, INPUTS
from hsystem.risk.icp.model import Model
from hsystem.risk.icp.record import RANGES, Record
from hsystem.risk.icp.timeline import Refusal, TimePointInputs, timeline

CAUTION = "For adults with traumatic brain injury only. Not validated for care, and never advice to withdraw it."
SIMULATED = "The model or the data are simulated: these figures say nothing of real patients."

PAPER_STEP = 5  # The longest interval in the paper's cohorts, in minutes.
_FAR = 5  # Standard deviations.


class RiskPoint(BaseModel, frozen=True):
    hours: int
    risk: float | None = None  # Of death, from 0 to 1. None with a refusal, or with no model.
    above_threshold: bool | None = None
    refusal: Refusal | None = None
    features: dict[str, float] | None = None


class Course(BaseModel, frozen=True):
    schema_version: Literal[1] = 1
    patient: str | None
    age: float | None
    sources: dict[str, list[str]] | None
    time_zero: int  # In the export's minutes, or for dates in minutes since 1970.
    hours: float  # From time zero to the end of the ICP.
    interval_minutes: float | None  # The usual time between paired samples.
    step_minutes: int  # The features are of medians over this long.
    paired_minutes: int
    out_of_range: dict[str, int]
    burden: list[Burden]
    threshold: float | None
    points: list[RiskPoint]  # The time points that the record reaches.
    refusal: Refusal | None  # Why no time point has an answer.
    simulated: bool
    notes: list[str]
    caution: str = CAUTION

    @property
    def summary(self) -> str:
        every = f", usually {self.interval_minutes:g} min apart" if self.interval_minutes else ""
        dropped = ", ".join(f"{count:,} {name.upper()}" for name, count in self.out_of_range.items())
        read = "; ".join(f"{key.upper()}: {', '.join(names) or 'none'}" for key, names in (self.sources or {}).items())
        counted = f"{self.hours:.1f} hours, {self.paired_minutes:,} paired samples{every}. Out of range: {dropped}."
        return f"{counted} Columns for {read}." if read else counted


def predict(record: Record, model: Model | None = None) -> Course:
    """With no model, all but the risk."""
    found = timeline(record, model.step_minutes if model else None)
    points = [] if isinstance(found, Refusal) else [_point(moment, model) for moment in found]
    refused = points[0].refusal if points and all(point.refusal for point in points) else None
    cpp, simulated = record.paired()["cpp"], record.simulated or bool(model and model.simulated)
    unperfused = int((cpp.values <= RANGES["cpp"][0]).sum())
    notes = {
        SIMULATED: simulated,
        f"ICP reached MAP in {unperfused:,} samples. The features leave those CPPs out.": unperfused,
        f"Samples are over {PAPER_STEP} minutes apart, so the features are not comparable with the paper's.": (
            cpp.interval > PAPER_STEP
        ),
        f"The record runs on past the last time point, at {HOURS[-1]} hours.": record.length >= 60 * (HOURS[-1] + 8),
    }
    return Course(
        patient=record.patient,
        age=record.age,
        sources=record.sources,
        time_zero=record.origin,
        hours=max(record.length, 0) / 60,
        interval_minutes=cpp.interval if len(cpp.minutes) > 1 else None,
        step_minutes=model.step_minutes if model else 1,
        paired_minutes=len(cpp.minutes),
        out_of_range=record.out_of_range,
        burden=burdens(record),
        threshold=model.threshold if model else None,
        points=points,
        refusal=found if isinstance(found, Refusal) else refused,
        simulated=simulated,
        notes=[note for note, holds in notes.items() if holds],
    )


def _point(moment: TimePointInputs, model: Model | None) -> RiskPoint:
    if moment.inputs is None:
        return RiskPoint(hours=moment.hours, refusal=moment.refusal)
    features = {name: value for name, value in zip(INPUTS, moment.inputs.tolist(), strict=True) if not isnan(value)}
    if moment.refusal or not model:
        return RiskPoint(hours=moment.hours, refusal=moment.refusal, features=features)
    far = [term.feature for term in model.terms if abs(features[term.feature] - term.mean) > _FAR * term.sd]
    if far and not model.simulated:  # Every real patient is unlike a simulated cohort, whose model is only a trial.
        refusal = Refusal(reason="unlike_cohort", text=f"unlike the model's patients in {', '.join(far)}")
        return RiskPoint(hours=moment.hours, refusal=refusal, features=features)
    risk = float(model.risks(moment.inputs))
    return RiskPoint(hours=moment.hours, risk=risk, above_threshold=risk >= model.threshold, features=features)
