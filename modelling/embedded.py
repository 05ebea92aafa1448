"""A project's norms together with their word vectors."""

from typing import NamedTuple

import numpy as np

from modelling.spaces import Space
from norms.matrix import NormMatrix
from norms.models import Project
from norms.snapshot import project_matrix


class Embedded(NamedTuple):
    norms: NormMatrix
    vectors: np.ndarray
    # The labels of the concepts that were left out for want of a vector.
    missing: list[str]


def embed_project(project: Project, space: Space) -> Embedded:
    norms = project_matrix(project)
    vectors, found = space.embed(norms.concepts)
    missing = [norms.concepts[row].label for row in np.flatnonzero(~found)]
    return Embedded(norms.take(np.flatnonzero(found)), vectors[found], missing)
