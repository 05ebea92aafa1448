import numpy as np
import pytest

from modelling.predictors import create_predictor
from modelling.predictors.confidence import Calibration
from modelling.predictors.duplicates import find_near_duplicates, plainest_key, wording_key
from modelling.predictors.poorly_served import poorly_served
from modelling.predictors.ranking import Ranking, ScoredWord
from modelling.predictors.selection import choose_questions
from norms.errors import UserError
from tests.predictors.planted import (
    KINDS,
    SETTINGS,
    TEST,
    TRAIN,
    kind_features,
    listed_in,
    norms_from,
    planted_norms,
    trained,
)

NORMS, VECTORS = planted_norms()
ROW = int(TEST[0])
WORD = f"word{ROW}"


def project(verdicts=None):
    return norms_from(listed_in(NORMS, TRAIN) | {f"word{row}": [] for row in TEST}, verdicts)


def ask(norms=None, model="ensemble", **options):
    return choose_questions(trained(model), norms or project(), VECTORS, [ROW], **{"per_word": 5, **options})


def labels(questions):
    return [question.feature for question in questions]


def test_the_likeliest_features_come_first_with_the_concepts_that_suggest_them():
    questions = ask()
    assert set(labels(questions)) == {"exists", *kind_features(ROW)}
    assert [question.rank for question in questions] == [1, 2, 3, 4, 5]
    assert [question.score for question in questions] == sorted((one.score for one in questions), reverse=True)
    for question in questions:
        assert [int(label.removeprefix("word")) % KINDS for label in question.because] == [ROW % KINDS] * 3


@pytest.mark.parametrize("order", ["confident", "informative", "unlikely"])
def test_decided_asked_and_retired_pairs_are_never_chosen(order):
    accepted, rejected, asked, retired = labels(ask(order=order, model="feature2vec"))[:4]
    norms = project({(WORD, accepted): 1, (WORD, rejected): -1})
    rest = ask(norms, "feature2vec", order=order, per_word=999, asked={ROW: {asked}}, retired=[retired])
    assert len(rest) > 20
    assert not {accepted, rejected, asked, retired} & set(labels(rest))


def test_features_are_matched_by_label_when_the_project_has_changed_since_training():
    listed = {word: [f for f in row if f != "exists"] for word, row in listed_in(NORMS, TRAIN).items()}
    norms = norms_from(listed, {(WORD, "a_first_in_the_alphabet"): 1, (WORD, kind_features(ROW)[0]): -1})
    questions = choose_questions(trained("feature2vec"), norms, VECTORS[: ROW + 1], [ROW], per_word=3)
    assert set(labels(questions)) == set(kind_features(ROW)[1:])


def test_a_least_confidence_cuts_the_list_short():
    everything = ask(per_word=999)
    assert ask(per_word=999, min_confidence=0.5) == [one for one in everything if one.confidence >= 0.5] != everything


def test_the_most_informative_question_is_the_one_nearest_to_even_odds():
    assert ask(order="informative")[0] == min(ask(per_word=999), key=lambda question: abs(question.confidence - 0.5))


def test_unlikely_pairs_are_a_seeded_draw_from_below_the_top():
    drawn = ask(order="unlikely")
    assert drawn == ask(order="unlikely") != ask(order="unlikely", seed=1)
    assert min(question.rank for question in ask(order="unlikely", per_word=999)) > 5


def test_a_cosine_is_no_confidence_until_it_is_calibrated():
    assert ask(model="feature2vec")[0].confidence is None
    assert ask(model="feature2vec", calibration=Calibration("accepted", 0.0, 0.0))[0].confidence == 0.5


def test_an_answer_about_a_word_moves_its_related_features():
    def chance_of_wings(verdict):
        questions = ask(project({(WORD, "flies"): verdict}), per_word=999)
        return next(question.confidence for question in questions if question.feature == "has_wings")

    assert chance_of_wings(1) > 0.5 > chance_of_wings(-1)


def test_only_one_of_two_near_duplicates_is_asked():
    listed = {"a": ["is_big", "is_red"], "b": ["is_big"], "c": ["is_large"], "new": []}
    predictor = create_predictor("frequency").fit(norms_from(listed), VECTORS[:4])
    assert labels(choose_questions(predictor, norms_from(listed), VECTORS[:4], [3], per_word=9)) == ["is_big", "is_red"]
    decided = norms_from(listed, {("new", "is_large"): -1})
    assert labels(choose_questions(predictor, decided, VECTORS[:4], [3], per_word=9)) == ["is_red"]


