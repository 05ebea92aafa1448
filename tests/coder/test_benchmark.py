import pytest

from benchmarks.coded_answers import GoldLists, b_cubed, read_coded, read_english
from benchmarks.simulated_coder import SimulatedCoder, follow_queue
from modelling.coder import review_order
from modelling.coder.coding import code_answers
from tests.reference import REFERENCE


def f_score(answers):
    return b_cubed([(one.label, one.gold[0]) for one in own] for own in answers.values())[2]


def first_concepts(gold, count):
    concepts = sorted({one.concept.label for one in gold.lists})[:count]
    kept = [pair for pair in zip(gold.lists, gold.gold, strict=True) if pair[0].concept.label in concepts]
    return type(gold)(*map(list, zip(*kept, strict=True)))


def test_b_cubed_worked_by_hand():
    precision, recall, _ = b_cubed([[("x", "a"), ("x", "a"), ("x", "b"), ("y", "b")]])
    assert (precision, recall) == pytest.approx((2 / 3, 3 / 4))


def test_english_answers_are_grouped_and_a_simulated_coder_mends_the_rest():
    english = first_concepts(read_english(), 2)
    coding = code_answers(english.lists, language="en")
    answers = english.by_concept(coding)
    assert f_score(answers) > 0.9
    coder = SimulatedCoder(answers["apple"], coding.groups["apple"])
    follow_queue({"apple": coder}, review_order(coding.groups["apple"], threshold=5), actions=15)
    assert coder.frequencies().items() >= {"is_red": 19, "a_fruit": 18, "grows_on_trees": 13}.items()
    assert 1 < coder.actions.total() < 20


@pytest.mark.reference
def test_german_answers_are_grouped_better_than_by_identical_text():
    kremer = first_concepts(GoldLists.from_rows(read_coded(REFERENCE / "listing" / "kremer_german_coded.csv")), 2)
    answers = kremer.by_concept(code_answers(kremer.lists))
    identical = b_cubed([(one.text, one.gold[0]) for one in own] for own in answers.values())[2]
    assert f_score(answers) > identical + 0.08
