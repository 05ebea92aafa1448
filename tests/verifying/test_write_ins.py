from uuid import uuid4

import pytest

from annotation.coding.write_ins import accept_write_in, decline_write_in
from annotation.models import Proposal, Vote, WriteIn
from norms.models import Entry, Origin
from tests.cast import make_feature
from tests.rating import propose, rater_in, set_design
from tests.verifying.test_leasing import assert_holds_add_up
from workflows.participants import withdraw_data


def verified():
    return dict(Entry.objects.filter(origin=Origin.VERIFIED).values_list("feature__label", "is_true"))


def history(project):
    return " ".join(project.events.values_list("text", flat=True))


def add_and_undo(rater, screen, text):
    fields = {"assignment": screen["assignment"], "text": text, "token": uuid4()}
    for undo in ("", "", "true", "true"):  # each is sent again, as after a lost receipt
        rater.call("write-in/", undo=undo, **fields)


@pytest.mark.parametrize("text", ["hwols", "has a tail"])
def test_undo_removes_an_added_pair_and_its_feature_only_if_that_is_new(project, cast, text):
    propose(project)
    features = project.features.count()
    rater = rater_in(project, cast.researcher)
    add_and_undo(rater, rater.screen(), text)
    assert (project.features.count(), Proposal.objects.count(), Vote.objects.count(), verified()) == (
        features,
        4,
        0,
        {},
    )
    assert "hwols" not in history(project)
    assert_holds_add_up()


def test_undo_of_a_feature_that_was_on_the_screen_brings_the_earlier_answer_back(project, cast):
    propose(project, features=["has_fur"])
    rater = rater_in(project, cast.researcher)
    add_and_undo(rater, rater.answer_screen("no"), "has fur")
    assert verified() == {"has_fur": False}


def test_undo_takes_a_suggestion_back(project):
    propose(project)
    rater = rater_in(project, "simulated")
    add_and_undo(rater, rater.screen(), "hwols")
    assert not WriteIn.objects.exists()


def test_a_new_wording_is_offered_the_features_that_mean_the_same(project):
    rater = rater_in(project, "simulated")
    hints = {
        q: rater.client.get(rater.base + "features/", {"q": q, "similar": ""}).json() for q in ("is huge", "Is large")
    }
    assert (hints["is huge"]["wordings"][0], hints["Is large"]["wordings"]) == ("is large", [])


def test_mapping_adds_no_yes_over_the_writer_s_no_or_to_a_check_or_a_listed_pair(project, cast):
    propose(project, ["dog"], ["floats"])
    dog = project.concepts.get(label="dog")
    check = {"reason": "check", "state": "check", "wanted": 0, "expected": False}
    Proposal.objects.create(project=project, concept=dog, feature=make_feature(project, "is_red"), **check)
    rater = rater_in(project, "simulated")
    lease = rater.answer_screen("no")["assignment"]
    for wording, cause in [("floats", "answered “no”"), ("is red", "check question"), ("a pet", "imported norms")]:
        rater.call("write-in/", assignment=lease, text=f"really {wording}")
        message = accept_write_in(
            suggestion=WriteIn.objects.latest("pk"), wording=wording.replace(" ", "_"), by=cast.admin
        ).message
        assert "No vote was added" in message
        assert cause in message
    assert (verified(), Vote.objects.count()) == ({"floats": False}, 1)


def test_erasing_leaves_no_write_in_in_history_and_keeps_only_features_that_others_answered(project, cast):
    set_design(project)
    propose(project, features=["has_fur"])
    writer = rater_in(project, "simulated")
    lease = writer.answer_screen("yes")["assignment"]
    for text in ("howls", "bit my aunt", "is silly"):
        writer.call("write-in/", assignment=lease, text=text)
    shared, private, declined = WriteIn.objects.order_by("pk")
    accept_write_in(suggestion=shared, wording=shared.text, by=cast.admin)
    rater_in(project, "simulated-2").answer_screen("yes")
    accept_write_in(suggestion=private, wording=private.text, by=cast.admin)
    decline_write_in(suggestion=declined, by=cast.admin)
    withdraw_data(rater=writer.record, by=None)
    assert not any(text in history(project) for text in ("howls", "aunt", "silly"))
    assert set(Proposal.objects.values_list("feature__wording", "yes")) == {("has fur", 1), ("howls", 1)}
    assert not project.features.filter(wording="bit my aunt").exists()
