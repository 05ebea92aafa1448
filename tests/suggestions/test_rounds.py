"""Rounds with suggestions, for chosen words and towards a goal. Rulings and simulated raters give the verdicts."""

import json

import pytest
from django.urls import reverse

from annotation.coding.codebook import set_retired
from annotation.models import Round, WordCheck
from annotation.tasks.verifying.rounds.actions import active_round, continue_rounds, last_choices
from annotation.tasks.verifying.rounds.confidence import new_feature_calibration
from annotation.words.kinds import set_kinds
from modelling.predictors import Calibration, create_predictor
from modelling.suggestions.actions import set_new_percent
from norms.counts import ProjectCounts
from norms.jobs import perform_now
from norms.snapshot import project_matrix
from publishing.releases.facts import ReleaseFacts
from publishing.releases.methods import write_methods
from tests.cast import make_concept
from tests.exports.exported import by_pair, exported, rows_of
from tests.rating import rater_in, set_design
from tests.suggestions.suggested import asked, decide, suggest
from workflows.merging import merge_features
from workflows.suggestions import remove_source

LISTS = {"wolf": ["has fur", "is a predator", "has fangs"], "mango": ["has a stone", "is tropical"]}


@pytest.fixture
def quick(play):
    return lambda **choices: play(**{"model": "frequency", **choices})


def features_of(project):
    return {row["feature"]: row["feature_origin"] for row in rows_of(exported(project, "features"))}


def test_a_new_feature_is_asked_blind_and_joins_the_norms_only_when_accepted(lab, play, cast, client_of):
    source, before = suggest(lab, LISTS), (features_of(lab), ProjectCounts(lab).features)
    set_design(lab, answers_needed=1, answers_at_most=1, check_every=0, unlikely_percent=0)
    set_new_percent(project=lab, percent=50, by=None)
    play(model="frequency", per_word=4)
    new = asked(lab, reason="new", suggested_by=source.key)
    assert {label for word, label in new if word == "wolf"} == {"a_predator", "has_fangs"}
    assert len(new) == 4 and lab.proposals.count() == 12
    assert (features_of(lab), ProjectCounts(lab).features) == before

    rater = rater_in(lab, "simulated")
    while screen := rater.next().get("screen"):
        assert "colleague" not in json.dumps(screen)
        assert {tuple(question) for question in screen["questions"]} == {("id", "answer", "text", "note", "picture")}
        rater.answer_screen(lambda _, text: "yes" if "fangs" in text else "no", screen)

    assert features_of(lab) == {**before[0], "has_fangs": "suggested"}
    assert [one.label for one in project_matrix(lab).features if one.label not in before[0]] == ["has_fangs"]
    assert by_pair(exported(lab))["wolf", "has_fangs"]["origin"] == "verified"
    vote = next(row for row in rows_of(exported(lab, "votes")) if row["feature"] == "has_fangs")
    assert (vote["reason"], vote["suggested_by"]) == ("new", "colleague.csv")
    rows = client_of(cast.admin).get(reverse("quality", args=[lab.slug])).context["report"]["by_source"]
    assert [(row["name"], row["new_accepted"], row["new_decided"]) for row in rows] == [
        ("colleague.csv", 1, 4),
        ("The model alone", 0, 0),
    ]
    text = write_methods(ReleaseFacts(lab)).text
    assert f"1 of {rows[0]['decided']} from “colleague.csv”" in text and "about 50% of" in text

    make_concept(lab, "coyote", added=True)
    play(per_word=12)
    assert ("coyote", "has_fangs") in asked(lab, reason="likely")


def test_new_features_are_shared_between_rounds_and_go_with_their_source(lab, quick):
    source, features = suggest(lab, {"wolf": ["has fangs"], "mango": ["has a fang"]}), lab.features.count()
    quick(), quick(retrain=False)
    assert len({label for _, label in asked(lab, reason="new")}) == 1 == lab.features.count() - features
    remove_source(source=source, by=None)
    assert not asked(lab, reason="new") and lab.features.count() == features


