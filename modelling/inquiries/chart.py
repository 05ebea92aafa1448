"""The map, as its script wants it. Places come from the worker; names and states are today's."""

import numpy as np

from modelling.inquiries.calculating import calculated
from modelling.inquiries.catalogue import REJECTED, WAITING, Catalogue
from modelling.inquiries.scene import Scene
from modelling.inquiries.words import Answer
from modelling.models.explorer import Calculation

EXAMPLES = 3


def chart(scene: Scene) -> Answer:
    words = list(scene.words.values())
    layout = calculated(scene.run, Calculation.Kind.MAP, [word.info for word in words])
    drawn = [words[row] for row in layout["rows"]]
    places, clusters, states = layout["concept_places"], layout["clusters"], scene.states()
    concepts = [
        [states.get(word.pk, WAITING), word.label, str(word), *place, cluster]
        for word, place, cluster in zip(drawn, places.round(1).tolist(), clusters.tolist(), strict=True)
    ]
    feature_places, holders = layout["feature_places"].round(1).tolist(), layout["holders"].tolist()
    features = [
        [trait.label, trait.wording, *feature_places[column], holders[column]]
        for trait, column in scene.columns.items()
        if holders[column]
    ]
    wordings = {column: trait.wording for trait, column in scene.columns.items()}
    legend = []
    for cluster, column in enumerate(layout["cluster_features"].tolist()):
        members = np.flatnonzero(clusters == cluster)
        distances = np.linalg.norm(places[members] - np.median(places[members], axis=0), axis=1)
        examples = ", ".join(str(drawn[member]) for member in members[np.argsort(distances)[:EXAMPLES]])
        legend.append({"name": wordings.get(column, ""), "examples": examples, "size": len(members)})
    return {
        "chart": {"concepts": concepts, "features": features, "clusters": legend},
        "left_out": len(words) - len(drawn),
    }


def linked(catalogue: Catalogue, *, word: str, feature: str) -> list[str]:
    """The labels of a word's true features, or of the concepts that have a feature."""
    if feature:
        trait = catalogue.trait(feature)
        return [label for label, status in catalogue.holders([trait])[trait].items() if status != REJECTED]
    return [trait.label for trait, status in catalogue.facts(catalogue.word(word)).items() if status != REJECTED]
