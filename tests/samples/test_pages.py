"""Publishing through the pages, the REST API, the command line and a notebook."""

import io
import json
import re

import pandas as pd
import pytest
from django.urls import reverse

import normsmith
from annotation.models import CodingSettings, Sample
from annotation.tasks.verifying.rounds.actions import start_round
from annotation.words.actions import add_words
from norms.formats import parse_words
from norms.jobs import perform_now
from norms.models import Project
from norms_site.overview.project_status import ProjectStatus
from tests.api.conftest import ApiClient
from tests.exports.exported import exported
from tests.listers import ask, code_by_text, collect
from tests.rating import rater_in
from tests.samples.published import listed, publish
from tests.site.html_forms import post_forms
from workflows.participants import set_excluded

pytestmark = pytest.mark.postgresql
ANIMALS = {
    "wolf": ["has fur", "howls", "hunts"],
    "fox": ["has fur", "is red", "hunts"],
    "mango": ["is sweet", "is red", "has a stone"],
    "plum": ["is sweet", "has a stone"],
}


def test_an_admin_previews_a_threshold_publishes_it_and_chooses_a_source(project, listers, cast, client_of):
    client = client_of(cast.admin)
    publishing, sample, free_text = (
        reverse(name, args=[project.slug]) for name in ("publish-sample", "sample", "free-text")
    )
    assert "greater than or equal to 2" in client.get(publishing, {"least_listers": 1}).text
    preview = client.get(publishing, {"listers_in_30": 20})
    assert "1 pair enters the norms" in preview.text and CodingSettings.of(project).listers_in_30 == 5
    assert "Publishing version 1" in client.post(publishing, post_forms(preview)[-1].values, follow=True).text
    perform_now(Sample.objects.get())
    assert (listed(project, "wolf"), CodingSettings.of(project).listers_in_30) == ({"has fur": 3}, 20)

    dog = project.concepts.get(label="dog")
    assert "1 concept has two sets" in client.get(sample).text
    client.post(reverse("choose-source", args=[project.slug]), {"concept": dog.pk, "use_sample": "true"})
    assert listed(project, "dog") == {"wags": 3}
    assert "4 people’s lists" in client.get(dog.get_absolute_url()).text

    assert "may name a person" in client.get(reverse("releases", args=[project.slug])).text
    (answer,) = client.get(free_text).context["page"]
    client.post(free_text, {"read": answer.pk, "withheld": answer.pk})
    assert list(client.get(free_text, {"show": "withheld"}).context["page"]) == [answer]
    assert "may name a person" not in client.get(sample).text


def test_a_project_of_words_alone_is_led_through_listing_to_verdicts(cast, client_of):
    client = client_of(cast.admin)
    client.post(reverse("start-from-words"), {"name": "From nothing"})
    project, steps = Project.objects.get(name="From nothing"), []

    def note_step():
        steps.append(ProjectStatus(project).next_step)
        assert "Next: " in client.get(project.get_absolute_url()).text

    note_step()
    add_words(project=project, words=parse_words("\n".join([*ANIMALS, "coyote"])), by=None)
    note_step()
    ask(project, ANIMALS, 2)
    note_step()
    collect(project, {word: [answers] * 2 for word, answers in ANIMALS.items()})
    note_step()
    for concept in project.concepts.all():
        code_by_text(concept)
    note_step()
    publish(project)
    note_step()
    perform_now(start_round(project=project, by=None, model="feature2vec", queue=False, per_word=3, min_confidence=0))
    note_step()
    assert project.proposals.filter(concept__label="coyote", feature__wording="has fur").exists()
    rater_in(project, cast.admin).answer_all(lambda *_: "yes")
    note_step()
    assert steps == ["add-words", "plan", "collect", "code", "publish", "plan", "verify", "fitness"]
    assert ProjectStatus(project).can_learn_more


def test_the_rest_api_previews_publishes_and_shows_free_text(project, listers, cast):
    api, wolf = ApiClient(cast.admin, project), project.concepts.get(label="wolf")
    assert api.json("POST", "listing/words", {"words": [wolf.pk], "listers": 9}) == {"words": 1}
    words = {word["label"]: (word["listers"], word["wanted"]) for word in api.json("GET", "listing/words")["items"]}
    assert words == {"dog": (4, 4), "wolf": (4, 9)}
    largest = api.json("GET", f"listing/words/{wolf.pk}/groups")["items"][0]
    assert (largest["feature"], largest["listers"], largest["status"]) == ("has_fur", 3, "confirmed")
    assert api.json("GET", "samples/preview?least_listers=3&rule=count")["pairs_added"] == 1
    api.json("POST", "samples", {"least_listers": 3, "rule": "count"}, 202)
    perform_now(Sample.objects.get())
    assert (api.json("GET", "samples/1")["state"], api.json("GET", "counts")["listed_here"]) == ("done", 1)
    assert [word["stands"] for word in api.json("GET", "samples/words")["items"]] == [False, True]
    (answer,) = api.json("GET", "free-text")["items"]
    assert api.send("PUT", "free-text", {"withheld": [answer["id"]]}).status_code == 204
    assert api.json("GET", "free-text?state=withheld")["items"] == [answer | {"state": "withheld"}]


def test_the_command_line_publishes_and_a_notebook_gets_the_same_figures(project, listers, cast, cli):
    set_excluded(rater=listers[1], excluded=True, reason="Too quick.", by=cast.admin)
    assert json.loads(cli("publish-sample", "--project", project.name, "--rule=count", "--json").stdout)["lists"] == 6
    assert "aunt Edna" in cli("free-text", "--project", project.name).stdout
    assert "Nothing waits" in cli("free-text", "--project", project.name, "--clear-the-rest").stdout

    coded = pd.read_csv(io.BytesIO(exported(project, "answers", raw=True)))
    norms = normsmith.production_frequencies(coded).query("concept == 'wolf'")
    entries = project.concepts.get(label="wolf").entries.values_list(
        "feature__label", "frequency", "concept__in_sets__listers"
    )
    assert set(norms[["feature", "production_frequency", "listers"]].itertuples(index=False)) == set(entries)
    assert normsmith.coverage(coded).coverage["wolf"] == Sample.objects.get().words.get(concept__label="wolf").coverage
    with pytest.warns(normsmith.NormsWarning):
        assert normsmith.read_norms(norms).production_frequency.tolist() == [2, 2]
        answers = normsmith.read_answers(
            pd.DataFrame({"cue": ["wolf", "wolf"], "response": ["furry; howls", "wild; grey"]})
        )
    assert answers.participant.tolist() == ["list 1", "list 1", "list 2", "list 2"]


def test_the_preview_counts_the_rare_pairs_and_takes_a_word_with_all_the_lists_asked_for(
    project, listers, cast, client_of
):
    collect(project, {"mango": [["is sweet"], ["is sweet", "is orange"]]})
    code_by_text(project.concepts.get(label="mango"))
    page = client_of(cast.admin).get(reverse("publish-sample", args=[project.slug]), {"rule": "count"}).text
    assert re.findall(r"Publish \d+ words?|of \d+ that stay", page) == ["of 5 that stay", "Publish 3 words"]
