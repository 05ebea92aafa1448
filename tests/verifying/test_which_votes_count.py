"""Late, excluded and erased answers, and answers about a word that the rater does not know."""

from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest
from django.db import connection, transaction
from hypothesis import given
from hypothesis import strategies as st

from annotation.models import Proposal, Vote
from annotation.rule import VoteFacts, vote_statuses
from annotation.tasks.verifying.quality.raters import rater_rows
from annotation.tasks.verifying.quality.summary import study_summary
from annotation.tasks.verifying.verdicts import lock_proposal, refresh_askable
from annotation.tasks.verifying.votes import vote
from norms.errors import UserError
from norms.models import Entry, Origin
from tests.cast import make_project
from tests.rating import propose, rater_in, set_design
from tests.servers import wait_for
from tests.verifying.test_leasing import assert_holds_add_up, let_leases_run_out
from workflows.participants import set_excluded, withdraw_data


def statuses():
    return list(Vote.objects.order_by("pk").values_list("status", flat=True))


def outcome():
    return Proposal.objects.values_list("state", "yes", "no").get()


def verdicts():
    return list(Entry.objects.filter(origin=Origin.VERIFIED).values_list("is_true", "judgement__yes", "judgement__no"))


@given(
    st.lists(st.tuples(st.integers(0, 6), st.sampled_from(["yes", "no", "undo"]))),
    st.sets(st.integers(0, 6)),
    st.integers(1, 5),
)
def test_the_first_people_to_answer_count_once_each_up_to_the_maximum(answers, excluded, most):
    latest = {rater: index for index, (rater, _) in enumerate(answers)}
    votes = [
        VoteFacts(r, answer, latest[r] == index, r in excluded, False) for index, (r, answer) in enumerate(answers)
    ]
    counted = [v for v, s in zip(votes, vote_statuses(votes, most=most, is_check=False), strict=True) if s == "counted"]
    able = [rater for rater, index in latest.items() if rater not in excluded and answers[index][1] != "undo"]
    assert sorted(vote.rater for vote in counted) == sorted(able[:most])
    assert all(vote.current for vote in counted)


def test_late_answers_are_kept_and_count_only_up_to_the_maximum(project, cast):
    set_design(project)
    propose(project, features=["has_fur"])
    raters = [rater_in(project, f"simulated-{number}") for number in range(6)]
    stale_screens = [rater.screen() for rater in raters[3:]]
    let_leases_run_out()
    for rater in raters[:3]:
        rater.answer_screen("yes")
    for rater, screen in zip(raters[3:], stale_screens, strict=True):
        rater.answer_screen("no", screen)
    assert (outcome(), verdicts()) == (("accepted", 3, 2), [(True, 3, 2)])
    assert statuses() == ["counted"] * 5 + ["past-maximum"]
    assert [row["agreement"] for row in rater_rows(project)] == [2 / 4] * 3 + [1 / 4] * 2 + [2 / 5]

    set_excluded(rater=raters[0].record, excluded=True, reason="Did not read", by=cast.admin)
    assert (outcome(), statuses()) == (("rejected", 2, 3), ["excluded"] + ["counted"] * 5)
    set_excluded(rater=raters[0].record, excluded=False, reason="", by=cast.admin)
    assert (outcome(), statuses()[-1]) == (("accepted", 3, 2), "past-maximum")


def test_answers_stop_counting_when_their_rater_does_not_know_the_word(project):
    propose(project, features=["has_fur", "floats"])
    rater = rater_in(project, "simulated")
    screen = rater.screen()
    rater.answer(screen["questions"][0], "yes")
    rater.call("unknown/", assignment=screen["assignment"], unknown=True)
    assert (verdicts(), statuses(), rater_rows(project)) == ([], ["word-unknown"], [])
    assert set(Proposal.objects.values_list("wanted", "held")) == {(1, 0)}
    rater.call("unknown/", assignment=screen["assignment"], unknown=False)
    assert (verdicts(), statuses()) == ([(True, 1, 0)], ["counted"])
    assert_holds_add_up()


def test_a_withdrawn_word_s_votes_are_in_no_figure_until_it_is_restored(studied):
    before = (Vote.objects.counted().count(), study_summary(studied)["agreement"]["pairs"])
    assert before == (21, 7)
    wolf = studied.concepts.get(label="wolf")
    for withdrawn, expected in [(True, (9, 3)), (False, before)]:
        studied.concepts.filter(pk=wolf.pk).update(withdrawn=withdrawn)
        refresh_askable(wolf.proposals.all())
        assert (Vote.objects.counted().count(), study_summary(studied)["agreement"]["pairs"]) == expected


ACTIONS = {
    "exclude": lambda rater: set_excluded(rater=rater, excluded=True, reason="Too fast", by=None),
    "erase": lambda rater: withdraw_data(rater=rater, by=None),
}
LEFT = {"exclude": ["excluded"], "erase": []}


@pytest.mark.parametrize("action", ACTIONS)
def test_an_answer_that_was_read_before_an_exclusion_or_erasure_decides_nothing(project, action):
    propose(project, features=["has_fur"])
    rater = rater_in(project, "simulated")
    question = rater.record.questions.get(pk=rater.screen()["questions"][0]["id"])
    ACTIONS[action](rater.record)
    with pytest.raises(UserError, match="erased") if action == "erase" else transaction.atomic():
        vote(question=question, answer="yes", token=uuid4())
    assert (outcome(), statuses()) == (("open", 0, 0), LEFT[action])


@pytest.mark.postgresql
@pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite has one writer at a time, and no row locks")
@pytest.mark.parametrize("first", ["answer", "action"])
@pytest.mark.parametrize("action", ACTIONS)
def test_an_answer_that_waits_for_a_lock_beside_an_exclusion_or_erasure_decides_nothing(
    transactional_db, action, first
):
    project = make_project()
    [proposal] = propose(project, features=["has_fur"])
    rater = rater_in(project, "simulated")
    question = rater.screen()["questions"][0]["id"]
    fields = {"question": question, "design": rater.design, "answer": "yes", "token": uuid4()}
    steps = {
        "answer": lambda: rater.post(rater.base + "answer/", fields),
        "action": lambda: ACTIONS[action](rater.record),
    }

    def in_own_connection(step):
        try:
            return step()
        finally:
            connection.close()

    def waiting():
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_stat_clear_snapshot()")
            cursor.execute(
                "SELECT COUNT(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = current_database()"
            )
            return cursor.fetchone()[0]

    with ThreadPoolExecutor(2) as pool, transaction.atomic():
        lock_proposal(proposal.pk)
        started = [pool.submit(in_own_connection, steps.pop(first))]
        wait_for(lambda: waiting() == 1)
        started.append(pool.submit(in_own_connection, *steps.values()))
        wait_for(lambda: waiting() == 2)
    for future in started:
        future.result()
    assert (outcome(), verdicts(), statuses()) == (("open", 0, 0), [], LEFT[action])
    assert_holds_add_up()
