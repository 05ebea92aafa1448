import re

import pytest
from django.urls import reverse

from norms.models import Role
from norms.models.projects import ApiToken
from norms_site.api.app import api as ninja
from tests.browser import DESK, PHONE, assert_accessible, sign_in
from tests.cast import make_project
from tests.rating import propose

# The least role of each operation, and a body that it accepts.
RULES = {
    "get_project": (Role.PARTICIPANT, None),
    **dict.fromkeys(["list_imports", "get_import", "confirm_import", "discard_import"], (Role.RESEARCHER, None)),
    **dict.fromkeys(
        ["list_sets", "list_sources", "list_variables", "list_spaces", "get_space"], (Role.RESEARCHER, None)
    ),
    **dict.fromkeys(["import_file", "add_word_file", "download_word_pairs"], (Role.RESEARCHER, {"file": b""})),
    **dict.fromkeys(["add_vector_file", "build_space"], (Role.ADMIN, {"file": b""})),
    **dict.fromkeys(["take_back_source", "choose_space"], (Role.ADMIN, None)),
    "choose_set": (Role.ADMIN, None),
    **dict.fromkeys(["change_source", "change_suggestion_source"], (Role.ADMIN, None)),
    "set_language": (Role.ADMIN, {"language": "en"}),
    "get_plan": (Role.RESEARCHER, None),
    "choose_route": (Role.ADMIN, {"words": 5, "method": "full lists", "size": 30}),
    "list_words": (Role.RESEARCHER, None),
    "add_words": (Role.RESEARCHER, {"words": [{"word": "wolf"}]}),
    "get_word": (Role.RESEARCHER, None),
    "change_word": (Role.RESEARCHER, None),
    "list_listed_words": (Role.RESEARCHER, None),
    "ask_for_word_lists": (Role.ADMIN, {"words": [1]}),
    "list_lists": (Role.RESEARCHER, None),
    "leave_out_list": (Role.RESEARCHER, {"reason": "other"}),
    "list_groups": (Role.RESEARCHER, None),
    "propose_coding": (Role.RESEARCHER, None),
    "get_coding": (Role.RESEARCHER, None),
    "get_language_model_coder": (Role.RESEARCHER, None),
    **dict.fromkeys(["try_language_model_coder", "use_language_model_coder"], (Role.ADMIN, {"most_requests": 0})),
    **dict.fromkeys(
        ["count_unsent_texts", "stop_language_model_coder", "switch_off_language_model_coder"], (Role.ADMIN, None)
    ),
    "preview_sample": (Role.RESEARCHER, None),
    "list_published_words": (Role.RESEARCHER, None),
    "choose_source": (Role.ADMIN, {"words": [1], "use_sample": True}),
    "list_samples": (Role.RESEARCHER, None),
    "publish": (Role.ADMIN, None),
    "get_sample": (Role.RESEARCHER, None),
    "list_free_text": (Role.RESEARCHER, None),
    "review_free_text": (Role.ADMIN, None),
    "list_suggestions": (Role.RESEARCHER, None),
    "add_suggestions": (Role.RESEARCHER, {"source": "Mine", "suggestions": [{"concept": "dog", "feature": "digs"}]}),
    "delete_suggestion": (Role.RESEARCHER, None),
    "suggest_from_project": (Role.RESEARCHER, {"project": "other"}),
    "get_acceptance": (Role.RESEARCHER, None),
    "list_suggestion_sources": (Role.RESEARCHER, None),
    "remove_suggestion_source": (Role.ADMIN, None),
    "ask_all_suggestions": (Role.RESEARCHER, None),
    "estimate_suggestion_job": (Role.RESEARCHER, None),
    "start_suggestion_job": (Role.ADMIN, None),
    "get_suggestion_job": (Role.RESEARCHER, None),
    "cancel_suggestion_job": (Role.ADMIN, None),
    "get_fitness": (Role.RESEARCHER, None),
    "get_calibration": (Role.RESEARCHER, None),
    "draw_calibration": (Role.ADMIN, {"size": 2}),
    "end_calibration": (Role.ADMIN, None),
    "list_ratings": (Role.RESEARCHER, None),
    "add_ratings": (Role.RESEARCHER, {"name": "Mine", "pairs": [{"first": "dog", "second": "cat", "rating": 1}] * 3}),
    "remove_ratings": (Role.RESEARCHER, None),
    "list_runs": (Role.RESEARCHER, None),
    "start_run": (Role.ADMIN, None),
    "get_run": (Role.RESEARCHER, None),
    "cancel_run": (Role.ADMIN, None),
    "ask_for_predictions": (Role.RESEARCHER, {"words": ["wolf"]}),
    "get_predictions": (Role.RESEARCHER, None),
    "list_verdicts": (Role.RESEARCHER, None),
    "rule": (Role.RESEARCHER, {"verdict": True}),
    **dict.fromkeys(["list_blocks", "get_block", "get_block_cost", "estimate_block_judging"], (Role.RESEARCHER, None)),
    **dict.fromkeys(["start_block", "pause_block", "go_on_with_block", "close_block"], (Role.ADMIN, None)),
    **dict.fromkeys(["delete_block", "start_block_judging", "stop_block_judging"], (Role.ADMIN, None)),
    "define_block": (Role.ADMIN, {"words": [{"word": "wolf"}]}),
    "ask_about_cell": (Role.RESEARCHER, {"concept": "dog", "feature": "floats"}),
    "list_formats": (Role.RESEARCHER, None),
    "get_counts": (Role.RESEARCHER, None),
    "download_export": (Role.RESEARCHER, None),
    **dict.fromkeys(["preview_file", "download_for_words"], (Role.RESEARCHER, None)),
    "get_rdm": (Role.RESEARCHER, {"words": ["dog"]}),
    "list_releases": (Role.RESEARCHER, None),
    "make_release": (Role.RESEARCHER, {"name": "1.0"}),
    "get_release": (Role.RESEARCHER, None),
    "download_release": (Role.RESEARCHER, None),
}


