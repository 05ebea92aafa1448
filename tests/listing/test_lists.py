import pytest
from django.test import Client
from django.urls import reverse

from annotation.models import Design, FeatureList, ListingWord, Rater, RawAnswer
from annotation.work.designs import change_design
from tests.listers import SimulatedLister, ask, lister_in
from tests.rating import propose, through
from workflows.participants import set_excluded, withdraw_data

pytestmark = pytest.mark.postgresql


@pytest.fixture
def lister(project):
    ask(project, ["wolf"], 3)
    return lister_in(project, "simulated")


def answers(*fields):
    return list(RawAnswer.objects.order_by("pk").values_list(*fields))


def participant(study, pid):
    client, link = Client(), reverse("study-entry", args=[study.token])
    page = client.post(f"{link}?PROLIFIC_PID={pid}", {"agree": "on", "background_0": "Welsh"}, follow=True)
    has_practised = "list" in Rater.objects.filter(participations__participant_id=pid)[0].practised
    assert page.request["PATH_INFO"] == link + ("list/" if has_practised else "list-practice/")
    assert "Someone else might write" in client.post(f"{link}list-practice/", {"text": ["is warm"]}).text
    simulated = SimulatedLister(through(client), f"{link}list/")
    simulated.client = client
    return simulated


def test_answers_are_kept_as_typed_once_and_a_second_tab_only_adds(lister):
    screen = lister.screen()
    for _ in range(2):
        lister.hand_in(screen, [" Has FUR ", "", "=howls"], milliseconds=[900, 5, 1200], pasted=["", "", "true"])
    lister.hand_in(screen, ["=howls", "hunts"])
    assert answers("position", "text", "milliseconds", "pasted") == [
        (1, " Has FUR ", 900, False),
        (2, "=howls", 1200, True),
        (3, "hunts", None, False),
    ]
    assert ListingWord.objects.get().listers == 1


def test_a_list_keeps_the_design_that_its_page_showed(project, lister):
    screen = lister.screen()
    change_design(project=project, by=None, task="list", instructions="Be brief.")
    lister.screen()
    lister.hand_in(screen, ["howls"])
    assert FeatureList.objects.get().assignment.design.version == 1
    assert Design.of(project).instructions != "Be brief."


@pytest.mark.parametrize("texts", [["x"] * 101, ["x" * 1001]], ids=["lines", "length"])
def test_a_list_past_the_limits_is_refused_whole(lister, texts):
    status, _ = lister.post(lister.base + "answer/", {"assignment": lister.screen()["assignment"], "text": texts})
    assert (status, answers("text")) == (400, [])


def test_nobody_hands_in_someone_elses_list(project, lister):
    other = lister_in(project, "other")
    assert other.post(other.base + "answer/", {"assignment": lister.screen()["assignment"], "text": "x"})[0] == 404


def test_exclusion_and_erasure_free_the_words_place(project, cast, lister):
    lister.list_all()
    for excluded, listers in [(True, 0), (False, 1)]:
        set_excluded(rater=lister.record, excluded=excluded, reason="nonsense", by=cast.admin)
        assert (ListingWord.objects.get().listers, len(answers("text"))) == (listers, 1)
    withdraw_data(rater=lister.record, by=None)
    assert (ListingWord.objects.get().listers, answers("text")) == (0, [])


def test_a_link_gives_its_share_of_words_then_the_code_and_never_a_proposal(project):
    ask(project, ["wolf", "mango", "kayak"], 5)
    propose(project, ["wolf"])
    study = project.studies.create(name="Lists", task="list", words_each=2)
    person = participant(study, "P1")
    assert person.post(f"/s/{study.token}/verify/next/", {})[1] == {"status": "reload"}
    person.call("unknown/", assignment=person.screen()["assignment"])
    assert len(person.list_all()) == 2
    assert study.completion_code in person.client.get(person.base, follow=True).text


def test_one_person_on_two_links_lists_no_word_twice(project):
    ask(project, ["wolf", "mango"], 5)
    links = [project.studies.create(name=name, task="list", words_each=1) for name in "ab"]
    ListingWord.objects.filter(concept__label="mango").update(listers=3)
    assert [participant(link, "P1").list_all() for link in links] == [["wolf"], ["mango"]]


def test_a_stored_link_still_stops_asking_about_a_covered_word(project):
    ask(project, ["wolf", "mango"], 9)
    ListingWord.objects.filter(concept__label="wolf").update(coverage=0.85, listers=5)
    ListingWord.objects.filter(concept__label="mango").update(coverage=1, listers=2)
    stopping = project.studies.create(name="a", task="list", stop_at_coverage=80)
    assert participant(stopping, "P1").list_all() == ["mango"]
    assert len(participant(project.studies.create(name="b", task="list"), "P2").list_all()) == 2


def test_an_admin_chooses_the_words_and_is_told_of_one_that_the_project_lacks(project, cast, client_of):
    ask(project, ["wolf"], 1)
    client, address = client_of(cast.admin), reverse("listing", args=[project.slug])
    assert (
        "The project has no &#x27;gnu&#x27;"
        in client.post(address, {"which": "typed", "words": "Dog\ngnu", "listers": 4}).text
    )
    client.post(address, {"which": "typed", "words": "Dog", "listers": 4})
    client.post(address, {"which": "new", "listers": 7})
    assert {str(word): word.wanted for word in ListingWord.objects.all()} == {"dog": 4, "wolf": 7}
