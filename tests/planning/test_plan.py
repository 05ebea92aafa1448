"""A project's plan, and choosing one of its routes. The listers are simulated."""

import json
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from annotation.coding.queue import work_left
from annotation.coding.samples import preview
from annotation.models import ChosenRoute, CodeGroup, CodingSettings, CodingStep, Design, Round
from annotation.studies.budget import budget_of
from annotation.words.actions import add_words, set_withdrawn
from annotation.words.matches import decide_in_bulk
from annotation.words.planned import start_planned_rounds
from modelling.models import Run
from modelling.planning.routes import Method
from modelling.predictors import ModelSettings
from modelling.runs.actions import change_setup
from norms.errors import UserError
from norms.formats import parse_words
from norms.jobs import perform_now
from norms.projects.actions import create_project
from tests.api.conftest import ApiClient
from tests.cast import make_concept
from tests.listers import ask
from tests.samples.published import publish
from tests.samples.test_estimates import WORDS, add_coded, simulated
from tests.site.html_forms import post_forms
from workflows.planning.actions import Choice, choose_route
from workflows.planning.plans import Wishes, plan_for

NEW = ["wolf", "mango", "kayak", "tulip", "otter", "plum"]


def add(project, words):
    return add_words(project=project, words=parse_words("\n".join(words)), by=None)


def wanted(project):
    return dict(project.listing_words.filter(wanted__gt=0).values_list("concept__label", "wanted"))


def own_figures(project, **wishes):
    return {one.name: one.value for one in plan_for(project, Wishes(100, **wishes)).plan.basis if not one.is_assumed}


@pytest.fixture
def choose(project, cast):
    """Returns the steps that were announced, and the link."""

    def chosen(words, method=Method.ESTIMATE, size=8, **wishes):
        planned = plan_for(project, Wishes(words, **wishes))
        steps = " ".join(Choice(project, planned, method, size).steps())
        return steps, choose_route(project=project, planned=planned, method=method, size=size, by=cast.admin)

    return chosen


def test_the_command_the_api_and_the_page_give_one_plan_before_any_word_is_added(project, cast, cli, client_of):
    asked = ["plan", "--project", project.name, "--words", 4459, "--budget", 15000, "--rate", 12]
    plan = json.loads(cli(*asked, "--json").stdout)
    assert [route["method"] for route in plan["routes"]] == list(Method)
    advised = plan["advised"]
    # Half of the twelve imported concepts can be bridge words.
    assert (plan["bridge_words"], advised["size"], advised["people"], advised["cost"]) == (6, 9, 4019, 14468.4)
    from_api = ApiClient(cast.researcher, project).json("GET", "plan?words=4459&budget=15000&rate=12")
    assert from_api == plan | {"work": None}
    page = client_of(cast.researcher).get(
        reverse("plan", args=[project.slug]), {"words": 4459, "budget": 15000, "rate": 12}
    )
    for text in (page.text, cli(*asked).stdout):
        assert "9 lists and estimates" in text and "14,468" in text and "assumed" in text
    assert not (project.studies.exists() or project.concepts.calibrating().exists())


def test_a_budget_that_buys_nothing_and_a_mistake_each_get_a_sentence(project, cli):
    asked = ["plan", "--project", project.name, "--words", 100]
    assert (
        "No route that finds 90% of the features fits a budget of 5."
        in cli(*asked, "--budget", 5, "--target", 0.9).stdout
    )
    for mistake in (["--target", 80], ["--rate", -1], ["--budget", "inf"], ["--bridge-words", -1]):
        assert cli(*asked, *mistake, status=1).stderr.startswith("Error: Give ")


