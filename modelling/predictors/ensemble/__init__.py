"""The ensemble: many signals for each pair, Feature2Vec's among them, weighed by a small net."""

from modelling.predictors.ensemble.model import Ensemble

__all__ = ["Ensemble"]
