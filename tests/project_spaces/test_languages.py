"""Other languages than English, in the multilingual model. The Dutch norms are model-written."""

import csv
import json
import re
from uuid import uuid4

import pytest
import wordfreq
from click.testing import CliRunner
from django.urls import reverse

from annotation.models import Question
from annotation.work.designs import change_design
from modelling.evaluation.embedding import defaults_for
from modelling.models import ProjectSpace, Setup
from modelling.predictors import ModelSettings
from modelling.project_spaces.word_language import english_name
from modelling.runs.actions import create_run
from modelling.spaces import DEFAULT_SPACE
from norms.errors import UserError
from norms.models import Project, Role
from norms.projects.actions import create_project
from norms_site.cli import main
from publishing.exports.measures import language_of_words
from tests.cast import NORMS, make_concept, make_project, make_user
from tests.spaces.planted import saved

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DUTCH = {
    ("hond", "kat", "paard", "schaap", "konijn"): ["is_een_dier", "heeft_vier_poten"],
    ("appel", "perzik", "aardbei", "sinaasappel", "druif"): ["is_een_vrucht", "smaakt_zoet"],
    ("auto", "trein", "fiets", "motorfiets", "taxi"): ["heeft_wielen", "dient_voor_vervoer"],
}


@pytest.fixture
def normsmith(monkeypatch):
    monkeypatch.setattr("norms_site.commands.home.prepare_home", lambda: None)  # the test's database is ready

    def run(*arguments, project):
        result = CliRunner().invoke(main, [*map(str, arguments), "--project", project], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return run


@pytest.mark.parametrize(
    ("words", "language"),
    [
        ([word for words in DUTCH for word in words], "nl"),
        (["Affe", "Apfel", "Auge", "Bein", "Besen", "Bett", "Birne", "Bus", "Zug"], "de"),
        (["aardvark", "anchovy", "bagpipe", "cappuccino", "kimono", "pizza", "sombrero", "taco", "yacht"], None),
        (["blicket", "dax", "glorp", "wug", "toma", "fep", "zav", "modi"], None),
        (["Hund", "Katze"], None),
    ],
)
def test_words_that_are_clearly_not_english_are_announced_and_get_their_own_frequencies(db, client_of, words, language):
    project = create_project(name="Words alone", by=None)
    for word in words:
        make_concept(project, word, added=True)
    client = client_of(make_user("lead", project, Role.ADMIN))

    def notices():
        pages = (client.get(reverse(name, args=[project.slug])).text for name in ("words", "rounds", "design"))
        return [re.findall("seem to be ([A-Za-z]+)", page) for page in pages]

    assert notices() == [[english_name(language)] if language else []] * 3
    assert language_of_words(project) == (language or "en")
    Setup.objects.update_or_create(project=project, defaults={"space": "de_core_news_lg"})
    change_design(project=project, by=None, language="de")
    assert notices() == [[]] * 3


def project_with(old_words, new_words=()):
    project = make_project("Foreign", dict.fromkeys(old_words, "is_a_thing"))
    for word in new_words:
        make_concept(project, word, added=True)
    return project


def test_training_is_refused_where_no_space_is_sure_to_fit_until_one_is_chosen(db, client_of, glove, monkeypatch):
    monkeypatch.setenv("NORMSMITH_CACHE", str(glove.folder.parents[1]))
    project = project_with(NORMS, ["Affe", "Apfel", "Auge", "Bein", "Besen", "Birne", "Gurke", "Löffel", "Zug"])
    with pytest.raises(UserError, match=r"new words seem to be German.* choose Multilingual MiniLM"):
        create_run(project=project, by=None)
    client = client_of(make_user("lead", project, Role.ADMIN))
    assert "Keep this space" in client.get(reverse("space", args=[project.slug])).text
    client.post(reverse("choose-space", args=[project.slug, ProjectSpace.objects.get().pk]))
    assert create_run(project=project, by=None).space == DEFAULT_SPACE
    icelandic = ["hestur", "köttur", "fugl", "borð", "stóll", "skip", "hús", "fjall", "brauð", "mjólk"]
    with pytest.raises(UserError, match="no ready-made vector space knows"):
        defaults_for(icelandic, ModelSettings())


def test_a_chosen_space_stays_and_gets_an_encoder_for_the_language(db):
    project = project_with(word for words in DUTCH for word in words)
    Setup.objects.create(project=project, space="nl_core_news_lg")
    run = create_run(project=project, by=None)
    assert (run.space, run.settings["text_encoder"]) == ("nl_core_news_lg", MULTILINGUAL)


def test_evaluate_takes_the_space_of_its_file_s_language(cli, tmp_path):
    rows = [f"{word},{feature}\n" for words, features in DUTCH.items() for word in words for feature in features]
    arguments = (
        "evaluate",
        saved(tmp_path / "normen.csv", "concept,feature\n" + "".join(rows)),
        "--model",
        "frequency",
    )
    assert f"the space is {MULTILINGUAL}" in cli(*arguments).stderr


def test_every_language_that_can_be_told_has_a_name():
    assert all(english_name(code).istitle() for code in wordfreq.available_languages("small"))


def test_dutch_norms_go_from_import_to_export(db, normsmith, client_of, tmp_path):
    rows = [f"{word};{feature};12\n" for words, features in DUTCH.items() for word in words for feature in features]
    normsmith("import", saved(tmp_path / "normen.csv", "concept;feature;frequency\n" + "".join(rows)), project="Normen")
    normsmith("add-words", saved(tmp_path / "woorden.txt", "vrachtwagen\n"), project="Normen")
    normsmith("train", "--model", "feature2vec", project="Normen")

    project = Project.objects.get()
    assert (project.runs.get().space, project.runs.get().settings["text_encoder"]) == (MULTILINGUAL, MULTILINGUAL)
    change_design(project=project, by=None, wording="Een {word} … {feature}")
    client = client_of(make_user("anna", project, Role.RESEARCHER))
    client.post(reverse("verify-next", args=[project.slug]))
    question = Question.objects.order_by("proposal__rank").first()
    assert question.wording in ("Een vrachtwagen … heeft wielen", "Een vrachtwagen … dient voor vervoer")
    answer = {"question": question.pk, "answer": "yes", "token": str(uuid4()), "milliseconds": 900}
    answer["design"] = question.assignment.design_id
    assert client.post(reverse("verify-answer", args=[project.slug]), answer).json()["saved"]

    normsmith("export", "--output", tmp_path / "uit.csv", project="Normen")
    exported = csv.DictReader((tmp_path / "uit.csv").read_text("utf-8-sig").splitlines())
    verified = [(row["concept"], row["feature"]) for row in exported if row["origin"] == "verified"]
    assert verified == [("vrachtwagen", question.proposal.feature.label)]


def test_english_norms_propose_features_for_dutch_and_german_words(project, normsmith):
    normsmith("use-space", MULTILINGUAL, project=project.name)
    normsmith("train", "--model", "feature2vec", project=project.name)
    predicted = json.loads(normsmith("predict", "zeilboot", "Obstbaum", "--top", 4, "--json", project=project.name))
    assert "a_boat" in [one["feature"] for one in predicted["zeilboot"]]
    assert "grows_on_trees" in [one["feature"] for one in predicted["Obstbaum"]]
