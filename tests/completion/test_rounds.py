from dataclasses import replace

import numpy as np
import pytest

from modelling.completion import Cell, complete_block, measure_accuracy, more_answers_pay, plan_round, round_size
from modelling.completion.audit import draw_audit
from modelling.completion.standalone import complete_matrix
from tests.completion.planted import answered, f1, planted, some


@pytest.fixture(scope="module")
def begun():
    block, vectors, truth = planted(noise=0.05)
    return complete_block(answered(block, truth, some(truth, 0.2)), vectors), truth


def mask_of(planned, shape):
    asked = np.zeros(shape, dtype=int)
    for screen in planned.screens:
        np.add.at(asked, tuple(np.transpose(screen.cells)), 1)
    return asked


@pytest.mark.parametrize("about", [None, "word", "feature"])
def test_a_round_asks_free_cells_once_in_screens_about_one_word_or_one_feature(begun, about):
    completion, truth = begun
    pending = some(truth, 0.3, seed=2)
    planned = plan_round(completion, 400, seed=0, pending=pending, screen_size=8, about=about)
    asked = mask_of(planned, truth.shape)
    assert asked.sum() == 400 and asked.max() == 1
    assert not asked[pending | ~completion.block.unknown].any()
    for screen in planned.screens:
        assert screen.about == (about or screen.about) and len(screen.cells) <= 8
        assert len({cell[screen.about == "feature"] for cell in screen.cells}) == 1
    assert len(planned.screens) < 90
    assert len(planned.audit.cells) == 40 and all(asked[cell[:2]] for cell in planned.audit.cells)
    assert plan_round(completion, 400, seed=0, pending=pending, screen_size=8, about=about) == planned


@pytest.mark.parametrize(("size", "audit_share"), [(1, 0.1), (3, 0.1), (100, 1), (10**6, 0.1)])
def test_a_round_has_its_size_or_all_that_is_left(begun, size, audit_share):
    completion, truth = begun
    planned = plan_round(completion, size, seed=0, audit_share=audit_share)
    assert mask_of(planned, truth.shape).sum() == min(size, completion.block.unknown.sum())


def test_cells_are_drawn_as_often_as_their_recorded_chances_say(begun):
    completion, truth = begun
    random, weighted = np.random.default_rng(0), np.zeros(truth.shape)
    for _ in range(150):
        for cell in draw_audit(completion, 900, random, completion.block.unknown).cells:
            weighted[cell[:2]] += 1 / cell.chance / 150
    unknown = completion.block.unknown
    assert not weighted[~unknown].any()
    assert weighted[unknown].mean() == pytest.approx(1, abs=0.01)
    assert np.abs(weighted[unknown] - 1).max() < 0.7


def test_the_audits_intervals_cover_and_an_audit_of_everything_is_exact(begun):
    completion, truth = begun
    unknown, verdict = completion.block.unknown, completion.verdict
    everything, random = answered(completion.block, truth, unknown), np.random.default_rng(0)
    real = {
        "precision": truth[unknown & verdict].mean(),
        "recall": verdict[unknown & truth].mean(),
        "errors": np.sum(verdict != truth),
        "matrix_precision": truth[verdict].mean(),
        "matrix_recall": verdict[truth].mean(),
    }
    measured = [measure_accuracy(draw_audit(completion, 200, random, unknown), everything) for _ in range(150)]
    census = measure_accuracy(draw_audit(completion, 10**6, random, unknown), everything)
    for name, value in real.items():
        values, lows, highs = np.array([getattr(one, name) for one in measured]).T
        assert np.mean((lows <= value) & (value <= highs)) > 0.9
        assert np.mean(highs - lows) < 6 * values.std()
        assert getattr(census, name) == pytest.approx((value,) * 3)


def test_an_audit_says_nothing_until_both_kinds_of_cell_are_answered(begun):
    completion, truth = begun
    block, audit = completion.block, plan_round(completion, 400, seed=0).audit
    assert measure_accuracy(audit, block) is None
    assert measure_accuracy(audit, answered(block, truth, block.unknown & completion.verdict)) is None
    assert measure_accuracy(audit, answered(block, truth, block.unknown)).audited == 40


def test_rounds_stop_early_with_a_better_matrix_than_random_questions_give():
    empty, vectors, truth = planted()
    block, audit = empty, None
    for seed in range(20):
        completion = complete_block(block, vectors)
        planned = plan_round(completion, round_size(block), seed)
        if not more_answers_pay(planned.expected_changes, block, audit):
            break
        block, audit = answered(block, truth, mask_of(planned, truth.shape) > 0), planned.audit
    assert block.answered.mean() <= 0.5
    at_random = complete_block(answered(empty, truth, some(truth, block.answered.mean())), vectors)
    assert f1(completion.verdict, truth) > max(0.93, f1(at_random.verdict, truth))


def test_an_audit_that_contradicts_the_model_keeps_the_rounds_going(begun):
    completion, truth = begun
    block, audit = completion.block, plan_round(completion, 200, seed=0, audit_share=1).audit
    audited = np.zeros(truth.shape, dtype=bool)
    audited[tuple(np.transpose([cell[:2] for cell in audit.cells]))] = True
    assert not more_answers_pay(0.01, answered(block, completion.verdict, audited), audit)
    assert more_answers_pay(0.01, answered(block, ~completion.verdict, audited), audit)
    assert not more_answers_pay(0.5, answered(block, truth, block.unknown), audit)


def test_the_first_questions_of_an_empty_matrix_reach_every_word_and_feature():
    block, vectors, _ = planted()
    first = complete_matrix(block, vectors).ask_order <= 240
    assert first.any(axis=0).all() and first.any(axis=1).all()


def test_listed_pairs_that_are_written_as_1_do_not_inflate_a_matrix_before_or_after_answers():
    block, vectors, truth = planted(60, 100, groups=20)
    block = replace(block, cells=Cell.YES * (truth & some(truth, 0.4)))
    for note in ("taken for listed pairs", "probabilities were lowered"):
        completed = complete_matrix(block, vectors)
        said = completed.completion.probability[block.unknown]
        assert said.mean() == pytest.approx(truth[block.unknown].mean(), abs=0.08)
        assert note in completed.notes[0]
        skipped = (completed.ask_order == 4) | some(truth, 0.1, seed=2)
        block = answered(block, truth, block.unknown & (completed.ask_order <= 300) & ~skipped)


def test_answers_to_a_dense_matrix_are_taken_at_their_word():
    block, vectors, truth = planted()
    block = answered(block, ~truth, some(truth, 0.2))
    completed = complete_matrix(block, vectors)
    assert completed.completion.probability.mean() == pytest.approx((~truth).mean(), abs=0.05)
    assert not completed.notes
