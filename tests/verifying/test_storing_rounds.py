"""What a round replaces, and what is left of it after a cancel, a kill or a return to an earlier run."""

from datetime import timedelta
from uuid import uuid4

import pytest
from django.urls import reverse

from annotation.models import Design, Round, RoundBatch
from annotation.tasks.verifying.rounds import actions, storing
from annotation.tasks.verifying.rounds.workload import workload_of
from annotation.tasks.verifying.votes import vote
from annotation.words.actions import correct_word, set_withdrawn
from annotation.work.leases import next_assignment
from annotation.work.tasks import Wish
from modelling.models import Setup
from modelling.predictors import ModelSettings
from modelling.runs.actions import change_setup
from modelling.spaces import open_space
from norms.errors import UserError
from norms.jobs import perform, perform_now
from norms_site.overview.project_status import ProjectStatus
from tests.cast import make_concept

pytestmark = pytest.mark.postgresql


@pytest.fixture(autouse=True)
def _quick_model_and_a_batch_a_word(lab, monkeypatch):
    change_setup(project=lab, by=None, model="frequency", settings=ModelSettings())
    monkeypatch.setattr(storing, "WORDS_A_BATCH", 1)


def questions(project):
    return set(project.proposals.values_list("pk", "round", "state"))


def open_rounds(project):
    return set(project.proposals.filter(state="open").values_list("round", flat=True))


def screens(project, user, count):
    rater, leases = project.raters.create(user=user), []
    for _ in range(count):
        request = Wish(have=[lease.pk for lease in leases])
        leases.append(next_assignment(rater=rater, design=Design.of(project), wish=request))
    return [list(lease.questions.order_by("pk")) for lease in leases]


def test_a_cancel_while_questions_are_chosen_leaves_the_earlier_run_in_use(lab, play):
    first = play()
    before, round = questions(lab), actions.start_round(project=lab, by=None, queue=False)
    with pytest.raises(UserError, match="cancelled"):
        perform_now(
            round, lambda stage, *_: stage == "Choosing questions" and actions.cancel_round(project=lab, by=None)
        )
    assert (Setup.of(lab).run, questions(lab)) == (first.run, before)


def test_a_run_is_in_use_once_it_is_trained_and_stays_so_when_a_later_round_of_its_is_cancelled(lab):
    round = actions.start_round(project=lab, by=None, queue=False)
    perform(round.run)
    assert Setup.of(lab).run == round.run
    perform(round)
    actions.start_round(project=lab, by=None, retrain=False, queue=False)
    actions.cancel_round(project=lab, by=None)
    assert Setup.of(lab).run == round.run


def test_a_cancel_just_before_the_commit_point_leaves_nothing(lab, play, monkeypatch):
    first = play()
    before, commit = questions(lab), storing.commit
    monkeypatch.setattr(storing, "commit", lambda *args: actions.cancel_round(project=lab, by=None) or commit(*args))
    with pytest.raises(UserError, match="cancelled"):
        play()
    assert RoundBatch.objects.count() == 3
    actions.resume_rounds()
    assert (Setup.of(lab).run, questions(lab), RoundBatch.objects.count()) == (first.run, before, 0)


def test_a_round_that_stops_after_its_commit_point_cannot_be_cancelled_and_is_finished(lab, play, monkeypatch):
    play(per_word=4)
    round = actions.start_round(project=lab, by=None, queue=False, per_word=2)

    def run_out_of_memory(stage, done, *_):
        if stage == storing.STAGE and done == 1:
            with pytest.raises(UserError, match="no longer be cancelled"):
                actions.cancel_round(project=lab, by=None)
            raise MemoryError

    with pytest.raises(UserError, match="out of memory"):
        perform_now(round, run_out_of_memory)
    monkeypatch.setattr(actions, "RESUME_AFTER", timedelta(0))
    actions.resume_rounds()
    perform(round)
    round.refresh_from_db()
    assert (round.state, round.number, open_rounds(lab), lab.proposals.count()) == ("done", 2, {round.pk}, 6)
    assert [round.report[key] for key in ("questions", "words", "replaced")] == [6, 3, 12]


