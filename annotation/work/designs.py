"""Changing a task's design."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from annotation.languages.defaults import following_consent, following_texts
from annotation.models import Design
from annotation.task_table import DEFAULT_TASK
from annotation.work.background import check_background_questions
from norms.errors import UserError
from norms.forms import EditForm
from norms.history import record
from norms.models import Project
from norms.projects.actions import lock_project


@transaction.atomic
def change_design(*, project: Project, by: User | None, task: str = DEFAULT_TASK, **values: Any) -> None:
    """Make the design's next version."""
    lock_project(project)
    design = Design.of(project, task)
    if "counts_typing" in values:
        consent = values.get("consent", design.consent)
        values["consent"] = following_consent(design, consent, counts_typing=values["counts_typing"])
    changed = [name for name, value in values.items() if getattr(design, name) != value]
    if not changed:
        return
    kept = {field.attname: getattr(design, field.attname) for field in Design._meta.concrete_fields}
    new = {"id": None, "version": design.version + 1, "created_by_id": by and by.pk, "created_at": timezone.now()}
    design = Design.objects.create(**kept | values | new)
    design.its_task.design_changed(design, changed)
    names = ", ".join(name.replace("_", " ") for name in changed)
    record(project, by, f"changed the settings for {design.its_task.label.lower()} ({names})")


@transaction.atomic
def set_language(*, project: Project, language: str, direction: str, by: User | None) -> None:
    """Set every task's language, since all are about the same words and features."""
    lock_project(project)
    for task in settings.TASKS:
        design = Design.of(project, task)
        texts = (
            {} if language == design.language else following_texts(design, language=language, stimulus=design.stimulus)
        )
        change_design(project=project, by=by, task=task, language=language, direction=direction, **texts)


class DesignForm(EditForm, forms.ModelForm):
    """What every task's design asks for. A task adds its own fields."""

    class Meta:
        model = Design
        fields = ["instructions", "background_questions", "consent", "debriefing", "lease_minutes"]
        labels = {"lease_minutes": "Minutes before an idle rater’s word goes to others", "consent": "Consent text"}
        help_texts = {
            "background_questions": "One a line. Add choices or “number” after a |, and after a second | who may take "
            "part, or “optional”. For example: Your age | number | at least 18. Or: Is English your first language? | "
            "yes; no | yes.",
            "debriefing": "Optional. People on a study link read it when they finish or withdraw.",
            "consent": "Replace this with the text that your ethics board approved.",
        }
        widgets = {
            name: forms.Textarea({"rows": rows})
            for name, rows in {
                "instructions": 4,
                "practice": 5,
                "background_questions": 3,
                "consent": 6,
                "debriefing": 4,
            }.items()
        }

    def checked_with(self, name: str, check: Callable[[str], Any]) -> str:
        try:
            check(self.cleaned_data[name])
        except UserError as error:
            raise forms.ValidationError(str(error)) from None
        return self.cleaned_data[name]

    def clean_background_questions(self) -> str:
        return self.checked_with("background_questions", check_background_questions)
