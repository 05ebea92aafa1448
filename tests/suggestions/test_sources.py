"""Suggestions from a file, another project and a concept's page."""

import json
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotation.tasks.verifying.suggested import questions
from modelling.models import Suggestion
from norms.errors import UserError
from norms.jobs import perform_now
from norms.models import Role
from norms.projects.actions import delete_project
from norms_site.models import PredictionRequest
from tests.api.conftest import ApiClient
from tests.cast import make_project
from tests.exports.exported import by_pair, exported, imported, released
from tests.suggestions.suggested import asked, decide, suggest
from workflows.suggestions import remove_source
from workflows.taking_back import consequences_of

TABLE = "concept,feature,sample\nWolf,has fur,1\nwolf,has fangs,1\nwolf,has fangs,2\ndog,has fur,1\nyeti,is tall,1\n"


def test_the_commands_import_suggestions_and_predict_new_features(lab, cli, tmp_path):
    (file := tmp_path / "lists.csv").write_text(TABLE)
    arguments = ("import-suggestions", file, "--project", lab.name, "--source", "A colleague", "--json")
    report = json.loads(cli(*arguments).stdout)
    assert (report["new_suggestions"], report["unknown_words"]) == (4, ["yeti"]) and not lab.proposals.exists()
    assert json.loads(cli(*arguments).stdout)["new_suggestions"] == 0
    cli("train", "--project", lab.name, "--model", "frequency", "--word", "wolf")
    assert {word for word, _ in asked(lab)} == {"wolf"}
    predicted = json.loads(cli("predict", "wolf", "mango", "--project", lab.name, "--new", "--json").stdout)
    assert [one["feature"] for one in predicted["wolf"]] == ["has fangs"] and predicted["mango"] == []
    file.write_text("concept,feature\nyeti,is tall\n")
    assert "none of this project’s words" in cli(*arguments, status=1).output


def test_an_uploaded_file_goes_straight_to_verification_and_outlasts_a_round(lab, play, cast, client_of):
    client = client_of(cast.researcher)
    play(model="frequency", per_word=3)
    assert ("wolf", "has_fur") in asked(lab)
    fields = {"kind": "suggestions", "file": SimpleUploadedFile("lists.csv", TABLE.encode())}
    page = client.post(reverse("import", args=[lab.slug]), fields).url
    perform_now(upload := lab.uploads.get())
    assert "Import 4 suggestions" in client.get(page).text and not Suggestion.objects.exists()
    client.post(reverse("confirm-upload", args=[lab.slug, upload.pk]))
    perform_now(lab.uploads.get())
    assert "Ask all of these" in client.get(page).text
    address = reverse("ask-all-suggestions", args=[lab.slug, lab.suggestion_sources.get().pk])
    assert "Sent 2 questions to verification" in client.post(address, follow=True).text
    assert "Sent 0 questions" in client.post(address, follow=True).text
    play(retrain=False)
    assert asked(lab, reason="suggested", state="open") == {("wolf", "has_fur"), ("wolf", "has_fangs")}
    assert lab.proposals.filter(concept__label="wolf").count() == 2 + 3


def test_phrases_name_the_project_s_features_or_new_ones_in_its_style(lab, monkeypatch):
    phrases = ["Red", "A wolf has a tail.", "has tails", "it barks", "is not wild", "hunts", "is hunted", "=1+1 <b>"]
    source = suggest(lab, {"wolf": phrases})
    questions.ask_all(source=source, by=None)
    assert {label for _, label in asked(lab, feature__origin="imported")} == {"is_red", "has_a_tail", "beh_-_barks"}
    assert len(asked(lab, feature__origin="suggested")) == 4
    monkeypatch.setattr(questions, "MOST_AT_ONCE", 3)
    with pytest.raises(UserError, match="More than 3 suggestions"):
        questions.ask_all(source=source, by=None)


