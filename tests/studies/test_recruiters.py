import pytest
import requests
from django.conf import settings
from django.urls import reverse

from annotation.models import Rater, Study
from annotation.studies import recruiters
from norms.errors import UserError
from tests.studies.links import Visitor, from_prolific, make_link
from tests.studies.recruiter_sites import link_as_sent, recruiter_site


def test_each_recruiter_s_round_trip_from_the_admin_s_form(project, cast, client_of, monkeypatch):
    admin = client_of(cast.admin)
    for task in settings.TASKS:
        make_link(project, task, people_a_word=5, design={"show_scores": False})
    with recruiter_site() as site:
        monkeypatch.setattr(recruiters, "PROLIFIC_COMPLETION_URL", f"{site.url}/submissions/complete")
        trips = [
            ("prolific", "verify", "5f1a", {}),
            ("sona", "list", "30039", {"return_url": site.sona_url}),
            ("connect", "verify", "0F3B", {"return_url": f"{site.url}/participant/project/ABC123/complete"}),
            ("other", "list", "a.b@lab", {"id_parameter": "pid", "return_url": f"{site.url}/panel/done?who={{ID}}"}),
        ]
        for recruiter, task, id, addresses in trips:
            fields = {
                "name": recruiter,
                "task": task,
                "recruiter": recruiter,
                "words_each": 1,
                "completion_code": "C0DE",
            }
            page = admin.post(reverse("studies", args=[project.slug]), fields | addresses, follow=True)
            study = page.context["study"]
            query = link_as_sent(recruiter, page.context["recruiter_link"], id).partition(f"{study.token}/")[2]
            visitor = Visitor(study, query).consent()
            assert visitor.open("done/").way_back is None
            visitor.work()
            assert visitor.code == (None if recruiter == "sona" else "C0DE")
            assert requests.get(visitor.way_back, timeout=5).ok
            assert admin.get(study.get_absolute_url()).context["owed"].finished == [id]
        assert site.completed == ["C0DE", "30039", "ABC123", "a.b@lab"]


@pytest.mark.parametrize("query", ["", "?PROLIFIC_PID=", "?PROLIFIC_PID={{%PROLIFIC_PID%}}"])
def test_a_prolific_link_without_its_id_asks_for_it_and_admits_nobody_twice(project, query):
    study, id = make_link(project, words_each=1, max_participants=1), "5f1a" * 6
    assert "This field is required" in Visitor(study, query).consent().page
    assert "does not look like an ID" in Visitor(study, query).consent(participant_id="me").page
    assert not Rater.objects.exists()
    code = Visitor(study, query).finish(participant_id=f" {id.upper()}").code
    assert Visitor(study, query).consent(participant_id=id).code == from_prolific(study, id).code == code
    assert "This study is full" in Visitor(study, query).consent(participant_id="0" * 24).page
    assert list(study.participations.values_list("participant_id", flat=True)) == [id]


def test_a_sona_link_admits_nobody_whom_it_could_not_credit(project, cast, client_of):
    study, admin = make_link(project, recruiter="sona"), client_of(cast.admin)
    assert "not open yet" in Visitor(study, "?id=1").consent().page
    assert "Nobody can start yet" in admin.get(study.get_absolute_url()).text
    Study.objects.update(return_url="https://lab.example/credit?survey_code={id}")
    assert "did not bring your ID" in Visitor(study, "?id=%SURVEY_CODE%").consent().page
    assert "The ID in this link is damaged" in Visitor(study, "?id=1<b>2").page
    assert not Rater.objects.exists()
    trial = admin.get(study.get_absolute_url()).context["trial_link"].partition(f"{study.token}/")[2]
    assert "survey_code=trial-" in Visitor(study, trial).finish().way_back


def test_no_link_can_be_made_or_followed_for_mechanical_turk(project, cast, client_of):
    stored, admin = make_link(project, recruiter="mturk"), client_of(cast.admin)
    page = admin.post(reverse("studies", args=[project.slug]), {"name": "New", "words_each": 1, "recruiter": "mturk"})
    assert (list(page.context["form"].errors), Study.objects.count()) == (["recruiter"], 1)
    assert "not open" in Visitor(stored, "?workerId=A1").consent().page
    assert "Mechanical Turk has closed" in admin.get(stored.get_absolute_url()).text


@pytest.mark.parametrize(("recruiter", "is_sent_back"), [("prolific", False), ("connect", True)])
def test_nobody_from_prolific_is_screened_out_and_sent_back_unpaid(project, recruiter, is_sent_back):
    study = make_link(project, recruiter=recruiter, design={"background_questions": "Age | number | 18+"})
    page = Visitor(study, "?PROLIFIC_PID=1&participantId=1").consent(background_0="17").page
    assert ("return or cancel" in page, "payment for your time" in page) == (is_sent_back, not is_sent_back)


@pytest.mark.parametrize("ending", ["&survey_code=XXXX", "&survey_code=${e://Field/id}", "&survey_code=", ""])
def test_sona_s_address_is_taken_as_it_shows_it(ending):
    address = "https://lab.sona-systems.com/webstudy_credit.aspx?experiment_id=1&credit_token=ab"
    assert recruiters.checked_address(address + ending, "sona") == address + "&survey_code={id}"


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("javascript:alert(1)", "whole address"),
        ("lab.example/done", "whole address"),
        ("https://lab.example/?p={pid}", "Nothing would fill in {pid}"),
        ("https://lab.example/services/SonaAPI.svc/WebstudyCredit?credit_token=ab", "server-side"),
    ],
)
def test_an_address_that_would_not_work_is_refused(address, message):
    with pytest.raises(UserError, match=message):
        recruiters.checked_address(address, "sona")


def test_a_form_that_names_no_recruiter_makes_a_prolific_link_and_a_refused_change_is_not_shown(
    project, cast, client_of
):
    admin, fields = (
        client_of(cast.admin),
        {"name": "Old", "words_each": 5, "max_participants": 7, "completion_code": "C"},
    )
    admin.post(reverse("studies", args=[project.slug]), fields)
    study = Study.objects.get()
    assert (study.recruiter, study.task, study.max_participants, study.attention_checks) == ("prolific", "verify", 7, 0)
    page = admin.post(study.get_absolute_url(), fields | {"recruiter": "other", "return_url": "https://a.example/{id}"})
    assert "give the name of the ID parameter" in page.text
    assert "PROLIFIC_PID" in page.context["recruiter_link"]