def test_no_share_asks_nothing_new_nor_does_a_retired_or_merged_feature_come_back(lab, quick, cast):
    suggest(lab, {"wolf": ["has fangs", "has a pelt"], "dog": ["has a pelt"]})
    assert not quick(new_percent=0).proposals.filter(reason="new")
    quick(retrain=False)
    set_retired(feature=lab.features.get(label="has_fangs"), retired=True, by=cast.admin)
    merge_features(duplicate=lab.features.get(label="has_a_pelt"), kept=lab.features.get(label="has_fur"), by=None)
    quick(retrain=False, scope="all")
    labels = asked(lab, state="open")
    assert ("wolf", "has_fur") in labels and ("dog", "has_fur") not in labels
    assert not {label for _, label in labels} & {"has_fangs", "has_a_pelt"}


def test_a_round_for_chosen_words_leaves_the_others_alone(lab, quick, cast, client_of):
    first, client = quick(per_word=3), client_of(cast.researcher)
    address = reverse("propose-again", args=[lab.slug])
    for typed, message in [("wolf\nunicorn", "or add the word first"), ("", "Name the words")]:
        assert message in client.post(address, {"scope": "chosen", "words": typed}).text
    client.post(address, {"scope": "chosen", "words": "Wolf, bat (baseball)", "order": "distinguishing"})
    perform_now(second := active_round(lab))
    assert {word for word, _ in asked(lab, round=second)} == {"wolf", "bat_(baseball)"}
    assert {word for word, _ in asked(lab, round=first)} == {"mango", "kayak"}
    assert (last_choices(lab)["scope"], last_choices(lab)["words"]) == ("added", [])


def test_rounds_go_on_until_each_word_has_enough_or_is_given_up(lab, quick, cast, client_of):
    quick(per_word=2, until_true=3, give_up_after=4)
    continue_rounds()
    assert not active_round(lab), "its questions are still open"
    while Round.objects.filter(goes_on=True).exists():
        decide(lab.proposals.filter(concept__label="kayak"), False, cast.admin)
        decide(lab.proposals.all(), True, cast.admin)
        continue_rounds()
        if following := active_round(lab):
            perform_now(following)
    counts = {word: lab.proposals.filter(concept__label=word).count() for word in ("wolf", "mango", "kayak")}
    assert counts == {"wolf": 4, "mango": 4, "kayak": 4} and lab.runs.count() == 1
    assert Round.objects.first().report["given_up"] == ["kayak"] and last_choices(lab)["until_true"] == 0
    assert "Asking stopped for 1 word after 4 rejections in a row" in write_methods(ReleaseFacts(lab)).text
    words = client_of(cast.admin).get(reverse("words", args=[lab.slug]))
    assert [word.label for word in words.context["to_list"]] == ["kayak"]


def test_rounds_towards_a_goal_can_be_stopped(lab, quick, cast, client_of):
    quick(per_word=1, until_true=5)
    client_of(cast.researcher).post(reverse("stop-going-on", args=[lab.slug]))
    decide(lab.proposals.all(), True, cast.admin)
    continue_rounds()
    assert not active_round(lab)


def test_a_word_unlike_the_norms_is_flagged_before_any_training_and_goes_to_listing(lab, cast, client_of):
    inflation, client = make_concept(lab, "inflation", added=True), client_of(cast.admin)
    set_kinds(project=lab, kinds={inflation.pk: "count noun"}, by=None)  # so that only its vector speaks against it

    def flagged():
        client.get(reverse("words", args=[lab.slug]))
        perform_now(WordCheck.objects.latest("pk"))
        return [word.label for word in client.get(reverse("words", args=[lab.slug])).context["to_list"]]

    assert flagged() == ["inflation"] and WordCheck.objects.get().state == "done"
    client.post(reverse("word", args=[lab.slug, inflation.pk]), {"word": "inflation", "stand_in": "plum"})
    assert flagged() == []
    client.post(reverse("word", args=[lab.slug, inflation.pk]), {"word": "inflation"})
    assert flagged() == ["inflation"]
    client.post(reverse("list-poorly-served", args=[lab.slug]))
    assert list(lab.listing_words.values_list("concept", "wanted")) == [(inflation.pk, 8)] and flagged() == []


def test_a_new_feature_s_confidence_is_on_the_scale_of_the_known_ones(lab):
    predictor, run = create_predictor("frequency"), lab.runs.create(number=1)
    predictor.calibration, accepted = Calibration("listed", 4, -3), Calibration("accepted", 6, -1)
    assert new_feature_calibration(run, predictor, predictor.calibration) is None
    assert new_feature_calibration(run, predictor, accepted)(predictor.calibration(0.3)) == pytest.approx(accepted(0.3))
