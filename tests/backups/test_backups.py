import json
import resource
import shutil
import zipfile
from datetime import timedelta
from pathlib import Path

import pytest
from click.testing import CliRunner
from django.conf import settings
from django.contrib.sessions.models import Session
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone

from annotation.blocks.actions import close_block
from modelling.models.spaces import Encoding
from norms.errors import UserError
from norms.models import Project, Worker
from norms.people.accounts import ensure_site_admin
from norms_site.backups import restore_backup, write_backup
from norms_site.backups.writing import MANIFEST
from norms_site.commands.backups import backup
from norms_site.commands.exporting import export
from publishing.exports import FORMATS
from tests.blocks.asking import started
from tests.cast import make_project
from tests.exports.exported import exported, imported, released, trained
from tests.samples.published import coded, publish
from tests.servers import normsmith

AWKWARD = "concept,feature,pf,note\nZebra,ä b,0.1,x\nzebra crossing,Z,2,\néclair,a_b,3,“y”\n_a,=1,4,\n".encode()


@pytest.fixture(autouse=True)
def empty_storage():
    shutil.rmtree(settings.MEDIA_ROOT, ignore_errors=True)


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def contents(path):
    """Parsed, since PostgreSQL orders the keys of JSON in its own way."""
    found = members(path)
    del found[MANIFEST]
    return {
        name: list(map(json.loads, data.splitlines())) if name.startswith("tables/") else data
        for name, data in found.items()
    }


def site_contents(folder):
    write_backup(folder / "now.zip")
    return contents(folder / "now.zip")


def rewritten(path, changes):
    found = members(path) | changes
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in found.items():
            archive.writestr(name, data)


def manifest_with(path, **changes):
    return {MANIFEST: json.dumps(json.loads(members(path)[MANIFEST]) | changes)}


def test_a_site_goes_to_sqlite_and_back_with_the_same_rows_files_and_exports(
    transactional_db, studied, tmp_path, migrated_home
):
    """Where the tests run on PostgreSQL, this is a move from a server to a laptop and from a laptop to a server."""
    ensure_site_admin()
    imported(AWKWARD, studied.name)
    coded(studied, {"otter": [["swims", "my aunt has one"], ["swims"]]})
    publish(studied)
    trained(studied)
    block = started(studied, ["dog", "wolf", "pear"])
    close_block(block=block, by=None)
    released(studied, "1.0")
    Encoding.objects.create(space="s", text_sha256="0", vector=b"\0\xff")
    default_storage.save("spaces/own/vectors.npy", ContentFile(b"named by no file field"))
    before = {format: exported(studied, format) for format in FORMATS if not format.startswith("matched")}
    write_backup(tmp_path / "first.zip")

    laptop = migrated_home(tmp_path / "laptop")
    for command in (
        ["restore", tmp_path / "first.zip"],
        ["export", "--project", studied.name, "--output", tmp_path / "long.csv"],
        ["backup", "--output", tmp_path / "second.zip"],
    ):
        assert (result := normsmith(*command, env=laptop)).returncode == 0, result.stderr
    assert (tmp_path / "long.csv").read_bytes() == before["long"]
    assert (tmp_path / "second.zip").stat().st_mode & 0o077 == 0

    later = make_project("Made later")
    default_storage.save("later.txt", ContentFile(b"x"))
    replaced = restore_backup(tmp_path / "second.zip", replace=True).replaced
    assert site_contents(tmp_path) == contents(tmp_path / "first.zip")
    assert {format: exported(Project.objects.get(), format) for format in before} == before
    assert later.name.encode() in members(replaced)["tables/norms.project.jsonl"]
    assert make_project("New rows get new ids").pk > studied.pk


def test_a_home_with_data_is_replaced_only_when_told_and_stopped(project, cast, client_of, tmp_path):
    client_of(cast.admin)
    Worker.objects.create(name="busy", heartbeat=timezone.now() + timedelta(minutes=5))
    manifest = write_backup(tmp_path / "backup.zip")
    assert not [table for table in manifest["tables"] if table.startswith(("sessions", "axes", "norms.worker"))]
    with pytest.raises(UserError, match="already has data"):
        restore_backup(tmp_path / "backup.zip")
    with pytest.raises(UserError, match="stop it"):
        restore_backup(tmp_path / "backup.zip", replace=True)
    Worker.objects.all().delete()
    restore_backup(tmp_path / "backup.zip", replace=True)
    assert not Session.objects.exists()


def flip_a_byte(path):
    path.write_bytes(path.read_bytes().replace(b"as it was backed up", b"as it was backed uP"))


DAMAGE = {
    "cut short": (lambda path: path.write_bytes(path.read_bytes()[:-200]), "damaged"),
    "a flipped byte": (flip_a_byte, "damaged"),
    "not a backup": (lambda path: path.write_bytes(b"concept,feature\n"), "damaged"),
    "rows missing": (lambda path: rewritten(path, {"tables/norms.entry.jsonl": b""}), "damaged"),
    "a row twice": (lambda path: rewritten(path, {(n := "tables/norms.entry.jsonl"): members(path)[n] * 2}), "refused"),
    "a newer format": (lambda path: rewritten(path, manifest_with(path, format=2)), "newer Normsmith"),
    "a newer schema": (lambda path: rewritten(path, manifest_with(path, migrations=[["norms", "9999"]])), "newer"),
}


def test_a_damaged_backup_changes_nothing(project, tmp_path):
    stored = Path(default_storage.path(default_storage.save("model.npz", ContentFile(b"as it was backed up"))))
    write_backup(tmp_path / "whole.zip")
    stored.write_bytes(b"changed since")
    make_project("Made later")
    before = site_contents(tmp_path)
    for name, (damage, message) in DAMAGE.items():
        damage(path := shutil.copy(tmp_path / "whole.zip", tmp_path / name))
        with pytest.raises(UserError, match=message):
            restore_backup(path, replace=True)
    assert site_contents(tmp_path) == before


@pytest.mark.parametrize(("command", "options"), [(backup, []), (export, ["--project=Imported"])])
def test_a_write_that_runs_out_of_room_leaves_the_older_file_and_no_other(db, tmp_path, command, options):
    ensure_site_admin()
    imported(b"concept,feature,pf\n" + b"".join(b"c%d,has_fur,1\n" % n for n in range(100)))
    (output := tmp_path / "out").write_bytes(b"older")
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, usual[1]))
    try:
        result = CliRunner().invoke(command, [*options, f"--output={output}"])
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert isinstance(result.exception, UserError)
    assert "was not written" in str(result.exception)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"out": b"older"}
