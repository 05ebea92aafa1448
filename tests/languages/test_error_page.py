from django.test import Client

from annotation.studies import participant_views
from annotation.work.designs import set_language
from tests.studies.links import make_link


def test_a_server_error_shows_the_site_s_own_page_in_the_study_s_language(project, monkeypatch):
    study = make_link(project)
    set_language(project=project, language="de", direction="", by=None)
    monkeypatch.setattr(participant_views, "_ask_consent", lambda *_: 1 / 0)
    response = Client(raise_request_exception=False).get(f"/s/{study.token}/")
    assert response.status_code == 500
    assert '<html lang="de"' in response.text
    assert "Etwas ist schiefgegangen" in response.text