def test_the_figures_become_the_projects_own_as_it_gets_them(project, cast):
    design = {"answers_a_question": 3, "check_every": 5, "unlikely_share": 0.2}
    assert own_figures(project) == design | {"features_a_word": 53 / 12}
    project.studies.create(name="Pilot", hourly_rate=11)
    Run.objects.create(project=project, number=1, state="done", metrics={"held_out": {"overlap": 35.0}})
    Run.objects.create(project=project, number=2, state="done")
    add_coded(project, simulated(WORDS, 6))
    word, now = project.concepts.get(label=WORDS[0]), timezone.now()
    steps = (CodingStep(concept=word, user=cast.admin, at=now - timedelta(seconds=2 * n)) for n in range(27))
    CodingStep.objects.bulk_create(steps)
    left = CodeGroup.objects.filter(expected_change__isnull=False).count()
    own = own_figures(project)
    assert (own["hourly_rate"], own["overlap"], own["seconds_a_group"]) == (11, 0.35, 3)
    assert own["groups_a_list"] == pytest.approx((left + 27 / 1.5) / 72)
    assert own["features_a_list"] == pytest.approx(4.7, abs=0.4)
    assert own_figures(project, rate=0)["hourly_rate"] == 0
    publish(project, "estimate")
    assert own_figures(project)["features_a_list"] == pytest.approx(own["features_a_list"])


def test_a_plan_for_the_pilots_own_size_gives_the_queues_time(project):
    add_coded(project, simulated(WORDS, 6))
    route = plan_for(project, Wishes(len(WORDS), bridge_words=0)).plan.route(Method.ESTIMATE, 6)
    assert 0 < work_left(project).minutes == pytest.approx(route.coding_minutes, abs=1)


def test_the_worker_forecasts_from_many_unpublished_lists_and_the_command_does_not_wait_for_it(
    project, cast, cli, client_of, monkeypatch
):
    monkeypatch.setattr(preview, "MOST_LISTS_PREVIEWED_LIVE", 10)
    add_coded(project, simulated(WORDS, 4))
    assert not json.loads(cli("plan", "--project", project.name, "--words", 9, "--json").stdout)["warnings"]
    client, address = client_of(cast.researcher), reverse("plan", args=[project.slug])
    assert "being brought up to date" in client.get(address).text
    perform_now(project.samplepreviews.get())
    assert client.get(address, headers={"HX-Request": "true"})["HX-Refresh"] == "true"
    assert "features_a_list" in own_figures(project)


def test_choosing_says_what_it_will_do_and_a_second_click_changes_nothing(project, cast, client_of):
    add(project, NEW)
    CodingSettings.objects.create(project=project, rule="count")
    address, query = reverse("choose-route", args=[project.slug]), {"words": 6, "method": Method.ESTIMATE, "size": 8}
    assert "Set it up" not in client_of(cast.researcher).get(address, query).text
    client = client_of(cast.admin)
    page, older_tab = (client.get(address, query) for _ in range(2))
    for step in ("Ask 8 people", "Draw 6 imported concepts at random", "no longer as plain counts", "10 places"):
        assert step in page.text
    assert not wanted(project)

    def set_up(page):
        form = post_forms(page)[-1]
        return client.post(form.action, form.values)["Location"]

    place, link = set_up(page), project.studies.get()
    drawn = list(project.concepts.calibrating().values_list("label", flat=True))
    assert (place, len(drawn), wanted(project)) == (link.get_absolute_url(), 6, dict.fromkeys(NEW + drawn, 8))
    assert CodingSettings.of(project).rule == "estimate"
    route, budget = plan_for(project, Wishes(6)).plan.advised, budget_of(link)
    assert (link.max_participants, budget.minutes_each, budget.cost) == (route.people, route.minutes_each, route.cost)
    events = project.events.count()
    assert (set_up(older_tab), project.events.count()) == (place, events)
    assert "This is already set up" in client.get(address, query).text


