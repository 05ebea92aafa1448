"""The concepts that someone names by typing their words."""

from collections.abc import Iterable

from norms.errors import UserError
from norms.formats import ReadError, parse_words
from norms.formats.report import quoted
from norms.labels import label_key
from norms.models import Project

_MISSING_SHOWN = 8


def typed_concept_ids(project: Project, text: str) -> list[int]:
    try:
        return concept_ids(project, [word.label for word in parse_words(text).words])
    except ReadError as error:
        raise UserError(error.summary) from None


def concept_ids(project: Project, labels: Iterable[str]) -> list[int]:
    """Find the concepts, and refuse a label that no active concept has."""
    wanted = {label_key(label): label for label in labels}
    known = dict(project.concepts.active().values_list("key", "pk"))
    if withdrawn := [each for each in project.concepts.filter(withdrawn=True).order_by("key") if each.key in wanted]:
        raise UserError(f"“{withdrawn[0]}” was withdrawn: restore it on the New words page, or leave it out.")
    if missing := [quoted(label) for key, label in wanted.items() if key not in known]:
        names = ", ".join(missing[:_MISSING_SHOWN]) + " and more" * (len(missing) > _MISSING_SHOWN)
        raise UserError(f"The project has no {names}: give a homonym’s sense in brackets, or add the word first.")
    return [known[key] for key in wanted]
