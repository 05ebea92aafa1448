"""Giving words their pictures."""

import hashlib
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction

from annotation.models import Picture
from annotation.models.pictures import MAX_NAME_LENGTH
from annotation.pictures.encoding import PictureError, as_jpeg
from norms.errors import UserError
from norms.history import record
from norms.models import Concept, Project
from norms.projects.actions import lock_project


class Credit(NamedTuple):
    credit: str = ""
    licence: str = ""


@contextmanager
def removing_unless_done() -> Iterator[list[Picture]]:
    """Collect pictures whose files are written before their rows are, and remove those that get no row."""
    written: list[Picture] = []
    try:
        yield written
    except BaseException:
        _delete_files(written)
        raise
    _delete_files([picture for picture in written if picture.pk is None])


def _delete_files(pictures: list[Picture]) -> None:
    for picture in pictures:
        default_storage.delete(str(picture.file))


def write_picture(concept: Concept, name: str, data: bytes, credit: Credit, by: User | None) -> Picture:
    """Store a picture's file, and return its row unsaved."""
    jpeg = as_jpeg(data)
    return Picture(
        project_id=concept.project_id,
        concept=concept,
        file=default_storage.save(f"pictures/{secrets.token_hex(12)}.jpg", ContentFile(jpeg)),
        sha256=hashlib.sha256(jpeg).hexdigest(),
        uploaded_name=name[-MAX_NAME_LENGTH:],
        uploaded_by=by,
        **credit._asdict(),
    )


def make_current(project: Project, pictures: Sequence[Picture]) -> None:
    """Make it its word's picture, in the caller's transaction. One that the word had before gets no second row."""
    lock_project(project)
    earlier = {(each.concept_id, each.sha256): each for each in project.pictures.all()}
    new_of = {picture.concept_id: picture for picture in pictures}
    replaced = [each for each in earlier.values() if each.current and each.concept_id in new_of]
    for each in replaced:
        each.current = False
    Picture.objects.bulk_update(replaced, ["current"], batch_size=500)
    returning, new = [], []
    for picture in pictures:
        if same := earlier.get((picture.concept_id, picture.sha256)):
            same.current, same.credit = True, picture.credit or same.credit
            same.licence = picture.licence or same.licence
            returning.append(same)
        else:
            new.append(picture)
    Picture.objects.bulk_update(returning, ["current", "credit", "licence"], batch_size=500)
    Picture.objects.bulk_create(new, batch_size=500)


def set_picture(*, concept: Concept, name: str, data: bytes, credit: Credit, by: User | None) -> None:
    with removing_unless_done() as written:
        try:
            written.append(write_picture(concept, name, data, credit, by))
        except PictureError as error:
            raise UserError(f"“{name}” {error}.") from None
        with transaction.atomic():
            make_current(concept.project, written)
            record(concept.project, by, f"gave “{concept}” the picture {name}")


@transaction.atomic
def set_credit(*, concept: Concept, credit: Credit, by: User | None) -> None:
    changed = concept.pictures.filter(current=True).exclude(**credit._asdict())
    if changed.update(**credit._asdict()):
        record(concept.project, by, f"changed the credit or licence of the picture of “{concept}”")


@transaction.atomic
def remove_picture(*, concept: Concept, by: User | None) -> None:
    lock_project(concept.project)
    if concept.pictures.filter(current=True).update(current=False):
        record(concept.project, by, f"removed the picture of “{concept}”")