def test_words_that_are_added_afterwards_take_the_route_up_to_the_planned_number(project, choose):
    steps, link = choose(3)
    assert "each word that you add from now on, up to 3" in steps
    assert "The plan takes 1 word" in add(project, ["wolf"]).warnings[-1]
    add(project, ["bat"])
    (bat,) = decide_in_bulk(project=project, answer="different", by=None)
    assert "nothing is asked about 1 of these" in add(project, ["mango", "kayak"]).warnings[-1]
    assert wanted(project) == {"wolf": 8, bat.label: 8, "mango": 8}
    set_withdrawn(concept=bat, withdrawn=True, by=None)
    add(project, ["tulip"])
    assert "tulip" in wanted(project) and budget_of(link).people == link.max_participants
    set_withdrawn(concept=project.concepts.get(label="tulip"), withdrawn=True, by=None)
    project.studies.update(state="closed")
    assert not add(project, ["plum"]).warnings and "plum" not in wanted(project)


def test_another_size_keeps_the_link_and_pays_for_no_list_twice(project, choose):
    add(project, NEW)
    steps, link = choose(4, words_each=1)
    assert "the first 4 new words" in steps and link.max_participants == 32
    add_coded(project, simulated(["wolf"], 5))
    ask(project, ["dog"], 3)
    steps, same = choose(2, size=10, words_each=1)
    same.refresh_from_db()
    assert "Stop asking for lists for 2 words" in steps and "3 lists already wanted for 1 other word" in steps
    assert (same, same.max_participants) == (link, 5 + 10 + 3)
    assert wanted(project) == {"wolf": 10, "mango": 10, "dog": 3}


def test_verifying_replaces_listing_and_its_rounds_follow_the_words(project, choose):
    change_setup(project=project, by=None, model="frequency", settings=ModelSettings())
    add(project, NEW[:5])
    _, listing = choose(6)
    steps, link = choose(6, Method.VERIFY, 6)
    listing.refresh_from_db()
    assert "Pause the earlier plan’s link" in steps and "blind study" in steps and "drawn earlier" in steps
    assert (listing.state, wanted(project), Design.of(project).show_scores) == ("paused", {}, False)
    assert choose(6, Method.VERIFY, 6) == ("", link)

    add(project, NEW[5:])
    start_planned_rounds()  # the first round is still under way
    perform_now(Round.objects.get())
    for _ in range(2):
        start_planned_rounds()
    second = Round.objects.get(number=None)
    perform_now(second)
    assert (second.words, Run.objects.count()) == ([project.concepts.get(label="plum").pk], 1)
    assert project.proposals.filter(state="open").count() == 6 * (6 + 6)
    route, budget = plan_for(project, Wishes(6)).plan.route(Method.VERIFY, 6), budget_of(link)
    assert (link.max_participants, budget.minutes_each, budget.cost) == (budget.people, route.minutes_each, route.cost)


def test_a_project_without_norms_can_be_planned_and_listed_but_not_verified(cast, client_of):
    project = create_project(name="Empty", by=cast.admin)
    assert "Import norms first" in client_of(cast.admin).get(reverse("plan", args=[project.slug])).text
    api, body = ApiClient(cast.admin, project), {"words": 20, "method": Method.VERIFY, "size": 12}
    assert "nothing to learn from" in api.json("POST", "plan", body, 400)["error"]
    body |= {"method": Method.COUNT, "size": 30}
    announced = api.json("POST", "plan", body | {"dry_run": True})
    assert announced["link"] is None and not ChosenRoute.objects.exists()
    done = api.json("POST", "plan", body)
    assert done["steps"] == announced["steps"] and project.studies.get().token in done["link"]
    assert api.json("POST", "plan", body) == {"steps": [], "link": done["link"]}


def test_a_refused_choice_changes_nothing(project, choose):
    make_concept(project, "wolf", added=True)
    with pytest.raises(UserError, match="no such route"):
        choose(6, size=3)
    Round.objects.create(project=project, run=Run.objects.create(project=project, number=1))
    with pytest.raises(UserError, match="A round is being prepared"):
        choose(6)
    assert not (wanted(project) or project.studies.exists() or ChosenRoute.objects.exists())
