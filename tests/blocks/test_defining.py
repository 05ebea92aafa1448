import pytest
from django.urls import reverse

from annotation.blocks.actions import define_block, start_block
from annotation.blocks.defining import FeatureChoice, chosen_features, cost_of, draft_words, usual_choice
from annotation.blocks.grid import Grid
from annotation.models import Block
from modelling.completion import block as limits
from norms.errors import UserError
from norms.formats import parse_words
from norms.formats.words import given_words
from tests.blocks.asking import started, without_text_encoder
from tests.site.html_forms import post_forms


def defined(project, text, **details):
    return define_block(project=project, words=parse_words(text), by=None, **details)[0]


def test_a_pasted_list_gets_the_questions_of_typed_words_and_keeps_its_order(project, cast, client_of):
    client, text = client_of(cast.admin), "pear\nwolf\ndogs\nbat: a flying mammal\nelephnat\nDog\ncat"
    page = client.post(reverse("blocks", args=[project.slug]), {"words": text}, follow=True)
    block = project.blocks.get()
    assert "may have another sense" in page.text and "Check the spelling of 2 words" in page.text
    assert "Start asking" not in page.text
    with pytest.raises(UserError, match="sense or the spelling of 3 words"):
        start_block(block=block, by=None)

    for form in [each for each in post_forms(page) if each.action.endswith("/spelling/")]:
        assert client.post(form.action, form.values | {"spelling": "correct"})["Location"] == block.get_absolute_url()
    matches = client.get(reverse("word-matches", args=[project.slug]), {"next": block.get_absolute_url()})
    (form,) = [each for each in post_forms(matches) if "next" in each.values]
    page = client.post(
        form.action, form.values | {f"match-{block.words.get(concept=None).match_id}": "different"}, follow=True
    )

    (form,) = [each for each in post_forms(page) if each.action.endswith("/start/")]
    client.post(form.action, form.values)
    block.refresh_from_db()
    assert (block.state, block.answers_each, block.target, block.stops_early) == ("asking", 1, 90, True)
    assert [one.label for one in Grid.of_block(block).concepts] == ["pear", "wolf", "dog", "bat", "elephant", "cat"]


def test_a_drafts_words_can_be_replaced_until_it_is_started(project, cast, client_of):
    block, client = defined(project, "dog\ncat\nelephnat"), client_of(cast.admin)
    address = reverse("change-block-words", args=[project.slug, block.pk])
    for _ in range(2):
        assert "Start asking" in client.post(address, {"words": "pear\ndog\ncat"}, follow=True).text
    start_block(block=block, by=None)
    assert "has been started, so its words stay" in client.post(address, {"words": "dog\ncat"}, follow=True).text
    assert [one.label for one in Grid.of_block(block).concepts] == ["pear", "dog", "cat"]


def test_a_word_keeps_its_place_in_each_block(project):
    words = ["dog", "pear", "cat"]
    first, second = started(project, words), started(project, words[::-1])
    assert [[one.label for one in Grid.of_block(each).concepts] for each in (first, second)] == [words, words[::-1]]


@pytest.mark.parametrize(
    ("choice", "labels"),
    [
        (FeatureChoice(), "an_animal has_fur has_a_tail a_pet beh_-_barks has_whiskers"),
        (FeatureChoice(fewest_words=2), "an_animal has_fur has_a_tail a_pet"),
        (FeatureChoice(most_features=2), "an_animal has_fur"),
        (FeatureChoice(types=["taxonomic"]), "an_animal a_pet"),
        (FeatureChoice(from_all_words=True, types=["taxonomic"], fewest_words=3), "an_animal a_fruit"),
    ],
)
def test_features_are_those_of_the_words_or_chosen_by_type_or_count(project, choice, labels):
    concepts = list(project.concepts.filter(label__in=["dog", "cat"]))
    assert [feature.label for feature in chosen_features(project, concepts, choice)] == labels.split()


def test_words_without_features_get_the_project_s(project):
    concepts = draft_words(defined(project, "wolf\nmango")).concepts
    assert len(chosen_features(project, concepts, usual_choice(project, concepts))) == project.features.count()


def test_the_page_and_the_api_tell_the_cost_that_the_block_then_keeps_to(project, cast, client_of, api_of):
    without_text_encoder(project)
    block = defined(project, "dog\ncat\nwolf\nfox")
    sent = {"from_all_words": "False", "fewest_words": 1, "budget": 12, "answers_each": 3, "hourly_rate": 900}
    text = client_of(cast.researcher).post(reverse("block-cost", args=[project.slug, block.pk]), sent).text
    assert "4 words by 8 features" in " ".join(text.split()) and "36.00" in text  # 36 answers of 4 seconds
    api, body = api_of(cast.admin), {"budget": 12, "answers_each": 3}
    cost = api.json("POST", f"blocks/{block.pk}/cost", body)
    assert cost == {
        "words": 4,
        "features": 8,
        "known": 15,
        "budget": 12,
        "closing_audit": 4,
        "answers": 36,
        "hours": 0.04,
    }
    assert api.json("POST", f"blocks/{block.pk}/start", body)["budget"] == 12
    concepts = draft_words(block).concepts
    assert cost_of(project, concepts, FeatureChoice(), 1000, 1).budget == 32 - 15


def test_too_large_a_block_is_refused_at_once_and_adds_nothing(project, monkeypatch):
    with pytest.raises(UserError, match="at most 5,000 words"):
        define_block(project=project, words=given_words(f"word {n}" for n in range(5001)), by=None)
    assert (project.concepts.filter(added=True).count(), Block.objects.count()) == (0, 0)
    monkeypatch.setattr(limits, "MAX_CELLS", 10)
    with pytest.raises(UserError, match="2 words by 6 features is past the limit"):
        start_block(block=defined(project, "dog\ncat"), by=None)
    assert Block.objects.get().state == "draft"


def test_names_are_given_in_turn_and_none_twice(project):
    assert [defined(project, "dog", name=name).name for name in ("", "block 2", "")] == [
        "Block 1",
        "block 2",
        "Block 3",
    ]
    with pytest.raises(UserError, match="already a block"):
        defined(project, "dog", name="BLOCK  1")
