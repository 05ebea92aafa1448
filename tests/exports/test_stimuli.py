"""Word pairs and the numeric matrix, by every way out."""

import io
from contextlib import nullcontext
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from django.urls import reverse
from playwright.sync_api import expect

import normsmith
from norms.errors import UserError
from norms.formats import parse_words
from norms.formats.word_pairs import parse_word_pairs
from norms.models import Project, SetConcept
from norms.stimuli.concept_pairs import CosineRange
from publishing.exports import ExportOptions
from publishing.exports.stimuli import concept_pairs
from tests.browser import PHONE, assert_accessible, sign_in
from tests.exports.exported import exported, rows_of

PRIMES = b"prime,target,cosine\nCat,dog,a\nbat,canoe,b\ndog,apple,c\nwolf,yeti,d\nCat,dog,e\n"


def frame(project, format, **options):
    return pd.read_csv(io.BytesIO(exported(project, format, **options)), keep_default_na=False, na_values=[""])


def matrix(project, **options):
    return frame(project, "numeric-matrix", **options).set_index("concept")


@pytest.mark.parametrize(("values", "square"), [("frequency", "cosines"), ("binary", "binary-cosines")])
def test_pairs_are_the_cells_of_the_cosine_matrix_within_the_range(studied, values, square, monkeypatch):
    monkeypatch.setattr("norms.stimuli.concept_pairs._CELLS_AT_ONCE", 60)
    cosines = frame(studied, square).set_index("concept")
    every = [(one, other, cosines.loc[one, other]) for one, other in combinations(cosines.index, 2)]
    edge = cosines.loc["cat", "fox"]
    for least, most, is_wanted in [
        (None, None, lambda cosine: cosine > 0),
        (0.2, edge, lambda cosine: 0.2 <= cosine <= edge),
        (None, 0, lambda cosine: cosine == 0),
    ]:
        wanted = [pair for pair in every if is_wanted(pair[2])]
        found = frame(studied, "pairs", values=values, min_cosine=least, max_cosine=most)
        assert [tuple(row[:3]) for row in found.to_numpy()] == wanted != []
        total, closest = concept_pairs(studied, ExportOptions(values=values)).closest(CosineRange(least, most), 4)
        assert (total, [pair[:3] for pair in closest]) == (len(wanted), sorted(wanted, key=lambda pair: -pair[2])[:4])


def test_a_given_list_keeps_its_order_repeats_and_columns_and_says_why_a_cosine_is_missing(studied):
    rows = rows_of(exported(studied, "pairs", pairs=parse_word_pairs(PRIMES)))
    assert [row["imported_cosine"] for row in rows] == list("abcde")
    assert [row["concept_1"] for row in rows] == ["cat", "bat_(baseball)", "dog", "wolf", "cat"]
    assert (rows[0]["shared_count"], rows[0]["shared_features"]) == ("4", "an_animal; has_fur; has_a_tail; a_pet")
    assert float(rows[0]["cosine"]) == frame(studied, "cosines").set_index("concept").loc["cat", "dog"]
    assert [row["cosine"] for row in rows[2:4]] == ["0", ""]
    assert rows[3]["note"].startswith("'wolf' has no production frequencies")
    assert rows[3]["note"].endswith("'yeti' is no concept")
    studied.concepts.filter(label="wolf").update(withdrawn=True)
    assert "can be restored" in rows_of(exported(studied, "pairs", pairs=parse_word_pairs(PRIMES)))[3]["note"]


def test_the_numeric_matrix_holds_only_numbers_and_no_vote_becomes_a_frequency(studied):
    frequencies, binary = matrix(studied), matrix(studied, values="binary")
    assert all(map(pd.api.types.is_numeric_dtype, [*frequencies.dtypes, *binary.dtypes]))
    assert frequencies.loc["dog", ["has_fur", "has_whiskers", "floats"]].tolist() == [19, 0, 0]
    assert frequencies.loc["wolf"].isna().all()
    assert binary.loc["wolf", ["has_fur", "floats", "a_bird"]].tolist() == [1, 0, 0]
    asked = matrix(studied, values="binary", include_false=True)
    assert asked.loc["wolf", ["has_fur", "floats", "a_bird"]].fillna(9).tolist() == [1, 0, 9]
    assert asked.loc["dog", "a_pet"] == 1
    assert matrix(studied, values="share", listers=40).loc["dog", "has_fur"] == 19 / 40
    SetConcept.objects.update(listers=20)
    SetConcept.objects.filter(concept__label="cat").update(listers=38)
    assert matrix(studied, values="share").loc[["dog", "cat"], "has_fur"].tolist() == [0.95, 0.5]


@pytest.mark.parametrize(
    ("format", "query", "cause"),
    [
        ("numeric-matrix", {"values": "share"}, "how many people listed"),
        ("numeric-matrix", {"values": "share", "listers": 5}, "cannot be 5 listers"),
        ("numeric-matrix", {"values": "counts"}, "choose one of"),
        ("numeric-matrix", {"include_false": "on"}, "ask for binary"),
        ("pairs", {"min_cosine": 0.6, "max_cosine": 0.5}, "swap them"),
        ("pairs", {"min_cosine": "high"}, "Enter a number"),
        ("pairs", {"values": "share"}, "frequency or binary"),
        ("long", {"max_cosine": 0}, "no max-cosine option"),
    ],
)
def test_options_that_make_no_sense_are_refused_before_the_download_begins(
    project, cast, client_of, format, query, cause
):
    response = client_of(cast.admin).get(reverse("download", args=[project.slug, format]), query)
    assert (response.status_code, cause in response.text) == (400, True)


