import random
from collections import Counter
from functools import cache
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from modelling.estimation import CodedLists, estimate_frequencies, signals
from modelling.estimation.inventory import Inventory
from modelling.estimation.prior import hypergeometric
from norms.errors import UserError
from norms.formats import NormTable, Pair
from norms.progress import silent
from tests.estimation import simulated

THIRTY = simulated.counts(30)
IN_NORMS = [pair for pair, count in THIRTY.items() if count >= 5]


@cache
def estimated(listers):
    return list(estimate_frequencies(simulated.lists(listers)).rows())


def error_of(pairs, value=lambda pair: pair.estimated_frequency):
    return np.mean([(value(pair) - THIRTY[pair[:2]]) ** 2 for pair in pairs])


def distinguishing(pairs):
    return sum(count for count in Counter(pair[1] for pair in pairs).values() if count <= 2)


def test_at_the_reference_size_it_is_mcraes_rule():
    assert {pair[:2]: pair[2:] for pair in estimated(30)} == {
        pair: (count, 30, count, count, count, count >= 5, count >= 5) for pair, count in THIRTY.items()
    }


def test_above_the_reference_size_it_is_the_mean_over_all_subsamples():
    rows = [("cat", person, f"by_{count}") for count in range(1, 10) for person in range(count)]
    for pair in estimate_frequencies(CodedLists.from_rows(rows), reference=6, threshold=3).rows():
        counts = np.array([sum(person < pair.listed_by for person in some) for some in combinations(range(9), 6)])
        assert pair.estimated_frequency == pytest.approx(counts.mean(), abs=0.005)
        assert pair.chance == pytest.approx((counts >= 3).mean(), abs=0.0005)
        assert ((pair.low <= counts) & (counts <= pair.high)).mean() >= 0.95
        assert pair.included == (pair.listed_by >= 5 or (pair.listed_by == 4 and pair.chance > 0.5))


def test_hypergeometric_chances_are_scipys():
    drawn, marked = np.arange(9)[:, None], np.arange(31)
    assert hypergeometric(drawn, marked, 8, 30) == pytest.approx(stats.hypergeom.pmf(drawn, 30, marked, 8))


def test_estimates_beat_scaled_counts_and_their_intervals_cover():
    pairs = estimated(8)
    assert error_of(pairs) < 0.7 * error_of(pairs, lambda pair: pair.listed_by * 30 / 8)
    assert 0.94 < np.mean([pair.low <= THIRTY[pair[:2]] <= pair.high for pair in pairs]) < 0.99
    assert sum(pair.chance for pair in pairs) == pytest.approx(sum(THIRTY[pair[:2]] >= 5 for pair in pairs), rel=0.1)


@pytest.mark.parametrize("listers", [6, 8, 12, 13, 20, 29, 31, 40])
def test_the_number_of_features_does_not_depend_on_the_listers(listers):
    included = [pair for pair in estimated(listers) if pair.included]
    assert len(included) == pytest.approx(len(IN_NORMS), rel=0.1)
    assert distinguishing(included) == pytest.approx(distinguishing(IN_NORMS), rel=0.2)


def test_a_thirteenth_lister_moves_a_word_little():
    twelve, thirteen = (Counter(pair.concept for pair in estimated(size) if pair.included) for size in (12, 13))
    assert max(abs(twelve[word] - thirteen[word]) for word in twelve) <= 3


def test_words_with_uneven_listers_are_on_one_scale():
    sizes = {f"word{word}": (5, 12, 30, 40)[word % 4] for word in range(60)}
    rows = [row for row in simulated.rows(40) if int(row[1][1:]) < sizes[row[0]]]
    pairs = list(estimate_frequencies(CodedLists.from_rows(rows)).rows())
    for size in (5, 12, 30, 40):
        found = sum(pair.included for pair in pairs if pair.listers == size)
        assert found == pytest.approx(sum(sizes[word] == size for word, _ in IN_NORMS), rel=0.15)


def test_norms_that_dropped_their_single_answers_are_estimated_too():
    rows = [row if THIRTY.get(row[::2], 0) > 1 else (*row[:2], "") for row in simulated.rows(20)]
    pairs = list(estimate_frequencies(CodedLists.from_rows(rows)).rows())
    assert np.mean([pair.low <= THIRTY[pair[:2]] <= pair.high for pair in pairs]) > 0.94
    assert sum(pair.included for pair in pairs) == pytest.approx(len(IN_NORMS), rel=0.05)


def test_an_inventory_helps_few_words():
    few = CodedLists.from_rows(row for row in simulated.rows(6) if int(row[0][4:]) < 12)
    alone = error_of(estimate_frequencies(few).rows())
    assert error_of(estimate_frequencies(few, simulated.norms(first=100)).rows()) < 0.95 * alone


