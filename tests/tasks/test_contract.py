"""What every task in the table must do, on a study link and in an exported study."""

import subprocess
import sys
from datetime import timedelta
from importlib import import_module

import pytest
from django.conf import settings
from django.utils import timezone

from annotation.models import Assignment
from annotation.offline.exporting import free_export, make_export
from annotation.studies.enrolment import admit
from annotation.studies.records import participant_records
from annotation.studies.recruiters import RecruiterIds
from annotation.words.actions import set_withdrawn
from annotation.work.designs import change_design
from norms.errors import UserError
from tests.offline.exported import as_csv, files_of, read, trials
from tests.reference import ROOT
from tests.studies.links import from_prolific
from tests.tasks.drivers import DRIVERS
from workflows.participants import set_excluded, withdraw_data


class Lab:
    """A link of one task, on which "wolf" waits for one person."""

    def __init__(self, project, name):
        self.project, self.name = project, name
        self.driver = DRIVERS.get(name) or import_module(settings.TASKS[name].rpartition(".")[0]).Driver()
        self.driver.add_work(project, ["wolf"], 1)
        change_design(project=project, by=None, task=name, practice="", background_questions="")
        self.study = project.studies.create(name="Pool", task=name, words_each=5)

    def person(self, id):
        """Return the calls of their page. They are admitted whether or not any work waits."""
        admit(study=self.study, design=self.study.design, ids=RecruiterIds(id), background={})
        self.project.raters.update(practised=[self.name])
        return from_prolific(self.study, id).task

    def record(self, id):
        return self.project.raters.get(participations__participant_id=id)

    def answer(self, person, screen):
        fields = {"design": screen["design"], **self.driver.answer(screen)}
        person.call("answer/", **fields)
        return fields

    def export(self):
        return make_export(study=self.study, words=10, people_each=1, by=None)

    def results(self, export, id):
        return as_csv(trials(export, self.driver.exported_answer, participant=id, session=id))

    @property
    def counted(self):
        return self.driver.counted(self.project)

    def is_free(self):
        return bool(self.study.its_task.free_words(self.study.design, self.study))


@pytest.fixture(params=settings.TASKS)
def lab(project, request):
    return Lab(project, request.param)


@pytest.fixture(params=["live", "exported"])
def answered(lab, request):
    """The lab, once p1 has answered. `again` sends the same answer a second time."""
    if request.param == "live":
        person = lab.person("p1")
        fields = lab.answer(person, person.screen())
        lab.again = lambda: person.post(person.base + "answer/", fields)
    else:
        results = lab.results(lab.export(), "p1")
        read(lab.project, results)
        lab.again = lambda: read(lab.project, results)
    assert lab.counted == {"wolf": 1}
    return lab


def test_a_held_word_goes_to_nobody_else_until_its_lease_ends_and_a_late_answer_is_stored(lab):
    first, second = lab.person("p1"), lab.person("p2")
    screen = first.screen()
    assert first.screen()["assignment"] == screen["assignment"]
    assert second.next() == {"status": "waiting"}
    Assignment.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert "wolf" in second.screen()["heading"]
    lab.answer(first, screen)
    assert lab.counted == {"wolf": 1}


def test_an_export_holds_its_words_until_it_is_freed_and_late_results_are_stored(lab):
    export = lab.export()
    assert "wolf" in files_of(export, "computer")["experiment.js"].decode()
    assert lab.person("p2").next() == {"status": "waiting"}
    free_export(export=export, by=None)
    assert lab.is_free()
    read(lab.project, lab.results(export, "p1"))
    assert (lab.counted, lab.is_free()) == ({"wolf": 1}, False)


def test_an_answer_that_is_sent_twice_is_stored_once(answered):
    answered.again()
    [record] = participant_records(answered.project, answered.project.raters.all(), answered.study)
    assert (answered.counted, record.words, record.answers) == ({"wolf": 1}, 1, 1)


def test_an_excluded_person_s_answer_stops_counting_and_counts_again_once_they_are_restored(answered):
    for excluded, counted in ((True, {}), (False, {"wolf": 1})):
        set_excluded(rater=answered.record("p1"), excluded=excluded, reason="Too fast", by=None)
        assert (answered.counted, answered.is_free()) == (counted, excluded)


def test_an_erased_person_s_answer_goes_and_cannot_come_back(answered):
    withdraw_data(rater=answered.record("p1"), by=None)
    answered.again()
    assert (answered.counted, answered.is_free(), Assignment.objects.count()) == ({}, True, 0)


@pytest.mark.parametrize("erase", [False, True])
def test_exclusion_and_erasure_give_back_the_word_in_hand(lab, erase):
    lab.person("p1").screen()
    assert not lab.is_free()
    if erase:
        withdraw_data(rater=lab.record("p1"), by=None)
    else:
        set_excluded(rater=lab.record("p1"), excluded=True, reason="Too fast", by=None)
    assert lab.is_free()


def test_an_unknown_word_goes_to_someone_else_and_counts_for_no_share(lab):
    first = lab.person("p1")
    first.call("unknown/", assignment=first.screen()["assignment"], unknown=True)
    assert first.next() == {"status": "reload"}
    [record] = participant_records(lab.project, lab.project.raters.all(), lab.study)
    assert (record.words, record.unknown_words, lab.is_free()) == (0, 1, True)


def test_a_withdrawn_word_is_taken_out_of_people_s_hands_until_it_is_restored(lab):
    first, wolf = lab.person("p1"), lab.project.concepts.get(label="wolf")
    first.screen()
    set_withdrawn(concept=wolf, withdrawn=True, by=None)
    assert "screen" not in first.next()
    with pytest.raises(UserError, match="Nothing is waiting"):
        lab.export()
    set_withdrawn(concept=wolf, withdrawn=False, by=None)
    assert "wolf" in lab.person("p2").screen()["heading"]


def test_a_change_of_design_shows_at_once_and_an_answer_under_the_old_one_is_stored(lab):
    person = lab.person("p1")
    old = person.screen()
    change_design(project=lab.project, by=None, task=lab.name, lease_minutes=20)
    new = person.screen()
    assert (new["assignment"], new["design"], new["seconds"]) == (old["assignment"], lab.study.design.pk, 1200)
    lab.answer(person, old)
    assert lab.counted == {"wolf": 1}


def test_results_keep_the_design_that_was_exported(lab):
    export = lab.export()
    change_design(project=lab.project, by=None, task=lab.name, lease_minutes=20)
    read(lab.project, lab.results(export, "p1"))
    assert (lab.counted, Assignment.objects.get().design) == ({"wolf": 1}, export.design)


def test_the_link_s_page_and_budget_speak_of_its_work(lab, cast, client_of):
    page = client_of(cast.admin).get(lab.study.get_absolute_url()).text
    assert f"1 {lab.study.its_task.noun} is wanted" in page


@pytest.mark.once
@pytest.mark.skipif(len(settings.TASKS) > len(DRIVERS), reason="This is the run that has the toy")
def test_a_third_task_needs_only_its_folder_and_a_line_in_the_table(db):
    """In a process of its own, since the table of tasks and the routes are read once."""
    command = [sys.executable, "-m", "pytest", "--ds=tests.tasks.toy.settings", "-k", "associate", __file__]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout
    assert " passed" in result.stdout
