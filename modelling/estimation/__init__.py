"""Norms from few listers: estimated frequencies, and the checks on them. docs/estimates.md has the method."""

from modelling.estimation.estimates import EstimatedPair, Estimates, estimate_frequencies
from modelling.estimation.lists import CodedLists
from modelling.estimation.signals import Evidence

__all__ = ["CodedLists", "EstimatedPair", "Estimates", "Evidence", "estimate_frequencies"]
