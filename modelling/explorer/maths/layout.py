"""A flat map of concepts and features.

t-SNE and k-means see only a bounded sample of the concepts, the landmarks. Every other concept is placed among its
nearest landmarks, so time and memory grow in step with the concepts, up to `MOST_CONCEPTS`.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from modelling.explorer.maths.composing import Composer
from modelling.predictors.arrays import columns_in, row_blocks, unit
from norms.progress import Progress, silent

WIDTH, HEIGHT = 1000, 700
MOST_CLUSTERS = 12
#: A feature is drawn among those of its concepts that lie within about this distance of each other.
NEIGHBOURHOOD = 30
MOST_HOLDERS = 200
MOST_LANDMARKS, MOST_CONCEPTS, MOST_FEATURES = 2500, 30_000, 5000
#: How many near points place a concept that is not a landmark, and push a point aside.
NEAREST = 8


class Layout(NamedTuple):
    concept_places: np.ndarray
    clusters: np.ndarray
    #: NaN for a feature that no concept has, or that is not among the `MOST_FEATURES` commonest.
    feature_places: np.ndarray
    #: For each cluster, the column of the feature that describes it best, or -1.
    cluster_features: np.ndarray
    #: Whether t-SNE itself placed each concept.
    landmarks: np.ndarray


def choose_concepts(true: sparse.csr_array, limit: int) -> np.ndarray:
    """Return a seeded sample of rows.

    Concepts with features go first, but leave half of the places to those without.
    """
    rows = np.random.default_rng(0).permutation(true.shape[0])
    has_features = np.diff(true.indptr)[rows] > 0
    described, others = rows[has_features], rows[~has_features]
    described = described[: max(limit // 2, limit - len(others))]
    return np.sort(np.concatenate([described, others[: limit - len(described)]]))


def lay_out(
    vectors: np.ndarray, feature_vectors: np.ndarray, true: sparse.csr_array, progress: Progress = silent
) -> Layout:
    """Place the concepts and features on a map.

    `true` has a row for each of `vectors` and a column for each of `feature_vectors`.
    """
    words = unit(vectors)
    progress("Placing the concepts", 0, 3)
    landmarks = choose_concepts(true, MOST_LANDMARKS)
    concept_places = _interpolated(words, landmarks, _scaled_to_page(_tsne(words[landmarks])))
    concept_places = _spread(concept_places, gap=0.3 * np.sqrt(WIDTH * HEIGHT / len(words)))
    progress("Finding clusters", 1, 3)
    clusters = _clusters(words, concept_places, landmarks)
    progress("Placing the features", 2, 3)
    directions = Composer(feature_vectors, unit(words.sum(axis=0))).directions(np.arange(len(feature_vectors)))
    holders = true.T.tocsr()
    counts = np.diff(holders.indptr)
    held = np.sort(np.argsort(-counts, kind="stable")[: min(MOST_FEATURES, np.count_nonzero(counts))])
    groups = ((directions[column], columns_in(holders, column)) for column in held.tolist())
    beside = [_densest_place(concept_places[rows], words[rows] @ direction) for direction, rows in groups]
    everything = np.vstack([concept_places, *beside])
    everything = _spread(everything, gap=0.4 * np.sqrt(WIDTH * HEIGHT / len(everything)), fixed=len(words))
    feature_places = np.full((len(feature_vectors), 2), np.nan)
    feature_places[held] = everything[len(words) :]
    is_landmark = np.isin(np.arange(len(words)), landmarks)
    return Layout(concept_places, clusters, feature_places, _cluster_features(clusters, true), is_landmark)


def _tsne(words: np.ndarray) -> np.ndarray:
    from sklearn.manifold import TSNE

    if len(words) < 5 or words.shape[1] < 2 or not np.ptp(words, axis=0).any():
        angles = np.linspace(0, 2 * np.pi, len(words), endpoint=False)
        return np.column_stack([np.cos(angles), np.sin(angles)])
    return TSNE(perplexity=min(30, (len(words) - 1) / 3), max_iter=600, random_state=0).fit_transform(words)


def _interpolated(words: np.ndarray, landmarks: np.ndarray, landmark_places: np.ndarray) -> np.ndarray:
    """Put each other word at the mean place of its most similar landmarks, of those near the most similar one."""
    places = np.empty((len(words), 2))
    places[landmarks] = landmark_places
    others, landmark_vectors = np.setdiff1d(np.arange(len(words)), landmarks), words[landmarks]
    for block in row_blocks(len(others), len(landmarks)):
        cosines = words[others[block]] @ landmark_vectors.T
        nearest = landmark_places[np.argpartition(cosines, -NEAREST, axis=1)[:, -NEAREST:]]
        offsets = nearest - landmark_places[cosines.argmax(axis=1), None]
        weights = np.exp(-(offsets**2).sum(axis=2, keepdims=True) / (2 * NEIGHBOURHOOD**2))
        places[others[block]] = (nearest * weights).sum(axis=1) / weights.sum(axis=1)
    return places


def _scaled_to_page(places: np.ndarray) -> np.ndarray:
    return (places - places.min(axis=0)) / np.maximum(np.ptp(places, axis=0), 1e-9) * (WIDTH, HEIGHT)


def _clusters(words: np.ndarray, places: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    """Return each word's cluster, numbered from the largest. Places count too, so that a colour keeps together."""
    from sklearn.cluster import KMeans

    count = min(MOST_CLUSTERS, max(1, round(np.sqrt(len(np.unique(words[landmarks], axis=0)) / 1.5))))
    evidence = np.hstack([unit(words - words.mean(axis=0)), 3 * places / WIDTH])
    found = KMeans(count, n_init=5, random_state=0).fit(evidence[landmarks]).predict(evidence)
    return np.argsort(np.argsort(-np.bincount(found), kind="stable"))[found]


