"""Held-out accuracy, bridging and the classifier."""

from dataclasses import replace

import numpy as np
import pytest

from modelling.estimation import CodedLists, estimate_frequencies
from modelling.estimation.accuracy import held_out_accuracy
from modelling.estimation.bridging import bridge
from modelling.estimation.classifier import tell_new_from_old
from norms.measures.pairs import pair_array
from tests.estimation import simulated


def test_hidden_listers_show_the_gain_over_counts():
    accuracy = held_out_accuracy(simulated.lists(8))
    assert (accuracy.words, accuracy.kept_listers, accuracy.hidden_listers) == (60, 6, 2)
    assert accuracy.gain.value == pytest.approx(accuracy.cosine_of_estimates - accuracy.cosine_of_counts)
    assert accuracy.gain.low > 0.01
    assert accuracy.coverage > 0.95
    assert accuracy.observed_over_expected == pytest.approx(1, abs=0.12)


def test_hidden_listers_stay_hidden():
    # People who never agree cannot be predicted, unless their lists have leaked.
    rows = [(f"word{word}", person, f"only_{person}") for word in range(10) for person in range(8)]
    assert held_out_accuracy(CodedLists.from_rows(rows)).cosine_of_estimates == 0


@pytest.mark.parametrize(("listers", "words"), [(2, 60), (30, 60), (8, 4)])
def test_there_is_no_accuracy_without_listers_to_spare_or_words_to_estimate(listers, words):
    assert held_out_accuracy(simulated.lists(listers, words=words)) is None


def test_like_listers_keep_their_threshold():
    both = bridge(estimate_frequencies(simulated.lists(10)), simulated.norms(words=30, least=2))
    assert len(both.words) == 30
    assert both.cosine.value > 0.85
    assert both.equated_threshold.value == pytest.approx(5, abs=0.5)
    assert both.as_it_stands.recovered.value > 0.65


@pytest.mark.parametrize("listers", [10, 30])
def test_a_threshold_equated_on_some_words_suits_the_others(listers):
    terse = estimate_frequencies(simulated.lists(listers, words=160, scale=0.6))
    anchors, others = simulated.norms(words=80), simulated.norms(words=80, first=80)
    both = bridge(terse, anchors)
    assert both.can_be_equated and both.equated_threshold.high < 4.5
    assert both.as_it_stands.features < 0.75 * both.known_features
    assert both.equated.features == pytest.approx(both.known_features, rel=0.03)
    tested = bridge(replace(terse, threshold=both.equated.threshold), others)
    assert tested.as_it_stands.features == pytest.approx(tested.known_features, rel=0.1)


def test_a_bridge_says_what_it_cannot_do():
    very_terse = estimate_frequencies(simulated.lists(30, words=10, scale=0.1))
    both = bridge(very_terse, simulated.norms(words=10))
    assert (both.can_be_equated, both.equated.threshold) == (False, 2)
    one = bridge(very_terse, simulated.norms(words=1))
    assert (one.words, one.equated, one.cosine) == (["word0"], None, None)
    assert bridge(very_terse, simulated.norms(words=5, first=100)) is None


def pairs_of(kept_of_new):
    """Words from 40 on are new, and keep only a share of their pairs."""
    cells, random = simulated.norms(words=80).listed.tocoo(), np.random.default_rng(0)
    rows = zip(*cells.coords, cells.data, strict=True)
    return pair_array((*row, True, "") for row in rows if row[0] < 40 or random.random() < kept_of_new)


def test_the_classifier_finds_thin_words_and_no_others():
    old, new = range(40), range(40, 80)
    alike, thin = (tell_new_from_old(pairs_of(kept), old, new) for kept in (1, 0.5))
    assert alike.low < 0.5 < alike.high
    assert thin.low > 0.75
    assert tell_new_from_old(pairs_of(0), old, new).value == 1
    assert tell_new_from_old(pairs_of(1), old, new[:9]) is None