def test_a_third_wording_of_one_thing_waits_for_the_words_other_features():
    tails = ["has_a_tail", "has_a_long_tail", "has_a_long_thick_tail"]
    others = [f"does_thing_{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"]
    listed = {"a": tails + others, "b": tails, "c": tails[:2], "d": tails[:1], "new": []}
    norms = norms_from(listed)
    predictor = create_predictor("frequency").fit(norms, VECTORS[:5])

    def asked(**options):
        return labels(choose_questions(predictor, norms, VECTORS[:5], [4], **options))

    assert asked(per_word=12) == tails[:2] + others[:10]
    assert asked(per_word=99).index(tails[2]) == 24
    assert asked(per_word=3, asked={4: tails[:2]}) == others[:3]
    assert asked(per_word=3, asked={4: tails[:2]}, retired=others[1:]) == [others[0], tails[2]]


@pytest.mark.parametrize(
    ("wording", "plainest"),
    [
        ("has a long thick tail", "has tail"),
        ("has 4 legs", "has leg"),
        ("is used for cutting wood", "is used for cutting"),
        ("lives in fresh water", "live in water"),
        ("is worn when cold", "is worn when cold"),
        ("has a rattle on tail", "has rattle on tail"),
        ("is fast food", "is fast food"),
    ],
)
def test_a_wording_comes_down_to_the_one_that_it_adds_detail_to(wording, plainest):
    assert plainest_key(wording, {"is used for cutting", "live in water", "is cold", "is fast"}) == plainest


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("has a zipper", "has zippers", True),
        ("is worn on the legs", "Is worn on legs", True),
        ("is made from wood", "is made of wood", True),
        ("is orange", "is an orange", False),
        ("has 2 legs", "has 4 legs", False),
        ("lives in water", "lives on water", False),
    ],
)
def test_wordings_are_the_same_only_if_they_mean_the_same(one, other, same):
    assert (wording_key(one) == wording_key(other)) is same


def test_an_encoders_near_duplicates_exclude_numbers_negations_and_what_people_told_apart():
    pairs = [("has_2_legs", "has_4_legs"), ("is_not_safe", "is_safe"), ("loosens", "tightens"), ("ocean", "sea")]
    norms = norms_from(
        {"a": ["has_2_legs", "is_safe", "loosens", "tightens", "ocean"], "b": ["has_4_legs", "is_not_safe", "sea"]}
    )
    encoded = np.array([[feature.label in pair for pair in pairs] for feature in norms.features], dtype=np.float32)
    assert find_near_duplicates(norms, encoded).tolist() == [[norms.column_of["ocean"], norms.column_of["sea"]]]


def test_an_unknown_order_is_refused():
    with pytest.raises(UserError, match="confident, informative"):
        ask(order="best")


def test_the_distinguishing_order_passes_over_what_all_the_neighbours_have():
    assert not {"exists", *kind_features(ROW)} & set(labels(ask(order="distinguishing")))
    assert {"flies", "has_wings"} <= set(labels(ask(order="distinguishing")))


def test_choosing_from_given_scores_is_choosing_from_the_models():
    model, known = trained("ensemble"), {"exists": True}
    [word] = Ranking(model).score([NORMS.concepts[ROW]], VECTORS[[ROW]], [known])
    chosen = Ranking(model).choose(ScoredWord(word.scores.copy(), known), 5)
    assert labels(chosen) == labels(ask(project({(WORD, "exists"): 1})))


@pytest.mark.parametrize("model", ["ensemble", "feature2vec"])
def test_a_word_unlike_any_known_one_is_flagged(model):
    listed = {word: [one for one in row if one != "exists"] for word, row in listed_in(NORMS, range(60)).items()}
    known = [row for row in TRAIN if row % KINDS]
    norms = norms_from({word: row if number in known else [] for number, (word, row) in enumerate(listed.items())})
    flags = poorly_served(create_predictor(model, SETTINGS).fit(norms, VECTORS), norms, VECTORS, TEST)
    assert flags[TEST % KINDS == 0].all() and flags[TEST % KINDS != 0].mean() < 0.3
