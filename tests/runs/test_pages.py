import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from playwright.sync_api import expect

from annotation.models import Round
from modelling.models import Run, Setup, Simulation
from tests.browser import PHONE, assert_accessible, expect_settled, sign_in

SETTINGS = {"model": "mlp", "text_encoder": "", "verified_weight": 2, "epochs": 7, "seed": 1, "device": "cpu"}
STUDY = {"models": "frequency", "seed_concepts": 4, "rounds": 2, "words_per_round": 2, "questions_per_word": 3}
RATERS = {"write_ins": 0, "error_percent": 0, "seeds": 1}


@pytest.fixture
def at(lab):
    return lambda name, *arguments: reverse(name, args=[lab.slug, *arguments])


def test_only_an_admin_trains_and_a_page_with_no_worker_says_so(at, cast, client_of):
    assert client_of(cast.researcher).post(at("start-round")).status_code == 403
    assert "No worker is running" in client_of(cast.admin).post(at("start-round"), follow=True).text
    assert "was cancelled" in client_of(cast.admin).post(at("cancel-round"), follow=True).text
    assert Run.objects.get().state == "cancelled"


def test_a_researcher_proposes_again_and_the_choices_carry_over(at, cast, client_of, play):
    play(per_word=5)
    client = client_of(cast.researcher)
    assert "less than or equal to 50" in client.post(at("propose-again"), {"per_word": 51}).text
    client.post(at("propose-again"), {"least_confidence": 30, "order": "informative"})
    round = Round.objects.first()
    assert (round.per_word, round.min_confidence, round.order, round.run.number) == (5, 0.3, "informative", 1)


def test_a_features_page_asks_about_more_words(lab, at, cast, client_of, play):
    play()
    feature = lab.features.get(label="floats")
    client_of(cast.researcher).post(at("ask-feature", feature.pk))
    assert (Round.objects.first().feature, Run.objects.count()) == (feature, 1)


def test_the_rounds_page_makes_as_many_queries_for_many_rounds_as_for_two(at, cast, client_of, play):
    client = client_of(cast.admin)

    def queries_after_two_more_rounds():
        play(model="frequency"), play(model="frequency")
        with CaptureQueriesContext(connection) as queries:
            client.get(at("rounds"))
        return len(queries)

    assert queries_after_two_more_rounds() == queries_after_two_more_rounds()


def test_a_worse_run_warns_and_offers_the_way_back(at, cast, client_of, play):
    first, second = play().run, play().run
    client = client_of(cast.admin)
    assert "worse than round 1" not in client.get(at("run", 2)).text
    first.held_out["by_concept"] = {label: overlap + 5 for label, overlap in second.held_out["by_concept"].items()}
    first.save()
    page = client.get(at("run", 2)).text
    assert "Round 2’s model is worse than round 1’s model" in page and "Go back to round 1’s model" in page
    client.post(at("use-run", 1))
    assert Setup.of(first.project).run == first


def test_settings_are_an_admins_and_only_a_site_admin_names_an_encoder(lab, at, cast, client_of):
    assert client_of(cast.researcher).post(at("model-settings"), SETTINGS).status_code == 403
    client_of(cast.admin).post(at("model-settings"), {**SETTINGS, "other_encoder": "some/folder"})
    setup = Setup.of(lab)
    assert (setup.model, setup.settings["epochs"], setup.settings["text_encoder"]) == ("mlp", 7, "")
    assert "valid choice" in client_of(cast.admin).post(at("model-settings"), {**SETTINGS, "text_encoder": "x"}).text


def test_a_study_too_large_for_the_norms_is_refused_on_the_form(at, cast, client_of):
    page = client_of(cast.researcher).post(at("simulate"), {**STUDY, **RATERS, "rounds": 9}).text
    assert "ask for fewer" in page
    assert not Simulation.objects.exists()


def test_an_admin_trains_reads_the_run_and_simulates_a_study_on_a_phone(site, page, at, cast):
    page.set_viewport_size(PHONE)
    sign_in(page, site, cast.admin)
    page.goto(site + at("rounds"))
    page.get_by_label("Features to ask per word").fill("5")
    expect(page.get_by_text("Up to 15 questions")).to_be_visible()
    page.get_by_role("button", name="Train", exact=True).click()
    expect(page.get_by_text("with 15 questions about 3 words")).to_be_visible(timeout=90_000)
    assert_accessible(page)
    page.get_by_role("link", name="Round 1").click()
    expect_settled(page, "The model before")
    assert_accessible(page)
    page.goto(site + at("simulate"))
    assert_accessible(page)
    page.get_by_role("button", name="Simulate").click()
    expect(page.get_by_text("Does retraining help?")).to_be_visible(timeout=90_000)
    assert_accessible(page)
