"""A participant's standing: no way round screening, an exclusion or the attention checks."""

import re

import pytest
from django.conf import settings
from django.urls import reverse

from annotation.models import Design, Participation, Rater, Vote
from annotation.studies.links import create_study
from annotation.studies.payment import delete_ids, owed_by
from annotation.work.standing import TRANSITIONS, Event, apply
from norms.errors import UserError
from tests.cast import make_project
from tests.rating import propose, set_design, take_part
from tests.studies.links import Visitor, from_prolific, make_link
from workflows.participants import set_excluded, withdraw_data

SCREENING = {"background_questions": "Age | number | at least 18"}
each_task = pytest.mark.parametrize("task", settings.TASKS)


def exclude(excluded=True):
    set_excluded(rater=Rater.objects.get(), excluded=excluded, reason="Too fast", by=None)


def test_every_event_moves_a_stored_state_as_the_table_says_and_nothing_else_writes_one(project):
    own = take_part(project.studies.create(name="Pilot")).participations.all()
    for state in Participation.State:
        for event in Event:
            own.update(state=state, finished_at=None)
            assert apply(event, own) == (event in TRANSITIONS[state])
            assert own.get().state == TRANSITIONS[state].get(event, state)
    writes = re.compile(r"(update|create)\([^)]*state=Participation|participations\.create\(")
    sources = (path for app in ("annotation", "workflows") for path in (settings.ASSETS / app).rglob("*.py"))
    assert [path.name for path in sources if writes.search(path.read_text())] == ["standing.py"]


@pytest.mark.parametrize("forget", ["nothing", "withdrawal", "deleted IDs"])
def test_screening_cannot_be_tried_again_on_any_link(project, forget):
    first, second = make_link(project, design=SCREENING), make_link(project, "list", design=SCREENING)
    visitor = from_prolific(first, "p1").consent(background_0="17")
    if forget == "withdrawal":
        visitor.send("withdraw/")
    elif forget == "deleted IDs":
        first.state = "closed"
        delete_ids(study=first, by=None)
    assert bool(first.participations.get().participant_id) == (forget == "nothing")
    for link in (first, second):
        assert "Before you start" not in from_prolific(link, "p1").page
        from_prolific(link, "p1").consent(background_0="30")
    assert list(Participation.objects.values_list("state", flat=True)) == ["screened out"]
    assert from_prolific(make_link(project, "list"), "p1").finish().code, "a task that screens nobody is open to them"


@pytest.mark.parametrize(("state", "is_known"), [("open", True), ("closed", False)])
def test_deleting_the_ids_leaves_a_digest_only_while_the_link_admits_people(project, state, is_known):
    study = make_link(project)
    from_prolific(study, "p1").finish()
    study.state = state
    delete_ids(study=study, by=None)
    assert (bool(study.participations.get().id_digest), bool(from_prolific(study, "p1").code)) == (is_known, is_known)


def test_without_an_id_the_browser_gets_no_second_try(project):
    first, second = (make_link(project, design=SCREENING, recruiter="other") for _ in range(2))
    browser = Visitor(first).consent(background_0="17").send("withdraw/").client
    assert "Your data is erased" in Visitor(first, client=browser).consent(background_0="30").page
    assert "You cannot take part" in Visitor(second, client=browser).consent(background_0="30").page
    assert Participation.objects.count() == 1


def test_withdrawing_gives_no_clean_start_after_an_exclusion_and_no_second_go_at_a_link(project):
    first, second = make_link(project), make_link(project)
    visitor = from_prolific(first, "excluded").consent()
    exclude()
    visitor.send("withdraw/")
    from_prolific(first, "leaver").consent().send("withdraw/")
    for id in ("excluded", "leaver"):
        assert "Your data is erased" in from_prolific(first, id).consent().page
    assert "You cannot take part" in from_prolific(second, "excluded").consent().page
    assert from_prolific(second, "leaver").finish().code


@each_task
def test_someone_excluded_midway_gets_no_code_and_goes_on_if_restored(project, task):
    study = make_link(project, task, attention_checks=1)
    visitor = from_prolific(study, "p1").consent()
    assert len(visitor.work()) == 1
    exclude()
    visitor.send("attention/", check_0=0).send("done/").work()
    assert ("has ended" in visitor.page, "You have finished" in visitor.page, visitor.code) == (True, False, None)
    assert (owed_by(study).finished, owed_by(study).stopped) == ([], ["p1"])
    exclude(False)
    visitor.work()
    assert len(visitor.send("attention/", check_0=0).work()) == 1
    exclude()
    assert (visitor.open("done/").code, owed_by(study).finished) == (study.completion_code, ["p1"])


