"""Normsmith for notebooks: read norms, fit, predict and evaluate, to and from pandas. It needs no site or database."""

from norms.errors import UserError
from normsmith._evaluating import evaluate
from normsmith._frames import NormsWarning, read_norms, to_matrix
from normsmith._model import Model, fit, load

__all__ = ["Model", "NormsWarning", "UserError", "evaluate", "fit", "load", "read_norms", "to_matrix"]
