"""What each release stored opens whole in this one."""

import csv
import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from norms.version import VERSION
from tests.servers import home_environment, normsmith
from tests.stored.writing import EXPORTS, HERE, PROJECT, scores_of

RELEASES = sorted(path.parent for path in HERE.glob("*/backup.zip"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def row_counts(home):
    with closing(sqlite3.connect(home / "normsmith.sqlite3")) as database:
        tables = [name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        own = [name for name in tables if name.startswith(("norms_", "modelling_", "annotation_", "auth_user"))]
        return {name: database.execute(f"SELECT COUNT(*) FROM {name}").fetchone()[0] for name in own}


def test_this_version_has_left_its_own_files():
    assert HERE / VERSION in RELEASES, "run python -m tests.stored.writing"


@each_release
@pytest.mark.parametrize("kept_as", ["home", "backup"])
def test_a_home_and_a_backup_keep_every_row_file_and_export(release, kept_as, tmp_path):
    original, home = tmp_path / "original", tmp_path / "home"
    shutil.unpack_archive(release / "home.zip", original)
    env = home_environment(home)
    if kept_as == "home":
        shutil.copytree(original, home)
    else:
        assert normsmith("restore", release / "backup.zip", env=env).returncode == 0
    for name, options in EXPORTS.items():
        assert normsmith("export", "--project", PROJECT, "--output", tmp_path / name, *options, env=env).returncode == 0
        then = rows_of(release / name)
        # Later releases may add columns.
        assert [{column: row[column] for column in then[0]} for row in rows_of(tmp_path / name)] == then
    assert row_counts(original).items() <= row_counts(home).items()
    for file in filter(lambda path: path.is_file(), (original / "files").rglob("*")):
        assert (home / file.relative_to(original)).read_bytes() == file.read_bytes()


@each_release
@pytest.mark.parametrize("model", ["frequency", "feature2vec", "ensemble"])
def test_a_model_file_gives_the_scores_that_it_gave(release, model):
    then = json.loads((release / f"{model}.json").read_text())
    assert scores_of(release / f"{model}.npz") == pytest.approx(then, abs=1e-4)
