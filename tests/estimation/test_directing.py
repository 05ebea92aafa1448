from collections import Counter

import numpy as np
import pytest

from modelling.estimation.directing import FIRST_LISTS, Director, Tally

AGREED = Tally.from_counts([6, 6, 5, 4, 1, 1], listers=6)
SCATTERED = Tally.from_counts([2, 2, *[1] * 19], listers=6)


def test_the_word_whose_listers_agree_least_comes_first():
    assert Director().next_word({"agreed": AGREED, "scattered": SCATTERED}) == "scattered"


def test_every_word_gets_its_first_lists_before_any_is_coded():
    tallies, awaited = {"a": Tally(), "b": Tally(), "scattered": SCATTERED}, Counter()
    for _ in range(2 * FIRST_LISTS):
        awaited[Director().next_word(tallies, awaited)] += 1
    assert awaited == {"a": FIRST_LISTS, "b": FIRST_LISTS}


def test_a_word_has_enough_at_the_target_or_the_reference_number():
    director = Director(target=0.9)
    assert director.next_word({"agreed": AGREED}) is None
    assert director.next_word({"scattered": SCATTERED}) == "scattered"
    assert Director().next_word({"scattered": SCATTERED}, awaited={"scattered": 24}) is None
    assert Director().priority(Tally.from_counts([40, 1], listers=40)) == 0


@pytest.mark.parametrize("rates", [[0.8, 0.6, 0.5, 0.3] + [0.05] * 30, [0.3, 0.2] + [0.08] * 50])
def test_precision_is_the_cosine_with_thirty_listers(rates):
    given = np.random.default_rng(0).random((300, 30, len(rates))) < rates
    eight, thirty = given[:, :8].sum(axis=1), given.sum(axis=1)
    cosines = (eight * thirty).sum(axis=1) / np.linalg.norm(eight, axis=1) / np.linalg.norm(thirty, axis=1)
    tallies = [Tally.from_counts(counts.tolist(), 8) for counts in eight]
    director = Director.for_study(tallies)
    assert np.mean([director.precision(tally) for tally in tallies]) == pytest.approx(cosines.mean(), abs=0.015)
