"""Balanced lists, and what they hold."""

import json
import re
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.models import OfflineQuestion, Reason
from annotation.offline.exporting import deal, free_export, still_held
from annotation.offline.packaging import Host
from annotation.rule import State
from annotation.tasks.verifying.checks import approve_checks, draw_checks
from norms.errors import UserError
from tests.listers import ask, lister_in
from tests.offline.exported import exported, files_of
from tests.rating import propose, rater_in, set_design

pytestmark = pytest.mark.postgresql


@given(st.lists(st.integers(1, 50), min_size=1, max_size=40), st.integers(1, 8))
def test_every_word_is_dealt_once_into_lists_of_like_length_and_workload(sizes, lists):
    lists = min(lists, len(sizes))
    dealt = deal(sizes, np.zeros((len(sizes), len(sizes))), lists)
    assert sorted(word for own in dealt for word in own) == list(range(len(sizes)))
    assert np.ptp(list(map(len, dealt))) <= 1
    assert np.ptp([sum(sizes[word] for word in own) for own in dealt]) <= max(sizes)


def test_like_words_go_to_different_lists(listing):
    ask(listing.project, ["fox", "peach"], 3)
    export = exported(listing)
    lists = dict(export.screens.values_list("concept__label", "list_number"))
    assert lists["wolf"] != lists["fox"]
    assert lists["mango"] != lists["peach"]


def test_exported_pairs_go_to_nobody_else_until_they_are_freed(verifying):
    project = verifying.project
    export, rater = exported(verifying), rater_in(project, "member")
    assert (still_held(export), rater.next()["status"]) == ("8 pairs", "waiting")
    with pytest.raises(UserError, match="Nothing is waiting"):
        exported(verifying)
    for _ in range(2):
        free_export(export=export, by=None)
    assert set(project.proposals.values_list("held", flat=True)) == {0}
    assert project.events.filter(text="freed 8 pairs of offline export 1").count() == 1
    assert rater.next()["status"] == "ok"


def test_an_export_holds_only_the_places_that_are_free(listing):
    project = listing.project
    lister = lister_in(project, "member")
    in_hand = lister.screen()["heading"]
    first, second = exported(listing, people_each=2), exported(listing, people_each=2)
    assert [screen.heading != in_hand for screen in second.screens.all()] == [True]
    assert set(project.listing_words.values_list("held", flat=True)) == {3}
    assert lister_in(project, "another").next()["status"] == "waiting"
    free_export(export=first, by=None)
    assert set(project.listing_words.values_list("held", flat=True)) == {1}


def test_a_blind_export_is_the_same_whatever_the_scores_and_right_answers(verifying, cast):
    project = verifying.project
    propose(project, ["kayak"])
    draw_checks(project=project, by=cast.admin)
    checks = project.proposals.filter(reason=Reason.CHECK)
    approve_checks(project=project, approved=list(checks.values_list("pk", flat=True)), by=cast.admin)
    export = exported(verifying)
    kinds = OfflineQuestion.objects.values_list("screen__list_number", "proposal__state").distinct().order_by()
    assert Counter(state for _, state in kinds) == {State.OPEN: 3, State.CHECK: 3}
    before = {host: files_of(export, host) for host in Host.values}
    project.proposals.update(score=0.1234, confidence=0.4321, because=["secret"], rank=7, expected=None)
    assert {host: files_of(export, host) for host in Host.values} == before
    study = json.loads(re.search(r"const STUDY = (.*);", before[Host.WEB]["experiment.js"].decode())[1])
    rows = [row for screens in study["lists"] for screen in screens for row in screen["rows"]]
    assert {(*row, row["note"]) for row in rows} == {("number", "text", "note", "")}
    in_rank_order = OfflineQuestion.objects.order_by("screen", "proposal")
    assert list(in_rank_order) != list(in_rank_order.order_by("screen", "row"))


def test_a_lab_review_shows_the_scores_as_its_methods_text_says(verifying):
    set_design(verifying.project, "Lab review")
    assert b"score 0.88" in files_of(exported(verifying), Host.QUALTRICS)["survey.txt"]


def test_the_package_for_jatos_lets_a_general_link_start(verifying):
    export = exported(verifying)
    [batch] = json.loads(files_of(export, Host.JATOS)[f"{export.code}.jas"])["data"]["batchList"]
    assert {"Jatos", "GeneralMultiple", "GeneralSingle"} <= set(batch["allowedWorkerTypes"])


def test_retraining_keeps_held_pairs_and_replaces_freed_ones(lab, play):
    set_design(lab)
    play(model="frequency", per_word=4)
    export = exported(lab.studies.create(name="Pool"))
    held = set(lab.proposals.values_list("pk", flat=True))
    play(model="frequency", per_word=1)
    assert set(lab.proposals.filter(state=State.OPEN, held=3).values_list("pk", flat=True)) == held
    free_export(export=export, by=None)
    play(model="frequency", per_word=1)
    assert lab.proposals.filter(state=State.OPEN).count() == 3
    assert set(OfflineQuestion.objects.values_list("proposal", flat=True)) == held
