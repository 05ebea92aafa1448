import random

from modelling.estimation.misfits import Misfit, TypedList, find_misfits
from norms.formats import NormTable, Pair

FEATURES = {
    "zebra": ["has stripes", "is an animal", "lives in Africa", "has hooves", "eats grass", "is black and white"],
    "fork": ["has prongs", "is a utensil", "made of metal", "used for eating", "has a handle", "is shiny"],
} | {f"word{word}": [f"has {at}x{word}" for at in range(6)] for word in range(20)}
FORK = ["Prongs", "a metal utensil", "shiny handle"]


def honest(words=FEATURES, listers=8):
    chosen = random.Random(0)
    return [TypedList(word, person, chosen.sample(FEATURES[word], 4)) for word in words for person in range(listers)]


def test_honest_lists_pass_even_if_short_or_unusual():
    assert find_misfits([TypedList("zebra", "a", ["Africa", "safari"]), TypedList("fork", "b", []), *honest()]) == []


def test_lists_about_another_word_are_flagged_though_they_agree():
    lists = [TypedList("zebra", "a", FORK), TypedList("zebra", "b", FORK), *honest()]
    assert find_misfits(lists) == [Misfit(0, "fork"), Misfit(1, "fork")]


def test_the_other_word_may_be_only_in_the_norms():
    norms = NormTable([Pair("fork", feature) for feature in FEATURES["fork"]]).to_matrix()
    lists = [TypedList("zebra", "a", FORK), *honest([word for word in FEATURES if word != "fork"])]
    assert find_misfits(lists, norms) == [Misfit(0, "fork")]


def test_nonsense_fits_no_word_however_often_its_author_repeats_it():
    lists = [TypedList(word, "script", ["asdf", "qwer jkl"]) for word in ("zebra", "fork")]
    assert find_misfits([*lists, *honest()]) == [Misfit(0, None), Misfit(1, None)]


def test_a_word_with_too_few_lists_is_not_judged():
    assert find_misfits([TypedList("zebra", "a", FORK), *honest(listers=2)]) == []
    assert find_misfits([]) == find_misfits([TypedList("zebra", "a", ["zebra"])]) == []


def test_a_study_of_one_word_has_no_rival():
    assert find_misfits(honest(["zebra"])) == []
