"""Changes that touch many pairs are applied in batches, with the same result as in one transaction."""

import pytest

from annotation.models import Recount
from annotation.tasks.verifying import recounts
from annotation.work.designs import change_design
from norms.jobs import perform
from norms.models import Entry, Project
from norms.projects.actions import delete_project
from tests.cast import make_project
from tests.rating import propose
from workflows.participants import set_excluded

pytestmark = pytest.mark.postgresql


@pytest.fixture(autouse=True)
def _small_batches(monkeypatch):
    monkeypatch.setattr(recounts, "ANSWERED_A_BATCH", 2)
    monkeypatch.setattr(recounts, "UNANSWERED_A_BATCH", 2)


def test_an_exclusion_and_a_new_rule_reach_every_pair(studied, cast, django_capture_on_commit_callbacks):
    unanswered = propose(studied, ["mango"])
    with django_capture_on_commit_callbacks(execute=True):
        set_excluded(rater=studied.raters.latest("pk"), excluded=True, reason="Too fast.", by=cast.admin)
    assert set(studied.proposals.values_list("state", flat=True)) == {"open"}
    with django_capture_on_commit_callbacks(execute=True):
        change_design(project=studied, by=cast.admin, answers_needed=2, answers_at_most=2)
    states = list(studied.proposals.exclude(concept__label="mango").order_by("pk").values_list("state", flat=True))
    assert states == ["accepted", "accepted", "rejected", "disputed", "accepted", "accepted", "rejected"]
    assert [one.wanted for one in studied.proposals.filter(concept__label="mango")] == [2] * len(unanswered)
    assert [job.state for job in Recount.objects.all()] == ["done", "done"]


def test_a_worker_finishes_a_recount_that_the_web_process_never_began(studied, cast):
    set_excluded(rater=studied.raters.latest("pk"), excluded=True, reason="Too fast.", by=cast.admin)
    perform(Recount.objects.get(state="queued"))
    assert not Entry.objects.filter(origin="verified")


def test_deleting_a_project_in_batches_leaves_nothing_of_it_and_all_of_another(studied):
    other = make_project("Other")
    entries = set(Entry.objects.filter(concept__project=other))
    delete_project(project=studied, typed_name=studied.name)
    assert (list(Project.objects.all()), set(Entry.objects.all())) == ([other], entries)
