"""Adding, choosing and removing a project's vector spaces."""

import secrets
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction

from modelling.models import Run, Setup
from modelling.models.spaces import ProjectSpace
from modelling.project_spaces import storage
from modelling.project_spaces.coverage import ProjectConcepts
from modelling.project_spaces.opening import listed_space, prepare_again, web_space
from modelling.spaces.cache import source_version
from modelling.spaces.corpus import METHODS, BuildSettings
from modelling.spaces.opening import is_table_path
from norms import jobs
from norms.errors import UserError
from norms.history import record
from norms.models import Project
from norms.models.jobs import JobState

MAX_SPACES = 50


@transaction.atomic
def add_named_space(*, project: Project, by: User | None, name: str, queue: bool = True) -> ProjectSpace:
    """Add a model or a path on the server. The caller checks that `by` may name it."""
    _check_room(project, 1)
    name = source_version(name)[0]
    if is_table_path(name):
        # Copied, so that a run's vectors cannot change or vanish with the file.
        return _add_own(project, by, Path(name).name, queue, kind=ProjectSpace.Kind.PATH, source=name)
    listed = listed_space(project, name)
    prepare_again(listed, queue=queue)
    record(project, by, f"added the vector space {listed}")
    return listed


def add_vector_file(*, project: Project, by: User | None, file: File) -> ProjectSpace:
    _check_room(project, 1)
    upload, source = _store_upload(file)
    with transaction.atomic():
        return _add_own(project, by, source, True, kind=ProjectSpace.Kind.FILE, source=source, upload=upload)


def build_spaces(
    *, project: Project, by: User | None, corpus: File | ProjectSpace, methods: Sequence[BuildSettings]
) -> list[ProjectSpace]:
    """Build one space a method, from a new corpus or from the one that an earlier space was built from."""
    _check_room(project, len(methods))
    upload, source = (corpus.upload.name, corpus.source) if isinstance(corpus, ProjectSpace) else _store_upload(corpus)
    details = {"kind": ProjectSpace.Kind.CORPUS, "source": source, "upload": upload}
    with transaction.atomic():
        return [
            _add_own(
                project, by, f"{Path(source).stem}: {METHODS[one.method].title}", True, settings=asdict(one), **details
            )
            for one in methods
        ]


def choose_space(*, listed: ProjectSpace, by: User | None) -> None:
    """Choose the space for the next run.

    The model in use keeps its own space until then, and no entry or vote changes.
    """
    space = web_space(listed.name) if listed.state == JobState.DONE else None
    if space is None:
        raise UserError(f"{listed} is not ready yet: wait until it is, and choose it then.")
    ProjectConcepts.of(listed.project).coverage(space).listed.require_enough(listed.title)
    with transaction.atomic():
        if not ProjectSpace.objects.select_for_update().filter(pk=listed.pk):
            raise UserError(f"{listed} has just been removed: choose another space.")
        Setup.objects.filter(pk=Setup.of(listed.project).pk).update(space=listed.name, space_is_chosen=True)
        record(listed.project, by, f"chose the vector space {listed}")


@transaction.atomic
def remove_space(*, listed: ProjectSpace, by: User | None) -> None:
    list(ProjectSpace.objects.select_for_update().filter(pk=listed.pk))
    if Setup.of(listed.project).space == listed.name:
        raise UserError(f"{listed} is the project’s space: choose another before you remove it.")
    if (
        listed.kind != ProjectSpace.Kind.NAMED
        and Run.objects.filter(project=listed.project, space=listed.name).exists()
    ):
        raise UserError(f"{listed} is kept, because a model was trained in it and must stay traceable.")
    record(listed.project, by, f"removed the vector space {listed}")
    listed.delete()


def _store_upload(file: File) -> tuple[str, str]:
    """Store an upload before the transaction, which would hold SQLite's write lock while gigabytes are copied."""
    return default_storage.save(f"{storage.OWN}/upload-{secrets.token_hex(12)}", file), Path(str(file.name)).name


def _check_room(project: Project, new: int) -> None:
    if ProjectSpace.objects.filter(project=project).count() + new > MAX_SPACES:
        raise UserError(f"A project can list {MAX_SPACES} vector spaces: remove some that you no longer need.")


def _add_own(project: Project, by: User | None, title: str, queue: bool, **fields: Any) -> ProjectSpace:
    taken = set(ProjectSpace.objects.filter(project=project).values_list("title", flat=True))
    titles = (title[:280] + (f" ({number})" if number > 1 else "") for number in range(1, len(taken) + 2))
    title = next(title for title in titles if title not in taken)
    name = f"{title} [{secrets.token_hex(6)}]"
    listed = ProjectSpace.objects.create(project=project, created_by=by, name=name, title=title, **fields)
    record(project, by, f"added the vector space {listed}")
    if queue:
        jobs.enqueue(listed)
    return listed
