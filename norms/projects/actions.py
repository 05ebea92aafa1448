"""Finding, creating, changing and deleting a project."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from django.apps import apps
from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.db import IntegrityError, transaction
from django.db.models import FileField, Q, QuerySet
from django.utils.text import slugify

from norms import bulk, jobs
from norms.errors import UserError
from norms.history import record
from norms.models import Job, Membership, Project, Role
from norms.models.jobs import ACTIVE_STATES

MAX_NAME_LENGTH = 100


def find_project(name: str) -> Project | None:
    """Find a project by its name in any case, or by the short name in its address."""
    name = " ".join(name.split())
    matches = Project.objects.filter(Q(name__iexact=name) | Q(slug=name))
    return min(matches, key=lambda project: project.name.lower() != name.lower(), default=None)


def get_project(name: str) -> Project:
    if project := find_project(name):
        return project
    names = ", ".join(f"“{other}”" for other in Project.objects.all())
    way_out = f"choose one of {names}" if names else "make it with the import command"
    raise UserError(f"There is no project called “{name}”: {way_out}.")


def free_name(wanted: str) -> str:
    stem = " ".join(wanted.split())[: MAX_NAME_LENGTH - 5] or "Norms"
    names = (stem if number == 1 else f"{stem} {number}" for number in range(1, 10_000))
    return next(name for name in names if not find_project(name))


@transaction.atomic
def create_project(*, name: str, by: User | None, **details: Any) -> Project:
    name = " ".join(name.split())
    if not name or len(name) > MAX_NAME_LENGTH:
        raise UserError(f"Give the project a name of 1 to {MAX_NAME_LENGTH} characters.")
    try:
        project = Project.objects.create(name=name, slug=_free_slug(name), **details)
    except IntegrityError:
        raise UserError(f"There is already a project called “{name}”: choose another name.") from None
    if by:
        Membership.objects.create(project=project, user=by, role=Role.ADMIN)
    record(project, by, "created the project")
    return project


@transaction.atomic
def update_project(*, project: Project, by: User | None, **details: str) -> None:
    if details:
        Project.objects.filter(pk=project.pk).update(**details)
        record(project, by, f"changed the project’s {', '.join(details)}")


def delete_project(*, project: Project, typed_name: str) -> None:
    """Delete in short transactions, so that other projects' raters do not wait. It can be run again if it stops."""
    if typed_name.split() != project.name.split():  # a page shows two spaces as one
        raise UserError(f"Nothing was deleted: type the project’s name, “{project}”, to confirm.")
    files = list(_stored_files(project))
    _close(project)
    _empty(project)
    with transaction.atomic():
        for name in files:
            transaction.on_commit(partial(default_storage.delete, name))
        project.delete()


@transaction.atomic
def _close(project: Project) -> None:
    """Shut everyone out but the site's admin, who sees what is left under a name that says so."""
    project.memberships.all().delete()
    project.invitations.all().delete()
    for rows in _owned_rows(project):
        if issubclass(rows.model, Job):
            for job in rows.filter(state__in=ACTIVE_STATES):
                jobs.cancel(job)
    Project.objects.filter(pk=project.pk).update(name=f"Partly deleted {project.pk}: {project}"[:MAX_NAME_LENGTH])


def _empty(project: Project) -> None:
    """Delete the later apps' rows first, since they point at the earlier ones', and retry what was still needed."""
    remaining = _owned_rows(project)[::-1]
    while remaining:
        still_needed = [rows for rows in remaining if not bulk.delete_gradually(rows)]
        if len(still_needed) == len(remaining):
            return
        remaining = still_needed


def _owned_rows(project: Project) -> list[QuerySet]:
    relations = [relation for relation in Project._meta.related_objects if relation.one_to_many]
    return [one.field.model._base_manager.filter(**{one.field.name: project}) for one in relations]


def _stored_files(project: Project) -> Iterator[str]:
    for model in apps.get_models():
        fields = {field.name: field for field in model._meta.fields}
        for name, field in fields.items():
            if isinstance(field, FileField) and "project" in fields:
                yield from filter(None, model._default_manager.filter(project=project).values_list(name, flat=True))


def _free_slug(name: str) -> str:
    stem = slugify(name)[:MAX_NAME_LENGTH] or "project"
    taken = set(Project.objects.filter(slug__startswith=stem).values_list("slug", flat=True))
    return next(slug for slug in (stem, *(f"{stem}-{n}" for n in range(2, len(taken) + 2))) if slug not in taken)


def lock_project(project: Project) -> None:
    """Let one writer at a time change a project's labels. Votes, which only point at the project, do not wait."""
    Project.objects.select_for_update(no_key=True).get(pk=project.pk)
