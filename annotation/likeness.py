"""Which words and features are alike in meaning, by the project's word vectors."""

from collections.abc import Sequence

import numpy as np

from modelling.models import Setup
from modelling.predictors.arrays import unit
from modelling.project_spaces.opening import web_space
from modelling.similar_wording import most_similar
from norms.labels import label_key
from norms.models import Concept, Feature, Project


def similar_features(project: Project, texts: Sequence[str], limit: int) -> list[list[Feature]]:
    """For each text, the project's features that are nearest in meaning, nearest first."""
    features = list(project.features.askable().in_norms().order_by("pk"))
    nearest = most_similar(texts, [feature.wording for feature in features], web_space(Setup.of(project).space), limit)
    return [[features[place] for place in places] for places in nearest]


def likeness(concepts: Sequence[Concept], others: Sequence[Concept]) -> np.ndarray:
    """Score each of the concepts against each of the others.

    People who get two like words compare them, and two senses of one word most of all.
    """
    spellings, other_spellings = (np.array([label_key(each.word) for each in side]) for side in (concepts, others))
    scores = (spellings[:, None] == other_spellings).astype(np.float32)
    space, infos = web_space(Setup.of(concepts[0].project).space), [each.info for each in (*concepts, *others)]
    if space is not None and space.can_embed(infos):
        vectors, found = space.embed(infos)
        vectors = unit(np.where(found[:, None], vectors, 0))
        scores += vectors[: len(concepts)] @ vectors[len(concepts) :].T
    return scores
