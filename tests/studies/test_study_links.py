import pytest
from django.test import Client
from django.urls import reverse

from annotation.models import Assignment, Rater, Study, Vote, WriteIn
from norms.models import Entry, Origin
from tests.rating import SimulatedRater, propose, rater_in, set_design, through


@pytest.fixture
def study(project):
    set_design(project, "Lab review", background_questions="Native language?")
    propose(project, ["wolf", "mango", "kayak"])
    return project.studies.create(name="Pilot", words_each=2, max_participants=2, completion_code="C0DE")


def arrive(study, pid="", client=None):
    client = client or Client()
    link = f"/s/{study.token}/?PROLIFIC_PID={pid}&STUDY_ID=s1&SESSION_ID=x1"
    rater = SimulatedRater(through(client), f"/s/{study.token}/verify/")
    rater.client, rater.page = client, client.get(link, follow=True).text
    if "Before you start" in rater.page:
        rater.page = client.post(link, {"agree": "on", "background_0": "Welsh"}, follow=True).text
    return rater


def test_nothing_is_stored_without_consent(study, client):
    page = client.post(f"/s/{study.token}/?PROLIFIC_PID=p1", {"background_0": "Welsh"}).text
    assert "This field is required" in page
    assert not Rater.objects.exists()
    assert SimulatedRater(through(client), "").post(f"/s/{study.token}/verify/next/", {})[0] == 401


def test_a_participant_answers_their_share_and_only_then_gets_the_code(study):
    rater = arrive(study, "p1")
    rater.answer_screen("yes")
    assert "C0DE" not in rater.client.post(f"/s/{study.token}/done/", follow=True).text
    assert rater.answer_all("yes") == "reload"
    assert "https://app.prolific.com/submissions/complete?cc=C0DE" in arrive(study, "p1").page
    record = Rater.objects.get()
    assert record.participations.values_list("recruiter_study_id", "submission_id").get() == ("s1", "x1")
    assert (record.background, record.votes.count()) == ({"Native language?": "Welsh"}, 8)


def test_someone_who_comes_back_resumes_and_two_people_on_one_computer_stay_apart(study):
    first = arrive(study, "p1")
    first.answer(first.screen()["questions"][0], "yes")
    assert [q["answer"] for q in arrive(study, "p1").screen()["questions"]] == ["yes", None, None, None]
    assert arrive(study, "p2", first.client).screen()["heading"] == "A mango …"
    assert Rater.objects.count() == 2


def test_where_people_bring_no_id_the_browser_is_the_person(study):
    Study.objects.update(recruiter="other")
    arrive(study, "", arrive(study).client)
    arrive(study)
    assert list(study.participations.values_list("participant_id", flat=True)) == ["", ""]


def test_a_full_study_turns_new_people_away_but_lets_its_own_back(study):
    arrive(study, "p1"), arrive(study, "p2")
    assert "This study is full" in arrive(study, "p3").page
    assert arrive(study, "p1").next()["status"] == "ok"


@pytest.mark.parametrize(("state", "status"), [("paused", "paused"), ("closed", "reload")])
def test_pausing_or_closing_stops_new_work_and_keeps_the_answers_in_hand(study, cast, client_of, state, status):
    rater = arrive(study, "p1")
    screen = rater.screen()
    client_of(cast.admin).post(reverse("set-study-state", args=[study.project.slug, study.pk]), {"state": state})
    rater.answer_screen("yes", screen)
    assert (Vote.objects.count(), rater.next()) == (4, {"status": status})
    assert state in arrive(study, "p2").page
    assert "C0DE" in rater.client.post(f"/s/{study.token}/done/", follow=True).text


def test_someone_who_has_had_no_question_can_finish_while_others_hold_them_all(study):
    holder, have = rater_in(study.project, "simulated"), []
    for _ in range(3):
        have.append(holder.screen(have=have)["assignment"])
    rater = arrive(study, "p1")
    assert rater.next() == {"status": "waiting"}
    for _ in range(2):
        assert "C0DE" in rater.client.post(f"/s/{study.token}/done/", follow=True).text


def test_someone_who_withdraws_has_neither_started_nor_finished(study, cast, client_of):
    for pid in ("p1", "p2"):
        rater = arrive(study, pid)
        rater.answer_all("yes")
    rater.client.post(f"/s/{study.token}/withdraw/")
    [row] = client_of(cast.admin).get(reverse("studies", args=[study.project.slug])).context["studies"]
    assert (row.started, row.finished) == (1, 1)


def test_practice_comes_before_any_question_and_gives_feedback(study):
    set_design(study.project, practice="A dog … barks | yes\nA cat … barks | no | It miaows.")
    rater = arrive(study, "p1")
    assert ("A cat … barks" in rater.page, rater.next()) == (True, {"status": "reload"})
    feedback = rater.client.post(f"/s/{study.token}/practice/", {"item_0": "yes", "item_1": "yes"}).text
    assert (feedback.count(">Right<"), feedback.count("Not quite"), "It miaows." in feedback) == (1, 1, True)
    assert rater.next()["status"] == "ok"


def test_withdrawing_erases_everything_and_gives_the_pairs_back(study):
    rater = arrive(study, "p1")
    rater.call("write-in/", assignment=rater.answer_screen("yes")["assignment"], text="howls")
    rater.screen()
    rater.client.post(f"/s/{study.token}/withdraw/")
    record = Rater.objects.get()
    assert record.participations.values_list("participant_id", "submission_id", "rater__background").get() == (
        "",
        "",
        {},
    )
    assert not any(rows.exists() for rows in (Vote.objects, Assignment.objects, WriteIn.objects))
    assert not Entry.objects.filter(origin=Origin.VERIFIED).exists()
    assert set(study.project.proposals.values_list("state", "wanted", "held")) == {("open", 1, 0)}


def test_one_study_s_participant_is_nobody_in_another(study):
    other = Study.objects.create(project=study.project, name="Main")
    assert arrive(study, "p1").post(f"/s/{other.token}/verify/next/", {})[0] == 401