def test_going_back_removes_the_abandoned_runs_questions_in_any_scope_and_loses_no_answer(lab, cast, play):
    first = play(per_word=2)
    first.proposals.all().delete()
    second = play(scope=Round.Scope.LISTED)
    (answered, unanswered), (late, _) = screens(lab, cast.researcher, 2)
    vote(question=answered, answer="yes", token=uuid4())
    back = actions.use_earlier_run(run=first.run, by=None)
    perform_now(back)
    assert open_rounds(lab) == {back.pk} and not lab.proposals.filter(concept__added=False, state="open")
    assert not lab.proposals.filter(held__gt=0)
    vote(question=late, answer="no", token=uuid4())
    assert sorted(second.proposals.values_list("state", flat=True)) == ["accepted", "paused", "paused", "rejected"]
    again = play(scope=Round.Scope.LISTED, retrain=False)
    assert again.proposals.get(pk=unanswered.proposal_id).state == "open"


def test_an_abandoned_question_stays_closed_until_a_late_answer_needs_others(lab, cast, play):
    first = play(per_word=1)
    Design.objects.filter(project=lab).update(answers_needed=3, answers_at_most=3)
    play(per_word=3)
    [[*_, late]] = screens(lab, cast.researcher, 1)
    perform_now(actions.use_earlier_run(run=first.run, by=None))
    for withdrawn in (True, False):
        set_withdrawn(concept=late.proposal.concept, withdrawn=withdrawn, by=None)
    assert lab.proposals.get(pk=late.proposal_id).state == "paused"
    vote(question=late, answer="yes", token=uuid4())
    assert lab.proposals.values_list("state", "wanted").get(pk=late.proposal_id) == ("open", 2)


def test_cancelling_a_return_to_an_earlier_run_keeps_the_later_one(lab, play):
    first, second = play(), play()
    actions.use_earlier_run(run=first.run, by=None)
    actions.cancel_round(project=lab, by=None)
    assert (Setup.of(lab).run, open_rounds(lab)) == (second.run, {second.pk})


def test_train_and_propose_asks_about_new_words_after_a_round_about_listed_ones(lab, cast, client_of, play):
    play(scope=Round.Scope.LISTED)
    client_of(cast.admin).post(reverse("start-round", args=[lab.slug]))
    perform_now(round := actions.active_round(lab))
    assert set(round.proposals.values_list("concept__label", flat=True)) == {"wolf", "mango", "kayak"}


def test_words_that_get_no_question_ask_for_no_further_round_until_they_change(lab, play):
    word = make_concept(lab, "qzxwvy", added=True, stand_in="zzqqxxy")
    assert play(min_confidence=1).report["questions"] == 0
    assert ProjectStatus(lab).next_step == "export"
    correct_word(concept=word, by=None, word="qzxwvy", sense="", definition="", stand_in="beetle")
    assert ProjectStatus(lab).next_step == "train"


def test_after_a_change_of_space_the_workload_is_right_and_words_without_a_vector_keep_their_questions(
    lab, play, tmp_path
):
    first = play(per_word=2)
    words = [word for word in lab.concepts.values_list("word", flat=True) if word != "kayak"]
    (file := tmp_path / "vectors.txt").write_text("".join(f"{w} {n} {n % 3} 1\n" for n, w in enumerate(words)))
    Setup.objects.filter(project=lab).update(space=open_space(str(file)).name)
    workload = workload_of(Round(project=lab, per_word=2), first.run)
    assert (workload.words, workload.questions, workload.no_vector, workload.open_questions) == (2, 4, 1, 6)
    second = play()
    assert (second.report["questions"], second.report["replaced"]) == (4, 4)
    assert [str(proposal.concept) for proposal in first.proposals.all()] == ["kayak"] * 2
