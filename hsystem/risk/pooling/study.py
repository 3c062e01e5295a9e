"""One validation as reported, and what can be recovered of the figures that it left out."""

from dataclasses import dataclass, field
from math import sqrt
from typing import Literal, NamedTuple

from scipy.special import logit

from hsystem.risk.evaluation.estimates import Z
from hsystem.risk.pooling.bivariate import TwoByTwo
from hsystem.risk.pooling.probast import Rating

Scale = Literal["logit", "raw"]
Source = Literal["se", "ci", "debray"]


class Effect(NamedTuple):
    value: float
    se: float
    source: Source


@dataclass(frozen=True, slots=True)
class ValidationStudy:
    name: str
    c_index: float | None = None
    se: float | None = None
    low: float | None = None  # Of the 95% interval.
    high: float | None = None
    events: int | None = None
    non_events: int | None = None
    counts: TwoByTwo | None = None
    rebuilt: bool = False  # The counts come from rates.
    group: str | None = None
    probast: dict[str, Rating] = field(default_factory=dict)
    simulated: bool = False
    notes: tuple[str, ...] = ()

    def effect(self, scale: Scale) -> Effect | None:
        """The c-index, with the reported standard error, or else one from the interval, or else Debray's."""
        c, low, high = self.c_index, self.low, self.high
        if c is None:
            return None
        if c in (0, 1):  # Its logit is infinite and its variance 0, so one pair is taken as tied.
            if not (self.events and self.non_events):
                return None
            c = abs(c - 0.5 / (self.events * self.non_events))
        value, slope = (float(logit(c)), 1 / (c * (1 - c))) if scale == "logit" else (c, 1)
        if self.se and c == self.c_index:
            return Effect(value, self.se * slope, "se")
        if low is not None and high is not None and low < high and c == self.c_index:
            if low > 0 and high < 1:
                return Effect(value, float(logit(high) - logit(low)) / 2 / Z * c * (1 - c) * slope, "ci")
            if half := max(c - low, high - c):  # An interval cut off at 1 shows its width on the other side only.
                return Effect(value, half / Z * slope, "ci")
        if self.events and self.non_events:
            return Effect(value, debray_se(c, self.events, self.non_events) * slope, "debray")
        return None


def debray_se(c: float, events: int, non_events: int) -> float:
    """The approximation that Debray and others recommend, which is Newcombe's method 4."""
    k = (events + non_events) / 2 - 1
    return sqrt(c * (1 - c) * (1 + k * (1 - c) / (2 - c) + k * c / (1 + c)) / (events * non_events))


def rebuild(
    sensitivity: float | None,
    specificity: float | None,
    precision: float | None,
    events: int | None,
    non_events: int | None,
    total: int | None,
) -> TwoByTwo | None:
    """The 2x2 table from any set of reported figures that fixes it."""
    if sensitivity is None:
        return None
    # False positives for each true positive, and from that the non-events for each event.
    false = (1 - precision) / precision if precision else None
    ratio = sensitivity * false / (1 - specificity) if false and specificity is not None and specificity < 1 else None
    if events is None and total and ratio:
        events = round(total / (1 + ratio))
        non_events = total - events
    if events and non_events is None and ratio:
        non_events = round(events * ratio)
    if not (events and non_events):
        return None
    tp = round(sensitivity * events)
    if specificity is not None:
        fp = round((1 - specificity) * non_events)
    elif false is not None:
        fp = round(tp * false)
    else:
        return None
    return None if fp > non_events else TwoByTwo(tp, events - tp, fp, non_events - fp)
