import pytest

from modelling.coder import AnswerList, Group, cannot_matter, expected_change, get_language, review_order
from modelling.coder.coding import code_answers
from modelling.coder.duplicates import align_features, likely_duplicates
from modelling.coder.records import Rival
from norms.matrix import ConceptInfo, FeatureInfo


def group(concept, listers, *rivals, strays=0.0, confirmed=False):
    possible = max([listers, *(rival.merged_listers for rival in rivals)])
    feature = FeatureInfo.from_label("is_red")
    return Group(concept, feature, False, ("red",), listers, possible, 0.5, confirmed, (), rivals, strays)


def test_expected_change_worked_by_hand():
    doubtful = group("apple", 4, Rival("is_crimson", 0.5, 6, 9), strays=1.0)
    assert expected_change(doubtful, threshold=8) == pytest.approx(1.0 * (4 / 8) ** 2 + 0.5 * 3)


def test_one_queue_spans_the_words_and_leaves_out_what_cannot_matter():
    small, settled = group("apple", 2, strays=1), group("apple", 20, strays=9, confirmed=True)
    mixed, mergeable = group("apple", 10, strays=1), group("pear", 3, Rival("is_crimson", 0.9, 4, 7))
    assert review_order([small, settled, mixed, mergeable], threshold=5) == [mergeable, mixed]
    assert (cannot_matter(small, 5), cannot_matter(mergeable, 5)) == (True, False)


def test_a_doubtful_group_comes_before_a_plain_one():
    answers = [*["sharp"] * 5, "cuts", "cuts bread", "cuts meat", "used for cutting", "slices", "Swiss"]
    lists = [AnswerList(ConceptInfo.from_label("knife"), lister, [text]) for lister, text in enumerate(answers)]
    groups = code_answers(lists, language="en").groups["knife"]
    first = review_order(groups, threshold=3)[0]
    assert "cut" in first.texts[0]
    assert first.alternatives
    assert next(one for one in groups if one.texts == ("sharp",)).sure
    assert cannot_matter(next(one for one in groups if one.texts == ("swiss",)), threshold=3)


def features(*labels):
    return [FeatureInfo.from_label(label) for label in labels]


def test_duplicates_within_a_project():
    labels = ["a_predator", "is_predatory", "has_4_legs", "has_6_legs", "has_a_door", "has_doors", "used_for_fur"]
    norms = {"fox": ["is_predatory"], "wolf": ["is_predatory"], "car": ["has_a_door", "has_doors"]}
    found = likely_duplicates(features(*labels, "has_fur", "is_edible", "is_inedible"), get_language("en"), norms)
    assert [(pair.one.label, pair.other.label) for pair in found] == [("is_predatory", "a_predator")]


def test_two_sets_are_aligned():
    own, theirs = features("a_bird", "is_large", "has_gills"), features("is a bird", "is big_large", "has wings")
    found = align_features(own, theirs, get_language("en"))
    assert {pair.one.label: pair.other.label for pair in found} == {"a_bird": "is a bird", "is_large": "is big_large"}