def test_the_command_and_the_notebook_give_what_the_site_gives(studied, cli, tmp_path):
    norms, primes = tmp_path / "norms.csv", tmp_path / "primes.csv"
    norms.write_bytes(exported(studied, include_false=True)), primes.write_bytes(PRIMES)
    export = ["export", "--project", studied.name, "--output", "-", "--format"]
    done = cli(*export, "pairs", "--pairs", primes, "--values", "binary")
    assert done.stdout_bytes == exported(studied, "pairs", pairs=parse_word_pairs(PRIMES), values="binary")
    assert "'yeti' is no concept" in done.stderr
    assert "Empty rows" in cli(*export, "numeric-matrix").stderr
    with pytest.warns(normsmith.NormsWarning, match="'wolf'"):
        assert normsmith.pairs(norms).to_numpy().tolist() == frame(studied, "pairs").to_numpy().tolist()
    assert normsmith.pairs(norms, [("wolf", "fox")], values="binary").shared_features[0] == "has_fur; is_wild"
    for options in [
        {"values": "binary"},
        {"values": "binary", "include_false": True},
        {"values": "share", "listers": 30},
    ]:
        with pytest.warns(normsmith.NormsWarning) if "listers" in options else nullcontext():
            found = normsmith.numeric_matrix(norms, **options)
        pd.testing.assert_frame_equal(found, matrix(studied, **options).astype(float), check_names=False)
    with pytest.warns(normsmith.NormsWarning, match="table lacks"):
        concepts = normsmith.concepts(norms, pd.DataFrame({"word": ["dog"], "AoA": [2.8]}))
    on_site = frame(studied, "concepts").select_dtypes("number").drop(columns="sense", errors="ignore")
    np.testing.assert_allclose(concepts[on_site.columns], on_site)
    assert concepts.set_index("concept").AoA.dropna().to_dict() == {"dog": 2.8}
    with pytest.raises(UserError, match="not a pair"):
        normsmith.pairs(norms, ["dog", "cat"])


def test_a_researcher_downloads_a_matrix_matched_sets_an_rdm_and_pairs_in_a_browser(site, studied, cast, page):
    def download(name):
        with page.expect_download() as started:
            page.get_by_role("button", name=name).click()
        return started.value.path().read_bytes()

    sign_in(page, site, cast.researcher)
    page.set_viewport_size(PHONE)
    page.goto(site + reverse("export", args=[studied.slug]))
    page.get_by_text("Numeric matrix", exact=True).first.click()
    form = page.get_by_role("form", name="Numeric matrix")
    form.get_by_label("Values").select_option("share")
    expect(form.get_by_role("alert")).to_contain_text("how many people listed")
    form.get_by_label("Listers of each").fill("30")
    form.get_by_label("Raw text").check()
    expect(form.get_by_role("cell", name="0.666667").first).to_be_visible()
    assert download("Download Numeric matrix") == exported(
        studied, "numeric-matrix", values="share", listers=30, raw=True
    )

    page.get_by_role("link", name="Choosing stimuli").click()
    page.get_by_label("Words in each").fill("2")
    page.get_by_label("The sets differ on").select_option("Mean distinctiveness")
    expect(page.get_by_role("rowheader", name="Mean distinctiveness")).to_be_visible()
    assert_accessible(page)
    design = {"differ": "mean_distinctiveness", "match": ("feature_count", "length", "zipf"), "size": 2}
    assert download("Download the table of means") == exported(studied, "matched-means", **design)

    page.get_by_role("link", name="Similarity and RSA").click()
    page.get_by_label("Your words").fill("fox\nyeti\ndog")
    expect(page.get_by_text("'yeti' is no concept")).to_be_visible()
    assert_accessible(page)
    assert download("Download Dissimilarity") == exported(studied, "rdm", words=parse_words("fox, yeti, dog"))

    page.get_by_text("Word pairs", exact=True).first.click()
    page.get_by_role("link", name="your own primes").click()
    page.get_by_text("Only my own pairs").click()
    page.get_by_label("Or a file").set_input_files({"name": "primes.csv", "mimeType": "text/csv", "buffer": PRIMES})
    page.get_by_role("button", name="Show the pairs").click()
    expect(page.get_by_role("heading", name="5 pairs")).to_be_visible()
    assert_accessible(page)
    assert download("Download them all") == exported(studied, "pairs", pairs=parse_word_pairs(PRIMES))


def test_norms_without_frequencies_give_binary_values_and_say_so(cast, cli, client_of):
    cli("fetch", "sample")
    demo = Project.objects.get(is_demo=True)
    assert exported(demo, "pairs") == exported(demo, "pairs", values="binary")
    assert not frame(demo, "pairs").empty
    assert exported(demo, "cosines") == exported(demo, "binary-cosines")
    assert matrix(demo).notna().all(axis=None)
    for format in ("pairs", "cosines", "numeric-matrix"):
        assert "counts as 1" in cli("export", "--project", demo.name, "--format", format, "--output", "-").stderr
    with pytest.raises(UserError, match="no production frequencies: ask for binary"):
        exported(demo, "pairs", values="frequency")
    with pytest.warns(normsmith.NormsWarning, match="counts as 1"):
        assert len(normsmith.pairs(frame(demo, "long"))) == len(frame(demo, "pairs"))


def test_cosines_names_the_words_that_it_leaves_out(studied, cli):
    assert "'wolf'" in cli("export", "--project", studied.name, "--format", "cosines", "--output", "-").stderr
