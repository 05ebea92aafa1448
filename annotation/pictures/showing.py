"""Which picture goes with a word, and who may see it."""

from collections.abc import Iterable

from django.db.models import Exists, OuterRef, QuerySet

from annotation.models import Design, Picture, Rater, Stimulus
from norms.models import Role


def pictures_for(design: Design, concept_ids: Iterable[int]) -> dict[int, Picture]:
    """Return the pictures that this design shows now, by concept. A design of words alone costs no query."""
    return {} if design.stimulus == Stimulus.WORD else current_pictures(concept_ids)


def current_pictures(concept_ids: Iterable[int]) -> dict[int, Picture]:
    return {picture.concept_id: picture for picture in Picture.objects.filter(concept__in=concept_ids, current=True)}


def has_picture(concept_field: str = "pk") -> Exists:
    return Exists(Picture.objects.filter(concept=OuterRef(concept_field), current=True))


def visible_to(rater: Rater, role: Role) -> QuerySet[Picture]:
    """Return the pictures that someone has been handed or, for a researcher, all of the project's."""
    pictures = Picture.objects.filter(project=rater.project_id)
    if role >= Role.RESEARCHER:
        return pictures
    asked, assigned = (rows.filter(picture=OuterRef("pk")) for rows in (rater.questions, rater.assignments))
    return pictures.filter(Exists(asked) | Exists(assigned))
