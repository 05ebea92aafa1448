from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from modelling.completion import (
    Cell,
    check_block_size,
    clustered_order,
    complete_block,
    language_model_judgements,
    model_scores,
)
from modelling.completion.standalone import complete_matrix
from norms.errors import UserError
from tests.completion.planted import answered, empty_block, f1, no_vectors, planted, some, vectors_of


def test_unasked_cells_are_filled_well():
    block, vectors, truth = planted(60, 100)
    block = answered(block, truth, some(truth, 0.3))
    assert f1(complete_block(block, vectors).verdict[block.unknown], truth[block.unknown]) > 0.85


def test_probabilities_are_calibrated_on_the_cells_that_the_model_chose_not_to_ask():
    random, block = np.random.default_rng(0), empty_block(60, 100)
    words = random.normal(size=(60, 4))
    truth = words @ random.normal(size=(4, 100)) + random.normal(size=(60, 100)) > random.normal(2, 1, size=100)
    vectors = vectors_of(words @ random.normal(size=(4, 30)) + random.normal(size=(60, 30)), np.zeros((100, 30)))
    for _ in range(3):
        block = answered(block, truth, block.unknown & (complete_matrix(block, vectors).ask_order <= 500))
    said, true = complete_block(block, vectors).probability[block.unknown], truth[block.unknown]
    bins = (5 * said).astype(int)
    assert np.abs(np.bincount(bins, said - true)).sum() / len(said) < 0.03


@pytest.mark.parametrize("kind", ["none", "misleading", "some missing"])
def test_words_are_learnt_from_their_answers_when_vectors_do_not_help(kind):
    block, vectors, truth = planted(60, 100)
    words, wordings = vectors.words, vectors.wordings
    words[::3] = 0
    vectors = {
        "none": no_vectors(block),
        "misleading": vectors_of(np.random.default_rng(2).normal(size=(60, 300)), np.zeros((100, 300))),
        "some missing": vectors_of(words, wordings),
    }[kind]
    block = answered(block, truth, some(truth, 0.3))
    unasked = block.unknown[::3]
    assert f1(complete_block(block, vectors).verdict[::3][unasked], truth[::3][unasked]) > 0.75


def test_listed_pairs_point_to_similar_words_without_raising_the_base_rate():
    block, vectors, truth = planted()
    start = complete_block(block, vectors).probability.mean()
    block = replace(block, cells=Cell.LISTED * (truth & some(truth, 0.4)))
    said, true = complete_block(block, vectors).probability[block.unknown], truth[block.unknown]
    assert 0.05 < start < 0.25
    assert said.mean() == pytest.approx(start, abs=0.03)
    assert said[true].mean() > said[~true].mean() + 0.03


@pytest.mark.parametrize("answers", [0, 0.1])
def test_earlier_verdicts_that_are_mostly_true_do_not_set_the_base_rate(answers):
    block, vectors, truth = planted(60, 100)
    earlier = np.where(truth, some(truth, 0.4), some(truth, 0.03))
    block = replace(block, cells=earlier * np.where(truth, Cell.VERIFIED, Cell.REJECTED))
    block = answered(block, truth, some(truth, answers, seed=2) & ~earlier)
    assert truth[earlier].mean() > 0.7
    said = complete_block(block, vectors).probability[block.unknown]
    assert said.mean() == pytest.approx(truth[block.unknown].mean(), abs=0.08)


def test_a_language_model_counts_as_far_as_it_agrees_with_people():
    block, vectors, truth = planted(noise=0.15)
    block = answered(block, truth, some(truth, 0.2))

    def fill(*judgements):
        completion = complete_block(block, vectors, list(map(language_model_judgements, judgements)))
        score = f1(completion.verdict[block.unknown], truth[block.unknown])
        return score, completion.posterior.signal_weights.get("language model")

    alone, _ = fill()
    good, good_weight = fill(np.where(some(truth, 0.2, seed=3), np.nan, truth ^ some(truth, 0.05, seed=4)))
    useless, useless_weight = fill(1.0 * some(truth, 0.5, seed=5))
    assert good > alone + 0.15
    assert useless == pytest.approx(alone, abs=0.03)
    assert good_weight > 1 and abs(useless_weight) < 0.3


def test_a_models_scores_help_before_any_answer_though_it_lacks_some_features():
    block, vectors, truth = planted()
    scores = np.where(truth, 0.2, 0.001)
    scores[:, 0] = np.nan
    said = complete_block(block, vectors, [model_scores(scores, are_probabilities=True)]).probability
    assert np.isfinite(said).all()
    assert said[truth].mean() > 2 * said[~truth].mean()


@settings(max_examples=25)
@given(arrays(np.int8, array_shapes(min_dims=2, max_dims=2, max_side=5), elements=st.sampled_from(Cell)))
def test_any_small_block_keeps_what_is_known_and_numbers_the_rest(cells):
    block = replace(empty_block(*cells.shape), cells=cells)
    random = np.random.default_rng(0)
    completed = complete_matrix(block, vectors_of(*(random.normal(size=(count, 4)) for count in cells.shape)))
    probability, verdict, unknown = completed.completion.probability, completed.completion.verdict, block.unknown
    assert (probability[~unknown] == block.true[~unknown]).all()
    assert ((probability[unknown] > 0) & (probability[unknown] < 1)).all()
    assert verdict[probability > 0.5].all() and not verdict[probability <= 0.25].any()
    assert sorted(completed.ask_order[unknown]) == list(range(1, unknown.sum() + 1))
    assert not completed.ask_order[~unknown].any()
    assert completed.summary()["filled"] == unknown.sum()
    assert [sorted(order) for order in clustered_order(probability)] == [list(range(size)) for size in cells.shape]


def test_the_heat_maps_order_puts_each_group_together():
    _, _, truth = planted()
    rows, _ = clustered_order(1.0 * truth)
    assert np.count_nonzero(np.diff(np.array(rows) % 4)) == 3


@pytest.mark.parametrize("size", [(1001, 2000), (5001, 1), (1, 10_001)])
def test_a_block_past_a_limit_is_refused(size):
    check_block_size(1000, 2000)
    with pytest.raises(UserError, match="past the limit of 2,000,000 cells"):
        check_block_size(*size)
