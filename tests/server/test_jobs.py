import errno
from datetime import timedelta

import pytest
from django.utils import timezone

from norms import jobs
from norms.models.jobs import JOB_SILENCE
from publishing.models import Release
from publishing.releases.actions import start_release


@pytest.fixture
def job(project):
    return start_release(project=project, name="1", by=None, queue=False)


@pytest.fixture
def perform_with(job, monkeypatch):
    def perform(work):
        monkeypatch.setattr("publishing.releases.actions.build_release", work)
        jobs.perform(job)
        return Release.objects.get()

    return perform


def fall_silent():
    Release.objects.update(heartbeat=timezone.now() - JOB_SILENCE - timedelta(seconds=1))
    jobs.requeue_silent()


def test_a_job_that_is_taken_is_not_done_again(perform_with):
    calls = []
    perform_with(lambda attempt: (calls.append(1), jobs.requeue_silent(), jobs.perform(Release.objects.get())))
    assert calls == [1]


def test_a_worker_given_up_for_dead_stores_nothing(perform_with, project):
    def work(attempt):
        fall_silent()
        Release.objects.update(state="running", attempts=2)
        with attempt.finishing(file="late.zip"):
            project.events.create(text="too late")

    assert perform_with(work).state == "running"
    assert not project.events.filter(text="too late").exists()


def test_a_job_that_keeps_killing_its_worker_fails_with_a_reason(perform_with):
    states = [perform_with(lambda _: fall_silent()).state for _ in range(jobs.MAX_ATTEMPTS)]
    assert states == ["queued", "queued", "failed"]
    assert "memory" in Release.objects.get().error


def test_a_full_disk_is_named_as_the_cause(perform_with):
    def work(attempt):
        raise OSError(errno.ENOSPC, "No space left on device")

    assert "disk is full" in perform_with(work).error


@pytest.mark.django_db(transaction=True)
def test_stopping_the_worker_hands_the_job_back_without_counting_against_it(perform_with):
    def work(attempt):
        raise SystemExit

    with pytest.raises(SystemExit):
        perform_with(work)
    assert list(Release.objects.values_list("state", "attempts")) == [("queued", 0)]
