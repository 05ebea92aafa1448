import csv
import html
import io
import re
from urllib.parse import parse_qs

import pytest
from django.urls import reverse

from modelling.explorer import calculations
from modelling.explorer.maths import layout
from tests.cast import make_concept, make_feature
from tests.explorer.models import judge, work


def labels(found):
    return [each.word.label for each in found]


def test_a_features_words_say_which_are_known_and_which_only_predicted(project, run, visit):
    make_concept(project, "plum", added=True)
    judge(project, "plum", "a_fruit", False)
    rows = {
        found.word.label: status for found, status in visit("explore-feature", feature="Is a fruit").context["rows"]
    }
    assert (rows["peach"], rows["plum"], rows["mango"]) == ("listed", "rejected", "")
    assert not {"peaches", "Peach"} & set(rows)
    for more in ({}, {"any": "on"}):
        new = labels(
            found for found, _ in visit("explore-feature", feature="a_fruit", new="on", **more).context["rows"]
        )
        assert "mango" in new
        assert not {"peach", "plum"} & set(new)


def test_an_unknown_feature_gets_near_ones_and_one_newer_than_the_model_says_to_train(project, run, visit):
    assert ("?feature=has_feathers", "has feathers") in visit("explore-feature", feature="has fethers").context[
        "instead"
    ]
    assert [feature.label for feature in visit("explore-feature-options", add="FEATH").context["features"]] == [
        "has_feathers"
    ]
    make_feature(project, "howls")
    assert "train again" in visit("explore-feature", feature="howls").text


def test_a_mistyped_feature_does_not_undo_the_rest_of_a_composed_concept(run, visit):
    response = visit("explore-compose", word="fox", add=["flies", "has fethers", ""], remove=["has_fur"], strength="?")
    assert [feature.label for feature in response.context["added"]] == ["beh_-_flies"]
    assert [feature.label for feature in response.context["removed"]] == ["has_fur"]
    assert response.context["words"]
    assert "add=flies&add=has_feathers" in response.context["instead"][0][0]


def test_composing_starts_from_nothing_or_from_a_new_words_predicted_features(run, visit):
    assert {"canoe", "boat"} <= set(labels(visit("explore-compose", add=["floats", "made_of_wood"]).context["words"]))
    assert visit("explore-compose", word="wolf").context["is_predicted"]
    everything = ["a_boat", "floats", "is_large", "made_of_metal"]
    assert "words" not in visit("explore-compose", word="ship", remove=everything).context


def test_a_comparison_never_takes_unlisted_for_false(project, run, visit):
    judge(project, "cat", "beh_-_barks", False)
    groups = visit("explore-compare", a="dog", b="cat").context["groups"]
    shared, dog, cat = ({feature.label: statuses for feature, statuses in rows} for _, rows in groups)
    assert set(shared) == {"an_animal", "has_fur", "has_a_tail", "a_pet"}
    assert dog == {"beh_-_barks": ["listed", "rejected"]}
    assert cat == {"has_whiskers": ["predicted", "listed"]}


def test_an_analogy_leaves_out_the_words_given(run, visit):
    words = labels(visit("explore-analogy", a="man", b="King", c="woman").context["words"])
    assert words[0] == "queen"
    assert not {"man", "king", "woman"} & set(words)


def test_a_suggested_word_is_not_suggested_again_once_it_is_added(project, run, visit):
    response = visit("explore-suggest", near="Birds")
    assert response.context["category"] == "is a bird"
    first, *others = labels(response.context["words"])
    assert not {"robin", "eagle", "pizza", "soup"} & {first, *others}
    assert {"crow", "sparrow", "hawk"} <= {first, *others}
    make_concept(project, first, added=True)
    assert first not in labels(visit("explore-suggest", near="Birds").context["words"])
    assert "cello" in labels(visit("explore-suggest", near="violin, flute").context["words"])


def test_the_map_tells_listed_verified_and_waiting_words_apart_as_they_are_now(project, run, visit):
    for word in ("wolf", "mango", "zzqxv"):
        make_concept(project, word, added=True)
    assert visit("explore-map").context["pending"]
    work()
    judge(project, "wolf", "has_fur", True)
    response = visit("explore-map")
    states = {label: state for state, label, *_ in response.context["chart"]["concepts"]}
    assert (states["dog"], states["wolf"], states["mango"]) == ("listed", "verified", "waiting")
    assert response.context["without_vector"] == 1
    assert "sample" not in response.text
    assert len(response.context["chart"]["features"]) == project.features.count()
    assert set(visit("explore-map-links", feature="has_fur").json()["labels"]) == {"dog", "cat", "fox", "bear", "wolf"}
    project.concepts.filter(label="mango").update(withdrawn=True)
    assert visit("explore-map").context["pending"]


def test_a_large_map_says_what_it_approximated_and_left_out(project, run, visit, monkeypatch):
    monkeypatch.setattr(calculations, "MOST_CONCEPTS", 11)
    monkeypatch.setattr(layout, "MOST_LANDMARKS", 9)
    monkeypatch.setattr(layout, "MOST_FEATURES", 5)
    visit("explore-map")
    work()
    response = visit("explore-map")
    assert [len(response.context["chart"][kind]) for kind in ("concepts", "features")] == [11, 5]
    assert "a sample of 9 concepts was laid out by t-SNE, and the other 2 lie" in response.text
    assert "1 more concept is not drawn" in response.text
    assert f"{project.features.count() - 5} of the rarest features are not drawn" in response.text


def test_composes_example_comes_from_the_project_and_works(run, visit):
    link = re.search(r'id="example" href="\?([^"]+)"', visit("explore-compose").text)[1]
    context = visit("explore-compose", **parse_qs(html.unescape(link))).context
    assert (context["word"].label, context["problem"]) == ("eagle", None)
    assert context["added"]
    assert context["words"]


def test_each_feature_cosine_is_the_exports_and_has_its_own_name(project, cast, client_of, run, visit):
    exported = {}
    for name, format in (("Feature cosine", "cosines"), ("Binary feature cosine", "binary-cosines")):
        file = client_of(cast.researcher).get(reverse("download", args=[project.slug, format])).getvalue()
        rows = {row["concept"]: row for row in csv.DictReader(io.StringIO(file.decode("utf-8-sig")))}
        exported[name] = float(rows["dog"]["cat"])
    response = visit("explore-compare", a="dog", b="cat")
    assert response.context["feature_cosines"] == pytest.approx(exported, abs=1e-6)
    assert all(name in response.text for name in ("Word-vector cosine", *exported))
    nearest = visit("explore-neighbours", word="dog").context["concepts"][0]
    assert nearest.feature_cosine == pytest.approx(exported["Feature cosine"], abs=1e-6)
    assert nearest.similarity == pytest.approx(response.context["word_vector_cosine"], abs=1e-5)
    assert visit("explore-compare", a="dog", b="wolf").context["feature_cosines"] == {}
