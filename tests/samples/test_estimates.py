"""Samples that are published by estimates, from simulated listers."""

import csv
import io
from statistics import mean

import numpy as np
import pytest
from django.urls import reverse

from annotation.coding.samples import preview as previews
from annotation.coding.samples.free_text import review_answers, unread_answers
from annotation.coding.samples.publishing import publish_sample
from annotation.coding.samples.readiness import usual_choices
from annotation.coding.samples.rules import findings_of
from annotation.coding.words import refresh_word
from annotation.models import Code, RawAnswer, SampleRecount, SampleWord
from norms import jobs
from norms.features import store_features
from norms.formats import ReadOptions
from norms.formats.answers import parse_answers
from norms.formats.reading import parse_norms
from norms.matrix import FeatureInfo
from norms.models import Entry, FeatureOrigin, SetConcept
from norms.projects.actions import create_project
from norms.snapshot import project_matrix
from norms.sources import Provenance
from publishing.exports import ExportOptions
from publishing.releases.facts import ReleaseFacts
from publishing.releases.methods import write_methods
from tests.exports.exported import exported, rows_of
from tests.samples.published import publish
from workflows.importing.answers import import_answers
from workflows.importing.norm_sets import import_table
from workflows.participants import set_excluded, withdraw_data

# The chance that a simulated lister gives each of a word's features. About nine reach 5 of 30.
CHANCES = 0.85 * 0.82 ** np.arange(25)
WORDS = [f"word{letter}" for letter in "abcdefghijkl"]


def simulated(words, listers, seed=0, scale=1.0):
    dice = np.random.default_rng(seed)
    return [
        (word, f"p{person}", f"is_{word}_{rank}" if rank % 3 else f"is_common_{rank}")
        for word in words
        for person in range(listers)
        for rank in np.flatnonzero(dice.random(len(CHANCES)) < scale * CHANCES)
    ]


def add_coded(project, rows):
    text = io.StringIO()
    csv.writer(text).writerows([("concept", "participant", "answer"), *rows])
    data = text.getvalue().encode()
    table = parse_answers(data, ReadOptions(split="none"))
    import_answers(project=project, table=table, provenance=Provenance.of("lists.csv", data), by=None)
    answers = RawAnswer.objects.filter(codes=None).values_list("pk", "feature_list__concept", "text")
    ids = store_features(project, (FeatureInfo.from_label(row[2]) for row in answers), FeatureOrigin.LISTED_HERE)
    Code.objects.bulk_create(
        Code(answer_id=pk, concept_id=concept, text=text, feature_id=ids[text]) for pk, concept, text in answers
    )
    for word in project.coding_words.all():
        refresh_word(word.concept)


def import_norms(project, data, name="norms.csv"):
    import_table(project=project, table=parse_norms(data), provenance=Provenance.of(name, data), by=None)


def by_default(project, **choices):
    sample = publish_sample(project=project, by=None, queue=False, **choices)
    jobs.perform_now(sample)
    return sample


def sampled(project):
    return [row for row in rows_of(exported(project)) if row["source"].startswith("sample")]


def features_a_word(project):
    return mean(SampleWord.objects.current(project).values_list("pairs", flat=True))


def methods(project):
    return write_methods(ReleaseFacts(project, ExportOptions())).text


@pytest.mark.postgresql
def test_estimates_are_the_default_stand_beside_the_counts_and_give_one_scale(project, cast, client_of):
    rows = simulated(WORDS, 8) + simulated(["full"], 30)
    add_coded(project, rows)
    preview = previews.preview_publishing(project, usual_choices(project))
    by_default(project)
    table = sampled(project)
    assert (len(table), 8 < features_a_word(project) < 11) == (preview.pairs, True)
    for row in table:
        count = sum((word, feature) == (row["concept"], row["feature"]) for word, _, feature in rows)
        assert (row["production_frequency"], row["reference_listers"]) == (str(count), "30")
        assert count <= int(row["estimated_low"]) <= float(row["estimated_frequency"]) <= int(row["estimated_high"])
    full = {row["feature"]: float(row["estimated_frequency"]) for row in table if row["concept"] == "full"}
    counts = {feature: sum(row[::2] == ("full", feature) for row in rows) for _, _, feature in rows}
    assert full == {feature: count for feature, count in counts.items() if count >= 5}

    norms, top = project_matrix(project), max(table, key=lambda row: (row["listers"], row["production_frequency"]))
    assert norms.listed[norms.row_of[top["concept"]], norms.column_of[top["feature"]]] == float(
        top["estimated_frequency"]
    )
    matrix = {row["concept"]: row for row in rows_of(exported(project, "numeric-matrix"))}
    assert matrix[top["concept"]][top["feature"]] == top["estimated_frequency"]
    word = project.concepts.get(label="worda")
    assert "Estimate, of 30" in client_of(cast.admin).get(word.get_absolute_url()).text
    for said in ("For the 12 words with fewer than 30 listers", "quarter of the listers hidden", "was not measured"):
        assert said in methods(project)

    copy = create_project(name="Copy", by=None)
    import_norms(copy, exported(project))
    assert project_matrix(copy).listed.sum() == pytest.approx(norms.listed.sum())


