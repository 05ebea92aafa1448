import pytest
from django.urls import reverse

from annotation.words.actions import resolve_spelling
from annotation.words.matches import decide_matches, plain_matches, take_back, waiting_matches
from norms.errors import UserError
from tests.api.conftest import ApiClient
from tests.cast import give_verdict, make_concept
from tests.words.test_words import add, correct, labels


@pytest.fixture
def client(cast, client_of):
    return client_of(cast.researcher)


def test_a_named_sense_beside_a_plain_concept_is_asked_about_and_no_answer_is_preselected(project, client):
    result = add(project, "bear (animal)\nbat (animal)")
    assert (labels(result.to_confirm), labels(result.added)) == (["bear_(animal)"], ["bat_(animal)"])
    page = client.get(reverse("word-matches", args=[project.slug])).text
    assert page.count('type="radio"') == 2 and " checked" not in page


def test_a_wrong_same_sense_is_taken_back_with_its_definition_and_asked_again(project, client):
    [match], bear = add(project, "bear: to carry").to_confirm, project.concepts.get(label="bear")
    decide_matches(project=project, decisions={match.pk: bear.pk}, by=None)
    assert "Take back" in client.get(reverse("word", args=[project.slug, bear.pk])).text
    for _ in range(2):
        client.post(reverse("take-back-match", args=[project.slug, match.pk]))
    bear.refresh_from_db()
    assert (bear.definition, list(waiting_matches(project))) == ("", [match])


def test_taking_back_keeps_a_definition_that_was_edited_since(project):
    [match], bear = add(project, "bear: to carry").to_confirm, project.concepts.get(label="bear")
    decide_matches(project=project, decisions={match.pk: bear.pk}, by=None)
    correct(bear, definition="a large animal")
    take_back(match=match, by=None)
    assert project.concepts.get(pk=bear.pk).definition == "a large animal"


def test_a_wrong_other_sense_is_taken_back_until_people_have_answered(project):
    [match] = add(project, "bear (animal)").to_confirm
    decide_matches(project=project, decisions={match.pk: None}, by=None)
    take_back(match=match, by=None)
    assert not project.concepts.filter(added=True)
    [added] = decide_matches(project=project, decisions={match.pk: None}, by=None)
    give_verdict(added, project.features.first())
    with pytest.raises(UserError, match="withdraw it instead"):
        take_back(match=match, by=None)
    assert not waiting_matches(project)


def test_an_imported_concept_is_edited_from_its_page_and_keeps_its_label(project, client):
    dog = project.concepts.get(label="dog")
    edit = reverse("word", args=[project.slug, dog.pk])
    assert client.post(edit, {"word": "hound", "definition": "a pet"}).url == dog.get_absolute_url()
    assert project.concepts.values_list("label", "definition").get(pk=dog.pk) == ("dog", "a pet")


def test_a_program_answers_for_its_own_words_only(project, cast):
    add(project, "dog: to follow")
    body = {"words": [{"word": "bear", "sense": "verb"}], "matches": "different"}
    reply = ApiClient(cast.researcher, project).json("POST", "words", body)
    assert ([word["label"] for word in reply["added"]], reply["to_confirm"]) == (["bear_(verb)"], [])
    assert labels(waiting_matches(project)) == ["dog"]


def test_a_corrected_word_gets_the_question_that_a_typed_one_gets(project):
    homonym = make_concept(project, "keyboard_(musical)")
    [word] = add(project, "keybord").added
    resolve_spelling(concept=word, is_right=False, by=None)
    [match] = waiting_matches(project)
    assert (match.label, plain_matches(project)) == ("keyboard", {match.pk: homonym.pk})
    correct(word, sense="computer")
    assert not waiting_matches(project)
    correct(word, sense="")
    decide_matches(project=project, decisions=plain_matches(project), by=None)
    assert project.concepts.get(pk=word.pk).withdrawn
