"""What each word will look like to participants."""

from collections.abc import Sequence
from typing import NamedTuple

from annotation import wording
from annotation.models import Design, Picture, Stimulus
from annotation.pictures.showing import has_picture, pictures_for
from norms.models import Concept


class Preview(NamedTuple):
    concept: Concept
    text: str
    phrase: str
    definition: str
    picture: Picture | None


def without_picture(design: Design) -> int:
    """Count the waiting words that lack a picture that the design would show."""
    if design.stimulus == Stimulus.WORD:
        return 0
    return design.its_task.open_words(design).filter(~has_picture()).count()


def previews(design: Design, concepts: Sequence[Concept]) -> list[Preview]:
    task, pictures = design.its_task, pictures_for(design, [concept.pk for concept in concepts])
    return [
        Preview(each, text, wording.phrase_of(each), task.definition(design, each), pictures.get(each.pk))
        for each, text in zip(concepts, task.previews(design, concepts), strict=True)
    ]
