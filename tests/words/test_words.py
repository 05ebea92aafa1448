import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotation.words.actions import add_words, correct_word, set_withdrawn
from annotation.words.matches import decide_matches, plain_matches, waiting_matches
from norms.errors import UserError
from norms.formats import parse_words, read_words
from norms.projects.actions import create_project
from norms.typed_concepts import typed_concept_ids
from tests.cast import give_verdict
from tests.rating import propose
from tests.reference import REFERENCE


@pytest.fixture
def client(cast, client_of):
    return client_of(cast.researcher)


def add(project, text):
    return add_words(project=project, words=parse_words(text), by=None)


def labels(items):
    return [item.label for item in items]


def correct(concept, **changes):
    fields = {name: getattr(concept, name) for name in ("word", "sense", "definition", "stand_in")}
    correct_word(concept=concept, by=None, **fields | changes)


def test_words_are_new_already_there_or_perhaps_another_sense(project):
    result = add(project, "wolf\nDog\nbat (animal)\nbat\nbear: to carry")
    assert labels(result.added) == ["wolf", "bat_(animal)"]
    assert labels(result.already_there) == ["dog"]
    assert labels(result.to_confirm) == ["bat", "bear"]
    assert result.warnings == ["Already in the project: 'dog'."]


def test_the_same_sense_gives_a_definition_and_another_sense_a_label_and_neither_is_asked_twice(project):
    text = "bear: to carry\ndog: a pet that barks"
    bear, dog = add(project, text).to_confirm
    decide_matches(project=project, decisions={bear.pk: None, dog.pk: plain_matches(project)[dog.pk]}, by=None)
    defined = dict(project.concepts.exclude(definition="").values_list("label", "definition"))
    assert defined == {"dog": "a pet that barks", "bear_(2)": "to carry"}
    assert labels(add(project, text).already_there) == ["bear_(2)", "dog"]


def test_bulk_confirmation_leaves_homonyms_to_a_person(project, client):
    add(project, "bat: an animal\nbat: a club\ndog: a pet\ncat: a small pet")
    client.post(reverse("word-matches", args=[project.slug]), {"all": "same"})
    assert labels(waiting_matches(project)) == ["bat_(1)", "bat_(2)"]


@pytest.mark.reference
def test_things_gives_an_empty_project_1854_defined_concepts_once(db):
    project, words = (
        create_project(name="Empty", by=None),
        read_words(REFERENCE / "things/Categories_final_20200131.tsv"),
    )
    for _ in range(2):
        add_words(project=project, words=words, by=None)
    assert project.concepts.exclude(definition="").count() == 1854
    assert project.concepts.get(label="aardvark").extra == {"animal": "1", "mammal": "1"}
    assert not waiting_matches(project).exists()


def test_correcting_a_word_drops_the_questions_that_were_proposed_for_the_wrong_one(project):
    concept = propose(project, ["wolff"])[0].concept
    correct(concept, definition="a wild dog")
    assert concept.proposals.exists()
    correct(concept, word="wolf")
    assert not project.concepts.get(key="wolf").proposals.exists()


def test_a_word_keeps_its_name_once_it_has_a_verdict_and_cannot_take_another_s(project):
    [wolf] = add(project, "wolf").added
    with pytest.raises(UserError, match="already has “dog”"):
        correct(wolf, word="Dog")
    give_verdict(wolf, project.features.first())
    with pytest.raises(UserError, match="keeps its name"):
        correct(wolf, word="jackal")


def test_only_an_added_word_can_be_withdrawn_and_it_can_come_back(project, client):
    [wolf] = add(project, "wolf").added
    client.post(reverse("withdraw-word", args=[project.slug, wolf.pk]))
    assert "can be restored" in add(project, "wolf").warnings[0]
    client.post(reverse("restore-word", args=[project.slug, wolf.pk]))
    assert wolf in project.concepts.active()
    with pytest.raises(UserError, match="never change"):
        set_withdrawn(concept=project.concepts.get(label="dog"), withdrawn=True, by=None)


def test_a_list_with_a_bad_line_adds_nothing_and_stays_in_the_form(project, client):
    page = client.post(reverse("words", args=[project.slug]), {"words": "mango\nwolf, jackal: wild dogs"}).text
    assert "needs one word before it" in page and "wolf, jackal: wild dogs" in page
    assert not project.concepts.filter(added=True).exists()


def test_words_from_a_file_trace_back_to_it(project, client):
    client.post(reverse("words", args=[project.slug]), {"file": SimpleUploadedFile("new.txt", b"wolf\nmango\n")})
    assert project.concepts.filter(source__name="new.txt").count() == 2


@pytest.mark.parametrize(("back", "end"), [("/p/lab-norms/explore/", "/explore/"), ("//example.org/", "/words/")])
def test_other_pages_add_words_and_get_their_reader_back_but_never_to_another_site(project, client, back, end):
    response = client.post(reverse("add-words", args=[project.slug]), {"words": ["wolf", "mango"], "next": back})
    assert response.url.endswith(end)
    assert project.concepts.filter(added=True).count() == 2


@pytest.mark.parametrize("route", ["words", "word-matches", "import"])
def test_the_pages_ask_the_database_a_fixed_number_of_things(project, client, django_assert_max_num_queries, route):
    add(project, "\n".join([*(f"word {n}" for n in range(30)), *(f"dog: sense {n}" for n in range(30))]))
    propose(project)
    client.get(reverse(route, args=[project.slug]))  # the first visit starts the check of the words
    with django_assert_max_num_queries(25):
        assert client.get(reverse(route, args=[project.slug])).status_code == 200


@pytest.mark.parametrize("query", ["animal", "Bat (animal)", "bat_(ani"])
def test_the_search_finds_a_word_by_its_sense(project, client, query):
    add(project, "bat (animal)\nwolf")
    rows = client.get(reverse("words", args=[project.slug]), {"q": query}).context["rows"]
    assert [row["concept"].label for row in rows] == ["bat_(animal)"]


def test_a_withdrawn_word_is_offered_back_wherever_it_is_named(project, client):
    squirrel, other = add(project, "squirrel, wolf").added
    set_withdrawn(concept=squirrel, withdrawn=True, by=None)
    offer, words = "Restore “squirrel”", reverse("words", args=[project.slug])
    assert offer in client.post(words, {"words": "Squirrel"}, follow=True).text
    assert offer in client.post(reverse("word", args=[project.slug, other.pk]), {"word": "squirrel"}).text
    with pytest.raises(UserError, match="was withdrawn: restore it"):
        typed_concept_ids(project, "squirrel")
    [misspelt] = add(project, "squirel").added
    assert offer in client.get(words).text
    client.post(reverse("word-spelling", args=[project.slug, misspelt.pk]), {"spelling": "correct"})
    assert sorted(labels(project.concepts.active().filter(added=True))) == ["squirrel", "wolf"]
