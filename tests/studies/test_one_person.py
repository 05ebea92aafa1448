"""One recruiter's ID is one person in a project, and holds a link's place only while at work."""

from datetime import timedelta

import pytest
from django.conf import settings
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from annotation.models import Assignment, Rater, Vote
from tests.studies.links import Visitor, from_prolific, make_link
from workflows.participants import set_excluded

pytestmark = pytest.mark.postgresql
each_task = pytest.mark.parametrize("task", settings.TASKS)


@each_task
def test_on_two_links_at_once_they_do_each_share_and_no_word_twice(project, task):
    links = [make_link(project, task, completion_code=code) for code in "ABC"]
    first, second = (from_prolific(link, "p1").consent() for link in links[:2])
    words = first.work() + second.work()
    assert (len(words), len(set(words)), first.code, second.code) == (4, 4, "A", "B")
    assert Rater.objects.count() == 1
    assert "left." in from_prolific(links[2], "p1").page, "they would be paid for nothing"
    assert "Before you start" in from_prolific(links[2], "p2").page


def test_the_same_id_from_another_recruiter_is_another_person_and_a_shared_browser_keeps_them_apart(project):
    links = [make_link(project), make_link(project), make_link(project, recruiter="other", id_parameter="id")]
    for link in links[:2]:
        shared = from_prolific(link, "77").consent().client
    Visitor(links[2], "?id=77").consent()
    assert Rater.objects.count() == 2
    Visitor(links[0], "?PROLIFIC_PID=88", shared).finish()
    assert set(Vote.objects.values_list("rater__participations__participant_id", flat=True)) == {"88"}


def test_someone_who_was_excluded_cannot_start_on_another_link(project, cast):
    from_prolific(make_link(project), "p1").consent()
    set_excluded(rater=Rater.objects.get(), excluded=True, reason="Too fast", by=cast.admin)
    assert "You cannot take part" in from_prolific(make_link(project), "p1").consent().page


@each_task
def test_an_idle_place_goes_to_a_replacement_and_its_holder_can_still_finish(project, task):
    study = make_link(project, task, max_participants=1)
    leaver, long_ago = from_prolific(study, "p1").consent(), timezone.now() - timedelta(minutes=16)
    assert "full just now" in from_prolific(study, "p2").page
    leaver.task.screen()
    study.participations.update(started_at=long_ago)
    assert "full just now" in from_prolific(study, "p2").page, "they have a word in hand"
    Assignment.objects.update(expires_at=long_ago)
    assert from_prolific(study, "p2").finish().code
    assert "This study is full." in from_prolific(study, "p3").page
    assert len(leaver.work()) == 2


@each_task
def test_answering_and_fetching_read_the_participation_once_and_no_attention_check(project, task):
    visitor = from_prolific(make_link(project, task, words_each=4, attention_checks=1), "p1").consent()
    with CaptureQueriesContext(connection) as queries:
        screen = visitor.task.screen()
        visitor.task.hand_in(screen, ["is big"]) if task == "list" else visitor.task.answer(
            screen["questions"][0], "no"
        )
    counts = [sum(table in query["sql"] for query in queries) for table in ("_participation", "_attentioncheck")]
    assert counts == [2, 0]
