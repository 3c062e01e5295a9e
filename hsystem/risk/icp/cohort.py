"""The patients that a model can be fitted to or judged on, as arrays."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hsystem.risk.evaluation.estimates import Flags, Floats
from hsystem.risk.icp.features import HOURS, INPUTS
from hsystem.risk.icp.record import Record
from hsystem.risk.icp.timeline import Refusal, timeline


@dataclass(frozen=True, slots=True)
class MonitoredCohort:
    inputs: Floats  # Patients x `HOURS` x `INPUTS`. NaN where a time point is refused or not reached.
    died: Flags
    step: int
    simulated: bool
    left_out: dict[str, int] = field(default_factory=dict)  # Patients with no time point, by reason.

    @classmethod
    def of(cls, records: Sequence[Record], step: int) -> Self:
        kept, died, left_out = [], [], Counter[str]()
        for record in records:
            if record.died is None:
                left_out["no_outcome"] += 1
            elif isinstance(moments := timeline(record, step), Refusal):
                left_out[moments.reason] += 1
            elif moments[0].refusal and all(moment.refusal for moment in moments):
                left_out[moments[0].refusal.reason] += 1
            else:
                rows = np.full((len(HOURS), len(INPUTS)), np.nan)
                for place, moment in enumerate(moments):
                    rows[place] = np.nan if moment.refusal else moment.inputs
                kept.append(rows)
                died.append(record.died)
        inputs = np.reshape(kept, (-1, len(HOURS), len(INPUTS)))
        return cls(inputs, np.array(died, bool), step, any(record.simulated for record in records), dict(left_out))

    @property
    def scored(self) -> Flags:
        """Patients x `HOURS`."""
        return ~np.isnan(self.inputs[..., 0])

    @property
    def last(self) -> Floats:
        """Each patient's inputs at their last time point."""
        return np.array([rows[present][-1] for rows, present in zip(self.inputs, self.scored, strict=True)])

    def part(self, patients: NDArray[np.intp]) -> Self:
        return replace(self, inputs=self.inputs[patients], died=self.died[patients])
