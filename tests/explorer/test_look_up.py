import subprocess
import sys

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils.html import escape

from modelling.explorer import calculations
from modelling.models.explorer import Calculation
from modelling.predictors.ranking import Ranking
from modelling.runs.actions import predictor_of
from modelling.spaces import open_space
from norms.matrix import ConceptInfo
from tests.cast import make_concept
from tests.explorer.models import ENCODER, judge, use_model, work
from tests.servers import shared_environment
from workflows.merging import merge_features


def predicted(response):
    return {row.feature.label: row for row in response.context["predictions"].rows}


def test_a_new_word_gets_the_models_scores_marked_as_predicted_with_the_concepts_behind_them(run, visit):
    response = visit("explore", word=" Wolf ")
    model, wolf = predictor_of(run), [ConceptInfo.from_label("wolf")]
    scores = model.score(wolf, open_space().embed(wolf)[0])[0]
    rows = predicted(response)
    assert [row.score for row in rows.values()] == pytest.approx(sorted(scores, reverse=True)[:20])
    assert {word.label for word in rows["is_wild"].because} == {"fox", "bear", "eagle"}
    assert "predicted by feature2vec" in response.text
    assert "confidence" not in response.text.lower()


def test_the_page_follows_each_change_to_the_norms_without_retraining(project, run, visit):
    assert {"has_fur", "is_wild", "a_pet", "has_a_tail"} <= set(predicted(visit("explore", word="wolf")))
    wolf = make_concept(project, "wolf", added=True)
    judge(project, "wolf", "has_fur", True)
    judge(project, "wolf", "a_pet", False)
    project.features.filter(label="is_wild").update(retired=True)
    merge_features(
        duplicate=project.features.get(label="has_a_tail"), kept=project.features.get(label="has_whiskers"), by=None
    )
    response = visit("explore", word="wolf")
    assert not {"has_fur", "is_wild", "a_pet", "has_a_tail"} & set(predicted(response))
    assert {(t.label, s) for t, s in response.context["known_features"]} == {
        ("has_fur", "verified"),
        ("a_pet", "rejected"),
    }
    assert {word.label for word in predicted(response)["has_whiskers"].because} == {"dog", "cat", "fox"}
    wolf.stand_in = "plum"
    wolf.save()
    assert "a_fruit" in list(predicted(visit("explore", word="wolf")))[:4]
    assert visit("explore-neighbours", word="cherry").context["concepts"][0].word.label == "wolf"


def test_a_listed_feature_stands_against_a_verdict(project, run, visit):
    judge(project, "dog", "has_fur", False)
    assert {status for _, status in visit("explore", word="DOG").context["known_features"]} == {"listed"}


def test_a_word_with_senses_offers_them_and_each_is_found_however_it_is_typed(run, visit):
    assert [word.label for word in visit("explore", word="bat").context["senses"]] == ["bat_(baseball)"]
    assert visit("explore", word="Bat(baseball)").context["state"] == "listed"


def test_a_misspelt_word_is_offered_the_same_page_with_the_right_spelling(run, visit):
    response = visit("explore-compare", a="dog", b="Elephnat")
    assert "no vector for “Elephnat”" in response.text
    assert response.context["instead"][0] == ("?a=dog&b=elephant", "elephant")


@pytest.mark.parametrize("text", ['"><script>zzqxv</script> zzqxv', "x" * 400, "_", "()", ",", "🐺"])
def test_odd_text_gets_a_message_on_every_page_and_stays_text(run, visit, text):
    for route in ("explore", "explore-feature", "explore-compose", "explore-analogy", "explore-suggest"):
        response = visit(route, word=text, feature=text, a=text, b="dog", c="cat", near=text)
        assert escape(response.context["problem"]) in response.text
        assert "<script>zzqxv" not in response.text
        assert f'value="{escape(text)}"' in response.text


def test_with_no_model_every_page_points_to_training(visit):
    for route in ("explore", "explore-compose", "explore-map", "explore-suggest"):
        assert "no model to explore yet" in visit(route, word="dog").text


def test_the_number_of_queries_does_not_grow_with_the_predictions(run, visit):
    counts = []
    for more in ({}, {}, {"more": 1}):
        with CaptureQueriesContext(connection) as queries:
            visit("explore", word="dog", **more)
        counts.append(len(queries))
    assert counts[1] == counts[2] <= 16


