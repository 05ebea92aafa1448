import statistics
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from annotation.coding import decisions, proposing
from annotation.coding.expectations import stored_expectations
from annotation.coding.groups import Status, word_groups
from annotation.models import Code, CodeGroup, CodingExample, CodingJob, CodingWord, ListingWord, RawAnswer
from modelling.models import Setup
from modelling.predictors.ensemble import Ensemble
from norms import jobs
from norms.models import Feature
from norms.sources import Provenance
from tests.coding.test_decisions import frequencies, item
from tests.listers import ask, collect, lister_in
from workflows.importing.examples import import_examples, read_examples
from workflows.merging import merge_features
from workflows.participants import withdraw_data
from workflows.taking_back import take_back_import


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
    assert not CodeGroup.objects.filter(listers__gt=3).exists()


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


def one_more_list(project, word, answers, name="one-more"):
    ask(project, [word], ListingWord.objects.get(concept__label=word).listers + 1)
    lister_in(project, name).list_all(lambda _: answers)


def while_the_coder_works(project, action):
    def meanwhile(stage, done, total, loss=None):
        if (stage, done) == ("Storing the codes", 0):
            action()

    jobs.perform_now(proposing.start_coding(project=project, by=None, queue=False), meanwhile)


def test_a_rename_and_a_move_stand_even_for_lists_that_are_being_coded(project):
    collect(project)
    propose(project)
    wolf = project.concepts.get(label="wolf")
    packs = Feature.objects.get(pk=item(wolf, "hunts in packs").group)
    one_more_list(project, "wolf", ["hunts in packs", "is grey"])

    def decide():
        decisions.rename(concept=wolf, feature=packs, wording="works as a team", type="", by=None)
        decisions.move(concept=wolf, items=[item(wolf, "is grey")], to="is dull", by=None)

    while_the_coder_works(project, decide)
    assert [frequencies(wolf)[wording] for wording in ("works as a team", "is dull")] == [3, 2]
    one_more_list(project, "wolf", ["hunts in packs"], "another")
    collect(project, {"hyena": [["hunts in packs"]]})
    propose(project, every_word=True)
    assert frequencies(wolf)["works as a team"] == 4
    assert frequencies(project.concepts.get(label="hyena")) == {"works as a team": 1}
    assert not Feature.objects.filter(wording=packs.wording).exists()


def test_propose_again_leaves_a_finished_word_and_an_answer_divided_by_hand_stays_so(project):
    collect(project)
    propose(project)
    wolf, mango = project.concepts.filter(label__in=["wolf", "mango"]).order_by("-label")
    for group in word_groups(mango).with_status(Status.TO_CHECK):
        decisions.accept(concept=mango, items=[item(mango, text.text) for text in group.texts], by=None)
    finished = list(mango.codes.values()), CodingWord.objects.get(concept=mango).hints
    answer = RawAnswer.objects.get(text="howls at the moon")
    decisions.split_again(concept=wolf, answer_id=answer.pk, parts=["howls", "Likes the moon"], by=None)
    assert [text.text for text in word_groups(wolf).uncoded] == ["likes the moon"]
    propose(project, every_word=True)
    assert (list(mango.codes.values()), CodingWord.objects.get(concept=mango).hints) == finished
    coded = dict(answer.codes.values_list("text", "feature"))
    assert (coded.keys(), coded["howls"]) == ({"howls", "likes the moon"}, item(wolf, "howls").group)
    assert coded["likes the moon"] not in (None, coded["howls"])
    assert {str(code.coder.kind) for code in answer.codes.all()} == {"built-in"}


def test_a_word_that_cannot_be_coded_is_named_and_the_rest_go_on(project, cast, client_of, monkeypatch):
    monkeypatch.setattr("modelling.coder.coding.MOST_TEXTS_A_WORD", 2)
    collect(project, {"wolf": [["howls", "has fur", "is grey"]], "mango": [["is sweet"]]})
    propose(project)
    assert frequencies(project.concepts.get(label="mango")) == {"is sweet": 1}
    assert (
        "“wolf” has 3 different answers" in client_of(cast.researcher).get(reverse("coding", args=[project.slug])).text
    )
    CodingJob.objects.update(finished_at=timezone.now() - timedelta(hours=1))
    proposing.code_when_due()
    assert CodingJob.objects.get().state == "done"


def test_imported_examples_are_followed_until_they_are_taken_back(project):
    data = b"Concept;Answer;Feature\nfox;sneaks about;moves_stealthily\ncat;sneaks about;moves_stealthily\n"
    for _ in range(2):
        import_examples(project=project, table=read_examples(data), provenance=Provenance("old.csv", ""), by=None)
    collect(project, {"wolf": [["Sneaks about"]]})
    propose(project)
    assert frequencies(project.concepts.get(label="wolf")) == {"moves stealthily": 1}
    take_back_import(source=project.sources.get(name="old.csv"), by=None)
    assert not CodingExample.objects.exists()


def test_expectations_come_from_a_fit_without_the_word_and_are_made_once(project, monkeypatch):
    fitted = []
    fit = Ensemble.fit
    monkeypatch.setattr(Ensemble, "fit", lambda self, norms, *rest: fitted.append(norms) or fit(self, norms, *rest))
    for module in ("annotation.coding.expectations", "modelling.evaluation.expectations"):
        monkeypatch.setattr(f"{module}.FEWEST_CONCEPTS_FOR_A_MODEL", 5)
    Setup.objects.filter(pk=Setup.of(project).pk).update(settings={"text_encoder": ""})
    collect(project, {"wolf": [["has fur"]], "dog": [["has fur"]], "qzxv": [["is odd"]]})
    propose(project)
    one_more_list(project, "wolf", ["howls"])
    propose(project)
    assert ["dog" in norms.row_of for norms in fitted] == [False]
    merge_features(duplicate=project.features.get(label="has_fur"), kept=project.features.get(label="floats"), by=None)
    expected = stored_expectations(project, project.concepts.all())
    assert expected.keys() == {"wolf", "dog"}
    assert "has_fur" not in expected["wolf"]
    assert expected["wolf"]["floats"] > 2 * statistics.median(expected["wolf"].values())
