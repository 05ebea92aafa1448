"""The paper's results and the ensemble's, on the real norms with the real vectors and text encoder."""

import pytest

from modelling.evaluation import metrics
from modelling.evaluation.comparison import evaluate_model
from modelling.predictors import create_predictor
from modelling.spaces import open_space
from norms.matrix import ConceptInfo
from tests.science.mcrae import paper_split

pytestmark = pytest.mark.reference


@pytest.fixture(scope="module")
def ensemble():
    norms, vectors, (train, _) = paper_split()
    return create_predictor("ensemble").fit(norms.take(train), vectors[train], space=open_space())


def top_features(predictor, concept):
    [scores] = predictor.score([concept], open_space().embed([concept])[0])
    return {predictor.features[column].label for column in scores.argsort()[-12:]}


@pytest.mark.parametrize(
    ("name", "least_train", "least_test"),
    [("plsr-50", 48.52, 30.67), ("plsr-120", 67.66, 31.97), ("feature2vec", 89, 34.8)],
)
def test_the_papers_overlaps_are_reproduced(name, least_train, least_test):
    norms, vectors, split = paper_split()
    result = evaluate_model(name, norms, vectors, [split])
    assert result.train_overlap >= least_train
    assert result.test_overlap >= least_test
    assert result.retrieval["20"] > 40


def test_the_ensemble_beats_the_paper_and_is_calibrated(ensemble):
    norms, vectors, (_, test) = paper_split()
    assert metrics.overlaps(ensemble, norms.take(test), vectors[test]).mean() >= 39
    [(_, scores, true)] = metrics.scored_blocks(ensemble, norms.take(test), vectors[test])
    assert metrics.calibration_error(metrics.reliability(ensemble.calibration(scores), true)) <= 0.03


@pytest.mark.parametrize(
    ("animal", "club"),
    [
        ({"sense": "animal"}, {"sense": "baseball"}),
        ({"definition": "a nocturnal flying mammal"}, {"definition": "a club for hitting a ball in games"}),
    ],
    ids=["sense", "definition"],
)
def test_homonyms_get_their_own_proposals(ensemble, animal, club):
    of_animal, of_club = (top_features(ensemble, ConceptInfo("bat", "bat", **meaning)) for meaning in (animal, club))
    assert "an_animal" in of_animal - of_club
    assert "made_of_wood" in of_club - of_animal
