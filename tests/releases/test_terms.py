"""A release passes on only what it may."""

import frictionless
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotation.tasks.verifying.suggested.questions import ask_all
from modelling.suggestions.importing import copy_from_project
from norms import mcrae
from norms.errors import UserError
from norms.models import Role, Source
from tests.api.conftest import ApiClient
from tests.cast import make_project
from tests.exports.exported import by_pair, exported, imported, released, rows_of
from tests.listers import code_by_text
from tests.rating import rater_in, set_design
from tests.reference import MCRAE, REFERENCE
from tests.releases.test_releases import unpacked
from tests.samples.published import coded, publish
from workflows.sets import describe_source

PAIRS = b"concept,feature,pf\nyak,has_fur,9\n"
JUDGEMENTS = b"concept,feature,origin,verdict\nyak,has_fur,verified,true\nyak,floats,verified,false\n"


def restrict(source):
    describe_source(source=source, shareable=False, by=None)


def test_a_release_leaves_a_restricted_set_out_and_keeps_the_new_words_measures_and_cosines(studied, tmp_path):
    coded(studied, {"otter": [["has fur", "swims"], ["swims", "has fur"]]})
    publish(studied)
    imported(PAIRS, studied.name)
    restrict(studied.sources.get(name="norms.csv"))
    release = released(studied, "1")
    files = unpacked(release, tmp_path)
    assert frictionless.validate(tmp_path / "datapackage.json").valid
    assert {concept for concept, _ in by_pair(files["norms.csv"])} == {"dog", "otter", "wolf", "yak"}
    assert by_pair(files["measures.csv"]).keys() == by_pair(files["norms.csv"]).keys()
    assert not any(row in data for data in files.values() for row in (b"a_pet", b"paddles", b"dog,has_fur"))
    whole = {row["concept"]: row for row in rows_of(exported(studied, "concepts"))}
    assert rows_of(files["concepts.csv"]) == [whole[word] for word in ("otter", "wolf", "yak")]
    for name, square, word in [("listed_word", "cosines", "otter"), ("new_word_binary", "binary-cosines", "wolf")]:
        cosines = {tuple(row.values())[:2]: tuple(row.values())[2] for row in rows_of(files[f"{name}_cosines.csv"])}
        assert (
            cosines[word, "fox"]
            == next(row for row in rows_of(exported(studied, square)) if row["concept"] == word)["fox"]
        )
    assert "The release leaves out the rows of norms.csv, which we may not pass on." in release.summary["methods"]
    assert "### norms.csv" in files["README.md"].decode()


@pytest.mark.parametrize(
    ("options", "is_shareable"),
    [
        ([], True),
        (["--not-shareable"], False),
        (["--terms", "Ask first."], False),
        (["--terms", "CC BY", "--shareable"], True),
        (["--citation", mcrae.CITATION], False),
    ],
)
def test_a_file_with_terms_is_not_passed_on_until_someone_says_so(project, cli, tmp_path, options, is_shareable):
    (tmp_path / "theirs.csv").write_bytes(PAIRS)
    said = cli("import", tmp_path / "theirs.csv", "--project", project.name, *options).stdout
    assert ("Releases will hold its rows" in said) == is_shareable
    assert (released(project, "1").summary["listed"] == 54) == is_shareable


@pytest.mark.reference
@pytest.mark.parametrize("file", [MCRAE, REFERENCE / "as-saved/mcrae_filtered.xlsx"], ids=["whole", "saved again"])
def test_mcrae_s_rows_are_known_not_to_be_passed_on(cli, file):
    cli("import", file, "--project", "McRae")
    assert "may not be passed on" in cli("release", "1", "--project", "McRae", status=1).stderr


@pytest.mark.parametrize(("name", "is_shareable"), [("ours.csv", True), (mcrae.FILE_NAME, False), ("norms.dat", False)])
def test_an_export_of_restricted_norms_is_restricted_in_the_next_project(cli, tmp_path, name, is_shareable):
    (tmp_path / name).write_bytes(PAIRS)
    cli("import", tmp_path / name, "--project", "First")
    cli("export", "--project", "First", "--output", tmp_path / "moved.csv")
    cli("import", tmp_path / "moved.csv", "--project", "Second")
    assert Source.objects.get(name="moved.csv").shareable == is_shareable


