import re

import pytest
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import resolve

from norms_site.limits import UPLOAD_LIMITS
from tests.browser import DESK, PHONE, assert_accessible, sign_in, stop_polling
from tests.cast import Cast, make_project
from tests.listers import pause_coding
from tests.servers import free_port
from tests.site.furnished import add_work, addresses, furnish
from tests.site.routes import RULE_OF, routes

RANKS = ["stranger", "participant", "researcher", "admin"]


def outcome(client, method, address):
    with transaction.atomic():
        response = getattr(client, method)(address)
        transaction.set_rollback(True)
    if response.status_code == 401 or response.get("Location", "").startswith("/sign-in/?next="):
        return "sign in"
    if response.status_code == 405:
        return "wrong method"
    if response.status_code == 403:
        return "refused"
    if response.status_code == 404 and address.startswith("/p/") and not hasattr(response.wsgi_request, "project"):
        return "hidden"
    if address.startswith("/s/") and response.get("Location") == "/".join(address.split("/")[:3]) + "/":
        return "consent first"
    return "allowed"


def expected(rule, person, method):
    if rule in ("anyone", "study"):
        return "allowed" if rule == "anyone" else "consent first"
    if person == "nobody":
        return "sign in"
    if rule == "signed-in":
        return "allowed"
    if rule == "site admin":
        return "refused"
    if rule == "creator":
        return "allowed" if person in ("researcher", "admin") else "refused"
    if person == "stranger":
        return "hidden"
    if rule not in RANKS:
        rule = "admin" if method == "post" else "researcher"
    return "allowed" if RANKS.index(person) >= RANKS.index(rule) else "refused"


def pages_of(project, client):
    """The addresses that give a whole page."""
    responses = {address: client.get(address) for address in addresses(project).values()}
    return [a for a, r in responses.items() if r.status_code == 200 and not r.streaming and "<h1" in r.text]


@pytest.mark.study
def test_every_route_has_a_stated_rule():
    assert sorted(name for name, _ in routes()) == sorted(RULE_OF)


@pytest.mark.study
def test_every_route_keeps_its_rule_for_every_role_and_for_strangers(project, cast, client_of, monkeypatch):
    monkeypatch.setenv("NORMSMITH_MCRAE_URL", f"http://127.0.0.1:{free_port()}/")
    furnish(project)
    wrong, in_order = [], sorted(addresses(project).items(), key=lambda route: route[0] == "sign-out")
    for person in ["nobody", *RANKS]:
        client = Client() if person == "nobody" else client_of(getattr(cast, person))
        for name, address in in_order:
            outcomes = {method: outcome(client, method, address) for method in ("get", "post")}
            assert set(outcomes.values()) != {"wrong method"}
            for method, got in outcomes.items():
                if got not in (expected(RULE_OF[name], person, method), "wrong method"):
                    wrong.append(f"{person} {method} {name}: {got}")
    assert not wrong, "\n".join(wrong)


@pytest.mark.study
def test_another_project_s_records_cannot_be_reached_through_one_s_own(project, cast, client_of):
    other = make_project("Other")
    furnish(project), furnish(other)
    own, foreign, client = addresses(project), addresses(project, ids_from=other), client_of(cast.admin)
    crossed = [address for name, address in foreign.items() if address != own[name] and address.startswith("/p/")]
    assert len(crossed) > 20
    assert {address: client.post(address).status_code for address in crossed} == dict.fromkeys(crossed, 404)


def test_every_form_that_takes_a_file_goes_to_a_route_that_allows_a_large_one(project, cast, client_of):
    furnish(project)
    client, targets = client_of(cast.admin), set()
    for address in addresses(project).values():
        response = client.get(address)
        for form in [] if response.streaming else re.findall(rb"<form[^>]*multipart[^>]*>", response.content):
            action = re.search(r'action="([^"?#]+)', form.decode())
            targets.add(resolve(action[1] if action else address).url_name)
    assert {"import", "add-space"} <= targets <= set(UPLOAD_LIMITS)


def test_no_page_makes_more_queries_as_the_project_grows(project, cast, client_of):
    client = client_of(cast.admin)

    def count_queries():
        counts = {}
        for address in pages_of(project, client):
            with CaptureQueriesContext(connection) as queries:
                client.get(address)
            counts[address] = len(queries)
        return counts

    furnish(project)
    add_work(project, 1, ["kayak"])
    before = count_queries()
    add_work(project, 2, ["tulip", "otter", "plum"])
    assert len(before) > 35
    assert count_queries() == before
    # Taking an import back asks every table whether it depends on that import.
    assert {
        address: count for address, count in before.items() if count > (120 if "take-back" in address else 35)
    } == {}


@pytest.mark.study
@pytest.mark.once
def test_every_page_passes_axe_in_light_and_dark_and_fits_a_phone(page, site, client_of):
    project = make_project()
    admin = Cast(project).admin
    pause_coding(project)
    furnish(project)
    sign_in(page, site, admin)
    stop_polling(page)
    errors = []
    page.on("pageerror", lambda error: errors.append((page.url, error)))
    page.on("console", lambda line: "Content Security Policy" in line.text and errors.append((page.url, line.text)))
    for address in pages_of(project, client_of(admin)):
        page.set_viewport_size(DESK)
        page.goto(site + address)
        assert_accessible(page)
        prose = " ".join(page.locator("main p, main li").all_inner_texts())
        assert not re.findall(r".{20}\w [.,;](?:\s|$)", prose), f"{address} has a space before punctuation"
        page.set_viewport_size(PHONE)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), f"{address} scrolls sideways"
    assert errors == []
