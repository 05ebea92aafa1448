from modelling.models.explorer import Calculation
from modelling.models.language_model import LanguageModel, Reply
from modelling.models.runs import HeldOutCheck, Run, Setup, Simulation
from modelling.models.spaces import Encoding, ProjectSpace, SpaceComparison, VectorDownload
from modelling.models.suggestions import Suggestion, SuggestionJob, SuggestionSource

__all__ = [
    "Calculation",
    "Encoding",
    "HeldOutCheck",
    "LanguageModel",
    "ProjectSpace",
    "Reply",
    "Run",
    "Setup",
    "Simulation",
    "SpaceComparison",
    "Suggestion",
    "SuggestionJob",
    "SuggestionSource",
    "VectorDownload",
]
