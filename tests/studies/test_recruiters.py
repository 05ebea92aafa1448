import pytest
import requests
from django.urls import reverse

from annotation.models import Rater, Study
from annotation.studies import recruiters
from annotation.work.tasks import Task
from norms.errors import UserError
from tests.studies.links import Visitor, make_link
from tests.studies.recruiter_sites import link_as_sent, recruiter_site


def test_each_recruiter_s_round_trip_from_the_admin_s_form(project, cast, client_of, monkeypatch):
    admin = client_of(cast.admin)
    for task in Task:
        make_link(project, task, people_a_word=5)
    with recruiter_site() as site:
        monkeypatch.setattr(recruiters, "PROLIFIC_COMPLETION_URL", f"{site.url}/submissions/complete")
        trips = [
            ("prolific", "verify", "5f1a", {}),
            ("sona", "list", "30039", {"return_url": site.sona_url}),
            ("connect", "verify", "0F3B", {"return_url": f"{site.url}/participant/project/ABC123/complete"}),
            ("other", "list", "a.b@lab", {"id_parameter": "pid", "return_url": f"{site.url}/panel/done?who={{ID}}"}),
        ]
        for recruiter, task, id, settings in trips:
            fields = {
                "name": recruiter,
                "task": task,
                "recruiter": recruiter,
                "words_each": 1,
                "completion_code": "C0DE",
            }
            page = admin.post(reverse("studies", args=[project.slug]), fields | settings, follow=True)
            study = page.context["study"]
            query = link_as_sent(recruiter, page.context["recruiter_link"], id).partition(f"{study.token}/")[2]
            visitor = Visitor(study, query).consent()
            assert visitor.open("done/").way_back is None
            visitor.work()
            assert visitor.code == (None if recruiter == "sona" else "C0DE")
            assert requests.get(visitor.way_back, timeout=5).ok
            assert admin.get(study.get_absolute_url()).context["owed"].finished == [id]
        assert site.completed == ["C0DE", "30039", "ABC123", "a.b@lab"]


def test_a_worker_types_their_id_and_takes_back_a_code_of_their_own(project, cast, client_of):
    study = make_link(project, recruiter="mturk", words_each=1, max_participants=2)
    assert "does not look like an ID" in Visitor(study).consent(participant_id="my name").page
    first, second = (Visitor(study).finish(participant_id=id) for id in (" a1worker", "A2WORKER"))
    assert first.code != second.code
    assert first.way_back is None
    assert Visitor(study).consent(participant_id="A1WORKER").code == first.code, "they get back in when it is full"
    assert Visitor(study, "?workerId=A2WORKER&assignmentId=ASSIGNMENT_ID_NOT_AVAILABLE").code == second.code
    assert "This study is full" in Visitor(study).consent(participant_id="A3WORKER").page
    rows = client_of(cast.admin).get(study.get_absolute_url()).context["rows"]
    assert [(row.participant_id, row.own_code) for row in rows] == [("A1WORKER", first.code), ("A2WORKER", second.code)]


def test_a_sona_link_with_no_id_warns_first_and_ends_with_a_code(project):
    study = make_link(project, recruiter="sona", return_url="https://lab.example/credit?survey_code={id}", words_each=1)
    visitor = Visitor(study, "?id=%SURVEY_CODE%")
    assert "cannot be given credit automatically" in visitor.page
    assert (visitor.finish().way_back, visitor.code) == (None, study.completion_code)
    assert "The ID in this link is damaged" in Visitor(study, "?id=1<b>2").page
    assert Rater.objects.count() == 1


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


def test_the_form_of_0_1_0_still_makes_a_prolific_link_and_a_refused_change_is_not_shown(project, cast, client_of):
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