def test_the_inventorys_rows_for_the_same_words_are_no_evidence():
    own = NormTable([Pair(word.upper(), feature, count) for (word, feature), count in THIRTY.items()]).to_matrix()
    assert list(estimate_frequencies(simulated.lists(8), own).rows()) == estimated(8)


def test_evidence_gets_the_weight_that_it_deserves():
    rates = {(word, feature): rate for word, own in simulated.rates().items() for feature, rate in own.items()}
    noise = dict(zip(rates, np.random.default_rng(99).random(len(rates)), strict=True))
    good, bad = (
        error_of(estimate_frequencies(simulated.lists(8), evidence={"a": one}).rows()) for one in (rates, noise)
    )
    assert good < 0.75 * error_of(estimated(8))
    assert bad == pytest.approx(error_of(estimated(8)), rel=0.03)


def test_verdicts_on_only_the_commoner_pairs_do_not_count_those_twice():
    verdicts = {pair[:2]: 1.0 for pair in estimated(8) if pair.listed_by > 1}
    found = estimate_frequencies(simulated.lists(8), evidence={"verdict": verdicts})
    assert [pair.estimated_frequency for pair in found.rows()] == pytest.approx(
        [pair.estimated_frequency for pair in estimated(8)], abs=0.5
    )


def test_no_signal_knows_its_own_pairs_count(glove, monkeypatch):
    words = ["cat", "dog", "wolf", "apple", "pear", "plum", "hammer", "saw", "axe", "car", "bus", "train"]
    parts = ["fur", "tail", "legs", "seeds", "peel", "juice", "handle", "blade", "wheels", "seats"]
    chosen = random.Random(0)
    rows = [(word, person, f"has_{part}") for word in words for person in range(8) for part in chosen.sample(parts, 2)]

    def signals_with(listed_by):
        lists = CodedLists.from_rows([*rows, ("dog", 0, "a_pet"), *(("cat", at, "a_pet") for at in range(listed_by))])
        pair = lists.counts.indptr[lists.concepts.index("cat")]  # a_pet sorts first
        return signals.signals_of(lists, Inventory.beside(lists, None), glove, {}, silent)[pair]

    # Only the study's usual repeat rate and the kernel's scale may move, and those hardly.
    monkeypatch.setattr(signals, "_standardised", lambda values: values)
    assert signals_with(6) == pytest.approx(signals_with(1), abs=0.03)


def test_a_large_study_is_dealt_into_panels(monkeypatch):
    monkeypatch.setattr(signals, "PANEL_WORDS", 13)
    found = estimate_frequencies(simulated.lists(8), simulated.norms(first=100))
    assert error_of(found.rows()) < 1.2 * error_of(estimated(8))


def test_the_order_of_rows_and_the_participants_names_change_nothing():
    rows = [(word, person[::-1], feature) for word, person, feature in reversed(simulated.rows(8))]
    assert list(estimate_frequencies(CodedLists.from_rows(rows * 2)).rows()) == estimated(8)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    rows=st.lists(
        st.tuples(st.sampled_from(["cat", "dog", "qzxv"]), st.integers(0, 8), st.sampled_from(["", "a", "fur", "?"])),
        max_size=40,
    ),
    reference=st.sampled_from([2, 5, 30]),
    threshold=st.sampled_from([None, 1, 1.5]),
    has_vectors=st.booleans(),
)
def test_any_small_study_gets_consistent_estimates(glove, rows, reference, threshold, has_vectors):
    lists = CodedLists.from_rows([("cat", 0, "fur"), *rows])
    found = estimate_frequencies(lists, reference=reference, threshold=threshold, space=glove if has_vectors else None)
    for pair in found.rows():
        assert pair.listed_by == len({row[1] for row in [("cat", 0, "fur"), *rows] if row[::2] == pair[:2]})
        assert 0 <= pair.low <= pair.estimated_frequency <= pair.high <= reference
        if pair.listers <= reference:
            assert pair.listed_by <= pair.low and pair.high <= pair.listed_by + reference - pair.listers
            assert pair.included or pair.listed_by < found.threshold


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([("cat", 1, "")], {}, "nothing to estimate"),
        ([("cat", 1, "fur")], {"reference": 1}, "from 2 to 200"),
        ([("cat", 1, "fur")], {"threshold": float("nan")}, "from 1 to 30"),
    ],
)
def test_what_cannot_be_estimated_is_refused(rows, options, message):
    with pytest.raises(UserError, match=message):
        estimate_frequencies(CodedLists.from_rows(rows), **options)
