from datetime import timedelta
from uuid import uuid4

import pytest
from django.db import connection
from django.urls import reverse
from django.utils import timezone

from annotation.models import Assessment, Proposal, Rater, Reason, Vote
from annotation.tasks.verifying.quality.summary import MAX_VOTES_COUNTED_LIVE, quality_report
from norms.jobs import perform_now
from tests.rating import propose, rater_in, set_design
from workflows.participants import set_excluded

RATERS = 100


@pytest.mark.parametrize("reason", sorted(set(Reason) - {Reason.CHECK, Reason.WRITE_IN}))
def test_raters_are_judged_on_every_kind_of_question(project, reason):
    set_design(project, check_every=0)
    propose(project, [f"word{number}" for number in range(10)], ["has_fur", "is_red"])
    Proposal.objects.update(reason=reason)
    for name in ("first", "second"):
        rater_in(project, name).answer_all(lambda *_: "yes")
    report = quality_report(project)
    assert [(row["answers"], "always the same" in row["flags"]) for row in report["rows"]] == [(20, True)] * 2
    assert report["agreement"]["pairs"] == 20


def test_above_ten_thousand_votes_the_worker_counts_and_the_page_shows_its_latest_figures(project, cast, client_of):
    study = project.studies.create(name="Simulated")
    raters = Rater.objects.bulk_create(Rater(project=project, study=study) for _ in range(RATERS))
    proposals = propose(project, [f"word{number}" for number in range(MAX_VOTES_COUNTED_LIVE // RATERS // 4)])
    Proposal.objects.update(answers_at_most=RATERS, yes=RATERS, state="accepted", wanted=0)
    Vote.objects.bulk_create(Vote(proposal=p, rater=r, answer="yes", token=uuid4()) for p in proposals for r in raters)
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")  # as PostgreSQL does by itself, once rows are committed
    client = client_of(cast.researcher)

    def report():
        return client.get(reverse("quality", args=[project.slug])).context["report"]

    assert (report()["raters"], Assessment.objects.count()) == (RATERS, 0)
    last = Rater.objects.create(project=project, study=study)
    Vote.objects.create(proposal=propose(project)[0], rater=last, answer="no", token=uuid4())
    assert (report(), report(), Assessment.objects.count()) == ({}, {}, 1)
    perform_now(Assessment.objects.get())
    assert (report()["raters"], report()["agreement"]["pairs"]) == (RATERS + 1, len(proposals))

    Assessment.objects.update(created_at=timezone.now() - timedelta(minutes=2))
    assert (report()["raters"], Assessment.objects.count()) == (RATERS + 1, 2)
    set_excluded(rater=last, excluded=True, reason="Did not read", by=cast.admin)
    perform_now(Assessment.objects.get())
    assert (report()["raters"], report()["exclusions"]) == (RATERS, ["Did not read"])
