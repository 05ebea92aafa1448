import hashlib
from urllib.parse import urlencode

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from playwright.sync_api import expect

from annotation.tasks.verifying.verdicts import rule_on
from norms.errors import UserError
from norms.jobs import perform_now
from norms.projects.actions import create_project
from publishing.exports import FORMATS
from publishing.exports.formats import Purpose
from publishing.models import PredictionFile
from tests.api.conftest import ApiClient
from tests.blocks.asking import started
from tests.browser import PHONE, assert_accessible, sign_in
from tests.exports.exported import by_pair, exported, imported, released, trained


@pytest.fixture
def get(cast, client_of, project):
    client = client_of(cast.admin)
    return lambda name, *args, **query: client.get(reverse(name, args=[project.slug, *args]), query)


def test_a_download_is_the_export_with_the_options_of_its_address(studied, get):
    response = get("download", "matrix", include_false="on", additions_only="on")
    assert response["Content-Disposition"] == 'attachment; filename="lab-norms-matrix-collected.csv"'
    assert response.getvalue() == exported(studied, "matrix", include_false=True, collected_only=True)
    assert [get("download", name).status_code for name in ("pdf", "predictions", "vectors")] == [404, 404, 400]


def test_a_download_refuses_an_unknown_option_and_takes_every_spelling_of_a_known_one(studied, get):
    refusal = get("download", "long", **{"additions-only": "true"})
    assert (refusal.status_code, "write additions_only" in refusal.text) == (400, True)
    for value, is_on in [("on", True), ("1", True), ("True", True), ("x", True), ("false", False), ("", False)]:
        assert get("download", "long", additions_only=value).getvalue() == exported(studied, collected_only=is_on)


def test_a_prepared_file_of_predictions_says_when_it_is_out_of_date(studied, cast, get):
    trained(studied)
    perform_now(PredictionFile.objects.create(project=studied, top=2))
    released(studied, "1")
    assert "out of date" not in get("export").text
    rule_on(proposal=studied.proposals.get(feature__label="is_red"), verdict=True, note="", by=cast.admin)
    assert "out of date" in get("export").text


def test_an_empty_project_exports_headers_and_its_page_says_what_to_do(cast, client_of):
    empty = create_project(name="Empty", by=cast.admin)
    assert b"Collect lists" in client_of(cast.admin).get(reverse("export", args=[empty.slug])).content
    for format in FORMATS.keys() - {"xlsx", "predictions", "vectors", "matched", "matched-means"}:
        if FORMATS[format].needs_block:
            with pytest.raises(UserError, match="no block yet"):
                exported(empty, format)
        else:
            assert len(exported(empty, format).splitlines()) == 1


def test_another_projects_release_is_not_found(project, get):
    other = released(imported(b"concept,feature\ndog,barks\n"), "1")
    own = [released(project, name).pk for name in "12"]
    assert get("compare-releases", old=own[0], new=own[1]).status_code == 200
    assert get("compare-releases", old=other.pk, new=own[1]).status_code == 404
    assert get("download-release", other.pk).status_code == get("release", other.pk).status_code == 404


def test_the_measures_on_a_page_follow_the_verdicts(studied, cast, get):
    floats = studied.features.get(label="floats")
    assert get("feature-measures", floats.pk).context["rows"][0] == ("Concepts that have it", "2", "2")
    rule_on(proposal=studied.proposals.get(feature=floats), verdict=True, note="", by=cast.admin)
    assert get("feature-measures", floats.pk).context["rows"][0] == ("Concepts that have it", "2", "3")
    wolf = get("concept-measures", studied.concepts.get(label="wolf").pk)
    assert wolf.context["rows"][0] == ("Features", "–", "3")
    assert b"more features" not in wolf.content


