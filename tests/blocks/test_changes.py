"""A block after whatever else can happen to a project."""

import numpy as np
import pytest

from annotation.blocks import actions
from annotation.blocks.accuracy import audit_results, closing_audit
from annotation.blocks.fills import standing_of
from annotation.blocks.grid import Grid
from annotation.coding.codebook import set_retired
from annotation.coding.write_ins import accept_write_in
from annotation.models import Audit, Block, PlannedScreen, Proposal, Vote, WriteIn
from annotation.tasks.verifying.verdicts import rule_on
from annotation.words.actions import set_withdrawn
from norms.errors import UserError
from norms.models import Entry
from norms.projects.actions import delete_project
from tests.blocks.asking import WORDS, answer, cells_of, completed, see_through, simulated, started, work
from tests.exports.exported import exported, imported
from tests.rating import propose, rater_in
from tests.tasks.test_erasure import places_that_hold
from workflows.merging import merge_features, undo_merge
from workflows.participants import set_excluded, withdraw_data
from workflows.taking_back import take_back_import


def audit_of(block):
    return closing_audit(audit_results(block, completed(block).grid))


def assert_the_audit_is_of_the_fill(block):
    now, audit = completed(block), audit_of(block)
    assert not any(now.fill.learnt[cell.row, cell.column] for cell in audit.sample.cells)
    assert all(cell.verdict == now.fill.verdict[cell.row, cell.column] for cell in audit.sample.cells)
    covered = now.filled.sum() - now.unaudited + len(audit.sample.cells) - audit.waiting
    assert audit.round.filled_true + audit.round.filled_false == covered


@pytest.mark.parametrize("erase", [False, True])
def test_no_fill_is_given_out_that_learnt_from_answers_which_no_longer_count(closed, raters, erase):
    theirs = set(Proposal.objects.filter(votes__rater=raters[0]).values_list("concept__label", "feature__label"))
    audit = audit_of(closed).round.audit
    if erase:
        withdraw_data(rater=raters[0], by=None)
    else:
        set_excluded(rater=raters[0], excluded=True, reason="Too fast", by=None)
    with pytest.raises(UserError, match="being filled afresh"):
        exported(closed.project, "completed")
    work()
    cells = cells_of(closed)
    assert {cells[pair]["given_by"] for pair in theirs} == {"model"}
    assert all(0 < float(cells[pair]["probability"]) < 1 for pair in theirs)
    assert completed(closed).unaudited > 0
    assert_the_audit_is_of_the_fill(closed)

    answer(simulated(closed.project), screens=1000)  # the questions have opened again
    assert (completed(closed).unaudited, audit_of(closed).round.audit, audit_of(closed).waiting) == (0, audit, 0)
    assert_the_audit_is_of_the_fill(closed)


def test_a_merge_or_a_withdrawal_takes_a_line_out_and_undoing_it_brings_all_back(closed, cast):
    project, before, accuracy = closed.project, cells_of(closed), audit_of(closed).accuracy
    duplicate, kept = (project.features.get(label=label) for label in ("is_long", "is_large"))
    wolf = project.concepts.get(label="wolf")
    merge_features(duplicate=duplicate, kept=kept, by=None)
    set_withdrawn(concept=wolf, withdrawn=True, by=None)
    assert cells_of(closed).keys() == {pair for pair in before if pair[0] != "wolf" and pair[1] != "is_long"}
    assert cells_of(closed)["bat_(baseball)", "is_large"]["origin"] == "listed"
    assert_the_audit_is_of_the_fill(closed)
    undo_merge(duplicate=duplicate, by=None)
    set_withdrawn(concept=wolf, withdrawn=False, by=None)
    assert (cells_of(closed), audit_of(closed).accuracy) == (before, accuracy)

    turned = Proposal.objects.filter(state="accepted", audited_cells=None).first()
    rule_on(proposal=turned, verdict=False, note="", by=cast.admin)
    assert standing_of(closed).completed is None


def test_retired_features_and_withdrawn_words_are_not_asked_about(block, raters, cast):
    project = block.project
    feature, wolf = project.features.get(label="is_wild"), project.concepts.get(label="wolf")
    set_retired(feature=feature, retired=True, by=cast.admin)
    set_withdrawn(concept=wolf, withdrawn=True, by=None)
    see_through(block, raters[0])
    assert block.state == "closed"
    assert not Vote.objects.filter(proposal__feature=feature).exists()
    assert not wolf.proposals.exists()
    assert cells_of(block)["kayak", "is_wild"]["given_by"] == "model"


def test_a_block_whose_words_are_all_withdrawn_pauses(project, cast, client_of):
    block = started(project, ["wolf"])
    set_withdrawn(concept=project.concepts.get(label="wolf"), withdrawn=True, by=None)
    work()
    assert Block.objects.get().state == "paused"
    assert "No words are left" in client_of(cast.admin).get(block.get_absolute_url()).text
    with pytest.raises(UserError, match="no words left"):
        exported(project, "completed")


def test_an_import_is_taken_back_unless_a_block_has_its_words(project):
    imported(b"concept,feature,frequency\notter,swims,9\n", project.name)
    imported(b"concept,feature,verdict\ndog,floats,true\ncat,floats,false\n", project.name)
    with_word, with_verdicts = project.sources.order_by("pk")[1:]
    block = started(project, [*WORDS, "otter"])
    with pytest.raises(UserError, match="a block that has some of its words"):
        take_back_import(source=with_word, by=None)
    actions.delete_block(block=block, by=None)
    take_back_import(source=with_verdicts, by=None)
    take_back_import(source=with_word, by=None)
    assert not project.concepts.filter(label="otter").exists()


def test_a_feature_that_an_erased_person_worded_leaves_the_block_too(project, cast):
    propose(project, ["wolf"], ["has_fur"])
    writer = rater_in(project, "writer")
    writer.call("write-in/", assignment=writer.answer_screen("yes")["assignment"], text="bit my canary")
    accept_write_in(suggestion=WriteIn.objects.get(), wording="bit my canary", by=cast.admin)
    block = started(project, ["wolf", "dog", "cat"], budget=1000)
    dog, feature = project.concepts.get(label="dog"), project.features.get(wording="bit my canary")
    actions.ask_about_cell(block=block, concept_id=dog.pk, feature_id=feature.pk, by=None)
    withdraw_data(rater=writer.record, by=None)
    assert places_that_hold("canary") == []
    assert len(cells_of(block)) == 3 * 6


def test_deleting_a_block_keeps_the_answers_and_a_later_block_knows_them(block, raters):
    project = block.project
    answer(raters[0], screens=4)
    norms = exported(project, include_false=True)
    for _ in range(2):
        actions.delete_block(block=block, by=None)
    assert exported(project, include_false=True) == norms
    assert (Proposal.objects.count(), Audit.objects.count(), PlannedScreen.objects.count()) == (
        Vote.objects.count(),
        0,
        0,
    )

    later = started(project)
    matrix = Grid.of_block(later).with_own_answers(later).matrix
    assert (matrix.judged_earlier.sum(), matrix.answered.sum()) == (Vote.objects.count(), 0)
    assert np.sum(~matrix.unknown) == Entry.objects.count()
    answer(raters[0], screens=2)
    delete_project(project=project, typed_name=project.name)
    assert not Block.objects.exists()
