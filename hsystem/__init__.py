"""From the admission note of an intracerebral haemorrhage to a cited plan."""

from hsystem.advisor import Advisor, plan
from hsystem.core.errors import HsystemError
from hsystem.core.results import Result
from hsystem.kg.sparql import query as sparql

__all__ = ["Advisor", "HsystemError", "Result", "plan", "sparql"]
