"""A block's rounds on another host."""

import re

import pytest

from annotation.blocks.defining import FeatureChoice
from annotation.blocks.questions import unseen_questions
from annotation.models import Assignment, Proposal, Vote
from annotation.offline.contents import study_contents
from annotation.offline.exporting import free_export
from annotation.offline.qualtrics import survey_files
from annotation.work.designs import change_design
from tests.blocks.asking import started, work
from tests.offline.exported import as_csv, exported, read, trials


@pytest.fixture
def block(project):
    """About as many words as features, so that screens of both kinds are common."""
    return started(project, features=FeatureChoice(most_features=14))


def test_an_export_has_both_kinds_of_screen_and_its_results_bring_a_better_round(block):
    project = block.project
    project.concepts.update(definition="A thing.")
    export = exported(project.studies.create(name="Pool", words_each=8), people_each=1)
    assert set(block.questions.values_list("held", flat=True)) == {1}
    contents = study_contents(export, "")
    screens = [screen for own in contents["lists"] for screen in own]
    by_feature = [screen for screen in screens if screen["byFeature"]]
    rows = [(row["text"], row["note"]) for screen in by_feature for row in screen["rows"]]
    assert by_feature[0]["heading"].startswith("… ") and all(
        re.fullmatch("An? .* …", text) and note == "A thing." for text, note in rows
    )
    assert survey_files(contents)["survey.txt"].count("unknown]]") == len(screens) - len(by_feature) > 0

    work()  # all is held, so another round is there for people on the site, or for another export
    uninformed = block.rounds.last()
    assert uninformed.answers == 0 and unseen_questions(block).exists()
    sessions = [trials(export, "no", list_number=number + 1) for number in range(export.lists)]
    read(project, as_csv(*sessions))
    assert (
        Vote.objects.count()
        == Proposal.objects.filter(state="rejected").count()
        == sum(len(one["rows"]) for one in screens)
    )
    assert Assignment.objects.exclude(feature=None).count() == len(by_feature)
    assert not Proposal.objects.exclude(held=0).exists()
    work()
    assert [round.answers for round in block.rounds.all()] == [0, Vote.objects.count()]


def test_freeing_gives_back_every_word_of_a_feature_s_screen(block):
    export = exported(block.project.studies.create(name="Pool"), people_each=1)
    assert export.screens.exclude(feature=None).exists()
    free_export(export=export, by=None)
    assert not Proposal.objects.exclude(held=0).exists()


def test_a_word_without_a_vector_is_asked_about_and_exported(project):
    block = started(project, ["dog", "cat", "qzxwv"], budget=6)
    export = exported(project.studies.create(name="Pool", words_each=1), people_each=1)
    assert block.questions.filter(concept__label="qzxwv", offline_questions__screen__export=export).exists()


def test_with_pictures_every_exported_screen_is_of_one_word(block):
    change_design(project=block.project, by=None, stimulus="both")
    export = exported(block.project.studies.create(name="Pool"), people_each=1)
    assert not export.screens.exclude(feature=None).exists()
    assert set(block.questions.values_list("held", flat=True)) == {1}
