"""Plans against the treatment given."""

from hsystem.reasoning.assessment.decisions import PlannedCase
from hsystem.reasoning.assessment.scorecards import Assessment, Scorecard, assess

__all__ = ["Assessment", "PlannedCase", "Scorecard", "assess"]
