import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import SuspiciousFileOperation, ValidationError
from django.core.files.storage import default_storage
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, transaction
from django.db.models import Model
from django.utils import timezone

from norms.errors import UserError
from norms.formats.files import ZIP_ERRORS
from norms.models import Worker
from norms.progress import Progress, silent
from norms_site.backups import schema
from norms_site.backups.files import FOLDER, stored_files, unpacking_files
from norms_site.backups.rows import load_rows
from norms_site.backups.writing import FORMAT_VERSION, MANIFEST, table_name, write_backup

#: What a sound archive raises when its manifest or rows are not as Normsmith writes them.
_WRONG_CONTENTS = (LookupError, TypeError, ValueError, ValidationError, SuspiciousFileOperation)


class Restored(NamedTuple):
    manifest: dict[str, Any]
    replaced: Path | None  # a backup of the data that the home had


def restore_backup(path: Path, replace: bool = False, progress: Progress = silent) -> Restored:
    """Restore a backup whole or not at all, in a home that has been prepared."""
    with path.open("rb") as file, _refusing_damage(path), _opened(file) as archive:
        manifest = _checked_manifest(archive)
        migrations = [(app, name) for app, name in manifest["migrations"]]
        models = schema.models_at(migrations)
        replaced = _make_way(replace, progress)
        outdated = set(stored_files()) - set(manifest["files"]) if replaced else set()
        with unpacking_files(archive, manifest["files"], progress), _one_transaction():
            is_older = migrations != schema.applied_migrations()
            if is_older:
                schema.recreate_tables_at(migrations)
            else:
                _empty_tables()
            _load_tables(archive, manifest["tables"], models, progress)
            if is_older:
                schema.migrate_to_today()
    for name in outdated:
        default_storage.delete(name)
    return Restored(manifest, replaced)


@contextmanager
def _refusing_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, *_WRONG_CONTENTS):
        raise UserError(
            f"{path} is damaged, or is not a Normsmith backup, so nothing was changed: copy it again, or use another."
        ) from None
    except (IntegrityError, DataError) as error:
        cause = str(error).partition("\n")[0]
        raise UserError(f"The database refused this backup ({cause}), so nothing was changed: use another.") from None


def _opened(file: Any) -> zipfile.ZipFile:
    """Open the archive and test every member, so that a later OSError, such as a full disk, is no sign of damage."""
    try:
        archive = zipfile.ZipFile(file)
        if archive.testzip() is None:
            return archive
    except ZIP_ERRORS:
        pass
    raise zipfile.BadZipFile


def _checked_manifest(archive: zipfile.ZipFile) -> dict[str, Any]:
    manifest = json.loads(archive.read(MANIFEST))
    if manifest["format"] > FORMAT_VERSION:
        raise UserError(schema.NEWER)
    for name in [*map(table_name, manifest["tables"]), *(FOLDER + name for name in manifest["files"])]:
        archive.getinfo(name)
    return manifest


def _make_way(replace: bool, progress: Progress) -> Path | None:
    if not _has_data():
        return None
    if not replace:
        raise UserError(
            f"{settings.HOME} already has data, so nothing was restored: "
            "set NORMSMITH_HOME (and DATABASE_URL, if you use it) to a new one, or add --replace."
        )
    if Worker.any_alive():
        raise UserError("Normsmith is running on the data that would be replaced: stop it, then restore again.")
    copy = settings.HOME / "backups" / f"before-restore-{timezone.now():%Y%m%d-%H%M%S-%f}.zip"
    copy.parent.mkdir(exist_ok=True)
    write_backup(copy, progress)
    return copy


def _has_data() -> bool:
    """Whether the home has data. Every home gets an admin by itself, which is not yet data."""
    models = schema.models_at(schema.applied_migrations())
    others = (model for model in models if model._meta.label_lower != User._meta.label_lower)
    return User.objects.count() > 1 or any(model._base_manager.exists() for model in others)


@contextmanager
def _one_transaction() -> Iterator[None]:
    # SQLite can change a schema inside a transaction only if its foreign keys were switched off before it began.
    with connection.constraint_checks_disabled(), transaction.atomic():
        yield


def _empty_tables() -> None:
    """Empty every table. Sessions go too: after this, a user's id may be someone else's."""
    derived = {apps.get_model(label)._meta.db_table for label in schema.DERIVED}
    known = {model._meta.db_table for model in apps.get_models(include_auto_created=True)}
    tables = [table for table in connection.introspection.table_names() if table in known - derived]
    connection.check_constraints()  # PostgreSQL empties no table that has checks pending
    connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), tables, reset_sequences=True))


def _load_tables(
    archive: zipfile.ZipFile, tables: dict[str, Any], models: list[type[Model]], progress: Progress
) -> None:
    done, total = 0, sum(table["rows"] for table in tables.values())
    model_of = {model._meta.label_lower: model for model in models}
    for label, table in tables.items():
        field_of = {field.attname: field for field in schema.stored_fields(model_of[label])}
        with archive.open(table_name(label)) as lines:
            for rows in load_rows(model_of[label], [field_of[name] for name in table["columns"]], lines):
                progress("Restoring the database", done := done + rows, total)
    if done != total:
        raise zipfile.BadZipFile
    connection.check_constraints()
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
