import numpy as np
import pytest
from scipy.special import expit

from modelling.evaluation import metrics
from modelling.evaluation.splits import drawn_splits, lasting_test_labels, named_split, random_split
from modelling.predictors import create_predictor
from modelling.predictors.confidence import Calibration
from norms.errors import UserError
from tests.predictors.planted import listed_in, norms_from, planted_norms

NORMS, VECTORS = planted_norms()


def test_overlap_is_the_share_of_k_features_in_the_top_k_and_counts_unseen_features_as_missed():
    model = create_predictor("frequency").fit(norms_from({"a": "xyz", "b": "xy", "c": "x"}), VECTORS[:3])
    unseen = norms_from({"d": "x", "e": "z", "f": "xz", "g": "vwxyz"})
    assert metrics.overlaps(model, unseen, VECTORS[:4]).tolist() == [100, 0, 50, 60]


def test_retrieval_ranks_a_concept_by_the_mean_of_its_known_features_vectors():
    norms, vectors = (
        norms_from({"a": "x", "b": "y", "c": "xyz", "d": "y", "e": "z"}),
        np.array([[1, 0], [0, 1], [1, 1], [1, 0.1], [-1, 0]]),
    )
    model = create_predictor("feature2vec").fit(norms.take([0, 1]), vectors[:2])
    model.weights["feature_vectors"] = np.eye(2)
    assert metrics.retrieval_ranks(model, norms, vectors, np.array([2, 3, 4])).tolist() == [1, 3, 5]


def test_retrieval_ranks_a_predicted_feature_vector_among_the_true_ones():
    norms = norms_from({"a": "xy", "b": "x", "c": "y", "d": "z"})
    model = create_predictor("frequency").fit(norms.take([0, 1]), VECTORS[:2])
    assert metrics.retrieval_ranks(model, norms, VECTORS[:4], np.array([2, 3])).tolist() == [3, 4]


def test_the_bootstrap_interval_is_two_standard_errors_and_does_not_shrink_when_concepts_repeat():
    values, concepts = np.random.default_rng(0).normal(50, 10, 400), np.arange(400)
    low, high = metrics.bootstrap_interval(values, concepts)
    assert (low, high) == pytest.approx((values.mean() - 0.98, values.mean() + 0.98), abs=0.12)
    assert metrics.bootstrap_interval(np.tile(values, 4), np.tile(concepts, 4)) == pytest.approx((low, high))


def test_calibration_error_is_the_mean_gap_over_confident_proposals():
    bins = metrics.reliability(np.array([0.01, 0.25, 0.25, 0.25, 1.0]), np.array([1, 1, 0, 0, 0]))
    assert bins == [(0.25, pytest.approx(1 / 3), 3), (1.0, 0.0, 1)]
    assert metrics.calibration_error(bins) == pytest.approx((3 * (1 / 3 - 0.25) + 1) / 4)


def test_calibration_recovers_planted_odds():
    random = np.random.default_rng(0)
    scores = random.random(20_000)
    fitted = Calibration.fit("listed", scores, random.random(20_000) < expit(6 * scores - 4))
    assert (fitted.slope, fitted.intercept) == pytest.approx((6, -4), abs=0.2)


@pytest.mark.parametrize("outcomes", [[1] * 8, [0] * 8, [1, 1, 1, 1, 0, 0, 0, 0]])
def test_calibration_is_never_certain_and_never_reverses_the_order(outcomes):
    confidences = Calibration.fit("accepted", np.arange(8), np.array(outcomes))(np.arange(8))
    assert ((confidences > 0) & (confidences < 1)).all()
    assert (np.diff(confidences) >= 0).all()


def test_a_seeded_split_parts_the_concepts_in_the_papers_proportion():
    train, test = random_split(NORMS, 0)
    assert (sorted([*train, *test]), len(test)) == (list(range(60)), 16)
    assert test.tolist() == random_split(NORMS, 0).test.tolist() != random_split(NORMS, 1).test.tolist()


def test_named_test_concepts_match_in_any_case_and_must_leave_some_to_train_on():
    assert named_split(NORMS, ["WORD3", " word1 "]).test.tolist() == [1, 3]
    with pytest.raises(UserError, match="None of the test concepts"):
        named_split(NORMS, ["unicorn"])
    with pytest.raises(UserError, match="fewer than two"):
        named_split(NORMS, list(NORMS.row_of))


def test_the_lasting_test_concepts_survive_new_words_and_verdicts():
    grown = norms_from({"first": []} | listed_in(NORMS, range(60)), {("new", "flies"): 1})
    assert lasting_test_labels(grown) == lasting_test_labels(NORMS)
    assert len(lasting_test_labels(NORMS)) == 12


def test_holding_out_categories_tests_each_concept_once_and_never_trains_on_it():
    splits, every_row = drawn_splits(NORMS, "categories", None, seed=0), list(range(len(NORMS.concepts)))
    assert sorted(np.concatenate([split.test for split in splits])) == every_row
    assert all(sorted([*split.train, *split.test]) == every_row for split in splits)
    assert len(drawn_splits(NORMS, "categories", len(splits) + 2, seed=0)) == len(splits) + 2
