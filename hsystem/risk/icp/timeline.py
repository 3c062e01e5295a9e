"""What a record gives at each time point that it reaches: the model's inputs, or the reason for none."""

from typing import Literal, NamedTuple

import numpy as np
from pydantic import BaseModel

from hsystem.risk.evaluation.estimates import Floats
from hsystem.risk.icp.features import BEGIN, END, HOURS, features
from hsystem.risk.icp.record import RANGES, Record, Signal

STEPS = (1, 2, 3, 4, 5, 6, 10, 12, 15, 20, 30, 60)  # Each divides an hour, so no median straddles a time point.
YOUNGEST = 16  # As in the paper's cohorts.

_LEAST_MINUTES = 60  # A window that holds less counts as empty.
_COARSEST = 2  # Times the model's step. The change between samples grows with the time between them.


class Refusal(BaseModel, frozen=True):
    reason: Literal["no_pairs", "too_short", "empty_window", "coarse_sampling", "no_age", "child", "unlike_cohort"]
    text: str


class TimePointInputs(NamedTuple):
    hours: int
    inputs: Floats | None  # In the order of `INPUTS`. The age is NaN if unknown.
    refusal: Refusal | None  # With inputs, they are sound, but no model may score them.


def timeline(record: Record, step: int | None) -> list[TimePointInputs] | Refusal:
    """`step` is the model's minutes between samples, or None for features alone, at the export's own."""
    paired = record.paired(step or 1)
    if not len(paired["cpp"].minutes):
        return Refusal(reason="no_pairs", text="no minute has both an ICP and a MAP in range, in mmHg")
    if record.length < BEGIN:
        text = f"the record covers {np.clip(record.length / 60, 0, 23.9):.1f} hours, and the first time point is at 24"
        return Refusal(reason="too_short", text=text)
    rows = np.column_stack([features(paired), np.full(len(HOURS), np.nan if record.age is None else record.age // 10)])
    usable = paired["cpp"].within(*RANGES["cpp"])
    first_day = _Window.of(usable, 0, BEGIN)
    moments = []
    for hours, row in zip(HOURS, rows, strict=True):
        if 60 * hours <= record.length:
            windows = first_day, _Window.of(usable, 60 * hours - END, 60 * hours)
            if empty := _empty(windows, row):
                moments.append(TimePointInputs(hours, None, empty))
            else:
                moments.append(
                    TimePointInputs(hours, row, _coarse(windows, step) or _wrong_age(record.age) if step else None)
                )
    return moments


class _Window(NamedTuple):
    name: str
    samples: int
    interval: float

    @classmethod
    def of(cls, signal: Signal, start: int, stop: int) -> "_Window":
        inside = signal.between(start, stop)
        return cls(f"hours {start // 60} to {stop // 60}", len(inside.minutes), inside.interval)


def _empty(windows: tuple[_Window, ...], row: Floats) -> Refusal | None:
    for window in windows:
        if window.samples * window.interval < _LEAST_MINUTES:
            held = "too little" if window.samples else "no"
            return Refusal(reason="empty_window", text=f"{window.name} hold {held} paired ICP and MAP in range")
    if np.isnan(row[:-1]).any():
        return Refusal(reason="empty_window", text="too few 4-hour windows hold two samples")
    return None


def _coarse(windows: tuple[_Window, ...], step: int) -> Refusal | None:
    for window in windows:
        if window.interval > _COARSEST * step:
            text = f"samples in {window.name} are {window.interval:g} minutes apart, and the model's were {step}"
            return Refusal(reason="coarse_sampling", text=text)
    return None


def _wrong_age(age: float | None) -> Refusal | None:
    if age is None:
        return Refusal(reason="no_age", text="the age is not given")
    return Refusal(reason="child", text=f"the model is for ages {YOUNGEST} and over") if age < YOUNGEST else None
