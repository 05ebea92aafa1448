import errno
import hashlib
import json
import zipfile
from unittest import mock

import frictionless
import pytest
from click.testing import CliRunner
from django.core.files.storage import FileSystemStorage
from django.urls import reverse

from annotation.tasks.verifying.verdicts import recount, rule_on
from norms.errors import UserError
from norms.formats.reading import parse_norms
from norms_site.backups.files import stored_files
from norms_site.commands import exporting
from publishing.releases.actions import start_release
from publishing.releases.differences import differences
from tests.cast import make_user
from tests.exports.exported import by_pair, exported, imported, released, trained


def bytes_of(release):
    with release.open() as file:
        return file.read()


def unpacked(release, folder):
    with release.open() as file, zipfile.ZipFile(file) as archive:
        archive.extractall(folder)
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_release_is_a_valid_data_package_that_credits_its_sources(studied, tmp_path):
    imported(
        'concept,feature,pf\n=é,"a ""b"", c",2\n'.encode(),
        studied.name,
        citation="Them & Co (2020)",
        terms="Ask.",
        shareable=True,
    )
    studied.proposals.update(round=trained(studied))
    release = released(studied, "1.0 (final)")
    files = unpacked(release, tmp_path)
    report = frictionless.validate(tmp_path / "datapackage.json")
    assert report.valid, report.flatten(["message"]) or report.errors
    assert len(report.tasks) == 8
    sums = {name: digest for digest, name in map(str.split, files.pop("SHA256SUMS").decode().splitlines())}
    assert sums == {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    assert files["norms.csv"] == exported(studied)
    assert by_pair(files["rejected.csv"]).keys() == {("wolf", "floats"), ("dog", "a_pet")}
    assert all(text in files["README.md"].decode() for text in ("Them & Co (2020)", "Ask.", "0" * 64))
    assert "`production_frequency` | number" in files["codebook.md"].decode()
    (run,) = json.loads(files["runs.json"])
    assert (run["model"], run["settings"], run["rounds"][0]["round"]) == ("frequency", studied.runs.get().settings, 1)
    assert "proposed by a baseline that offers the commonest features" in files["methods.md"].decode()
    assert not any(secret in data for data in files.values() for secret in (b"PROLIFIC", b"named-member"))
    assert len(parse_norms(bytes_of(release)).pairs) == len(by_pair(files["norms.csv"]))


def test_the_methods_paragraph_has_the_projects_own_figures(studied):
    methods = released(studied, "1").summary["methods"]
    for figure in (
        "We added 1 new word.",
        "3 raters gave 21 answers",
        "No rater was excluded.",
        "a strict majority of 3 raters",
        "Of 6 decided pairs on 2 concepts, the verdict was true for 4 (66.7%) and false for 2.",
        "Another 1 pair was answered but left undecided.",
        "raw agreement was 66.7%",  # (4 x 1 + 2 x 1/3 + 0) / 7
        "too few for a statistic that allows for chance",
        "53 listed pairs and 3 verified pairs over 13 concepts and 24 features",
    ):
        assert figure in methods
    with mock.patch("publishing.releases.methods.verdicts.FEWEST_WORDS", 7):
        assert "Krippendorff’s alpha was .31" in released(studied, "1b").summary["methods"]  # 1 - 18 x 6 / (2 x 13 x 6)
    studied.raters.filter(study=None).update(excluded=True, exclusion_reason="Answered too fast")
    studied.proposals.update(answers_needed=2, answers_at_most=2)
    recount(studied.proposals.all())
    methods = released(studied, "2").summary["methods"]
    assert "2 raters gave 14 answers" in methods
    assert "1 rater was excluded, and their answers not counted (Answered too fast: 1)" in methods


def test_a_release_keeps_its_bytes_and_its_name_and_the_next_shows_what_differs(studied):
    first, judge = released(studied, "One"), make_user("judge")
    for feature, verdict in {"floats": True, "is_red": False, "a_pet": True}.items():
        rule_on(proposal=studied.proposals.get(feature__label=feature), verdict=verdict, note="", by=judge)
    imported(b"concept,feature,pf\n=yak,has_fur,9\n", studied.name)
    studied.features.filter(label="is_long").update(type="visual")
    second = released(studied, "Two")
    assert hashlib.sha256(bytes_of(first)).hexdigest() == first.sha256 != second.sha256
    assert list(differences(first, second)) == [
        ("=yak", "has_fur", "added", "", "listed (frequency 9)"),
        ("bat_(baseball)", "is_long", "details changed", "feature_type: other", "feature_type: visual"),
        (
            *("dog", "a_pet", "verdict changed"),
            *("listed, but judged false (frequency 16, 1 yes, 2 no)", "listed (frequency 16, 1 yes, 2 no)"),
        ),
        ("wolf", "floats", "verdict changed", "rejected (2 no, 1 unsure)", "verified (2 no, 1 unsure)"),
        ("wolf", "is_red", "newly rejected", "", "rejected (1 yes, 1 no, 1 unsure)"),
    ]
    assert next(differences(second, first)).change == "removed"
    assert not list(differences(first, first))
    with pytest.raises(UserError, match="already a release called"):
        released(studied, " one ")


def test_the_differences_download_as_a_table_in_which_text_stays_text(studied, cast, client_of):
    released(studied, "One")
    imported(b"concept,feature,pf\n=yak,has_fur,9\n", studied.name)
    released(studied, "Two")
    response = client_of(cast.admin).get(reverse("download-differences", args=[studied.slug]))
    _, *rows = b"".join(response.streaming_content).decode("utf-8-sig").splitlines()
    assert rows == ["'=yak,has_fur,added,,listed (frequency 9)"]


def test_a_release_is_offered_only_once_it_is_whole(project, cast, client_of):
    release = start_release(project=project, name="1.0", by=cast.admin, queue=False)
    client = client_of(cast.researcher)
    assert client.get(f"{release.get_absolute_url()}download/").status_code == 404
    assert b"/download/" not in client.get(release.get_absolute_url()).content


def test_a_full_disk_leaves_no_half_release_and_frees_the_name(project, monkeypatch):
    save, before = FileSystemStorage._save, list(stored_files())

    def fill_up(*arguments):
        save(*arguments)
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patched, pytest.raises(UserError, match="disk is full"):
        patched.setattr(FileSystemStorage, "_save", fill_up)
        released(project, "1.0")
    assert list(stored_files()) == before
    assert released(project, "1.0").file


def test_the_command_makes_a_release_and_fetches_the_same_bytes_later(project, tmp_path):
    arguments = ["1.0", "--project", project.name, "--output"]
    assert CliRunner().invoke(exporting.release, [*arguments, str(tmp_path / "one.zip")]).exit_code == 0
    imported(b"concept,feature,pf\nyak,has_fur,9\n", project.name)
    again = CliRunner().invoke(exporting.release, [*arguments, "-", "--existing"])
    assert again.stdout_bytes == (tmp_path / "one.zip").read_bytes() == bytes_of(project.releases.get())