def test_a_feature_is_added_on_any_concept_s_page(lab, cast, client_of):
    client, dog = client_of(cast.researcher), lab.concepts.get(label="dog")

    def add(text):
        address = reverse("add-feature", args=[lab.slug, dog.pk])
        return client.post(address, {"feature": text}, follow=True, headers={"Referer": dog.get_absolute_url()}).text

    assert "already says whether “has fur” is true of dog" in add("has fur") and "Word the feature" in add("?!")
    assert not Suggestion.objects.exists()
    assert "Waiting for a verdict" in add("chases  cats") and add("Chases cats")
    question = lab.proposals.get()
    assert ("dog", question.feature.label) not in by_pair(exported(lab))
    assert "Added by researchers" in client.get(reverse("pair", args=[lab.slug, dog.pk, question.feature_id])).text
    decide(lab.proposals.all(), True, cast.admin)
    assert by_pair(exported(lab))["dog", question.feature.label]["wording"] == "chases cats"


def test_a_feature_that_a_file_brings_before_it_is_accepted_is_imported(lab):
    questions.ask_all(source=suggest(lab, {"wolf": ["has fangs"]}), by=None)
    imported(b"concept,feature\nsnake,has_fangs\n", lab.name)
    assert lab.features.get(label="has_fangs").origin == "imported"


def test_another_project_s_terms_follow_its_phrases_into_a_release(lab, cast, client_of):
    other = make_project("Other lab", {"wolf": "has_fangs has_fur", "yeti": "is_tall"})
    other.sources.update(terms="No commercial use.", citation="Other, A. (2020). Norms.")
    client, address = client_of(cast.researcher), reverse("suggestions-from-project", args=[lab.slug])
    membership = other.memberships.create(user=cast.researcher, role=Role.PARTICIPANT)
    assert client.post(address, {"project": other.pk}).status_code == 404
    membership.role = Role.RESEARCHER
    membership.save()
    client.post(address, {"project": other.pk})
    source = lab.suggestion_sources.get()
    questions.ask_all(source=source, by=None)
    decide(lab.proposals.all(), True, cast.admin)
    delete_project(project=other, typed_name=other.name)
    remove_source(source=source, by=None)
    release = released(lab, "1", collected_only=True)
    assert release.summary["notices"] == ["This release leaves out the rows of norms.csv."]
    assert "suggested by the norms “Other lab” (Other, 2020)" in release.summary["methods"]
    with release.open() as file, zipfile.ZipFile(file) as files:
        assert "- Terms: No commercial use." in files.read("README.md").decode()
        assert json.loads(files.read("datapackage.json"))["suggestion_sources"][0]["terms"] == ["No commercial use."]
    delete_project(project=lab, typed_name=lab.name)
    assert not type(source).objects.exists()


def test_suggestions_for_an_import_s_words_hold_it_until_they_are_removed(project):
    source = suggest(project, {"dog": ["digs"]})
    assert consequences_of(project.sources.get()).dependents == ["1 suggestion about its words or answers"]
    remove_source(source=source, by=None)
    assert consequences_of(project.sources.get()).dependents == []


def test_the_rest_api_takes_suggestions_to_a_verdict(lab, cast):
    api, rows = ApiClient(cast.admin, lab), [{"concept": "wolf", "feature": one} for one in ("has_fangs", "howls")]
    source = api.json("POST", "suggestions", {"source": "Mine", "suggestions": rows})["source"]
    assert [one["feature"] for one in api.json("GET", "suggestions?concept=Wolf")["items"]] == ["has fangs", "howls"]
    api.json("POST", "runs", {"model": "frequency", "words": ["wolf"], "until_true": 2, "new_percent": 0}, 202)
    perform_now(lab.rounds.get())
    assert len(asked(lab, reason="likely")) == 4 and api.json("GET", "runs/1")["rounds"][0]["goes_on"]
    request = api.json("POST", "predictions", {"words": ["wolf"], "new": True}, 202)["id"]
    perform_now(PredictionRequest.objects.get())
    assert len(api.json("GET", f"predictions/{request}")["predictions"]["wolf"]) == 2
    assert api.json("POST", f"suggestion-sources/{source}/ask-all") == {"questions": 2, "left_out": 0}
    decide(lab.proposals.filter(reason="suggested"), True, cast.admin)
    assert api.send("DELETE", f"suggestion-sources/{source}").status_code == 204
    assert api.json("GET", "suggestion-sources")["count"] == 0
    assert [(one["name"], one["accepted"]) for one in api.json("GET", "suggestions/acceptance")] == [("Mine", 2)]
    assert "No language model is set up" in api.json("POST", "suggestion-jobs", {}, 400)["error"]
