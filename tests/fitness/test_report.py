"""The report on real norms, and its page, job, export and APIs."""

import random
import re
from collections import defaultdict

import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

import normsmith
from annotation.models import Round
from annotation.tasks.verifying.rounds.actions import start_round
from annotation.tasks.verifying.verdicts import rule_on
from norms.formats.reading import parse_norms
from norms.jobs import perform_now
from norms.measures.fitness.inputs import Group
from norms_site.overview.project_status import ProjectStatus
from publishing.fitness import reports
from publishing.fitness.reports import current_fitness
from publishing.fitness.results import results
from tests.api.conftest import ApiClient
from tests.cast import give_verdict, make_concept, make_project
from tests.exports.exported import exported, imported, released, rows_of, trained
from tests.fitness.drawn import draw
from tests.offline.exported import table
from tests.rating import rater_in
from tests.reference import MCRAE
from tests.samples.published import coded, publish
from tests.samples.test_estimates import add_coded

RATINGS = "Word 1;Word 2;Rating\ndog;cat;6,5\ndog;wolf;6\nfox;wolf;5\napple;pear;6\napple;ship;1\ncat;unicorn;3\n"


def enter_true_lists(project, truth):
    """Thirty simulated listers, of whom as many give each feature as gave it in the norms."""
    chance = random.Random(0)
    rows = [
        (word, f"simulated-{person}", feature)
        for word, features in truth.items()
        for feature, frequency in features.items()
        for person in chance.sample(range(30), frequency)
    ]
    add_coded(project, rows)
    publish(project)


@pytest.mark.reference
def test_on_mcrae_it_flags_verified_only_words_and_clears_those_whose_true_lists_were_entered(db):
    truth = defaultdict(dict)
    for pair in parse_norms(MCRAE.read_bytes()).pairs:
        truth[pair.concept][pair.feature] = int(pair.frequency)
    held_out = random.Random(0).sample(sorted(word for word in truth if word.isalpha()), 90)
    verified, listed = held_out[:20], held_out[20:]
    rows = [(word, *pair) for word in truth if word not in held_out for pair in truth[word].items()]
    project = imported(table([("concept", "feature", "production_frequency"), *rows]))
    for word in verified:
        make_concept(project, word, added=True)
    perform_now(start_round(project=project, by=None, model="plsr-50", queue=False, per_word=12))
    wordings = dict(project.features.values_list("label", "wording"))
    true = {(word, wordings.get(feature)) for word in verified for feature in truth[word]}
    simulated = rater_in(project, "simulated-rater")
    simulated.answer_all(lambda heading, text: "yes" if (heading.lower().split()[-2], text) in true else "no")
    enter_true_lists(project, {word: truth[word] for word in listed})

    fitness = current_fitness(project)
    groups = {summary.group: summary for summary in fitness.groups}
    assert [groups[group].concepts for group in Group] == [451, 70, 20]
    assert groups[Group.VERIFIED].differs and groups[Group.VERIFIED].thin >= 18
    assert not groups[Group.LISTED].differs
    # As few of them are under the line as of the imported concepts that set it.
    assert {word.label for word in fitness.thin.words if word.group == Group.LISTED} == {
        word for word in listed if len(truth[word]) < fitness.thin.fewest_features
    }
    assert groups[Group.LISTED].thin <= 3
    assert fitness.reliability.lists == 70 * 30 - sum(30 - each.listers for each in project.listing_words.all())


def test_overview_leads_to_the_report_and_one_click_asks_for_more(studied, cast, client_of):
    trained(studied)
    for proposal in studied.proposals.exclude(state__in=["accepted", "rejected"]):
        rule_on(proposal=proposal, verdict=False, note="", by=cast.admin)
    client, wolf = client_of(cast.admin), studied.concepts.get(label="wolf")
    assert "Next: fill out 1 thin word" in client.get(studied.get_absolute_url()).text
    page = client.get(reverse("fitness", args=[studied.slug])).text
    assert "Not listed: 1 word" in page and f'name="words" value="{wolf.pk}"' in page
    for name in ("more-lists", "more-questions") * 2:
        assert client.post(reverse(name, args=[studied.slug]), {"words": wolf.pk}).status_code == 302
    assert (wolf.listing.wanted, [each.words for each in Round.objects.filter(state="queued")]) == (8, [[wolf.pk]])


@pytest.mark.postgresql
def test_the_worker_keeps_the_figures_and_a_page_says_when_they_are_old(studied, cast, client_of, monkeypatch):
    monkeypatch.setattr(reports, "MOST_ROWS_CALCULATED_LIVE", 0)
    client, address = client_of(cast.researcher), reverse("fitness", args=[studied.slug])
    assert "being worked out" in client.get(address).text
    client.get(address)
    perform_now(studied.fitnessreports.get())
    page = client.get(address)
    assert (page.context["fitness"], "out of date" in page.text) == (reports.calculate(studied), False)
    rule_on(proposal=studied.proposals.get(feature__label="is_wild"), verdict=False, note="", by=cast.admin)
    assert "out of date" in client.get(address).text
    assert current_fitness(studied).thin.words[0].features == 1
    perform_now(studied.fitnessreports.get(state="queued"))
    assert (studied.fitnessreports.count(), "out of date" in client.get(address).text) == (1, False)


