"""An upload is previewed, perhaps corrected, and then stored or discarded."""

import hashlib
import json
from dataclasses import asdict
from pathlib import PurePath
from typing import Any

from django.contrib.auth.models import User
from django.core.files import File
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from norms import jobs, mcrae
from norms.errors import UserError
from norms.formats import ReadError, ReadOptions, limits
from norms.formats.files import is_packed
from norms.formats.report import without_flags
from norms.models import JobState, Project
from norms.models.imports import Upload
from norms.models.jobs import ACTIVE_STATES
from norms.projects.actions import create_project, delete_project, find_project, free_name
from norms.sources import Provenance, for_pages
from workflows.importing.kinds import KINDS

# Plain text up to this size reads in a moment, so it need not wait for a worker that may be training.
_QUICK_BYTES = 2 * 2**20
CREDIT_FIELDS = ("citation", "terms", "shareable", "model_written")


def start_upload(*, project: Project, file: File, by: User | None, **details: Any) -> Upload:
    limits.check_size(file.size, limits.MAX_BYTES)
    upload = Upload(project=project, name=str(file.name)[-255:], created_by=by, **details)
    upload.file.save("upload", file)
    _run(upload)
    return upload


def start_project_from_upload(*, name: str, file: File, by: User, kind: str = Upload.Kind.NORMS) -> Upload:
    limits.check_size(file.size, limits.MAX_BYTES)
    stem = PurePath(str(file.name)).stem
    with transaction.atomic():
        _free_name_of_failed_start(name or stem, by)
        project = create_project(name=name or free_name(stem), by=by)
    return start_upload(project=project, file=file, by=by, kind=kind, made_project=True)


def _free_name_of_failed_start(name: str, by: User) -> None:
    """Free the name of a project that holds nothing but a file that could not be read."""
    project = find_project(name)
    uploads = list(project.uploads.all()) if project and _is_unused(project) else []
    has_failed = all(not (upload.is_active or is_read(upload)) for upload in uploads)
    if not (project and has_failed and any(upload.made_project for upload in uploads)):
        return
    if all(upload.created_by == by for upload in uploads):
        delete_project(project=project, typed_name=project.name)
    else:  # someone else may still be correcting theirs
        Project.objects.filter(pk=project.pk).update(name=free_name(project.name))


def _is_unused(project: Project) -> bool:
    return not project.concepts.exists() and project.events.count() <= 1


def is_read(upload: Upload) -> bool:
    return bool(upload.report) and "refusal" not in upload.report


def save_credit(*, upload: Upload, **credit: Any) -> None:
    """Keep the fields of `CreditForm` with the upload."""
    _idle(upload).update(**credit)


def reread_upload(*, upload: Upload, options: ReadOptions, kind: str) -> None:
    _run_again(_idle(upload), upload, kind=kind, options=asdict(options), confirmed=False, report={})


def confirm_upload(*, upload: Upload, by: User | None, **choices: Any) -> None:
    """Store the reading in `upload.report`, or nothing if the file has been read again since."""
    if upload.is_active or upload.is_stored:
        return
    if not is_read(upload):
        raise UserError("This file has not been read yet: correct it until the preview shows what it holds.")
    _run_again(_idle(upload).filter(finished_at=upload.finished_at), upload, confirmed=True, created_by=by, **choices)


@transaction.atomic
def discard_upload(*, upload: Upload) -> bool:
    """Forget the file, and the project too if it was made only for it. Says whether the project is still there."""
    project = upload.project
    if not Upload.objects.filter(pk=upload.pk).exclude(confirmed=True, state=JobState.DONE).delete()[0]:
        raise UserError("This file has already been imported.")
    if upload.made_project and _is_unused(project) and not project.uploads.exists():
        project.delete()
    return project.pk is not None


def _idle(upload: Upload) -> QuerySet[Upload]:
    """Select the upload unless it is being worked on or is stored, so that a second click is harmless."""
    unfinished = Upload.objects.filter(pk=upload.pk).exclude(confirmed=True, state=JobState.DONE)
    return unfinished.exclude(state__in=ACTIVE_STATES)


def _run_again(row: QuerySet[Upload], upload: Upload, **changes: Any) -> None:
    fresh = {"state": JobState.QUEUED, "attempts": 0, "error": "", "stage": "", "done": 0, "heartbeat": timezone.now()}
    if row.update(**fresh, **changes):
        upload.refresh_from_db()
        _run(upload)


def _run(upload: Upload) -> None:
    with upload.file.storage.open(upload.file.name) as file:
        is_quick = file.size <= _QUICK_BYTES and not is_packed(file.read(8))
    if is_quick:
        jobs.perform(upload)
        upload.refresh_from_db()
    else:
        jobs.enqueue(upload)


def perform_upload(attempt: jobs.Attempt[Upload]) -> None:
    upload, options, kind = attempt.job, ReadOptions(**attempt.job.options), KINDS[attempt.job.kind]
    attempt.progress("reading the file", 1, 4)
    with upload.file.storage.open(upload.file.name) as file:
        data = file.read()
    try:
        table = kind.read(upload, data, options)
    except ReadError as error:
        with attempt.finishing(report=_refusal(upload, error), confirmed=False):
            return
    credit = {name: getattr(upload, name) for name in CREDIT_FIELDS}
    provenance = mcrae.credited(Provenance.of(upload.name, data, options=options, **credit))
    reading = _reading_id(upload, table.warnings)
    # The project's rule for votes may have changed since the preview, and with it the pairs that are left out.
    if upload.confirmed and upload.report.get("reading", reading) == reading:
        attempt.progress("storing it", 2, 4)
        with attempt.finishing(file=""):
            attempt.save(report={**for_pages(kind.store(upload, table, provenance)), "reading": reading})
        upload.file.delete(save=False)
        return
    attempt.progress("comparing it with the project", 3, 4)
    details = {"outline": asdict(table.outline), "reading": reading, "changed": upload.confirmed}
    report = {**for_pages(kind.preview(upload, table)), **details}
    if kind.is_spent(report):
        with attempt.finishing(report=report, confirmed=True, file="", name=kind.description):
            pass
        upload.file.delete(save=False)
        return
    credit = {name: getattr(provenance, name) for name in CREDIT_FIELDS}
    with attempt.finishing(report=report, confirmed=False, **credit):
        pass


def _refusal(upload: Upload, error: ReadError) -> dict[str, Any]:
    return {
        "refusal": without_flags(error.summary),
        "problems": [(line, without_flags(cause)) for line, cause in error.problems],
        "outline": asdict(error.outline),
        "reading": _reading_id(upload, [error.summary]),
    }


def _reading_id(upload: Upload, messages: list[str]) -> str:
    """Identify a reading of a file by its settings and all that the reader said."""
    options = asdict(ReadOptions(**upload.options))
    return hashlib.sha256(json.dumps([upload.kind, options, messages]).encode()).hexdigest()
