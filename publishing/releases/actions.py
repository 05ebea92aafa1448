import hashlib
from collections.abc import Collection
from tempfile import TemporaryFile

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction

from annotation.blocks.actions import get_block
from annotation.blocks.updating import fill_now
from annotation.models import Block
from norms import jobs
from norms.consistency import snapshot_read
from norms.errors import UserError
from norms.history import record
from norms.models import Entry, Project
from publishing.exports import ExportOptions
from publishing.exports.credits import left_out
from publishing.exports.options import selected_pairs
from publishing.models import MAX_NAME_LENGTH, MAX_NOTES_LENGTH, Release, stored, whole_releases
from publishing.paper import joined
from publishing.releases.package import write_package


@transaction.atomic
def start_release(
    *,
    project: Project,
    name: str,
    by: User | None,
    notes: str = "",
    collected_only: bool = False,
    blocks: Collection[str] | None = None,
    queue: bool = True,
) -> Release:
    """Have the worker make a release. `blocks` are the names of those that it holds: by default, the closed ones."""
    name = " ".join(name.split())
    if not name or len(name) > MAX_NAME_LENGTH or not name.isprintable():
        raise UserError(f"Give the release a name of 1 to {MAX_NAME_LENGTH} characters, such as 1.0.")
    if len(notes) > MAX_NOTES_LENGTH:
        raise UserError(f"Shorten the release’s notes to {MAX_NOTES_LENGTH:,} characters.")
    _refuse_empty(project, ExportOptions(collected_only=collected_only, shareable_only=True))
    held = usual_blocks(project) if blocks is None else [get_block(project, each) for each in blocks]
    try:
        release = Release.objects.create(
            project=project,
            name=name,
            notes=notes.strip(),
            collected_only=collected_only,
            blocks=sorted({block.pk for block in held}),
            created_by=by,
        )
    except IntegrityError:
        raise UserError(
            f"There is already a release called “{name}”, and it never changes: choose a new name."
        ) from None
    if queue:
        jobs.enqueue(release)
    return release


def usual_blocks(project: Project) -> list[Block]:
    return list(project.blocks.filter(state=Block.State.CLOSED))


def _refuse_empty(project: Project, options: ExportOptions) -> None:
    if not Entry.objects.current(project).exists():
        raise UserError("There is nothing to release yet: import norms first, or publish coded lists.")
    if selected_pairs(project, options).exists():
        return
    way_out = "verify some pairs first, or publish coded lists"
    if options.collected_only:
        raise UserError(f"There are no additions to release yet: {way_out}.")
    raise UserError(
        f"There is nothing to release without {joined(left_out(project, options))}, which may not be passed on: "
        f"{way_out}. If you do have the right, an admin can say so on the Norm sets page."
    )


def build_release(attempt: jobs.Attempt[Release]) -> None:
    release = attempt.job
    for block in release.project.blocks.filter(pk__in=release.blocks):
        fill_now(block, attempt.progress)
    with TemporaryFile() as file:
        with snapshot_read(attempt.progress) as progress:
            summary = write_package(release, file, progress)
        size = file.tell()
        file.seek(0)
        sha256 = hashlib.file_digest(file, "sha256").hexdigest()
        with (
            stored(file, "releases", "zip") as name,
            attempt.finishing(file=name, sha256=sha256, size=size, summary=summary),
        ):
            record(release.project, release.created_by, f"made the release “{release}”")


def get_release(project: Project, name: str) -> Release:
    whole = whole_releases(project)
    if release := next((each for each in whole if each.name.lower() == " ".join(name.lower().split())), None):
        return release
    names = ", ".join(f"“{other}”" for other in whole)
    raise UserError(f"There is no release called “{name}”: {f'choose one of {names}' if names else 'make one first'}.")
