"""A project's norms together with their word vectors."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from modelling.evaluation.embedding import Embedded, embed_norms
from modelling.spaces import Space
from norms.matrix import ConceptInfo, NormMatrix
from norms.models import Project
from norms.snapshot import project_matrix

__all__ = ["Embedded", "embed_project"]


def embed_project(
    project: Project, space: Space, guests: Sequence[ConceptInfo] = (), *, for_training: bool = True
) -> Embedded:
    """Return the project's norms with their vectors.

    `guests` are words from outside the project, which get empty rows of their own. See `project_matrix` too.
    """
    norms = project_matrix(project, for_training=for_training)
    empty = sparse.csr_array((len(guests), len(norms.features)), dtype=np.float64)
    listed, verified = (sparse.vstack([cells, empty], format="csr") for cells in (norms.listed, norms.verified))
    return embed_norms(NormMatrix((*norms.concepts, *guests), norms.features, listed, verified), space)