def test_one_lister_fewer_moves_no_word_far_and_other_words_not_at_all(project, django_capture_on_commit_callbacks):
    add_coded(
        project,
        [*simulated(WORDS, 13), *((word, f"q{who}", feature) for word, who, feature in simulated(["other"], 8))],
    )
    by_default(project)
    before, other = features_a_word(project), [row for row in sampled(project) if row["concept"] == "other"]
    with django_capture_on_commit_callbacks(execute=True):
        set_excluded(rater=project.raters.get(imported_id="p0"), excluded=True, reason="Pasted", by=None)
    assert {row["listers"] for row in sampled(project)} == {"12", "8"}
    assert features_a_word(project) == pytest.approx(before, rel=0.08)
    assert [row for row in sampled(project) if row["concept"] == "other"] == other


def test_in_a_large_sample_an_erased_persons_counts_go_at_once_and_the_worker_estimates_again(project, monkeypatch):
    add_coded(project, simulated(WORDS[:6], 8))
    by_default(project)
    monkeypatch.setattr("annotation.coding.samples.recounts._lists_to_read", lambda *_: 10**6)
    withdraw_data(rater=project.raters.get(imported_id="p0"), by=None)
    at_once = sampled(project)
    assert ({row["listers"] for row in at_once}, SampleWord.objects.filter(awaits_recount=True).count()) == ({"7"}, 6)
    jobs.perform_now(SampleRecount.objects.get())
    assert (sampled(project) != at_once, SampleWord.objects.filter(awaits_recount=True).count()) == (True, 0)


def test_shared_words_equate_the_threshold_and_the_methods_say_so(project):
    full = simulated(WORDS, 30, seed=1)
    counts = {(word, feature): sum(row[::2] == (word, feature) for row in full) for word, _, feature in full}
    lines = [f"{word},{feature},{count}" for (word, feature), count in counts.items() if count >= 5]
    import_norms(project, "\n".join(["concept,feature,frequency", *lines]).encode(), "known.csv")
    add_coded(project, simulated([*WORDS, "new"], 10, scale=0.5))
    unequated = findings_of(by_default(project, equate=False))
    assert (unequated.threshold, len(unequated.bridge.words)) == (5, 12)
    assert features_a_word(project) < 0.8 * len(lines) / 12
    findings = findings_of(by_default(project, equate=True))
    assert 2 <= findings.threshold < 4
    assert features_a_word(project) == pytest.approx(len(lines) / 12, rel=0.1)
    assert "was equated on 12 words" in methods(project)


def test_estimates_are_for_as_many_listers_as_the_imported_norms_had(project):
    SetConcept.objects.update(listers=20)
    add_coded(project, simulated(WORDS[:5], 6))
    findings = findings_of(by_default(project))
    assert (findings.reference, findings.threshold) == (20, 4)


def test_one_persons_words_that_may_name_someone_enter_no_norms_until_they_are_cleared(project):
    add_coded(project, [("wolf", "p1", "howls"), ("wolf", "p2", "howls"), ("wolf", "p1", "bit my aunt Edna")])
    by_default(project, listers_in_30=0)
    assert b"Edna" not in exported(project)
    review_answers(project=project, read=[unread_answers(project).get().pk], withheld=[], by=None)
    assert b"Edna" in exported(project)


def test_a_sample_that_was_counted_stays_so_when_it_is_recounted(project):
    add_coded(project, simulated(WORDS[:2], 8))
    publish(project, "count", min_listers=2)
    set_excluded(rater=project.raters.get(imported_id="p0"), excluded=True, reason="Pasted", by=None)
    assert not Entry.objects.filter(estimate__isnull=False).exists()
    assert min(int(row["production_frequency"]) for row in sampled(project)) == 2


def test_a_large_projects_preview_comes_from_the_worker_and_is_renewed_after_a_change(
    project, cast, client_of, monkeypatch
):
    add_coded(project, simulated(WORDS[:5], 6))
    monkeypatch.setattr(previews, "MOST_LISTS_PREVIEWED_LIVE", 0)
    client, address = client_of(cast.admin), reverse("publish-sample", args=[project.slug])
    for _ in range(2):
        assert "Publish 5 words" not in client.get(address).text
    jobs.perform_now(project.samplepreviews.get())
    shown = client.get(address, {"verify_from": 1}).context
    assert (shown["job"], shown["questions"]) == (None, shown["preview"].under_threshold)
    assert shown["preview"] == previews.preview_publishing(project, usual_choices(project))
    set_excluded(rater=project.raters.get(imported_id="p0"), excluded=True, reason="Pasted", by=None)
    assert "being brought up to date" in client.get(address).text
