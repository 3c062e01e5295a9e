"""Plans against the treatment given."""

from hsystem.reasoning.assessment.decisions import PlannedCase
from hsystem.reasoning.assessment.scorecards import Assessment, PlanScorecard, assess

__all__ = ["Assessment", "PlanScorecard", "PlannedCase", "assess"]
