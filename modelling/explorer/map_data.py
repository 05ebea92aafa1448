"""The map, as its script wants it. Places come from the worker; names and states are today's."""

import numpy as np

from modelling.explorer.calculations import calculated
from modelling.explorer.context import ExplorerContext, PageData
from modelling.explorer.lookup import REJECTED, WAITING, NormsLookup, Word
from modelling.models.explorer import Calculation

EXAMPLES = 3
#: Part of a stored layout's key, so that one with other contents is not read.
LAYOUT_VERSION = 2


def map_page(explorer: ExplorerContext) -> PageData:
    words = list(explorer.words.values())
    layout = calculated(explorer.run, Calculation.Kind.MAP, [word.info for word in words], version=LAYOUT_VERSION)
    drawn = [words[row] for row in layout["rows"]]
    places, clusters, states = layout["concept_places"], layout["clusters"], explorer.states()
    concepts = [
        [states.get(word.pk, WAITING), word.label, str(word), *place, cluster]
        for word, place, cluster in zip(drawn, places.round(1).tolist(), clusters.tolist(), strict=True)
    ]
    feature_places, holders = layout["feature_places"].round(1).tolist(), layout["holders"].tolist()
    is_placed = ~np.isnan(layout["feature_places"][:, 0])
    features = [
        [feature.label, feature.wording, *feature_places[column], holders[column]]
        for feature, column in explorer.columns.items()
        if is_placed[column]
    ]
    feature_at = {column: feature for feature, column in explorer.columns.items()}
    names = [feature_at.get(column) for column in layout["cluster_features"].tolist()]
    having = explorer.holders([feature for feature in names if feature])
    legend = []
    for cluster, feature in enumerate(names):
        members = _central_first(drawn, places, np.flatnonzero(clusters == cluster))
        examples = [word for word in members if feature and having[feature].get(word.label, REJECTED) != REJECTED]
        text = ", ".join(map(str, (examples or members)[:EXAMPLES]))
        legend.append({"name": feature.wording if feature else "", "examples": text})
    drawing = {"concepts": concepts, "features": features, "clusters": legend}
    with_vector = int(layout["found"].sum())
    return {
        "chart": drawing,
        "without_vector": len(words) - with_vector,
        "concepts_left_out": with_vector - len(drawn),
        "features_left_out": sum(holders[column] > 0 for column in explorer.columns.values()) - len(features),
        "placed_by_tsne": int(layout["landmarks"].sum()),
        "approximated": int((~layout["landmarks"]).sum()),
    }


def _central_first(words: list[Word], places: np.ndarray, rows: np.ndarray) -> list[Word]:
    distances = np.linalg.norm(places[rows] - np.median(places[rows], axis=0), axis=1)
    return [words[row] for row in rows[np.argsort(distances)]]


def linked(lookup: NormsLookup, *, word: str, feature: str) -> list[str]:
    """Return the labels of a word's true features, or of the concepts that have a feature."""
    if feature:
        found = lookup.feature(feature)
        return [label for label, status in lookup.holders([found])[found].items() if status != REJECTED]
    return [feature.label for feature, status in lookup.known_features(lookup.word(word)).items() if status != REJECTED]