def test_the_ensemble_answers_from_the_worker_once_and_again_after_a_verdict(project, visit):
    use_model(project, "ensemble")
    make_concept(project, "wolf", added=True)
    first = visit("explore", word="wolf")
    assert first.context["predictions"].model == "feature2vec"
    assert visit("explore", word="wolf").context["awaited"] == first.context["awaited"]
    assert "HX-Trigger" not in visit("explore-progress", first.context["awaited"].pk)
    work()
    assert "calculated" in visit("explore-progress", first.context["awaited"].pk)["HX-Trigger"]
    later = visit("explore", word="wolf")
    assert later.context["predictions"][:3] == ("ensemble", "", "chance of being listed")
    assert later.context["feature2vec_predictions"] == first.context["predictions"]
    judge(project, "wolf", "has_fur", True)
    assert visit("explore", word="wolf").context["awaited"] != first.context["awaited"]


def test_compare_and_compose_show_the_ensembles_own_features_and_wait_for_them(project, visit):
    use_model(project, "ensemble")
    assert visit("explore-compose", word="wolf").context["pending"]
    assert visit("explore-compare", a="wolf", b="canoe").context["pending"]
    known = visit("explore-compare", a="dog", b="cat").context
    assert known["awaited"]
    assert "predicted" not in {status for _, rows in known["groups"] for _, pair in rows for status in pair}
    work()
    wolf = [ConceptInfo.from_label("wolf")]
    ranking = Ranking(predictor_of(project.runs.get()))
    best = [each.feature for each in ranking.best(next(ranking.score(wolf, open_space().embed(wolf)[0])), 12)]
    assert [feature.label for feature in visit("explore-compose", word="wolf").context["parts"]] == best
    groups = visit("explore-compare", a="wolf", b="canoe").context["groups"]
    assert {feature.label for _, rows in groups[:2] for feature, _ in rows} == set(best)
    interim = visit("explore", word="wolf").context["feature2vec_predictions"]
    assert [row.feature.label for row in interim.rows[:12]] != best


def test_when_the_worker_fails_feature2vec_still_answers_and_a_reload_tries_again(project, visit):
    use_model(project, "ensemble")
    visit("explore", word="wolf")
    Calculation.objects.update(state="failed", error="The encoder could not be loaded.")
    response = visit("explore", word="wolf")
    assert "The encoder could not be loaded." in response.text
    assert "has_fur" in predicted(response)
    assert visit("explore", word="wolf").context["awaited"].state == "queued"


def test_waiting_look_ups_and_kept_results_are_bounded(project, visit, monkeypatch):
    monkeypatch.setattr(calculations, "MOST_WAITING", 2)
    monkeypatch.setattr(calculations, "DEFAULT_RESULTS_STORED", 1)
    use_model(project, "ensemble")
    responses = [visit("explore", word=word) for word in ("dog", "cat", "fox")]
    assert "already has 2 look-ups waiting" in responses[2].text
    work()
    visit("explore", word="fox")
    assert sorted(Calculation.objects.values_list("state", flat=True)) == ["done", "queued"]


def test_a_contextual_space_answers_from_the_worker_and_searches_the_projects_concepts(project, visit):
    use_model(project, space=ENCODER)
    for _ in range(2):  # the word's vector, then the concepts'
        assert visit("explore", word="wolf").context["pending"]
        work()
    assert "has_fur" in list(predicted(visit("explore", word="wolf")))[:6]
    response = visit("explore-feature", feature="a_fruit")
    assert {found.word.label for found, _ in response.context["rows"][:3]} == {"apple", "pear", "peach"}
    assert "only the project’s own concepts were searched" in response.text
    assert visit("explore-suggest").context["gaps"][0][0][0].label in project.concepts.values_list("label", flat=True)


IN_A_WEB_PROCESS = """
import sys
from norms_site.wsgi import application
from django.contrib.auth.models import User
from django.test import Client
client = Client(headers={"host": "localhost"})
client.force_login(User.objects.get(username="researcher"), "django.contrib.auth.backends.ModelBackend")
for page in ("", "neighbours/", "feature/", "compose/", "compare/", "map/", "suggest/"):
    response = client.get(f"/p/lab-norms/explore/{page}?word=wolf&feature=has_fur&a=dog&b=wolf&near=bird")
    assert response.status_code == 200, page
print(*sorted({"torch", "spacy", "transformers", "lightgbm", "sklearn"} & set(sys.modules)))
"""


@pytest.mark.django_db(transaction=True)
def test_the_web_process_explores_an_ensemble_without_importing_torch(project, cast):
    use_model(project, "ensemble")
    command = [sys.executable, "-c", IN_A_WEB_PROCESS]
    done = subprocess.run(command, env=shared_environment(), capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout.strip()) == (0, ""), done.stderr
