"""One researcher alone: the lab review."""

from uuid import uuid4

import pytest

from annotation.models import Proposal, Vote
from annotation.tasks.verifying.verdicts import refresh_askable
from norms.formats.judgements import parse_judgements
from norms.models import Entry, Origin
from norms.sources import Provenance
from tests.rating import propose, rater_in, set_design
from workflows.importing.norm_sets import import_table


@pytest.fixture
def alone(project, cast):
    propose(project, ["wolf", "mango"])
    return rater_in(project, cast.researcher)


def verified():
    entries = Entry.objects.filter(origin=Origin.VERIFIED)
    return {(entry.concept.label, entry.feature.label): entry.is_true for entry in entries}


def test_a_screen_has_one_word_in_plain_words_with_scores_and_reasons(alone):
    screen = alone.screen()
    assert screen["heading"] == "A wolf …"
    assert [question["text"] for question in screen["questions"]] == ["is an animal", "has fur", "is a fruit", "floats"]
    assert screen["questions"][0]["why"] == "score 0.88 · Suggested because dog and fox have it"


def test_one_verdict_enters_the_norms_without_a_frequency_and_unsure_enters_nothing(alone):
    for question, answer in zip(alone.screen()["questions"], ["yes", "unsure", "no"], strict=False):
        alone.answer(question, answer)
    assert verified() == {("wolf", "an_animal"): True, ("wolf", "a_fruit"): False}
    assert not Entry.objects.filter(origin=Origin.VERIFIED, frequency__isnull=False).exists()


def test_an_answer_sent_twice_or_from_a_second_tab_counts_once(alone):
    question, token = alone.screen()["questions"][0], uuid4()
    for sent in (token, token, uuid4()):
        alone.answer(question, "yes", sent)
    assert Vote.objects.count() == 1


def test_a_late_retry_does_not_overwrite_a_newer_answer(alone):
    question, token = alone.screen()["questions"][0], uuid4()
    alone.answer(question, "yes", token)
    alone.answer(question, "no")
    alone.answer(question, "yes", token)
    assert verified() == {("wolf", "an_animal"): False}


def test_undo_takes_the_verdict_out_keeps_the_vote_and_asks_again(alone):
    screen = alone.answer_screen("yes")
    alone.answer(screen["questions"][0], "undo")
    assert ("wolf", "an_animal") not in verified()
    history = Vote.objects.filter(proposal__feature__label="an_animal").order_by("pk")
    assert list(history.values_list("answer", "current")) == [("yes", False), ("undo", True)]
    assert [question["answer"] for question in alone.screen()["questions"]] == [None, "yes", "yes", "yes"]


def test_a_decided_pair_is_never_asked_again_even_under_a_stricter_rule(alone, project, cast):
    assert alone.answer_all("yes") == "done"
    set_design(project)
    assert rater_in(project, cast.admin).next() == {"status": "done"}


def test_a_vote_keeps_the_wording_that_was_on_the_screen(alone, project):
    question = alone.screen()["questions"][1]
    project.features.filter(label="has_fur").update(wording="is furry")
    alone.answer(question, "yes")
    assert Vote.objects.get().wording == "A wolf … has fur"


def test_a_researcher_adds_an_existing_or_a_new_feature_at_once(alone, project):
    lease = alone.screen()["assignment"]
    assert alone.client.get(alone.base + "features/?q=TAIL").json() == {"wordings": ["has a tail"]}
    for text in ("Has a  tail", "howls", "howls"):
        added = alone.call("write-in/", assignment=lease, text=text)["question"]
    assert verified() == {("wolf", "has_a_tail"): True, ("wolf", "howls"): True}
    alone.answer(added, "undo")
    assert verified() == {("wolf", "has_a_tail"): True}


def test_verifying_by_feature_gives_one_feature_and_many_words(alone):
    screen = alone.answer_screen("yes", alone.screen(by_feature=True))
    assert (screen["heading"], [q["text"] for q in screen["questions"]]) == ("is an animal", ["A wolf …", "A mango …"])
    assert Vote.objects.order_by("pk").first().wording == "A wolf … is an animal"


def test_by_feature_starts_with_a_feature_though_a_word_is_unfinished(alone):
    alone.screen()
    screen = alone.screen(by_feature=True)
    assert (screen["heading"], len(screen["questions"])) == ("is an animal", 2)
    assert alone.screen(by_feature=True) == screen
    assert alone.screen()["heading"] == "A wolf …"


def test_a_withdrawn_word_is_not_asked_until_it_is_restored(alone, project, cast):
    wolf = project.concepts.get(label="wolf")
    question = alone.screen()["questions"][0]
    alone.answer(question, "yes")
    for withdrawn, states in [(True, {"accepted", "paused"}), (False, {"accepted", "open"})]:
        project.concepts.filter(pk=wolf.pk).update(withdrawn=withdrawn)
        refresh_askable(wolf.proposals.all())
        assert set(wolf.proposals.values_list("state", flat=True)) == states


def test_a_pair_that_a_later_file_settles_is_not_asked_and_its_entry_never_changes(alone, project):
    question = alone.screen()["questions"][0]
    words = Proposal.objects.filter(feature__label="an_animal").values_list("concept__label", flat=True)
    judged = "concept,feature,verdict\n" + "".join(f"{word},an_animal,true\n" for word in words)
    import_table(
        project=project, table=parse_judgements(judged.encode()), provenance=Provenance.of("more", b""), by=None
    )
    assert not Proposal.objects.filter(feature__label="an_animal", state="open").exists()
    alone.answer(question, "no")
    assert verified()["wolf", "an_animal"] is True


@pytest.mark.parametrize(
    "fault",
    [
        {"answer": "perhaps"},
        {"design": ""},
        {"token": "x"},
        {"question": "9" * 30},
        {"milliseconds": -1},
    ],
)
def test_a_bad_answer_is_refused_and_stores_nothing(alone, fault):
    question = alone.screen()["questions"][0]["id"]
    fields = {"question": question, "answer": "yes", "token": uuid4(), "design": alone.design, **fault}
    status, reply = alone.post(alone.base + "answer/", fields)
    assert (status, reply["error"].split(":")[0].lower()) == (400, *fault)
    assert not Vote.objects.exists()


def test_nobody_can_answer_another_person_s_question(alone, project, cast):
    fields = {"question": alone.screen()["questions"][0]["id"], "answer": "yes", "token": uuid4()}
    assert rater_in(project, cast.admin).post(alone.base + "answer/", fields)[0] == 404


def test_someone_removed_from_the_project_can_no_longer_answer(alone, cast):
    fields = {"question": alone.screen()["questions"][0]["id"], "answer": "yes", "token": uuid4()}
    cast.researcher.memberships.all().delete()
    assert alone.post(alone.base + "answer/", fields)[0] == 404