def test_the_export_the_apis_and_a_release_give_the_same_figures(studied, cast, client_of, tmp_path):
    for _ in range(2):
        sent = {"file": SimpleUploadedFile("ratings.csv", RATINGS.encode())}
        client_of(cast.researcher).post(reverse("add-ratings", args=[studied.slug]), sent)
    assert studied.similarity_ratings.count() == 1
    (tmp_path / "ratings.csv").write_text(RATINGS)
    (tmp_path / "norms.csv").write_bytes(exported(studied))
    report = ApiClient(cast.researcher, studied).json("GET", "fitness")
    sources = [
        pd.DataFrame(rows_of(exported(studied, "fitness"))),
        pd.DataFrame(report["figures"]),
        normsmith.fitness(tmp_path / "norms.csv", ratings=tmp_path / "ratings.csv"),
    ]
    first, *others = (each[each.statistic != "waiting"] for each in sources)
    assert {"groups", "true pairs", "ratings", "thin words"} <= set(first.section)
    for other in others:
        assert list(other.statistic) == list(first.statistic)
        assert list(other.value) == pytest.approx(list(first.value.astype(float)), abs=1e-3)
    assert "thin if it had fewer than 3 features" in report["results"]
    assert report["results"] in released(studied, "1.0").summary["methods"]


def test_a_project_with_nothing_collected_is_not_sent_to_the_report(project, cast, client_of):
    make_concept(project, "wolf", added=True)
    page = client_of(cast.admin).get(reverse("fitness", args=[project.slug]))
    assert "No new word has features yet" in page.text
    assert ProjectStatus(project).fitness_step is None


def test_listed_words_are_compared_by_their_listed_pairs_and_no_word_is_praised_unseen(project, cast, client_of):
    coded(project, {f"otter{letter}": [["swims"], ["swims"]] for letter in "abcdefghij"} | {"gnu": [["a"], ["b"]]})
    publish(project)
    for place, word in enumerate(project.concepts.filter(label__startswith="otter")):
        for feature in project.features.order_by("pk")[2 * place : 2 * place + 4]:
            give_verdict(word, feature)
    fitness = current_fitness(project)
    assert fitness.compared_groups[0].findings["features"] == "lower"
    assert {word.features for word in fitness.thin.words} == {0, 1} and len(fitness.thin.words) == 11
    page = client_of(cast.admin).get(reverse("fitness", args=[project.slug])).text
    assert "The 11 newly listed words had 0.9 listed features" in page
    assert "set it apart" not in page


def test_the_results_are_printed_with_a_table_and_a_figure_and_no_statistic_from_too_few_words(
    project, cast, client_of
):
    project.features.filter(type="other").update(type="visual-form_and_surface")
    draw(project, "dog", "cat", "fox", "bear")
    lists = {word: [["has fur", "is red"]] * 4 for word in ("dog", "cat", "fox", "bear")}
    coded(project, lists | {f"otter{letter}": [["has fur"]] * 4 for letter in "abc"})
    publish(project)
    few = released(project, "few").summary
    assert "too few words for a statistical comparison" in few["methods"]
    assert "For 4 concepts, listing recovered 26% of the imported features, but these are too few" in few["methods"]
    assert (
        not any(sign in few["methods"] for sign in ("[", "Table", "Split-half")) and "figure1.png" not in few["files"]
    )

    for place, letter in enumerate("abcdefghij"):
        word = make_concept(project, f"mink{letter}", added=True)
        for feature in project.features.filter(type__startswith="visual").order_by("pk")[place : place + 1 + place % 2]:
            give_verdict(word, feature)
    release, client = released(project, "many"), client_of(cast.admin)
    text = release.summary["methods"]
    assert re.search(r"\| Features \| 4\.4 \(0\.8\) \| 1\.5 \(0\.5\) \| −4\.\d\d \[", text)
    assert "“visual form and surface”" in text and "form_and" not in text
    assert [block["text"] for block in release.summary["blocks"] if len(block["text"].split()) >= 100] == []
    assert "Table 1. Verified-only words" in client.get(release.get_absolute_url()).text
    for address in (
        reverse("release-figure", args=[project.slug, release.pk]),
        reverse("fitness-figure", args=[project.slug]),
    ):
        assert client.get(address).content.startswith(b"\x89PNG")


def test_a_calibration_sample_of_ten_gets_its_table(db):
    words = [f"word{letter}" for letter in "abcdefghijklmnopqrst"]
    project = make_project(
        norms={word: f"a_thing has_part_{at % 4} has_bit_{at % 7} is_{word}" for at, word in enumerate(words)}
    )
    draw(project, *words[:10])
    coded(
        project, {word: [[f"has part {at % 4}", "is a thing"][: 1 + at % 2]] * 2 for at, word in enumerate(words[:10])}
    )
    publish(project)
    [table] = [block for block in results(current_fitness(project)) if block.kind == "table"]
    cells = {title: cell.split()[0] for title, cell in table.rows[1:]}
    assert [cells[title] for title in list(cells)[:4]] == [
        "38%",
        "50%",
        "53%",
        "0%",
    ]  # 15 of 40, 5 of 10, 10 of 19, 0 of 11
