"""Vector spaces built from a corpus."""

from modelling.spaces.corpus.building import METHODS, build_space
from modelling.spaces.corpus.settings import BuildSettings

__all__ = ["METHODS", "BuildSettings", "build_space"]
