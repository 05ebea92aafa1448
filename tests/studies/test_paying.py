from uuid import uuid4

import pytest
from django.conf import settings
from django.urls import reverse

from annotation.models import AttentionCheck, Rater, Study, Vote
from annotation.studies.budget import budget_of
from annotation.tasks.verifying.checks import approve_checks, draw_checks
from tests.exports.exported import rows_of
from tests.rating import propose, set_design
from tests.studies.links import from_prolific, make_link

each_task = pytest.mark.parametrize("task", settings.TASKS)


@pytest.fixture
def admin(cast, client_of):
    return client_of(cast.admin)


def address(route, study):
    return reverse(route, args=[study.project.slug, study.pk])


def private_rows(admin, study):
    return rows_of(b"".join(admin.get(address("private-file", study)).streaming_content))


@each_task
def test_attention_checks_come_between_words_and_only_two_fails_are_listed(project, admin, task):
    study = make_link(project, task, words_each=3, attention_checks=2)
    for id, options in {"careful": (0, 1), "slipped": (1, 0), "careless": (3, 2)}.items():
        visitor = from_prolific(study, id).consent()
        for position, option in enumerate(options):
            assert len(visitor.work()) == 1
            assert "One question" in visitor.send("done/").page, "it cannot be passed over"
            for reply in (option, 0):
                visitor.send("attention/", **{f"check_{position}": reply})
        assert (len(visitor.work()), visitor.code) == (1, study.completion_code)
    page = admin.get(study.get_absolute_url()).context
    assert [(row.words, row.attention_checks, row.attention_failed) for row in page["rows"]] == [
        (3, 2, n) for n in range(3)
    ]
    assert (page["owed"].finished, page["owed"].failed_checks) == (["careful", "slipped", "careless"], ["careless"])
    assert set(AttentionCheck.objects.values_list("kind", flat=True)) == {"instructed", "nonsensical"}


@each_task
def test_someone_who_knows_no_word_is_flagged_and_still_to_be_paid(project, admin, task):
    study = make_link(project, task)
    visitor = from_prolific(study, "p1").consent()
    while screen := visitor.task.next().get("screen"):
        visitor.task.call("unknown/", assignment=screen["assignment"], unknown="true")
    page = admin.get(study.get_absolute_url())
    [row] = page.context["rows"]
    assert (row.words, row.unknown_words, row.flags) == (0, 4, ["did not know most words", "no answers"])
    assert page.context["owed"].finished == ["p1"]
    assert "never withholding pay" in page.text


def test_someone_who_finishes_and_withdraws_stays_on_the_list_with_their_id_if_they_wish(project, admin):
    study = make_link(project, words_each=1)
    for id, choice in {"keeps": {"keep_id": "on"}, "drops": {}}.items():
        visitor = from_prolific(study, id).finish()
        assert "Keep only my ID" in visitor.open("withdraw/").page
        assert visitor.send("withdraw/", **choice).way_back.endswith(study.completion_code)
    from_prolific(study, "unfinished").consent().send("withdraw/", keep_id="on")
    assert not Vote.objects.exists()
    assert "Your data is erased" in from_prolific(study, "keeps").page
    rows = [(row["participant_id"], row["state"]) for row in private_rows(admin, study)]
    assert rows == [("keeps", "finished, then withdrew"), ("", "finished, then withdrew")]
    assert admin.get(study.get_absolute_url()).context["owed"] == (["keeps"], [], [], 1, [])
    assert list(study.participations.exclude(participant_id="").values_list("participant_id", flat=True)) == ["keeps"]


def test_pasted_ids_are_shown_first_and_then_excluded_or_erased(project, admin):
    study = make_link(project, words_each=1, max_participants=3)
    for id in ("p1", "p2", "p3"):
        from_prolific(study, id).finish()
    route, pasted = address("returned-submissions", study), '\ufeffParticipant id\r\n"P1",\tsession-p2; p1\n\nnobody'
    page = admin.post(route, {"ids": pasted}).context
    assert ([row.participant_id for row in page["rows"]], page["unknown"]) == (
        ["p1", "p2"],
        ["Participant", "id", "nobody"],
    )
    assert Vote.objects.counted().count() == 12
    for count in (2, 0):
        assert f"Excluded {count} " in admin.post(route, {"ids": pasted, "action": "exclude"}, follow=True).text
    assert (Vote.objects.count(), Vote.objects.counted().count()) == (12, 4)
    assert "Before you start" in from_prolific(study, "p4").page
    admin.post(route, {"ids": "p1", "action": "erase"})
    assert (Vote.objects.count(), Rater.objects.filter(withdrawn=True).count()) == (8, 1)


def test_ids_are_deleted_for_one_link_while_the_answers_stay(project, admin):
    paid, unpaid = make_link(project, words_each=1), make_link(project, words_each=2)
    for study in (paid, unpaid):
        from_prolific(study, "p1").finish()
    from_prolific(paid, "at-work").consent()
    admin.post(address("delete-ids", paid))
    columns = ("participant_id", "submission_id", "words", "answers")
    rows = [[row[name] for name in columns] for study in (paid, unpaid) for row in private_rows(admin, study)]
    assert rows == [["", "", "1", "4"], ["at-work", "session-at-work", "0", "0"], ["p1", "session-p1", "2", "8"]]
    assert Vote.objects.counted().count() == 12


@each_task
def test_the_budget_s_people_are_the_default_cap_and_finish_the_work(project, admin, task):
    make_link(project, task, people_a_word=2, design={"show_scores": False})
    fields = {"name": "Main", "task": task, "words_each": 2, "hourly_rate": 10, "max_participants": ""}
    budget = admin.get(reverse("study-budget", args=[project.slug]), fields).context["budget"]
    # Two words of four questions at 4 s, or two lists at 90 s, and 150 s around them.
    expected = (4, 6, 1.0, 4.0) if task == "list" else (4, 4, 0.67, 2.68)
    assert (budget.people, budget.minutes_each, budget.pay_each, budget.cost) == expected
    study = admin.post(reverse("studies", args=[project.slug]), fields, follow=True).context["study"]
    assert study.max_participants == 4
    assert [len(from_prolific(study, number).consent().work()) for number in range(4)] == [2] * 4
    assert budget_of(study).people == 0


def test_the_budget_allows_for_check_words_disagreement_and_few_words(project, cast):
    make_link(project)
    set_design(project, check_every=2)
    draw_checks(project=project, by=cast.admin)
    approve_checks(project=project, approved=project.proposals.values_list("pk", flat=True), by=cast.admin)
    budgets = [budget_of(Study(project=project, words_each=words)) for words in (4, 100)]
    assert [(budget.people, budget.people_at_most) for budget in budgets] == [(6, 10), (3, 5)]
    assert budgets[1].minutes_each == 5


def test_answers_that_were_clicked_through_do_not_shorten_the_budget(project):
    rater = project.raters.create(study=project.studies.create(name="Trial"))
    proposals = propose(project, [f"word{number}" for number in range(90)], ["has_fur"])

    def answer(some, milliseconds):
        Vote.objects.bulk_create(
            Vote(proposal=proposal, rater=rater, answer="yes", token=uuid4(), milliseconds=milliseconds)
            for proposal in some
        )
        budget = budget_of(rater.study)
        return budget.seconds, budget.is_measured

    assert answer(proposals[:60], 100) == (4, False)
    assert answer(proposals[60:], 2500) == (2.5, True)
