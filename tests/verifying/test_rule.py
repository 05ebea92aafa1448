import krippendorff
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.models import Design
from annotation.rule import VERDICTS, State, Tally, decide
from annotation.tasks.verifying.quality.agreement import agreement
from annotation.wording import Subject, check_wording, heading, practice_items
from norms.errors import UserError

ANSWERS = st.sampled_from(["yes", "no", "unsure", "all", "most", "some", "none"])


@pytest.mark.parametrize(
    ("answers", "needed", "most", "expected"),
    [
        ("", 1, 1, ("open", 1)),
        ("yes", 1, 1, ("accepted", 0)),
        ("no", 1, 1, ("rejected", 0)),
        ("unsure", 1, 1, ("disputed", 0)),
        ("yes", 3, 5, ("open", 2)),
        ("yes yes yes", 3, 5, ("accepted", 0)),
        ("yes yes unsure", 3, 5, ("accepted", 0)),
        ("yes yes no", 3, 3, ("accepted", 0)),
        ("yes yes no", 3, 5, ("open", 1)),
        ("yes yes no yes", 3, 5, ("accepted", 0)),
        ("yes yes no no", 3, 5, ("open", 1)),
        ("yes yes no no no", 3, 5, ("rejected", 0)),
        ("yes yes no no unsure", 3, 5, ("disputed", 0)),
        ("unsure unsure unsure", 3, 5, ("open", 1)),
        ("yes unsure unsure", 3, 5, ("open", 1)),
        ("yes unsure unsure", 3, 3, ("disputed", 0)),
        ("no unsure unsure no", 3, 5, ("rejected", 0)),
        ("unsure yes", 1, 2, ("accepted", 0)),
        ("all most some", 3, 3, ("accepted", 0)),
        ("most some none", 3, 3, ("rejected", 0)),
    ],
)
def test_a_strict_majority_decides_and_unsure_abstains(answers, needed, most, expected):
    assert decide(Tally.of(answers.split()), needed=needed, most=most) == expected


def test_a_ruling_decides_whatever_the_votes_say():
    assert decide(Tally(3, 0, 0), needed=3, most=5, ruling=False) == (State.REJECTED, 0)


@given(st.lists(ANSWERS, min_size=9, max_size=9), st.integers(1, 5), st.integers(0, 4))
def test_asking_stops_within_the_limits_and_stopping_early_in_a_dispute_changes_no_verdict(stream, needed, extra):
    most, taken = needed + extra, 0
    while (outcome := decide(Tally.of(stream[:taken]), needed=needed, most=most)).wanted:
        taken += outcome.wanted
    assert needed <= taken <= most
    tally, full = Tally.of(stream[:taken]), Tally.of(stream[:most])
    assert (outcome.state in VERDICTS) == (tally.yes != tally.no and max(tally.yes, tally.no) >= min(needed, 2))
    if tally.yes and tally.no:
        assert np.sign(tally.yes - tally.no) == np.sign(full.yes - full.no)


@given(st.dictionaries(st.tuples(st.integers(0, 5), st.integers(0, 5)), st.integers(1, 30), max_size=8))
def test_alpha_equals_the_krippendorff_package(patterns):
    patterns[2, 1] = 1
    counts = np.array([pattern for pattern, count in patterns.items() for _ in range(count)])
    expected = krippendorff.alpha(value_counts=counts, level_of_measurement="nominal")
    assert agreement(patterns)["alpha"]["value"] == pytest.approx(expected, abs=1e-9)


def test_raw_agreement_and_ac1_match_a_worked_example():
    # Two raters, 100 pairs: both yes on 90, both no on 2, split on 8. So 94% of answers are yes.
    figures = agreement({(2, 0): 90, (0, 2): 2, (1, 1): 8, (1, 0): 50})
    chance = 2 * 0.94 * 0.06
    assert figures["pairs"] == 100
    assert figures["raw"]["value"] == pytest.approx(0.92)
    assert figures["ac1"]["value"] == pytest.approx((0.92 - chance) / (1 - chance))
    # A binomial's standard error is 0.027 here.
    assert (figures["raw"]["low"], figures["raw"]["high"]) == pytest.approx((0.865, 0.97), abs=0.011)


def test_alpha_is_undefined_when_everyone_always_says_yes():
    figures = agreement({(3, 0): 10})
    assert (figures["alpha"], figures["ac1"]["value"]) == (None, 1)


@pytest.mark.parametrize(
    "expected", ["A wolf …", "An owl …", "A unicorn …", "An hourglass …", "An umbrella …", "A {a} …"]
)
def test_a_question_opens_with_the_right_article(expected):
    assert heading(Design(), Subject(expected.split()[1])) == expected


def test_bad_wording_and_practice_items_name_their_fault():
    with pytest.raises(UserError, match="once"):
        check_wording("{feature}: {word} {feature}")
    with pytest.raises(UserError, match="Line 3"):
        practice_items("A dog barks | YES\n\nA cat barks | maybe")
    assert practice_items("\n A dog barks|Yes| a | b ") == [("A dog barks", True, "a | b")]