def test_the_page_asks_and_an_admin_can_change_the_answer_there_or_by_the_api(project, cast, client_of):
    client = client_of(cast.admin)
    page = client.post(
        reverse("import", args=[project.slug]), {"file": SimpleUploadedFile("yak.csv", PAIRS)}, follow=True
    )
    assert "May you pass this file’s rows on" in page.text
    client.post(reverse("confirm-upload", args=[project.slug, project.uploads.get().pk]), {"shareable": "false"})
    source = Source.objects.get(name="yak.csv", shareable=False)
    assert "the rows of yak.csv" in client.get(reverse("releases", args=[project.slug])).text
    address = reverse("describe-source", args=[project.slug, source.pk])
    assert address in client.get(reverse("norm-sets", args=[project.slug])).text
    for _ in range(2):
        client.post(address, {"shareable": "on"})
    assert project.events.filter(text__contains="may be passed on").count() == 1
    assert (
        ApiClient(cast.admin, project).json("PATCH", f"sources/{source.pk}", {"shareable": False})["shareable"] is False
    )


def test_restricted_answers_and_word_variables_stay_out_and_what_was_counted_from_them_stays_in(project, cli, tmp_path):
    (tmp_path / "lists.csv").write_text("concept,participant,answer\notter,1,Swims\notter,2,Swims\n")
    (tmp_path / "aoa.csv").write_text("word,AoA\notter,5.4321\n")
    for command, name in [("import-answers", "lists.csv"), ("import-variables", "aoa.csv")]:
        cli(command, tmp_path / name, "--project", project.name, "--not-shareable")
    code_by_text(project.concepts.get(label="otter"))
    publish(project)
    (folder := tmp_path / "release").mkdir()
    files = unpacked(released(project, "1"), folder)
    assert "answers.csv" not in files and b"5.4321" not in files["concepts.csv"]
    assert [row["production_frequency"] for row in rows_of(files["norms.csv"]) if row["concept"] == "otter"] == ["2"]


@pytest.mark.parametrize("collected_only", [False, True])
def test_pairs_that_only_a_restricted_source_raised_stay_out_and_its_credit_stays_in(
    lab, cast, tmp_path, collected_only
):
    other = make_project("Other lab", {"wolf": "has_fangs is_grey"})
    other.sources.update(terms="Do not redistribute.", shareable=False)
    other.memberships.create(user=cast.admin, role=Role.ADMIN)
    copy_from_project(project=lab, other=other, by=cast.admin)
    source = lab.suggestion_sources.get()
    set_design(lab, answers_needed=1, answers_at_most=1, check_every=0)
    ask_all(source=source, by=None)
    lab.proposals.filter(feature__label="is_grey").update(reason="likely")
    rater_in(lab, "simulated-rater").answer_all("yes")
    release = released(lab, "1", collected_only=collected_only)
    files = unpacked(release, tmp_path)
    assert not any(b"fangs" in data for data in files.values())
    assert [(row["feature"], row["suggested_by"]) for row in rows_of(files["votes.csv"])] == [("is_grey", "")]
    assert "1 judged pair that only Other lab suggested" in release.summary["methods"]
    assert "- Terms: Do not redistribute." in files["README.md"].decode()
    describe_source(source=source, shareable=True, by=None)
    assert released(lab, "2", collected_only=collected_only).summary["verified"] == 2


def test_additions_only_is_another_name_for_what_was_collected_here(studied, cast, cli):
    imported(JUDGEMENTS, studied.name)
    own = exported(studied, collected_only=True)
    assert b"yak" not in own and len(by_pair(own)) == 3
    assert cli("export", "--project", studied.name, "--additions-only", "--output", "-").stdout_bytes == own
    api = ApiClient(cast.researcher, studied)
    assert api.send("GET", "exports/long?additions_only=true").getvalue() == own
    made = api.json("POST", "releases", {"name": "1", "additions_only": True}, 202)
    assert made["additions_only"] is made["collected_only"] is True


def test_a_project_with_nothing_of_its_own_is_told_why_there_is_no_release(project, cast):
    restrict(project.sources.get())
    with pytest.raises(UserError, match="without the rows of norms\\.csv, which may not be passed on"):
        released(project, "1")
