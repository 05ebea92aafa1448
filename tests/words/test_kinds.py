"""A word's kind: the guess, changing it, and what follows from it."""

import pytest
from django.urls import reverse

from annotation.coding import expectations
from annotation.models import Expectation, ListingWord
from annotation.tasks.verifying.rounds.actions import start_round
from annotation.word_kinds import guess_missing_kinds, words_of_other_kinds
from annotation.words.actions import add_words, correct_word
from annotation.words.kinds import set_kinds
from annotation.work.designs import set_language
from modelling.word_kinds.examples import EXAMPLES
from modelling.word_kinds.guessing import guess_kinds
from norms.formats import parse_words
from norms.jobs import perform_now
from norms.labels import CONCRETE_KINDS
from norms.matrix import ConceptInfo
from norms.progress import silent
from tests.api.conftest import ApiClient
from tests.cast import make_project
from tests.exports.exported import imported
from tests.listers import ask, lister_in
from tests.rating import rater_in
from tests.reference import MCRAE

KINDS = {"wolf": "count noun", "wool": "mass noun", "idea": "abstract noun", "sing": "verb", "happy": "adjective"}


def add(project, text):
    return {each.label: each.kind for each in add_words(project=project, words=parse_words(text), by=None).added}


def propose(project, **choices):
    round = start_round(project=project, by=None, model="frequency", queue=False, per_word=2, **choices)
    perform_now(round)
    round.refresh_from_db()
    return round


def asked(project):
    return set(project.proposals.values_list("concept__label", flat=True))


def test_kinds_are_guessed_unless_a_sense_a_definition_or_a_column_says(project):
    assert not KINDS.keys() & EXAMPLES.keys()
    assert add(project, "\n".join(KINDS)) == KINDS
    assert set(add(project, "hammer (verb)\nsaw: to cut with a toothed blade").values()) == {"verb"}
    assert add(project, "word,POS\nfork,v.\nfind,Noun\n")["fork"] == "verb" != project.concepts.get(label="find").kind


def test_a_word_of_two_classes_follows_its_list(glove):
    def last(words):
        return guess_kinds([ConceptInfo.from_label(word) for word in words.split()], glove)[-1]

    assert last("eat sing write listen destroy carry hear tell bake wander dance") == "verb"
    assert last("spoon zebra violin wagon lemon castle turtle oven sword apple dance") != "verb"


@pytest.mark.reference
def test_mcrae_s_concepts_all_stay_objects(db):
    kinds = guess_missing_kinds(project := imported(MCRAE.read_bytes()))
    assert (len(kinds), set(kinds.values())) == (541, CONCRETE_KINDS)
    assert [project.concepts.get(label=word).kind for word in ("olive", "rice")] == ["count noun", "mass noun"]


def test_words_in_another_language_get_only_a_kind_that_is_stated(project):
    set_language(project=project, language="de", direction="", by=None)
    assert list(add(project, "Kind\nsingen (verb)").values()) == ["", "verb"]
    assert not words_of_other_kinds(project).exists()


def test_a_round_passes_over_kinds_that_the_norms_lack_and_one_click_has_them_listed(project, cast, client_of):
    add(project, "\n".join(KINDS))
    assert (propose(project).report["other_kinds"], asked(project)) == (["happy", "idea", "sing"], {"wolf", "wool"})
    client = client_of(cast.admin)
    assert "too few words of their kind" in client.get(reverse("rounds", args=[project.slug])).text
    assert "3 words are of a kind" in client.get(reverse("poorly-served", args=[project.slug])).text
    client.post(reverse("list-poorly-served", args=[project.slug]), {"other_kinds": ""})
    assert {str(word): word.wanted for word in ListingWord.objects.all()} == {"happy": 8, "idea": 8, "sing": 8}
    happy = project.concepts.get(label="happy")
    project.proposals.all().delete()
    propose(project, words=[happy.pk])
    assert rater_in(project, "simulated").screen()["heading"] == "Being happy …"


def test_norms_that_have_verbs_are_asked_about_verbs(db):
    project = make_project(norms=dict.fromkeys(["eat", "write", "listen", "destroy"], "an_action needs_effort"))
    add(project, "sing\nwolf")
    assert (propose(project).report["other_kinds"], asked(project)) == (["wolf"], {"sing"})


def test_a_kind_that_a_person_chose_stands_and_takes_back_unseen_questions(project, cast, client_of):
    add(project, "wolf\nmango\nhapy")
    propose(project)
    wolf, mango, typo = (project.concepts.get(label=label) for label in ("wolf", "mango", "hapy"))
    client = client_of(cast.researcher)
    client.post(reverse("word", args=[project.slug, wolf.pk]), {"word": "wolf", "kind": "verb"})
    assert "wolf" not in asked(project)
    client.post(
        reverse("save-phrases", args=[project.slug]), {f"phrase-{mango.pk}": "", f"kind-{mango.pk}": "mass noun"}
    )
    for concept, word in [(wolf, "gnu"), (typo, "happy")]:
        concept.refresh_from_db()
        correct_word(concept=concept, by=None, word=word, sense="", definition="", stand_in="")
    kinds = dict(project.concepts.filter(added=True).values_list("label", "kind"))
    assert kinds == {"gnu": "verb", "mango": "mass noun", "happy": "adjective"}
    changed = ApiClient(cast.researcher, project).json("PATCH", f"words/{wolf.pk}", {"kind": "count noun"})
    assert (changed["kind"], changed["kind_is_chosen"]) == ("count noun", True)


def test_each_kind_has_its_own_hint_and_starters_for_listers(project):
    ask(project, KINDS, 1)
    lister, screens = lister_in(project, "simulated"), {}
    for _ in KINDS:
        screen = lister.screen()
        screens[screen["heading"]] = screen
        lister.hand_in(screen, ["is a word"])
    assert len({screen["hint"] for screen in screens.values()}) == 5
    assert screens["wolf"]["starters"] == ["is", "has", "does", "made of", "used for"]
    assert "done by" in screens["to sing"]["starters"] and "opposite of" in screens["happy"]["starters"]


def test_the_coder_gets_no_expectations_for_a_kind_that_the_norms_lack(project, monkeypatch):
    fitted = []
    monkeypatch.setattr(expectations, "FEWEST_CONCEPTS_FOR_A_MODEL", 5)
    monkeypatch.setattr(expectations, "expect_features", lambda norms, words, *_: fitted.append(words) or [])
    happy, wolf = ask(project, ["happy", "wolf"], 1)
    expectations.fit_expectations(project, [happy.pk], silent)
    assert (fitted, Expectation.objects.count()) == ([[wolf.info]], 2)
    set_kinds(project=project, kinds={happy.pk: "count noun"}, by=None)
    expectations.fit_expectations(project, [happy.pk], silent)
    assert fitted[1:] == [[happy.info]]
