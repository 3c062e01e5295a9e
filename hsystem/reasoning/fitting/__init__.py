"""Weights fitted to the treatment given. They describe local habit, not evidence."""

from hsystem.reasoning.fitting.trial import Fit, fit_weights

__all__ = ["Fit", "fit_weights"]
