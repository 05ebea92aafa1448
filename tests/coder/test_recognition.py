import numpy as np
import pytest

from modelling.coder import AnswerList, ConfirmedCode, expectations_from, get_language
from modelling.coder.codebook import Codebook
from modelling.coder.coding import code_answers, code_lists
from modelling.coder.feature_types import FeatureTypes
from norms.matrix import ConceptInfo, FeatureInfo

ENGLISH = get_language("en")


def features(*labels):
    return [FeatureInfo.from_label(label) for label in labels]


def lists_of(word, *answers):
    return [AnswerList(ConceptInfo.from_label(word), lister, [answer]) for lister, answer in enumerate(answers)]


def labels(coding):
    return [[part.group.feature.label for part in parts if part.group] for (parts,) in coding.parts]


def test_expectations_choose_among_the_readings_of_a_text():
    names = ["beh_-_lays_eggs", "made_of_eggs", "has_a_shade", "has_wings"]
    expected = expectations_from(["hen", "cake"], names, np.array([[0.9, 0, 0, 0.9], [0, 0.6, 0, 0]]))
    lists = lists_of("hen", "eggs", "shade") + lists_of("cake", "eggs")
    coding = code_answers(lists, features(*names), language="en", expectations=expected)
    assert labels(coding) == [["beh_-_lays_eggs"], ["associated_with_shade"], ["made_of_eggs"]]


def test_what_a_person_wrote_stands_however_unexpected_and_nothing_else_is_added():
    names = ["is_purple", "is_large", "has_wings"]
    expected = expectations_from(["hen"], names, np.array([[0, 0, 1.0]]))
    lists = lists_of("hen", "is purple", "big", "has wheels")
    coding = code_answers(lists, features(*names), language="en", expectations=expected)
    assert labels(coding) == [["is_purple"], ["is_large"], ["has_wheels"]]


@pytest.mark.parametrize("separator", [", ", " "])
def test_running_text_is_read_as_a_parted_list_is(separator):
    typed = "jumps, it is brown, has a pouch, lives in australia, eats grass, tail"
    inventory = features("beh_-_jumps", "is_brown", "lives_in_Australia", "beh_-_eats_grass", "has_a_tail")
    coding = code_answers(lists_of("kangaroo", typed.replace(", ", separator)), inventory, language="en")
    assert labels(coding) == [
        ["beh_-_jumps", "is_brown", "has_a_pouch", "lives_in_Australia", "beh_-_eats_grass", "has_a_tail"]
    ]


def test_running_text_in_a_language_without_a_grammar():
    lists = lists_of("Hund", "hat ein Fell ist treu hat vier Beine", "ist ein Tier hat einen Schwanz")
    assert [part.text for part in code_answers(lists, language="de").parts[0][0]] == [
        "hat ein fell",
        "ist treu",
        "hat 4 beine",
    ]


def test_a_quality_of_a_part_is_not_one_of_the_word():
    inventory = features("is_large", "an_animal", "has_ears")
    coding = code_answers(lists_of("elephant", "large ears", "a large animal"), inventory, language="en")
    assert [set(own) & {"is_large", "an_animal", "has_ears"} for own in labels(coding)] == [
        {"has_ears"},
        {"is_large", "an_animal"},
    ]


@pytest.mark.parametrize("has_the_habit", [True, False])
def test_a_narrow_feature_counts_for_the_broad_one_where_the_norms_do_so(has_the_habit):
    inventory = features("has_a_handle", "has_a_wooden_handle", "is_black", "is_white")
    own = ["has_a_wooden_handle", "has_a_handle"] if has_the_habit else ["has_a_wooden_handle"]
    norms = dict.fromkeys(("axe", "broom", "hoe", "rake"), own)
    lists = lists_of("spade", "wooden handle", "black and white", "black and white")
    handle, colours, _ = labels(code_answers(lists, inventory, language="en", word_features=norms))
    assert (handle, colours) == (own, ["is_black", "is_white"])


def test_a_precedent_is_weighed_by_the_word():
    norms = {"banana": ["a_fruit"], "pear": ["a_fruit"]}
    confirmed = [ConfirmedCode("tree", "fruit", ["produces_fruit"])]
    lists = lists_of("apple", "fruit") + lists_of("tree", "fruit")
    coding = code_answers(lists, features("a_fruit"), language="en", word_features=norms, confirmed=confirmed)
    assert labels(coding) == [["a_fruit"], ["produces_fruit"]]


def test_a_fragment_becomes_a_whole_phrase():
    lists = lists_of("kangaroo", "trampoline", "in zoos", "speckled", "crawl", "no wings")
    coding = code_answers(lists, features("a_bird", "used_for_riding"), language="en")
    expected = ["associated_with_trampoline", "found_in_zoos", "is_speckled", "beh_-_crawls", "has_no_wings"]
    assert labels(coding) == [[label] for label in expected]


def test_with_no_norms_a_bare_noun_is_a_kind_or_a_part_only_of_a_word_that_it_is_near():
    lists = lists_of("elephant", "a long trunk", "mammal") + lists_of("gun", "weapon") + lists_of("leather", "animal")
    expected = ["has a long trunk", "is a mammal", "is a weapon", "is associated with animal"]
    assert labels(code_answers(lists, language="en")) == [[label] for label in expected]


def test_a_word_does_not_have_itself_as_a_part():
    expected = expectations_from(["door"], ["has_doors"], np.array([[0.9]]))
    coding = code_answers(lists_of("door", "front door"), features("has_doors"), language="en", expectations=expected)
    assert labels(coding) == [["is_associated_with_front_door"]]


def test_a_codebook_grows_and_finds_what_is_past_its_search_limit(monkeypatch):
    monkeypatch.setattr("modelling.coder.codebook.MOST_SEARCHED", 2)
    codebook = Codebook(ENGLISH, features("is_red", "is_round"))
    codebook.add(features("has_whiskers"), precedents=[ConfirmedCode("cat", "goes miaow", ["beh_-_meows"])])
    coding = code_lists(lists_of("kitten", "whiskers", "Goes miaow"), codebook)
    assert (labels(coding), coding.new_features) == ([["has_whiskers"], ["beh_-_meows"]], [])


def test_types_are_learnt_and_a_doubtful_one_is_left_empty():
    typed = {"lives_in_seas": "habitat", "lives_in_caves": "habitat", "is_red": "colour", "is_loud": "sound"}
    types = FeatureTypes([FeatureInfo.from_label(*pair) for pair in typed.items()], ENGLISH)
    assert types.types_of(features("lives_in_nests", "is_sticky", "produces_fruit")) == ["habitat", "", ""]
