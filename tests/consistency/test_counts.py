"""Where merges, withdrawals and verdicts on listed pairs meet, each pair counts once."""

import pytest
from django.urls import reverse

from annotation.coding.codebook import set_retired
from annotation.rule import State
from annotation.words.actions import correct_word, set_withdrawn
from norms import counts
from norms.counts import PairCounts, ProjectCounts
from tests.rating import propose, rater_in
from workflows.merging import merge_features, undo_merge


@pytest.fixture
def furry(project, cast):
    """Wolf has both `has_fur` and `is_furry`, and does not float. Dog, which lists `has_fur`, is judged not furry."""
    propose(project, ["wolf"], ["has_fur", "is_furry", "floats"])
    propose(project, ["dog"], ["is_furry"])
    rater_in(project, cast.admin).answer_all(lambda word, text: "no" if "dog" in word or "float" in text else "yes")
    return project


def feature(project, label):
    return project.features.get(label=label)


def merge(project, duplicate, kept):
    merge_features(duplicate=feature(project, duplicate), kept=feature(project, kept), by=None)


@pytest.mark.parametrize(("duplicate", "kept"), [("is_furry", "has_fur"), ("has_fur", "is_furry")])
def test_merged_features_count_once(furry, duplicate, kept):
    assert ProjectCounts(furry).pairs == PairCounts(53, 2, 2)
    merge(furry, duplicate, kept)
    whole = ProjectCounts(furry)
    assert (whole.pairs, whole.contested, whole.features_with_concepts) == (PairCounts(53, 1, 1), 1, 24)
    dog, wolf = furry.concepts.filter(label__in=["dog", "wolf"]).order_by("label")
    assert counts.concept_counts([dog, wolf]) == {dog.pk: PairCounts(5, 0, 0), wolf.pk: PairCounts(0, 1, 1)}
    assert counts.feature_counts(feature(furry, kept)) == PairCounts(4, 1, 0)
    assert counts.feature_counts(feature(furry, duplicate)) == PairCounts()
    columns = ("listed", "verified", "rejected")
    assert counts.with_feature_counts(furry.features.all()).values_list(*columns).get(label=kept) == (4, 1, 0)
    assert counts.with_concept_counts(furry.concepts.all()).values_list(*columns).get(label="dog") == (5, 0, 0)


def test_a_withdrawn_word_counts_nowhere(furry):
    set_withdrawn(concept=furry.concepts.get(label="wolf"), withdrawn=True, by=None)
    whole = ProjectCounts(furry)
    assert (whole.pairs, whole.concepts, whole.new_words) == (PairCounts(53, 0, 1), 12, 0)


@pytest.mark.parametrize("cause", ["merge", "retirement", "withdrawal"])
def test_unseen_questions_come_back_when_their_cause_is_undone(project, cause):
    (proposal,) = propose(project, ["wolf"], ["is_furry"])
    for hidden, expected in [(True, (State.PAUSED, 0)), (False, (State.OPEN, 1))]:
        if cause == "withdrawal":
            set_withdrawn(concept=proposal.concept, withdrawn=hidden, by=None)
        elif cause == "retirement":
            set_retired(feature=proposal.feature, retired=hidden, by=None)
        elif hidden:
            merge(project, "is_furry", "has_fur")
        else:
            undo_merge(duplicate=feature(project, "is_furry"), by=None)
        assert project.proposals.values_list("state", "wanted").get() == expected


def test_a_corrected_word_loses_the_questions_that_were_chosen_for_the_misspelling(project):
    (proposal,) = propose(project, ["wlof"], ["has_fur"])
    set_withdrawn(concept=proposal.concept, withdrawn=True, by=None)
    correct_word(concept=proposal.concept, by=None, word="wolf", sense="", definition="", stand_in="")
    assert not project.proposals.exists()


def test_a_merge_shows_opposite_verdicts_first_and_what_will_stand(furry, cast, client_of):
    client, duplicate = client_of(cast.researcher), feature(furry, "floats")
    address = reverse("merge-feature", args=[furry.slug, duplicate.pk])
    (conflict,) = client.post(address, {"into": "has fur"}).context["conflicts"]
    assert (conflict.concept.label, conflict.of_duplicate.is_true, conflict.standing.is_true) == ("wolf", False, True)
    assert not furry.features.merged()
    assert client.post(address, {"into": "has_fur", "conflicts_seen": 1}).status_code == 302
    assert conflict.standing in counts.Entry.objects.current(furry)
    assert "despite opposite verdicts for 1 concept" in furry.events.first().text
    assert "Overridden by a merge" in client.get(conflict.concept.get_absolute_url()).text
