"""How much of a project a space covers, and which words it lacks."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np
from django.core.cache import cache

from modelling.models import Setup
from modelling.project_spaces.opening import web_space
from modelling.spaces import Space
from modelling.spaces.base import Coverage
from norms.matrix import ConceptInfo
from norms.models import Concept, Project


class ProjectCoverage(NamedTuple):
    # Only the listed concepts decide whether a space will do, since they are what a model learns from.
    listed: Coverage
    added: Coverage


@dataclass(frozen=True)
class ProjectConcepts:
    listed: tuple[ConceptInfo, ...]
    added: tuple[ConceptInfo, ...]

    @classmethod
    def of(cls, project: Project) -> Self:
        fields = ("added", "label", "word", "sense", "definition", "stand_in")
        rows = project.concepts.active().order_by("key").values_list(*fields)
        return cls(*(tuple(ConceptInfo(*row[1:]) for row in rows if row[0] == added) for added in (False, True)))

    def coverage(self, space: Space) -> ProjectCoverage:
        if space.contextual:  # it reads any text
            return ProjectCoverage(Coverage(len(self.listed), []), Coverage(len(self.added), []))
        return ProjectCoverage(_coverage(space, self.listed), _coverage(space, self.added))


# The page asks again every second while a space is being built.
@lru_cache(maxsize=32)
def _coverage(space: Space, concepts: tuple[ConceptInfo, ...]) -> Coverage:
    blocks = (space.embed(concepts[start : start + 1000])[1] for start in range(0, len(concepts) + 1, 1000))
    return Coverage.of(concepts, np.concatenate(list(blocks)))


MOST_CHECKED = 5000


def space_at_hand(project: Project) -> Space | None:
    return web_space(Setup.of(project).space)


def without_vector(concepts: Sequence[Concept], space: Space | None) -> list[Concept]:
    """Return the concepts that have no vector. A contextual space reads any word."""
    if space is None or space.contextual or not concepts:
        return []
    _, found = space.embed([concept.info for concept in concepts])
    return [concept for concept, has_vector in zip(concepts, found, strict=True) if not has_vector]


def newest_without_vector(project: Project, space: Space | None) -> list[int]:
    """Return the ids of the newest words that have no vector.

    They are kept until one of them changes, as looking them up takes longest.
    """
    if space is None:
        return []
    newest = project.concepts.active().order_by("-pk")[:MOST_CHECKED]
    words = list(newest.values_list("pk", "word", "sense", "stand_in"))
    key = "no-vector-" + hashlib.sha256(repr((space.name, words)).encode()).hexdigest()
    if (ids := cache.get(key)) is None:
        concepts = [Concept(pk=pk, word=word, sense=sense, stand_in=stand_in) for pk, word, sense, stand_in in words]
        ids = [concept.pk for concept in without_vector(concepts, space)]
        cache.set(key, ids, timeout=None)
    return ids
