"""What each release stored opens whole in this one."""

import csv
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from django.conf import settings
from django.db import connection

from annotation.models import Participation, Proposal, RawAnswer, Study
from annotation.studies.payment import owed_by
from annotation.tasks.verifying.verdicts import recount
from norms.version import VERSION
from norms_site.backups import restore_backup
from norms_site.preparing import needs_migrating, prepare_home
from tests.servers import home_environment, normsmith
from tests.stored.writing import EXPORTS, HERE, PROJECT, scores_of

RELEASES = sorted(path.parent for path in HERE.glob("*/backup.zip"))
DATABASE = "normsmith.sqlite3"
OWN_TABLES = ("norms_", "modelling_", "annotation_", "publishing_", "auth_user")
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def row_counts(database):
    with closing(sqlite3.connect(database)) as opened:
        tables = [name for (name,) in opened.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return count_rows(opened.cursor(), tables)


def count_rows(cursor, tables):
    counts = {}
    for name in filter(lambda name: name.startswith(OWN_TABLES), tables):
        cursor.execute(f"SELECT COUNT(*) FROM {name}")
        counts[name] = cursor.fetchone()[0]
    return counts


def assert_no_row_is_lost(then, now):
    """Tables that were reshaped since are compared by what they hold together."""
    reshaped = [
        (["norms_entry", "norms_setasideentry", "norms_calibrationentry"], ["norms_observation"]),
        (["annotation_lease", "annotation_featurelist"], ["annotation_assignment"]),
        (["annotation_secondcode"], ["annotation_auditedcode"]),
        (["norms_source"], ["norms_source"]),
    ]
    then = dict(then)
    for old, new in reshaped if "norms_observation" not in then else ():
        assert sum(now[name] for name in new) >= sum(then.pop(name, 0) for name in old)
    assert then.items() <= now.items()


def assert_same_exports(release, run, folder):
    for name, options in EXPORTS.items():
        run("export", "--project", PROJECT, "--output", folder / name, *options)
        then = rows_of(release / name)
        # Later releases may add columns.
        assert [{column: row[column] for column in then[0]} for row in rows_of(folder / name)] == then


def assert_same_files(original, now):
    files = [path for path in original.rglob("*") if path.is_file()]
    assert files
    assert all((now / file.relative_to(original)).read_bytes() == file.read_bytes() for file in files)


@pytest.fixture
def original(release, tmp_path):
    shutil.unpack_archive(release / "home.zip", tmp_path / "original")
    return tmp_path / "original"


def test_this_version_has_left_its_own_files():
    assert HERE / VERSION in RELEASES, "run python -m tests.stored.writing"


@each_release
def test_a_home_is_copied_before_an_upgrade_and_keeps_every_row_file_and_export(release, original, tmp_path):
    home, told = shutil.copytree(original, tmp_path / "home"), []

    def run(*arguments):
        result = normsmith(*arguments, env=home_environment(home))
        assert result.returncode == 0, result.stderr
        told.append(result.stderr)

    assert_same_exports(release, run, tmp_path)
    assert_no_row_is_lost(row_counts(original / DATABASE), row_counts(home / DATABASE))
    assert_same_files(original / "files", home / "files")
    copies = list(home.glob("backups/*"))
    assert copies or release != RELEASES[0]
    for copy in copies:
        assert str(copy) in told[0]
        assert row_counts(copy) == row_counts(original / DATABASE)


@pytest.fixture
def assert_is_whole(release, original, tmp_path, transactional_db, cli):
    """For the test's own database and files."""
    shutil.rmtree(settings.MEDIA_ROOT, ignore_errors=True)

    def check():
        assert_same_exports(release, cli, tmp_path)
        with connection.cursor() as cursor:
            now = count_rows(cursor, connection.introspection.table_names())
        assert_no_row_is_lost(row_counts(original / DATABASE), now)
        assert_same_files(original / "files", Path(settings.MEDIA_ROOT))

    return check


@each_release
def test_a_backup_keeps_every_row_file_and_export(release, assert_is_whole, cli):
    """On PostgreSQL, the next test restores and migrates the same backups."""
    cli("restore", release / "backup.zip")
    assert_is_whole()


@each_release
@pytest.mark.postgresql
@pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite's upgrade is tested on the stored homes")
def test_a_server_s_database_is_upgraded_with_every_row_and_export(release, assert_is_whole, monkeypatch):
    monkeypatch.setattr("norms_site.backups.schema.migrate_to_today", lambda: None)
    restore_backup(release / "backup.zip")
    assert needs_migrating() or release != RELEASES[0]
    prepare_home()
    assert_is_whole()


@pytest.mark.postgresql
def test_a_study_that_0_2_0_exported_is_still_read_and_its_verdicts_stand(transactional_db, cli):
    """The participants are simulated: in that release's own experiment, and in the layout of Qualtrics's exports."""
    folder = HERE / "0.2.0" / "exported-study"
    cli("restore", folder / "backup.zip")
    report = json.loads(cli("import-results", folder / "results", "--project", PROJECT, "--json").stdout)
    names = ("participants", "already_read", "screened_out", "decided", "warnings")
    assert [report[name] for name in names] == [3, 1, 1, 8, []]
    owed = owed_by(Study.objects.get(name="Pool"))
    assert (sorted(owed.finished), owed.stopped) == (["ID0", "simulated-0", "simulated-1"], ["simulated-stopped"])
    assert Participation.objects.get(recruiter="mturk").participant_id == "A1SIMULATED"
    assert set(RawAnswer.objects.values_list("text", flat=True)) == {"is a flower", "has a bulb"}
    recount(Proposal.objects.all())
    accepted = Proposal.objects.filter(state="accepted").values_list("concept__label", "yes", "unsure")
    assert set(accepted) == {("wolf", 3, 0), ("mango", 3, 0), ("kayak", 1, 2)}


@each_release
@pytest.mark.parametrize("model", ["frequency", "feature2vec", "ensemble"])
def test_a_model_file_gives_the_scores_that_it_gave(release, model):
    then = json.loads((release / f"{model}.json").read_text())
    assert scores_of(release / f"{model}.npz") == pytest.approx(then, abs=1e-4)
