"""The faults that annotation tools have in handing out work, against a real server with requests at the same time."""

import random
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from uuid import uuid4

from django.db.models import Count
from django.utils import timezone

from annotation.models import Assignment, Proposal, Question, Vote
from annotation.rule import Tally, decide
from annotation.tasks.verifying.rounds.actions import start_round
from tests.rating import over_http, propose, rater_in, set_design
from tests.servers import wait_for


def at_once(*calls):
    barrier = threading.Barrier(len(calls))

    def run(call):
        barrier.wait()
        return call()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))


def crowd(site, project, size):
    return [over_http(site, project, f"simulated-{number}") for number in range(size)]


def let_leases_run_out():
    Assignment.objects.update(expires_at=timezone.now() - timedelta(seconds=1))


def assert_holds_add_up():
    held = Counter(Question.objects.filter(state="held").values_list("proposal", flat=True))
    assert Counter(dict(Proposal.objects.values_list("pk", "held"))) == held


def test_people_who_arrive_at_once_get_a_pair_no_more_often_than_it_needs_and_the_rest_wait(site, live_project):
    set_design(live_project)
    propose(live_project)
    replies = at_once(*[rater.next for rater in crowd(site, live_project, 10)])
    assert Counter(reply["status"] for reply in replies) == {"ok": 3, "waiting": 7}
    assert set(Proposal.objects.values_list("held", flat=True)) == {3}


def test_the_pairs_of_someone_who_left_go_to_exactly_one_other_and_a_late_answer_is_kept(site, live_project):
    propose(live_project)
    leaver, *others = crowd(site, live_project, 6)
    first, second, *_ = leaver.screen()["questions"]
    leaver.answer(first, "yes")
    let_leases_run_out()
    screens = [reply["screen"] for reply in at_once(*[rater.next for rater in others]) if "screen" in reply]
    assert [len(screen["questions"]) for screen in screens] == [3]
    leaver.answer(second, "no")
    assert list(Vote.objects.order_by("pk").values_list("answer", flat=True)) == ["yes", "no"]
    assert_holds_add_up()


def test_all_done_is_said_only_once_the_other_leases_are_answered(site, live_project):
    propose(live_project)
    holder, *others = crowd(site, live_project, 3)
    screen = holder.screen()
    assert at_once(*[rater.next for rater in others]) == [{"status": "waiting"}] * 2
    holder.answer_screen("yes", screen)
    assert at_once(*[rater.next for rater in others]) == [{"status": "done"}] * 2


def test_double_clicks_retries_and_second_tabs_store_one_answer(site, live_project):
    set_design(live_project)
    propose(live_project, ["wolf", "mango"])
    [rater] = crowd(site, live_project, 1)
    tabs = at_once(*[rater.screen] * 4)
    assert all(tab == tabs[0] for tab in tabs)
    question, token = tabs[0]["questions"][0], uuid4()
    at_once(*[lambda: rater.answer(question, "yes", token)] * 4, *[lambda: rater.answer(question, "yes")] * 4)
    assert Vote.objects.count() == 1
    assert_holds_add_up()


def test_retraining_changes_no_question_under_someone_s_hands(site, live_project):
    propose(live_project, ["wolf", "mango"], features=[])

    def next_round(model):
        round = start_round(project=live_project, by=None, model=model, per_word=4)
        wait_for(lambda: round.refresh_from_db() or not round.is_active)
        assert round.state == "done", round.error

    next_round("frequency")
    [rater] = crowd(site, live_project, 1)
    before = rater.screen()
    next_round("plsr-50")
    assert rater.screen() == before
    rater.answer_screen("yes", before)
    assert set(Vote.objects.values_list("proposal__round__number", flat=True)) == {1}
    assert set(Proposal.objects.filter(votes=None).values_list("round__number", flat=True)) == {2}


def test_with_thirty_raters_at_once_every_pair_has_exactly_its_answers_and_none_is_lost(site, live_project):
    set_design(live_project)
    propose(live_project, [f"word{number}" for number in range(30)])
    acknowledged = []

    def work(rater, dice):
        while (reply := rater.next())["status"] in ("ok", "waiting"):
            for question in reply.get("screen", {}).get("questions", []):
                token = uuid4()
                rater.answer(question, dice.choices(["yes", "no", "unsure"], [7, 2, 1])[0], token)
                acknowledged.append(token)
            if reply["status"] == "waiting":
                threading.Event().wait(0.5)

    raters = crowd(site, live_project, 30)
    at_once(*[lambda r=rater, n=number: work(r, random.Random(n)) for number, rater in enumerate(raters)])
    assert sorted(Vote.objects.values_list("token", flat=True)) == sorted(acknowledged)
    for proposal in Proposal.objects.prefetch_related("votes"):
        answers = [vote.answer for vote in sorted(proposal.votes.all(), key=lambda vote: vote.pk)]
        assert decide(Tally.of(answers[:-1]), needed=3, most=5).wanted == 1, "it got one answer too many"
        assert decide(Tally.of(answers), needed=3, most=5) == (proposal.state, 0)
    assert {3, 4, 5} == set(Proposal.objects.annotate(answers=Count("votes")).values_list("answers", flat=True))
    assert_holds_add_up()


def test_an_old_tab_s_answer_counts_once_when_the_pair_was_handed_to_the_same_person_again(project):
    propose(project)
    rater = rater_in(project, "simulated")
    old = rater.screen()
    let_leases_run_out()
    new = rater.screen()
    assert new["assignment"] != old["assignment"]
    rater.answer_screen("yes", old)
    rater.answer_screen("yes", new)
    assert (Vote.objects.count(), rater.next()) == (4, {"status": "done"})
    assert_holds_add_up()


def test_the_next_word_is_fetched_ahead_but_nobody_can_hoard(project):
    propose(project, ["wolf", "mango", "kayak", "tulip"])
    rater, have = rater_in(project, "simulated"), []
    for _ in range(3):
        have.append(rater.screen(have=have)["assignment"])
    assert (len(set(have)), rater.next(have=have)) == (3, {"status": "busy"})


def test_a_word_that_a_rater_does_not_know_goes_to_others_and_can_be_taken_back(project):
    propose(project)
    rater, other = rater_in(project, "simulated"), rater_in(project, "simulated-2")
    lease = rater.screen()["assignment"]
    rater.call("unknown/", assignment=lease, unknown=True)
    rater.call("unknown/", assignment=lease, unknown=False)
    assert (rater.screen()["assignment"], other.next()) == (lease, {"status": "waiting"})
    rater.call("unknown/", assignment=lease, unknown=True)
    propose(project, features=["is_red"])
    assert (rater.next(), len(other.screen()["questions"])) == ({"status": "others"}, 5)
    assert_holds_add_up()
