import pytest
from django.urls import reverse

from modelling.models import Run, Setup
from norms.labels import label_key
from norms.matrix import ConceptInfo
from norms.templatetags.plots import Axis
from norms_site.overview.project_status import ProjectStatus
from tests.cast import give_verdict, make_concept, make_project
from tests.rating import propose, rater_in
from tests.samples.published import coded, publish


@pytest.fixture
def get(project, cast, client_of):
    client = client_of(cast.researcher)
    return lambda name, *ids, **query: client.get(reverse(name, args=[project.slug, *ids]), query)


def cells(response, *columns):
    return [tuple(getattr(row, column) for column in columns) for row in response.context["table"].data]


def test_search_ignores_case_and_underscores(get):
    assert cells(get("concepts", q="BAT (base"), "label", "listed") == [("bat_(baseball)", 3)]
    assert cells(get("features", q="is a b", type="taxonomic"), "label", "listed") == [("a_bird", 2), ("a_boat", 2)]
    assert "No concept matches" in get("concepts", q="%").text


@pytest.mark.parametrize("query", [{"page": "999"}, {"page": "x"}, {"sort": "nonsense"}, {"per_page": "0"}])
def test_an_odd_address_still_lists_the_concepts(get, query):
    assert "apple" in get("concepts", **query).text


def test_a_concept_shows_listed_and_verified_apart_and_a_conflict_between_them(get, project):
    dog = project.concepts.get(label="dog")
    for label, is_true in [("has_fur", False), ("has_whiskers", True)]:
        feature = project.features.get(label=label)
        give_verdict(dog, feature, is_true)
    listed, verified = get("concept", dog.pk).text.split("<h2>Verified")
    assert ("has whiskers" in listed, "has whiskers" in verified) == (False, True)
    assert (listed.count("raters said no"), verified.count("the listed row stands")) == (1, 1)


def test_the_overview_names_the_next_step_all_the_way_round(project, cast):
    steps = [ProjectStatus(make_project("Empty", {})).next_step, ProjectStatus(project).next_step]
    make_concept(project, "wolf", added=True)
    steps.append(ProjectStatus(project).next_step)
    Setup.objects.filter(project=project).update(run=Run.objects.create(project=project, number=1, state="done"))
    propose(project)
    steps.append(ProjectStatus(project).next_step)
    rater_in(project, cast.admin).answer_screen(lambda _, text: "no" if "fruit" in text else "yes")
    steps.append(ProjectStatus(project).next_step)
    assert steps == ["import", "add-words", "train", "verify", "fitness"]
    assert ProjectStatus(project).can_learn_more
    assert ProjectStatus(project).overall.share_accepted == 0.75


def test_a_sense_is_looked_up_with_its_word_unless_it_is_only_a_number():
    assert [ConceptInfo.from_label(label).lookup_text for label in ("bat_(animal)", "bat_(2)")] == ["bat animal", "bat"]
    assert label_key("Bat(animal)") == label_key("bat_(animal)")


@pytest.mark.parametrize("values", [[], [0], [0.69, 0.69], [-0.2, 0.31], [1, 120], [0, 1]])
def test_a_plot_s_axis_holds_all_its_values(values):
    axis = Axis(values, 0, 100)
    assert all(0 <= axis.place(value) <= 100 for value in values)
    assert 2 <= len(axis.ticks) <= 8


def test_concepts_and_features_are_filtered_and_sorted_by_any_measure(get, project, cli, tmp_path):
    (tmp_path / "aoa.csv").write_text("word,AoA\ndog,2.8\ncat,3.7\ncanoe,6.6\n")
    cli("import-variables", tmp_path / "aoa.csv", "--project", project.name)
    assert cells(get("concepts", measure="AoA", most=4), "label", "measured") == [("cat", 3.7), ("dog", 2.8)]
    assert cells(get("concepts", measure="AoA", q="ca", sort="key"), "label") == [("canoe",), ("cat",)]
    assert cells(get("concepts", measure="feature_count", least=6), "label") == [("eagle",)]
    assert cells(get("features", measure="concepts_per_feature", least=5), "label", "measured") == [("an_animal", 6)]
    assert "Nothing has a value" in get("concepts", measure="nonsense", least=99).text


def test_a_listed_word_with_no_feature_is_not_said_to_be_unlisted(get, project):
    coded(project, {"gnu": [["grazes"], ["runs"]]})
    gnu = project.concepts.get(label="gnu")
    assert "2 lists are not in the norms yet" in get("concept", gnu.pk).text
    publish(project)
    assert "2 people listed this word, but no feature" in get("concept", gnu.pk).text


@pytest.mark.parametrize(
    ("goal", "steps", "last_stage"),
    [
        ("extend", ["import", "add-words", "plan"], "Publish"),
        ("from nothing", ["add-words", "add-words", "plan"], "Publish"),
        ("matrix", ["import", "define-block", "define-block"], "Publish"),
        ("predictions", ["import", "add-words", "train"], "Predict"),
    ],
)
def test_the_overview_asks_for_the_goal_and_then_shows_its_path_alone(
    project, cast, client_of, goal, steps, last_stage
):
    admin, empty = client_of(cast.admin), make_project("Empty", {})
    assert "What do you want to make?" in admin.get(project.get_absolute_url()).text
    page = admin.post(reverse("choose-goal", args=[project.slug]), {"goal": goal}, follow=True)
    assert "What do you want to make?" not in page.text and page.text.count('aria-current="step"') == 1
    assert page.context["stages"][-1][0].heading == last_stage
    project.goal = empty.goal = goal
    found = [ProjectStatus(empty).next_step, ProjectStatus(project).next_step]
    make_concept(project, "wolf", added=True)
    assert [*found, ProjectStatus(project).next_step] == steps
