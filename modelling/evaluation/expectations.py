"""What the model expects people to list for a word, from a fit that has not seen the word's own rows."""

import math
from collections.abc import Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from modelling.evaluation.embedding import embed_norms
from modelling.predictors import DEFAULT_MODEL, ModelSettings, create_predictor
from modelling.predictors.arrays import row_counts
from modelling.spaces import Space
from norms.labels import label_key
from norms.matrix import ConceptInfo, FeatureInfo, NormMatrix
from norms.progress import Progress, silent

#: A model of fewer concepts knows too little of a new word to be trusted with its answers.
FEWEST_CONCEPTS_FOR_A_MODEL = 50
#: The most of the norms that one fit goes without.
MOST_HELD_OUT = 0.25
_WORDS_AT_A_TIME = 500


class Expected(NamedTuple):
    concepts: list[ConceptInfo]  # those that have a vector
    features: tuple[FeatureInfo, ...]
    confidences: np.ndarray


def expect_features(
    norms: NormMatrix,
    concepts: Sequence[ConceptInfo],
    space: Space,
    settings: ModelSettings,
    progress: Progress = silent,
) -> Iterator[Expected]:
    """Fit the default model once, or up to four times if the norms themselves hold many of the concepts.

    Nothing comes of norms that are too small. A `UserError` says that too few of them have a vector.
    """
    embedded = embed_norms(norms, space)
    keys = np.array([label_key(concept.label) for concept in embedded.norms.concepts])
    is_described = row_counts(embedded.norms.true) > 0
    if is_described.sum() < FEWEST_CONCEPTS_FOR_A_MODEL:
        return
    described = set(keys[is_described])
    own = [concept for concept in concepts if label_key(concept.label) in described]
    folds = max(1, math.ceil(len(own) / (MOST_HELD_OUT * len(described))))
    for fold in range(folds):
        asked = own[fold::folds]
        rows = np.flatnonzero(~np.isin(keys, [label_key(concept.label) for concept in asked]))
        if fold == 0:
            asked += [concept for concept in concepts if label_key(concept.label) not in described]
        predictor = create_predictor(DEFAULT_MODEL, settings)
        predictor.fit(embedded.norms.take(rows), embedded.vectors[rows], progress, space)
        vectors, found = space.embed(asked)
        asked, vectors = list(compress(asked, found)), vectors[found]
        confidences = np.empty((len(asked), len(predictor.features)), dtype=np.float32)
        for start in range(0, len(asked), _WORDS_AT_A_TIME):
            progress("Asking the model about the words", start, len(asked))
            some = slice(start, start + _WORDS_AT_A_TIME)
            scores = predictor.score(asked[some], vectors[some])
            confidences[some] = predictor.calibration(scores) if predictor.calibration else scores
        yield Expected(asked, predictor.features, confidences)
