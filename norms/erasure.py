"""What the erasure of a person does to each kind of record.

A model that can hold a person's data says so in its `erasure`, unless it cascades from one that is deleted.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from django.apps import apps
from django.db.models import Model, Q, QuerySet

# Either the lookup that leads from a row to the person, or a function from the person to a filter.
Theirs = str | Callable[[Any], Q]


class Deleted(NamedTuple):
    theirs: Theirs


class Blanked(NamedTuple):
    theirs: Theirs
    values: dict[str, Any]


class Kept(NamedTuple):
    reason: str


def erase_records(person: Model) -> None:
    for model in apps.get_models():
        match getattr(model, "erasure", None):
            case Deleted(theirs):
                _rows(model, theirs, person).delete()
            case Blanked(theirs, values):
                _rows(model, theirs, person).update(**values)


def _rows(model: type[Model], theirs: Theirs, person: Model) -> QuerySet:
    return model._base_manager.filter(Q(**{theirs: person.pk}) if isinstance(theirs, str) else theirs(person))
