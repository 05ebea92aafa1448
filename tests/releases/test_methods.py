"""A release says what happened, and credits whom it should."""

import io
import json
import zipfile
from importlib import import_module

import frictionless
import pytest
from django.apps import apps

from annotation.models import Vote
from annotation.tasks.verifying.verdicts import rule_on
from annotation.words.actions import add_words, set_withdrawn
from modelling.models import Run
from norms import mcrae
from norms.formats import parse_words
from norms.sources import Provenance
from publishing.releases.differences import differences
from publishing.releases.references import typed_reference
from tests.cast import give_verdict, make_concept
from tests.exports.exported import by_pair, exported, imported, released, rows_of, trained
from tests.listers import code_by_text
from tests.rating import propose, rater_in, set_design
from tests.releases.test_releases import unpacked
from tests.samples.published import coded, publish
from tests.stored.writing import HERE
from workflows.merging import merge_features
from workflows.sets import describe_source


def methods(project, **options):
    return released(project, f"try {project.releases.count()}", **options).summary["methods"]


def test_each_design_that_was_used_is_described_with_its_own_counts(project, cast, tmp_path):
    rater = rater_in(project, cast.admin)
    propose(project, ["wolf"])
    rater.answer_all("yes")
    set_design(project, scale="quantifiers", answers_needed=1, answers_at_most=1)
    propose(project, ["yak"], ["has_fur"])
    rater.answer_all("most")
    set_design(project, "Lab review")
    release = released(project, "1")
    text = release.summary["methods"]
    first, second = text.split("Under version")[1:]
    assert "1 rater gave 4 answers. Raters answered yes, no or unsure" in first and "could see the model" in first
    assert "1 rater gave 1 answer. Raters answered all, most" in second and "could not see the model" in second
    designs = rows_of(unpacked(release, tmp_path)["designs.csv"])
    assert [(row["design_version"], row["scores_shown"]) for row in designs] == [("1", "true"), ("2", "false")]
    Vote.objects.filter(answer="yes").update(design=None)
    text = methods(project)
    assert "For 4 answers from 1 rater the design was not recorded" in text
    assert "could see" not in text


def test_only_words_with_rows_count_as_added_and_a_word_list_is_no_source(studied, tmp_path):
    add_words(project=studied, words=parse_words("yak\nelk"), by=None, provenance=Provenance.of("nouns.txt", b""))
    release = released(studied, "1")
    assert "We added 1 new word. Another 2 had been entered" in release.summary["methods"]
    assert "nouns.txt" not in release.summary["methods"]
    sources = json.loads(unpacked(release, tmp_path)["datapackage.json"])["sources"]
    assert [source["title"] for source in sources] == ["norms.csv"]


def test_merges_are_listed_and_rulings_marked(studied, cast, tmp_path):
    rule_on(proposal=studied.proposals.get(feature__label="is_red"), verdict=True, note="", by=cast.admin)
    duplicate, kept = studied.features.filter(label__in=["floats", "is_wild"]).order_by("label")
    merge_features(duplicate=duplicate, kept=kept, by=None)
    release = released(studied, "1")
    files = unpacked(release, tmp_path)
    assert frictionless.validate(tmp_path / "datapackage.json").valid
    assert [(row["feature"], row["kept_feature"]) for row in rows_of(files["merges.csv"])] == [("floats", "is_wild")]
    assert [pair for pair, row in by_pair(files["norms.csv"]).items() if row["ruling"]] == [("wolf", "is_red")]
    assert by_pair(exported(imported(files["norms.csv"]))).keys() == by_pair(files["norms.csv"]).keys()
    for sentence in (
        "Of 6 decided pairs on 2 concepts, the verdict was true for 5",
        "5 were decided by a strict majority of 3 raters and 1 was decided by a researcher’s ruling",
        "We merged 1 feature into another",
        "leave out 1 verdict",
    ):
        assert sentence in release.summary["methods"]


def test_a_withdrawn_word_leaves_the_votes_and_the_methods_say_so(studied):
    set_withdrawn(concept=studied.concepts.get(label="wolf"), withdrawn=True, by=None)
    assert {row["concept"] for row in rows_of(exported(studied, "votes"))} == {"dog"}
    text = methods(studied)
    assert "3 raters gave 9 answers" in text
    assert "Over the 3 pairs" in text and "We dropped 1 word (wolf) after collection, with 12 votes" in text


