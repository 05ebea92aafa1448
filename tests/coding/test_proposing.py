from datetime import timedelta

import pytest
from django.utils import timezone

from annotation.coding import decisions, proposing
from annotation.coding.groups import Status, word_groups
from annotation.models import Code, CodingJob, CodingWord, ListingWord
from norms import jobs
from norms.models import Feature
from tests.coding.test_decisions import frequencies, item
from tests.listers import ask, collect, lister_in
from workflows.participants import withdraw_data


def propose(project, **options):
    jobs.perform_now(proposing.start_coding(project=project, by=None, queue=False, **options))


@pytest.mark.postgresql
def test_the_worker_groups_answers_and_later_proposals_keep_and_reuse_what_a_person_decided(project):
    collect(project)
    propose(project)
    wolf = project.concepts.get(label="wolf")
    assert frequencies(wolf)["has fur"] >= 3
    assert frequencies(wolf)["is an animal"] == 3
    assert [text.text for text in word_groups(wolf).discarded] == ["wolf"]
    assert 0 < ListingWord.objects.get(concept=wolf).coverage < 1
    assert not Code.objects.exclude(chosen_by_model=True, confirmed_at=None).exists()

    decisions.move(concept=wolf, items=[item(wolf, "hunts in packs")], to="is social", by=None)
    ask(project, ["wolf"], 5)
    lister_in(project, "one-more").list_all(lambda word: ["Hunts in packs."])
    propose(project, every_word=True)
    (social,) = word_groups(wolf).with_status(Status.CONFIRMED)
    assert (Feature.objects.get(pk=social.feature_id).wording, social.listers) == ("is social", 3)
    assert not Feature.objects.filter(wording="hunts in packs", codes__isnull=False).exists()


def test_someone_who_withdraws_while_the_model_works_leaves_nothing(project):
    listers = collect(project)
    job = proposing.start_coding(project=project, by=None, queue=False)

    def withdraw_meanwhile(stage, done, total, loss=None):
        if (stage, done) == ("Storing the codes", 0):
            withdraw_data(rater=listers[3].record, by=None)

    jobs.perform_now(job, withdraw_meanwhile)
    assert not Feature.objects.filter(wording__in=["is grey", "is orange"]).exists()
    assert CodingWord.objects.filter(proposing.AWAITS_PROPOSAL).count() == 2


def test_new_lists_are_coded_by_themselves_but_not_again_after_a_cancel(project):
    proposing.code_when_due()
    assert not CodingJob.objects.exists()
    collect(project, {"wolf": [["howls"]]})
    for _ in range(2):
        proposing.code_when_due()
    jobs.cancel(CodingJob.objects.get())
    CodingJob.objects.update(finished_at=timezone.now() - timedelta(hours=1))
    proposing.code_when_due()
    assert CodingJob.objects.count() == 1
    CodingJob.objects.update(state="done")
    proposing.code_when_due()
    assert CodingJob.objects.count() == 2
