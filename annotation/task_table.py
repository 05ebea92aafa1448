"""Finds a task by its name, in the table that the setting TASKS holds."""

from functools import cache
from typing import TYPE_CHECKING

from django.conf import settings
from django.utils.module_loading import import_string

if TYPE_CHECKING:
    from annotation.work.tasks import Task

DEFAULT_TASK = "verify"


@cache
def task_named(name: str) -> "Task":
    return import_string(settings.TASKS[name])(name)


def all_tasks() -> list["Task"]:
    return list(map(task_named, settings.TASKS))


def task_choices() -> list[tuple[str, str]]:
    return [(task.name, task.label) for task in all_tasks()]
