import re
import threading
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from datetime import timedelta

import pytest
from django.conf import settings
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import resolve, reverse
from django.utils import timezone

from norms.models import Role
from norms.models.projects import ApiToken
from norms.people.members import invite
from norms_site import resubmissions
from norms_site.api.actions import make_token
from norms_site.models import FormSubmission
from tests.rating import propose
from tests.servers import free_port
from tests.site.furnished import addresses, furnish
from tests.site.html_forms import post_forms

pytestmark = pytest.mark.django_db
PASSWORD = "tiger has stripes"
NORMS_FILE = b"concept,feature,frequency\notter,has_fur,12\notter,swims,9\nseal,swims,14\n"


def form_on(client, address):
    """The page's last form."""
    return post_forms(client.get(address))[-1]


def filled_in(form):
    values = dict(form.values)
    for control in form.controls:
        name, kind = control["name"], control.get("type")
        if kind == "file" and "required" in control:
            values[name] = SimpleUploadedFile("norms.csv", NORMS_FILE)
        elif kind in ("checkbox", "radio"):
            values.setdefault(name, [control.get("value", "on")])
        elif ("required" in control or name in ("words", "text")) and not any(values.get(name, [])):
            values[name] = {"password": PASSWORD, "number": "1"}.get(kind, "walrus")
    return values


def send(client, action, values, cookies):
    """The response and the writes. Each request starts from the same cookies, as the halves of a double click do."""
    client.cookies = deepcopy(cookies)
    with CaptureQueriesContext(connection) as queries:
        response = client.post(action, deepcopy(values))
    statements = [query["sql"].strip() for query in queries]
    writes = [sql for sql in statements if re.match("INSERT|UPDATE|DELETE", sql) and "formsubmission" not in sql]
    return response, writes


def test_every_form_on_every_page_can_be_sent_twice(project, cast, client_of, monkeypatch):
    monkeypatch.setenv("NORMSMITH_MCRAE_URL", f"http://127.0.0.1:{free_port()}/")
    furnish(project)
    project.studies.update(recruiter="other")  # so that consent needs no ID
    propose(project, ["kayak"], ["is_narrow"])  # a study with no open question shows no form
    cast.admin.set_password(PASSWORD)
    cast.admin.save()
    make_token(user=cast.admin, name="laptop")
    tried, acted, pages = set(), set(), addresses(project).values()
    for client in (client_of(cast.admin), client_of(cast.participant), Client()):
        responses = [client.get(address) for address in pages]
        forms = [
            form for page in responses if page.status_code == 200 and not page.streaming for form in post_forms(page)
        ]
        cookies = deepcopy(client.cookies)
        for form in forms:
            assert "csrfmiddlewaretoken" in form.values, form.action
            for button in form.buttons or [{}]:
                action = button.get("formaction", form.action)
                route = resolve(action.partition("?")[0].partition("#")[0]).url_name
                kind = (client, route, button.get("name"), button.get("value"), len(form.controls))
                if kind in tried:
                    continue
                tried.add(kind)
                values = filled_in(form) | ({button["name"]: button.get("value", "")} if "name" in button else {})
                with transaction.atomic():
                    first, first_writes = send(client, action, values, cookies)
                    second, second_writes = send(client, action, values, cookies)
                    transaction.set_rollback(True)
                assert first.status_code < 500, route
                assert (second.status_code, second.get("Location")) == (first.status_code, first.get("Location")), route
                assert second_writes == [], route
                if first_writes:
                    acted.add(route)
    assert {"api-tokens", "join", "people", "study-entry", "start-round", "make-release", "sign-out"} <= acted
    assert len(acted) >= 25


@pytest.mark.django_db(transaction=True)
@pytest.mark.postgresql
def test_two_joins_at_once_make_one_account_and_either_response_signs_it_in(project, cast):
    invitation = invite(project=project, role=Role.RESEARCHER, days=1, uses=1, by=cast.admin)
    browsers, together = [Client(enforce_csrf_checks=True) for _ in range(2)], threading.Barrier(2)
    form = form_on(browsers[0], invitation.get_absolute_url())
    browsers[1].cookies = deepcopy(browsers[0].cookies)

    def join(browser):
        together.wait()
        try:
            return browser.post(form.action, filled_in(form))
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as pool:
        assert [response["Location"] for response in pool.map(join, browsers)] == [project.get_absolute_url()] * 2
    assert User.objects.filter(username="walrus").count() == 1
    assert [browser.get(project.get_absolute_url()).status_code for browser in browsers] == [200, 200]


def test_reloading_the_new_token_page_makes_no_second_token_and_the_token_is_not_stored(cast, client_of):
    client = client_of(cast.researcher)
    form = form_on(client, reverse("api-tokens"))
    first, second = (re.search(r"ns_[\w-]{40,}", client.post(form.action, filled_in(form)).text)[0] for _ in range(2))
    assert first == second
    assert first not in str(FormSubmission.objects.values().get())
    FormSubmission.objects.update(at=timezone.now() - timedelta(days=1))
    later = client.post(form.action, filled_in(form), headers={"Referer": form.action}, follow=True)
    assert resubmissions.ALREADY_SENT in later.text
    assert first not in later.text
    assert ApiToken.objects.count() == 1
    client.post(form.action, filled_in(form) | {"name": "another"})
    client.post(form.action, filled_in(form_on(client, form.action)))
    assert ApiToken.objects.count() == 3


def test_nothing_is_replayed_after_signing_out(cast, client_of):
    client = client_of(cast.researcher)
    form = form_on(client, reverse("api-tokens"))
    client.post(form.action, filled_in(form))
    client.post(reverse("sign-out"))
    assert client.post(form.action, filled_in(form))["Location"].startswith(reverse("sign-in"))


def test_a_repeat_does_not_act_while_the_first_request_is_unfinished(cast, client_of, monkeypatch):
    monkeypatch.setattr(resubmissions, "WAIT_SECONDS", 0)
    client = client_of(cast.researcher)
    form = form_on(client, reverse("api-tokens"))
    client.post(form.action, filled_in(form))
    FormSubmission.objects.update(response="")
    assert resubmissions.STILL_WORKING in client.post(form.action, filled_in(form), follow=True).text
    assert ApiToken.objects.count() == 1


def test_a_form_that_changed_nothing_and_a_scripts_posts_are_not_remembered(cast, client_of):
    client = client_of(cast.researcher)
    form = form_on(client, reverse("api-tokens"))
    assert "required" in client.post(form.action, form.values).text
    token = client.cookies[settings.CSRF_COOKIE_NAME].value
    with CaptureQueriesContext(connection) as queries:
        for _ in range(2):
            client.post(form.action, {"name": "by header"}, headers={"X-CSRFToken": token})
            client.post(form.action, {"name": "by field", "csrfmiddlewaretoken": token})
    assert not [query for query in queries if "formsubmission" in query["sql"]]
    assert (ApiToken.objects.count(), FormSubmission.objects.count()) == (4, 0)
