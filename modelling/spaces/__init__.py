"""Word vectors, behind one small interface. Importing this loads neither spaCy, gensim nor torch."""

from modelling.spaces.base import NeedsWorker, Space
from modelling.spaces.opening import DEFAULT_SPACE, open_space, ready_space

__all__ = ["DEFAULT_SPACE", "NeedsWorker", "Space", "open_space", "ready_space"]
