"""Normsmith for notebooks: read norms, fit, predict and evaluate, to and from pandas. It needs no site or database."""

from norms.errors import UserError
from normsmith._coding import code_answers, coverage, production_frequencies, read_answers
from normsmith._completing import complete
from normsmith._estimating import estimate
from normsmith._evaluating import evaluate
from normsmith._fitness import fitness
from normsmith._frames import NormsWarning, read_norms, to_matrix
from normsmith._model import Model, fit, load
from normsmith._stimuli import concepts, matched, numeric_matrix, pairs, rdm

__all__ = [
    "Model",
    "NormsWarning",
    "UserError",
    "code_answers",
    "complete",
    "concepts",
    "coverage",
    "estimate",
    "evaluate",
    "fit",
    "fitness",
    "load",
    "matched",
    "numeric_matrix",
    "pairs",
    "production_frequencies",
    "rdm",
    "read_answers",
    "read_norms",
    "to_matrix",
]
