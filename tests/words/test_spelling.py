import json

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from annotation.words.lookalikes import waiting_flags
from annotation.words.spelling import correction_of
from norms.formats import read_words
from norms.projects.actions import create_project
from tests.api.conftest import ApiClient
from tests.browser import PHONE, assert_accessible, sign_in
from tests.reference import REFERENCE
from tests.words.test_words import add, correct, labels

# After the first three, none of these was used to choose the thresholds.
MISSPELLINGS = """squirel squirrel, avacado avocado, elefant elephant, gorrila gorilla, kangeroo kangaroo,
    penquin penguin, lettuse lettuce, caterpiller caterpillar, refridgerator refrigerator, bicylce bicycle,
    saxaphone saxophone, chimpanze chimpanzee, cantalope cantaloupe, tortise tortoise, ostritch ostrich,
    helicoptor helicopter, strawbery strawberry, sausege sausage, camoflage camouflage, neckless necklace,
    porcupin porcupine, mayonaise mayonnaise"""


def flagged(project):
    return {flag.concept.word: (flag.kind, flag.suggestion) for flag in waiting_flags(project)}


def test_common_misspellings_get_their_correction():
    pairs = [pair.split() for pair in MISSPELLINGS.split(",")]
    assert [typed for typed, meant in pairs if correction_of(typed) != meant] == ["neckless"]  # two edits away
    assert correction_of("Flying Squirel") == "Flying Squirrel"


@pytest.mark.reference
def test_few_of_the_things_words_are_false_alarms():
    words = read_words(REFERENCE / "things/Categories_final_20200131.tsv").words
    assert [word.word for word in words if correction_of(word.word)] == ["barrette", "doorstop", "sifter"]


def test_misspellings_and_plurals_are_added_and_flagged_and_rare_words_are_not(project):
    result = add(project, "squirel, dogs, wolf, wolves, okapi, vole, can, canes")
    assert len(result.added) == 8
    assert flagged(project) == {
        "squirel": ("misspelling", "squirrel"),
        "dogs": ("plural", "dog"),
        "wolves": ("plural", "wolf"),
    }


def test_a_project_in_another_language_gets_no_english_corrections(db):
    project = create_project(name="Deutsch", by=None)
    words = "Tomate Banane Kartoffel Zwiebel Gurke Katze Pferd Ziege Schaf Ameise Biene Fliege Schrank Stuhl Tisch"
    add(project, ", ".join([*words.split(), "Gabel", "Messer", "Teller", "Elefant", "Krokodil", "Gitarre"]))
    assert not flagged(project)


def test_editing_a_word_checks_it_again(project):
    [word] = add(project, "squirel").added
    correct(word, word="cats")
    assert flagged(project) == {"cats": ("plural", "cat")}
    correct(word, word="squirrel")
    assert not flagged(project)


def test_the_command_flags_words_and_corrects_them_when_told_to(project, cli, tmp_path):
    (file := tmp_path / "words.txt").write_text("avacado\ndogs\nmango\n")
    reply = json.loads(cli("add-words", file, "--project", project.name, "--json").stdout)
    assert (reply["added"], [flag["suggestion"] for flag in reply["check_spelling"]]) == (3, ["avocado", "dog"])
    cli("add-words", file, "--project", project.name, "--spelling", "correct")
    assert sorted(labels(project.concepts.active().filter(added=True))) == ["avocado", "mango"]


def test_the_api_flags_words_and_takes_either_answer(project, cast):
    api = ApiClient(cast.researcher, project)
    flags = api.json("POST", "words", {"words": [{"word": "avacado"}, {"word": "sifter"}]})["check_spelling"]
    answers = zip(flags, ("correct", "right"), strict=True)
    words = [api.json("PATCH", f"words/{flag['id']}", {"spelling": answer})["word"] for flag, answer in answers]
    assert (words, flagged(project)) == (["avocado", "sifter"], {})


def test_each_flag_is_settled_with_one_click(page, site, live_project, live_cast):
    sign_in(page, site, live_cast.researcher)
    page.set_viewport_size(PHONE)
    page.goto(site + reverse("words", args=[live_project.slug]))
    page.get_by_label("New words").fill("squirel, dogs, sifter")
    page.get_by_role("button", name="Add words").click()
    expect(page.get_by_text("Check the spelling of 3 words")).to_be_visible()
    assert_accessible(page)
    for button, said in {
        "Change to “squirrel”": "Changed",
        "Withdraw “dogs”": "Withdrew",
        "It is right": "Kept",
    }.items():
        page.get_by_role("button", name=button).click()
        expect(page.get_by_text(f"{said} “")).to_be_visible()
    assert sorted(labels(live_project.concepts.active().filter(added=True))) == ["sifter", "squirrel"]
    assert not flagged(live_project)