def test_the_references_have_the_method_the_vectors_the_encoder_and_the_sources(studied):
    studied.sources.update(citation=mcrae.CITATION, terms=mcrae.TERMS)
    studied.proposals.update(round=trained(studied))
    Run.objects.update(model="ensemble", settings={"text_encoder": "sentence-transformers/all-mpnet-base-v2"})
    summary = released(studied, "1").summary
    references = "\n".join(summary["references"])
    for doi in ("18653/v1/D19-1595", "3115/v1/D14-1162", "18653/v1/D19-1410", "3758/BF03192726"):
        assert references.count(f"https://doi.org/10.{doi}") == 1
    assert f"from {mcrae.URL}" in references
    assert "norms.csv (McRae et al., 2005)" in summary["methods"]
    assert "The number of proposals judged was 3 to 4 (median 3.5) for each of 2 words." in summary["methods"]


@pytest.mark.parametrize(
    ("typed", "in_text"),
    [
        ("Gwet, K. L. (2008). A title.", "Gwet, 2008"),
        ("De Deyne, S., & Storms, G. (2008a). A title.", "De Deyne & Storms, 2008a"),
        ("Our lab’s norms, unpublished.", "Our lab’s norms, unpublished"),
    ],
)
def test_only_a_citation_in_apa_style_is_shortened(typed, in_text):
    assert typed_reference(typed) == (in_text, typed)


def test_the_methods_say_what_was_dropped_what_came_to_nothing_and_who_was_flagged(studied, cast):
    same = ["swims", "has fur", "is wet", "dives"]
    coded(studied, {"otter": [same, same], "gnu": [["grazes"], ["runs", "is big"]], "elk": [["bugles"], ["bugles"]]})
    publish(studied)
    give_verdict(make_concept(studied, "yeti", added=True), studied.features.get(label="floats"), False)
    for label in ("wolf", "elk"):
        set_withdrawn(concept=studied.concepts.get(label=label), withdrawn=True, by=None)
    text = methods(studied)
    for sentence in (
        "We dropped 2 words (elk, wolf) after collection, with 2 lists and 12 votes",
        "No listed feature reached the threshold for 1 word (gnu).",
        "No feature was judged true of 1 word (yeti).",
        "We kept 2 participants whom a check flagged (repeated lists).",
        "A list held 2.8 answers on average.",
    ):
        assert sentence in text


def test_the_methods_say_which_sources_a_model_wrote(lab, cast, cli, tmp_path):
    (lists := tmp_path / "lists.csv").write_text("concept,participant,answer\nwolf,1,howls\nwolf,2,howls\n")
    (phrases := tmp_path / "phrases.csv").write_text("concept,feature\nwolf,has fangs\n")
    for command in (["import-answers", lists], ["import-suggestions", phrases, "--ask-all"]):
        cli(*command, "--project", lab.name, "--model-written")
    rule_on(proposal=lab.proposals.get(), verdict=True, note="", by=cast.admin)
    code_by_text(lab.concepts.get(label="wolf"))
    publish(lab)
    describe_source(source=lab.sources.get(name="norms.csv"), shareable=None, model_written=True, by=None)
    text = methods(lab)
    assert "a language model gave 2 answers" in text and "participants gave" not in text
    assert "A language model wrote norms.csv." in text and "A language model wrote “phrases.csv”." in text


def test_the_upgrade_takes_away_only_an_inherited_citation(project):
    project.sources.update(citation="Them (2005)", terms="Ask.")
    project.citation, project.terms = "Them (2005)", "CC BY"
    project.save()
    import_module("norms.migrations.0002_own_citation").forget_inherited(apps, None)
    project.refresh_from_db()
    assert (project.citation, project.terms, project.sources.get().citation) == ("", "CC BY", "Them (2005)")


def test_a_release_of_the_first_version_opens_and_compares(project, cast, client_of):
    with zipfile.ZipFile(HERE / "0.1.0" / "home.zip") as home:
        data = home.read(next(name for name in home.namelist() if name.endswith(".zip")))
    old, new = released(project, "old"), released(project, "new")
    old.file.save("old.zip", io.BytesIO(data), save=False)
    old.summary = {key: value for key, value in old.summary.items() if key not in ("references", "notices")}
    old.save()
    assert client_of(cast.admin).get(old.get_absolute_url()).status_code == 200
    assert {(change.concept, change.change) for change in differences(old, new) if change.concept == "canoe"} == set()
    assert "removed" in {change.change for change in differences(old, new)}