def test_query_counts_do_not_grow_with_the_norms_or_the_releases(studied, get):
    def counts(run):
        release, dog = released(studied, run), studied.concepts.get(label="dog")
        pages = [["export"], ["releases"], ["release", release.pk], ["compare-releases"], ["concept-measures", dog.pk]]
        for page in pages + [["download", format] for format in ("long", "matrix", "votes", "mcrae", "concepts")]:
            with CaptureQueriesContext(connection) as queries:
                assert get(*page).getvalue()
            yield len(queries)

    released(studied, "0")
    few = list(counts("1"))
    imported(
        b"concept,feature,pf\n" + b"".join(b"dog,f%d,2\nc%d,has_fur,3\n" % (n, n) for n in range(20)), studied.name
    )
    assert list(counts("2")) == few


def test_a_researcher_downloads_releases_and_compares_in_a_browser(site, studied, cast, page):
    def download(name, role="link"):
        with page.expect_download() as started:
            page.get_by_role(role, name=name).click()
        return started.value.path().read_bytes()

    trained(studied)
    released(studied, "1.0")
    imported(b"concept,feature,pf\nyak,has_fur,9\n", studied.name)
    sign_in(page, site, cast.researcher)
    page.set_viewport_size(PHONE)
    page.goto(site + reverse("export", args=[studied.slug]) + "#predictions")  # as Overview links to it
    page.get_by_role("button", name="Prepare").click()
    assert {row["origin"] for row in by_pair(download("Download Predictions")).values()} == {"predicted"}
    assert_accessible(page)
    form = page.get_by_role("form", name="Long table")
    expect(form.get_by_role("cell", name="apple").first).to_be_visible()
    form.get_by_label("Only what was collected here").check()
    expect(form.get_by_role("cell", name="wolf").first).to_be_visible()
    assert download("Download Long table", "button") == exported(studied, collected_only=True)

    page.get_by_role("button", name="Menu").click()
    page.get_by_role("link", name="Releases", exact=True).click()
    assert_accessible(page)
    page.get_by_label("Name").fill("2.0")
    page.get_by_role("button", name="Make the release").click()
    expect(page.get_by_text(hashlib.sha256(download("Download the zip")).hexdigest())).to_be_visible()
    assert_accessible(page)
    page.get_by_role("link", name="Compare with 1.0").click()
    expect(page.get_by_role("row", name="yak")).to_contain_text("listed (frequency 9)")
    assert_accessible(page)

    page.goto(site + studied.concepts.get(label="dog").get_absolute_url())
    page.get_by_text("Measures of each listed feature").click()
    assert_accessible(page)


@pytest.mark.parametrize(
    ("format", "options", "cause"),
    [
        ("votes", {}, "Nobody has voted"),
        ("answers", {}, "Nobody has listed"),
        ("participants", {}, "Nobody has taken part"),
        ("calibration", {}, "No imported concept"),
        ("pairs", {"min_cosine": 1}, "No two concepts"),
        ("long", {"collected_only": True}, "come from imported files"),
    ],
)
def test_no_download_is_empty_in_silence(project, cast, get, cli, format, options, cause):
    page = get("download", format, **options)
    assert (page.status_code, cause in page.text) == (400, True)
    preview = ApiClient(cast.admin, project).json("GET", f"exports/{format}/preview?{urlencode(options)}")
    assert cause in preview["notes"][0]
    flags = [f"--{name.replace('_', '-')}" + "=1" * (value is not True) for name, value in options.items()]
    assert cause in cli("export", "--project", project.name, "--format", format, "--output", "-", *flags).stderr


def test_each_file_is_offered_once_with_its_own_options_and_previews_its_first_rows(studied, get):
    trained(studied)
    started(studied, ["dog", "wolf", "pear"])
    offered = [(name, form) for purpose in Purpose for name, _, form in get(purpose).context["files"]]
    assert sorted(name for name, _ in offered) == sorted(FORMATS.keys() - {"matched-means"})
    for name, form in offered:
        assert form.fields.keys() <= {*FORMATS[name].options, "raw"}
    rows = [line.split(",") for line in exported(studied, "measures", raw=True).decode().splitlines()[1:6]]
    assert [list(row[:2]) for row in get("export-preview", "measures").context["rows"]] == [row[:2] for row in rows]
    assert "Download" not in get("export-preview", "answers").text