def test_an_erased_person_is_neither_restored_nor_given_a_reason(project):
    study = make_link(project)
    from_prolific(study, "p1").consent()
    exclude()
    withdraw_data(rater=Rater.objects.get(), by=None)
    for excluded in (False, True):
        with pytest.raises(UserError, match="has been erased"):
            exclude(excluded)
    assert study.participations.get().has_ended


@each_task
def test_the_attention_checks_are_all_asked_when_the_words_run_out_early(project, task):
    study = make_link(project, task, words_each=30, attention_checks=2)
    visitor = from_prolific(study, "p1").consent()
    assert len(visitor.work()) == 4
    for position in range(2):
        assert ("One question" in visitor.send("done/").page, owed_by(study).finished) == (True, [])
        visitor.send("attention/", **{f"check_{position}": 3})
    assert (visitor.code, owed_by(study).failed_checks) == (study.completion_code, ["p1"])


def test_a_new_link_makes_a_lab_review_blind_and_is_budgeted_so(project, cast, client_of):
    propose(project, ["wolf", "mango"])
    admin, fields = client_of(cast.admin), {"name": "Paid", "words_each": 10}
    page = admin.post(reverse("studies", args=[project.slug]), fields, follow=True)
    study = page.context["study"]
    assert ("now blind" in page.text, str(study.design), study.max_participants) == (True, "Blind study", 3)
    assert set(project.proposals.exclude(reason="check").values_list("wanted", "answers_agreeing")) == {(3, 2)}
    visitor = from_prolific(study, "p1").consent(background_0="Welsh")
    visitor.send("practice/", **{f"item_{number}": "yes" for number in range(4)})
    assert "why" not in visitor.task.answer_screen("yes")["questions"][0]
    visitor.task.answer_screen("yes")
    assert set(Vote.objects.values_list("proposal__state", flat=True)) == {"open", "check"}

    preset = reverse("use-preset", args=[project.slug])
    assert "no longer be blind" in admin.post(preset, {"preset": "Lab review"}).text
    set_state = reverse("set-study-state", args=[project.slug, study.pk])
    admin.post(set_state, {"state": "closed"})
    admin.post(preset, {"preset": "Lab review", "decides": 4})
    assert str(Design.of(project)) == "Lab review"
    admin.post(set_state, {"state": "open"})
    assert str(Design.of(project)) == "Blind study"


def test_the_first_link_speaks_the_language_of_the_words(db):
    words = "Tomate Kartoffel Zwiebel Gurke Katze Pferd Ziege Schaf Ameise Biene Fliege Schrank Stuhl Tisch Gabel"
    project = make_project(norms=dict.fromkeys(words.split(), "ist_klein"))
    study = create_study(project=project, by=None, name="Paid", task="list")
    assert (study.design.language, Design.of(project).language) == ("de", "de")
    assert "keine Wörter" in from_prolific(study, "p1").page


def test_a_new_link_keeps_the_numbers_that_the_lab_chose(project, cast, client_of):
    set_design(project, "Lab review", answers_needed=4, answers_at_most=4, check_every=3)
    client_of(cast.admin).post(reverse("studies", args=[project.slug]), {"name": "Paid", "words_each": 10})
    design = Design.of(project)
    assert (design.answers_needed, design.answers_at_most, design.check_every, design.show_scores) == (4, 4, 3, False)


@pytest.mark.parametrize(("scale", "answer"), [("yes-no", "most"), ("quantifiers", "yes")])
def test_an_answer_off_the_scale_is_refused(project, scale, answer):
    rater = from_prolific(make_link(project, design={"scale": scale}), "p1").consent().task
    with pytest.raises(AssertionError, match=r"400.*not one of those that the page offered"):
        rater.answer(rater.screen()["questions"][0], answer)
    assert not Vote.objects.exists()


def test_a_pasted_nul_costs_neither_a_list_nor_an_added_feature(project):
    lister = from_prolific(make_link(project, "list"), "p1").consent().task
    lister.hand_in(lister.screen(), ["has\0 fur", "howls"])
    rater = from_prolific(make_link(project), "p1").consent().task
    rater.call("write-in/", assignment=rater.screen()["assignment"], text="is\0 grey")
    person = Rater.objects.get()
    assert sorted(person.lists.values_list("answers__text", flat=True)) == ["has fur", "howls"]
    assert person.write_ins.get().text == "is grey"
