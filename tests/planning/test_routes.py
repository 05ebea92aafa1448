import subprocess
import sys

import pytest

from modelling.estimation import estimate_frequencies
from modelling.estimation.accuracy import row_cosines
from modelling.planning.quality import assumed_forecast, forecast_listing, found_by_verifying
from modelling.planning.routes import Figures, Method, plan_routes
from norms.errors import UserError
from tests.estimation import simulated
from tests.reference import ROOT


def test_the_usual_routes_and_what_they_cost():
    plan = plan_routes(4459)
    assert [(route.method, route.size, route.people, route.minutes_each, route.cost) for route in plan.routes] == [
        (Method.VERIFY, 12, 1673, 11, 2760.45),
        (Method.ESTIMATE, 8, 3568, 18, 9633.6),
        (Method.COUNT, 30, 13377, 18, 36117.9),
    ]
    verifying, few, full = plan.routes
    assert plan.advised == few
    assert verifying.features_found < few.features_found < full.features_found == 1
    assert verifying.coding_hours == 0 < few.coding_hours < full.coding_hours
    assert all(figure.is_assumed for figure in plan.basis)


def test_a_budget_buys_the_best_route_within_it():
    assert plan_routes(4459, budget=3000).advised.method == Method.VERIFY
    assert plan_routes(4459, budget=12_500).advised.size == 10
    assert plan_routes(4459, budget=40_000).advised.method == Method.COUNT
    assert plan_routes(4459, budget=10).advised is None


def test_a_target_gets_the_cheapest_route_that_reaches_it():
    plan = plan_routes(500, target=0.8)
    assert plan.advised.features_found >= 0.8
    assert all(route.features_found < 0.8 for route in plan.curve if route.cost < plan.advised.cost)
    assert plan_routes(500, target=0.8, budget=plan.advised.cost - 1).advised is None


def test_a_projects_own_figures_replace_the_assumptions():
    forecast = forecast_listing(estimate_frequencies(simulated.lists(8)))
    plan = plan_routes(3, figures=Figures(hourly_rate=12, seconds_a_list=30), forecast=forecast, bridge_words=2)
    own = {figure.name for figure in plan.basis if not figure.is_assumed}
    assert own == {"hourly_rate", "seconds_a_list", "features_a_list"}
    assert (plan.advised.people, plan.advised.minutes_each, plan.advised.cost) == (8, 6, 9.6)


@pytest.mark.parametrize("listers", [5, 15])
def test_a_pilots_forecast_holds_for_other_words(listers):
    forecast = forecast_listing(estimate_frequencies(simulated.lists(8, first=100)))
    (expected,) = (quality for quality in forecast.by_listers if quality.listers == listers)
    thirty = simulated.lists(30)
    found = estimate_frequencies(thirty.take(thirty.shuffled_places(0) < listers))
    lists, truth = found.lists, thirty.counts >= 5
    recall = lists.as_matrix(found.included).multiply(truth).sum() / truth.sum()
    assert expected.features_found == pytest.approx(recall, abs=0.04)
    assert expected.cosine == pytest.approx(
        row_cosines(lists.as_matrix(found.frequency), thirty.counts).mean(), abs=0.02
    )


def test_too_small_a_pilot_is_not_used():
    assert forecast_listing(estimate_frequencies(simulated.lists(8, words=9))) == assumed_forecast()


@pytest.mark.parametrize("overlap", [0, 0.15, 0.4, 0.9, 1])
def test_verifying_finds_the_overlap_at_one_question_a_feature(overlap):
    assert found_by_verifying(12, overlap, 12) == pytest.approx(overlap)
    assert found_by_verifying(3, overlap, 12) <= 0.25
    assert overlap <= found_by_verifying(48, overlap, 12) <= 1


@pytest.mark.parametrize(
    "mistake",
    [
        {"words": 0},
        {"budget": -1},
        {"budget": float("inf")},
        {"figures": Figures(hourly_rate=float("nan"))},
        {"target": 80},
        {"figures": Figures(overlap=42)},
        {"figures": Figures(words_each=0)},
    ],
)
def test_a_mistaken_number_is_refused(mistake):
    with pytest.raises(UserError, match=r"^Give "):
        plan_routes(**{"words": 10} | mistake)


def test_the_web_process_may_import_the_planner_and_the_live_checks():
    imports = "modelling.planning.routes, modelling.estimation.directing, modelling.estimation.misfits"
    script = f"import sys, {imports}; print(sorted({{'django', 'torch', 'spacy', 'transformers'}} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True).stdout == "[]\n"
