"""Setting a lab's own strings, which hold for every task, and what a task shows of a word."""

from collections.abc import Mapping

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction

from annotation.languages.defaults import following_texts
from annotation.models import Design
from annotation.work.designs import change_design
from norms.models import Project
from norms.projects.actions import lock_project


@transaction.atomic
def set_strings(*, project: Project, strings: Mapping[str, str], by: User | None) -> None:
    """Set strings by their English. An empty one goes back to the shipped string, and the others stay."""
    lock_project(project)
    for task in settings.TASKS:
        texts = {english: own for english, own in {**Design.of(project, task).texts, **strings}.items() if own}
        change_design(project=project, by=by, task=task, texts=texts)


@transaction.atomic
def set_display(
    *, project: Project, task: str, stimulus: str, show_definitions: bool, by: User | None, wording: str = ""
) -> None:
    lock_project(project)
    design = Design.of(project, task)
    texts = {} if stimulus == design.stimulus else following_texts(design, language=design.language, stimulus=stimulus)
    texts["wording"] = wording or design.wording
    change_design(project=project, by=by, task=task, stimulus=stimulus, show_definitions=show_definitions, **texts)