def _densest_place(places: np.ndarray, cosines: np.ndarray) -> np.ndarray:
    """Return where a feature's concepts are densest. Their mean could be an empty spot between two groups."""
    best = np.argsort(-cosines)[:MOST_HOLDERS]
    places = places[best]
    weights = np.exp(3 * cosines[best] - cdist(places, places, "sqeuclidean") / (2 * NEIGHBOURHOOD**2))
    return np.average(places, axis=0, weights=weights[weights.sum(axis=1).argmax()])


def _spread(places: np.ndarray, gap: float, fixed: int = 0) -> np.ndarray:
    """Push apart the points that are closer than `gap`, so that each can be picked. The first `fixed` stay."""
    places = places.astype(np.float64)
    places[fixed:] += np.random.default_rng(0).normal(0, gap / 4, places[fixed:].shape)
    for _ in range(40):
        # Only the nearest few: all the close pairs of a dense group would be quadratic in its size.
        distances, nearest = KDTree(places).query(places, NEAREST, distance_upper_bound=gap)
        first, rank = np.nonzero((distances > 0) & np.isfinite(distances))
        second = nearest[first, rank]
        apart = places[first] - places[second]
        push = unit(apart) * (gap - np.linalg.norm(apart, axis=1, keepdims=True)) / 2
        moves = np.zeros_like(places)
        np.add.at(moves, first, push)
        places[fixed:] += moves[fixed:].clip(-gap, gap)
    return places


def _cluster_features(clusters: np.ndarray, true: sparse.csr_array) -> np.ndarray:
    """Return the feature that best matches each cluster's described concepts, by F1, where any matches fairly."""
    members = np.eye(clusters.max() + 1)[clusters].T * (np.diff(true.indptr) > 0)
    hits = members @ true.astype(np.float32)
    match = 2 * hits / np.maximum(members.sum(axis=1, keepdims=True) + true.sum(axis=0), 1)
    # A feature names only the cluster that it suits best.
    match[match < match.max(axis=0)] = 0
    return np.where(match.max(axis=1) >= 0.4, match.argmax(axis=1), -1)
