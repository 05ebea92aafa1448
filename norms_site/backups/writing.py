import json
import zipfile
from pathlib import Path
from typing import Any

from django.db.models import Model
from django.utils import timezone

from norms.consistency import snapshot_read
from norms.formats.writers.files import whole_file
from norms.progress import Progress, silent
from norms.version import VERSION
from norms_site.backups.files import pack_files
from norms_site.backups.rows import dump_rows
from norms_site.backups.schema import applied_migrations, models_at, stored_fields

FORMAT_VERSION = 1
MANIFEST = "normsmith-backup.json"


def table_name(label: str) -> str:
    return f"tables/{label}.jsonl"


def write_backup(path: Path, progress: Progress = silent) -> dict[str, Any]:
    """Safe while the site runs. Returns the manifest."""
    manifest: dict[str, Any] = {"format": FORMAT_VERSION, "normsmith": VERSION}
    with (
        whole_file(path, private=True) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        with snapshot_read():
            manifest |= {"created": timezone.now().isoformat(), "migrations": applied_migrations(), "tables": {}}
            models = models_at(manifest["migrations"])
            for done, model in enumerate(models):
                progress("Copying the database", done, len(models))
                manifest["tables"][model._meta.label_lower] = _pack_table(archive, model)
        # A file is stored before the row that names it, so every file that those rows name is there by now.
        manifest["files"] = pack_files(archive, progress)
        archive.writestr(MANIFEST, json.dumps(manifest, indent=1))
    return manifest


def _pack_table(archive: zipfile.ZipFile, model: type[Model]) -> dict[str, Any]:
    columns, rows = [field.attname for field in stored_fields(model)], 0
    with archive.open(table_name(model._meta.label_lower), "w", force_zip64=True) as member:
        for line in dump_rows(model, columns):
            member.write(line)
            rows += 1
    return {"columns": columns, "rows": rows}
