"""How the risks did at each time point, among the patients still monitored then."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from hsystem.risk.evaluation.decisions import at_threshold
from hsystem.risk.evaluation.estimates import Flags, Floats, rarer
from hsystem.risk.evaluation.performance import Performance, performance
from hsystem.risk.icp.cohort import MonitoredCohort
from hsystem.risk.icp.features import HOURS
from hsystem.risk.icp.fitting import Settings

PAPER_THRESHOLDS = (0.25, 0.5, 0.75)


class Errors(BaseModel, frozen=True):
    threshold: float
    accuracy: float
    false_positives: int
    false_negatives: int
    fp_of_all: float  # The paper's "rates" are these shares of all patients.
    fn_of_all: float
    fp_of_survivors: float | None
    fn_of_deaths: float | None


class TimePoint(BaseModel, frozen=True):
    hours: int
    n: int
    deaths: int
    performance: Performance | None  # At a threshold of 50%. None with under two deaths or two survivors.
    errors: list[Errors]  # At each of `PAPER_THRESHOLDS`.
    own: Errors  # At the model's threshold. In cross-validation, each fold's model has its own.


class CohortFigures(BaseModel, frozen=True):
    patients: int
    deaths: int
    left_out: dict[str, int]
    time_points: list[TimePoint]


class IcpMetrics(BaseModel, frozen=True):
    format_version: Literal[1] = 1
    kind: Literal["icp_training"] = "icp_training"
    simulated: bool
    settings: Settings
    threshold: float
    folds_choosing: dict[str, int]  # For each of the model's features.
    cross_validation: CohortFigures
    external: CohortFigures | None
    notes: list[str]

    @property
    def cohorts(self) -> dict[str, CohortFigures]:
        named = {"Cross-validation": self.cross_validation, "External cohort": self.external}
        return {name: figures for name, figures in named.items() if figures}


@dataclass(frozen=True, slots=True)
class ScoredCohort:
    """Patients who took no part in fitting the model that scored them."""

    cohort: MonitoredCohort
    risks: Floats  # Patients x `HOURS`.
    thresholds: Floats  # For each patient.

    def at(self, hours: int) -> tuple[Flags, Floats]:
        present = self.cohort.scored[:, HOURS.index(hours)]
        return self.cohort.died[present], self.risks[present, HOURS.index(hours)]

    def validation(self, threshold: float) -> CohortFigures:
        points = []
        for hours, present in zip(HOURS, self.cohort.scored.T, strict=True):
            died, risks = self.at(hours)
            if len(died):
                point = TimePoint(
                    hours=hours,
                    n=len(died),
                    deaths=int(died.sum()),
                    performance=performance(died, risks, 0.5) if rarer(died) > 1 else None,
                    errors=[_errors(died, risks >= cut, cut) for cut in PAPER_THRESHOLDS],
                    own=_errors(died, risks >= self.thresholds[present], threshold),
                )
                points.append(point)
        died = self.cohort.died
        return CohortFigures(
            patients=len(died), deaths=int(died.sum()), left_out=self.cohort.left_out, time_points=points
        )


def _errors(died: Flags, flagged: Flags, threshold: float) -> Errors:
    table = at_threshold(died, flagged, 1)
    return Errors(
        threshold=threshold,
        accuracy=table.accuracy,
        false_positives=table.fp,
        false_negatives=table.fn,
        fp_of_all=table.fp / len(died),
        fn_of_all=table.fn / len(died),
        fp_of_survivors=1 - table.specificity.estimate if table.specificity else None,
        fn_of_deaths=1 - table.sensitivity.estimate if table.sensitivity else None,
    )
