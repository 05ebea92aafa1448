"""The check on phrases from every source, and deleting one."""

import pytest
from django.urls import reverse

from annotation.tasks.verifying.suggested import questions
from modelling.predictors.suggestions.checking import fault_of
from modelling.suggestions.actions import add_suggestions
from norms.errors import UserError
from norms.formats.suggestions import Suggestion
from tests.api.conftest import ApiClient
from tests.cast import make_concept
from tests.exports.exported import imported
from tests.rating import rater_in
from tests.suggestions.suggested import asked, suggest
from workflows.suggestions import delete_phrases, remove_source

NO_FEATURES = {
    "tree": ["a tree is a tree", "Is a tree.", "tree", "is a kind of tree", "is a", "?!", "I’m sorry", "</think>"],
    "orange": ["is an orange", "Let me know if you need more", "Here are some features", "Sure!", "I hope this helps"],
    "Baum": ["ist ein Baum", "Es tut mir leid", "Voici une liste", "Espero que te sirva"],
}
FEATURES = {
    "orange": ["is orange", "orange", "grows on an orange tree", "an orange is orange"],
    "fly": ["flies", "can fly", "sure to annoy", "hides"],
    "cork": ["made of cork", "I use it to close bottles"],
    "saw": ["has a saw", "used to saw"],
}


def test_the_check_tells_features_from_what_only_looks_like_one():
    assert [phrase for word, phrases in NO_FEATURES.items() for phrase in phrases if not fault_of(phrase, word)] == []
    assert [phrase for word, phrases in FEATURES.items() for phrase in phrases if fault_of(phrase, word)] == []


def test_a_file_and_a_person_are_told_what_is_left_out(lab):
    rows = [Suggestion("wolf", phrase, 1) for phrase in ("howls", "is a wolf")]
    report = add_suggestions(project=lab, kind="file", name="lists.csv", rows=rows, by=None)
    assert report["suggestions"] == 1 and "'is a wolf' for wolf, which only repeats the word" in report["warnings"][0]
    with pytest.raises(UserError, match="only repeats the word"):
        questions.add_feature(concept=lab.concepts.get(label="wolf"), phrase="a wolf", by=None)


def test_nobody_is_asked_what_was_stored_unchecked_or_whether_a_tree_is_a_tree(lab, play):
    imported(b"concept,feature\noak,a_tree\nelm,a_tree\n", lab.name)
    tree = make_concept(lab, "tree", added=True)
    source = suggest(lab, {"tree": ["has twigs"]})
    for phrase in ("I'm sorry", "is a tree and has roots"):
        source.suggestions.create(concept=tree, phrase=phrase)
    play(model="frequency", per_word=200)
    assert asked(lab, reason="new") == {("tree", "has_twigs"), ("tree", "has_roots")}
    assert ("wolf", "a_tree") in asked(lab) and ("tree", "a_tree") not in asked(lab)
    questions.ask_all(source=source, by=None)
    assert not lab.features.filter(wording__icontains="sorry").exists()


def ids_of(source, *phrases):
    return list(source.suggestions.filter(phrase__in=phrases).values_list("pk", flat=True))


def test_a_deleted_phrase_takes_its_unseen_questions_and_does_not_come_back(lab, play, cast, client_of):
    lists = {"wolf": ["is fierce and cunning", "has fangs", "has a fang", "howls", "hunts"]}
    source, other = suggest(lab, lists), suggest(lab, {"wolf": ["howls"]}, name="other.csv")
    play(model="frequency", per_word=40)
    before = asked(lab, reason="new")
    client, address = client_of(cast.researcher), reverse("delete-phrases", args=[lab.slug, source.pk])
    ticked = {"suggestions": ids_of(source, "is fierce and cunning", "has a fang", "howls")}
    assert "Deleted 3 phrases" in client.post(address, ticked, follow=True).text
    assert "Deleted 0 phrases" in client.post(address, ticked, follow=True).text
    assert before - asked(lab) == {("wolf", "is_fierce"), ("wolf", "is_cunning")}
    assert not lab.features.filter(label="is_fierce").exists()
    assert suggest(lab, lists).suggestions.count() == 2
    remove_source(source=other, by=None)
    assert not lab.proposals.filter(feature__wording="howls").exists()
    assert (
        ApiClient(cast.researcher, lab).send("DELETE", f"suggestions/{ids_of(source, 'hunts')[0]}").status_code == 204
    )
    assert lab.proposals.filter(reason="new").count() == 1


def test_a_question_that_somebody_has_seen_outlasts_its_phrase(lab, cast):
    source = suggest(lab, {"wolf": ["howls"]})
    questions.ask_all(source=source, by=None)
    rater_in(lab, cast.admin).screen()
    assert delete_phrases(source=source, ids=ids_of(source, "howls"), by=None) == lab.proposals.count() == 1