def operations(project):
    for path, methods in ninja.get_openapi_schema()["paths"].items():
        address = path.format(slug=project.slug, id=1, number=1, format="long")
        for method, operation in methods.items():
            yield (
                operation["operationId"],
                method.upper(),
                address + "?words=5" * (operation["operationId"] == "get_plan"),
            )


def test_every_operation_in_a_project_obeys_its_stated_role(project, cast, api_of):
    members = {Role.PARTICIPANT: cast.participant, Role.RESEARCHER: cast.researcher, Role.ADMIN: cast.admin}
    clients, stranger = {role: api_of(user) for role, user in members.items()}, api_of(cast.stranger)
    for name, method, address in operations(project):
        if project.slug in address:
            least, body = RULES[name]
            assert stranger.send(method, address, body).status_code == 404, name
            for role, client in clients.items():
                assert (client.send(method, address, body).status_code == 403) == (role < least), (name, role)


def test_no_operation_takes_a_session_or_a_wrong_token(project, cast, client_of):
    client = client_of(cast.admin)
    for name, method, address in operations(project):
        assert client.generic(method, address).status_code == 401, name
        assert client.generic(method, address, headers={"Authorization": "Bearer ns_é"}).status_code == 401, name


def test_people_see_only_their_own_projects_and_only_researchers_start_one(cast, api_of):
    make_project("Another lab")
    listed = api_of(cast.participant).json("GET", "/api/v1/projects")["items"]
    assert [(one["name"], one["role"]) for one in listed] == [("Lab norms", "participant")]
    api_of(cast.participant).json("POST", "/api/v1/projects", {"name": "Mine"}, 403)
    assert api_of(cast.researcher).json("POST", "/api/v1/projects", {"name": "Mine"}, 201)["role"] == "admin"


def test_an_id_from_another_project_is_not_found(api):
    theirs = propose(make_project("Another lab"))[0]
    api.json("GET", f"words/{theirs.concept_id}", status=404)
    api.json("PUT", f"verdicts/{theirs.pk}/ruling", {"verdict": True}, 404)


def test_a_token_is_shown_once_stored_hashed_and_dead_once_withdrawn(cast, client_of, client):
    browser = client_of(cast.researcher)
    token = re.search(r"ns_[\w-]{43}", browser.post(reverse("api-tokens"), {"name": "laptop"}).text)[0]
    headers = {"Authorization": f"Bearer {token}"}
    assert client.get("/api/v1/projects", headers=headers).status_code == 200
    assert client.get("/api/v1/openapi.json", headers=headers).json()["openapi"].startswith("3.")
    assert token not in browser.get(reverse("api-tokens")).text
    assert token[3:] not in str(list(ApiToken.objects.values()))
    stored = ApiToken.objects.get(used_at__isnull=False)
    assert client_of(cast.admin).post(reverse("withdraw-api-token", args=[stored.pk])).status_code == 404
    browser.post(reverse("withdraw-api-token", args=[stored.pk]))
    assert client.get("/api/v1/projects", headers=headers).status_code == 401
    assert client.get("/api/v1/openapi.json", headers=headers).status_code == 401


def test_a_deactivated_users_token_stops_working(api, cast):
    cast.admin.is_active = False
    cast.admin.save()
    api.json("GET", "words", status=401)


@pytest.mark.parametrize("size", [DESK, PHONE], ids=["desk", "phone"])
@pytest.mark.once
def test_the_token_and_reference_pages_are_accessible_under_the_strict_policy(page, site, cast, size):
    errors = []
    page.on("console", lambda message: "Content Security Policy" in message.text and errors.append(message.text))
    page.set_viewport_size(size)
    sign_in(page, site, cast.researcher)
    page.goto(site + reverse("api-tokens"))
    page.get_by_label("What is it for?").fill("laptop")
    page.keyboard.press("Enter")
    assert page.get_by_label("Your new token").input_value().startswith("ns_")
    assert_accessible(page)
    page.get_by_role("link", name="API reference").click()
    page.get_by_text("Add words").click()
    assert page.locator("details[open]").get_by_text("words[].sense").is_visible()
    assert not errors
    assert_accessible(page)
