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
    rules = [(model, getattr(model, "erasure", None)) for model in apps.get_models()]
    # Blanked first, since the way from such a row to the person may lead through rows that are deleted.
    for model, rule in rules:
        if isinstance(rule, Blanked):
            _rows(model, rule.theirs, person).update(**rule.values)
    # For the same reason, the rows that are furthest from the person go first.
    deleted = [(model, rule.theirs) for model, rule in rules if isinstance(rule, Deleted)]
    for model, theirs in sorted(deleted, key=lambda each: -each[1].count("__") if isinstance(each[1], str) else 0):
        _rows(model, theirs, person).delete()


def _rows(model: type[Model], theirs: Theirs, person: Model) -> QuerySet:
    return model._base_manager.filter(Q(**{theirs: person.pk}) if isinstance(theirs, str) else theirs(person))
