"""What an admin sets for a study link."""

import re
from typing import Any

from django import forms

from annotation.models import Recruiter, Study
from annotation.models.raters import MAX_ATTENTION_CHECKS
from annotation.studies.budget import Budget, budget_of
from annotation.studies.recruiters import checked_address
from annotation.task_table import task_named
from modelling.estimation.directing import FIRST_LISTS
from modelling.planning.cost import USUAL_ATTENTION_CHECKS
from norms.errors import UserError
from norms.forms import ActionForm, EditForm
from norms.models import Project

BUDGET_FIELDS = ["task", "words_each", "target_precision", "stop_at_coverage", "attention_checks", "hourly_rate"]
ADDRESS_FIELDS = ["return_url", "screened_out_url", "declined_url"]
RECRUITER_FIELDS = ["recruiter", "id_parameter", "completion_code", *ADDRESS_FIELDS]
MAX_PASTED_LENGTH = 200_000


class BudgetForm(forms.ModelForm):
    """A field with a default that is left empty keeps the link's value."""

    class Meta:
        model = Study
        fields = BUDGET_FIELDS

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._defaulted = {"task", "recruiter", "attention_checks"}.intersection(self.fields)
        for name in self._defaulted:
            self.fields[name].required = False

    def clean(self) -> None:
        for name in self._defaulted.intersection(self.cleaned_data):
            if self.cleaned_data[name] in ("", None):
                self.cleaned_data[name] = getattr(self.instance, name)


def budget_for(project: Project, values: Any) -> Budget | None:
    form = BudgetForm(values, instance=Study(project=project))
    return budget_of(form.instance) if form.is_valid() else None


class StudyForm(EditForm, BudgetForm):
    class Meta:
        model = Study
        fields = ["name", *BUDGET_FIELDS, *RECRUITER_FIELDS, "max_participants"]
        labels = {
            "words_each": "Words for each participant",
            "max_participants": "Most participants",
            "target_precision": "Target precision",
            "stop_at_coverage": "Stop asking about a word at this coverage, in percent",
            "attention_checks": "Attention checks for each participant",
            "hourly_rate": "Pay for an hour",
            "id_parameter": "Name of the ID parameter",
            "return_url": "Return address",
            "screened_out_url": "Return address for people who are screened out",
            "declined_url": "Return address for people who do not consent",
        }
        widgets = {"task": forms.RadioSelect}
        help_texts = {
            "name": "Participants do not see it.",
            "max_participants": "Leave it empty for the budget’s number of people. Someone who is idle, excluded or "
            "screened out holds no place.",
            "target_precision": "Optional, such as 0.9: the cosine to expect between a word’s counts and those of 30 "
            f"listers. Each word gets the lists that you asked for, and at least {FIRST_LISTS}. Further lists go where "
            "they help most, until every word has this precision or the link is full.",
            "stop_at_coverage": "A target precision replaces this.",
            "attention_checks": f"Up to {MAX_ATTENTION_CHECKS} instructed or nonsensical items between the words. "
            "They are the only checks for which Prolific allows a rejection.",
            "hourly_rate": "In your own currency. It serves only the budget.",
            "id_parameter": "“pid” for a link that ends in ?pid=123. Leave it empty if people bring no ID.",
            "completion_code": "For Prolific or Connect, paste the code that it gives your study.",
            "return_url": "SONA’s client-side completion URL, Connect’s redirect URL, or any address, with {id} where "
            "the person’s ID goes. You can add it later. Prolific needs none.",
            "screened_out_url": "On Prolific, the address of your screen-out completion code, which pays them. Only "
            "if you repeat Prolific’s own prescreeners, word for word, may it be a code that asks for a return.",
            "declined_url": "Optional. Without one, they are asked to return the study.",
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name in ("max_participants", "completion_code"):
            self.fields[name].required = False
        field = self.fields["recruiter"]
        assert isinstance(field, forms.ChoiceField)
        field.choices = [(each.value, each.label) for each in Recruiter if each != Recruiter.MTURK]
        if not self.instance.stop_at_coverage:
            del self.fields["stop_at_coverage"]
        if not self.instance.pk:
            self.initial.update(max_participants=None, attention_checks=USUAL_ATTENTION_CHECKS)
            return
        del self.fields["task"]  # its participants have agreed to one task
        if not self.instance.its_task.can_be_directed:
            del self.fields["target_precision"]

    def work_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in ("name", *BUDGET_FIELDS) if name in self.fields]

    def recruiter_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in RECRUITER_FIELDS]

    def budget(self) -> Budget | None:
        shown = {name: self[name].value() for name in BUDGET_FIELDS if name in self.fields}
        return budget_for(self.instance.project, {"task": self.instance.task} | shown)

    def clean_completion_code(self) -> str:
        return self.cleaned_data["completion_code"] or self.instance.completion_code

    def clean_id_parameter(self) -> str:
        name = self.cleaned_data["id_parameter"].strip("?&=")
        if not re.fullmatch(r"[A-Za-z0-9_.-]*", name):
            raise forms.ValidationError("Give only the parameter’s name, such as pid.")
        return name

    def clean(self) -> None:
        super().clean()
        values = self.cleaned_data
        if values.get("target_precision"):
            is_directed = task_named(values.get("task") or self.instance.task).can_be_directed
            values["stop_at_coverage" if is_directed else "target_precision"] = None
        for name in set(ADDRESS_FIELDS).intersection(values):
            try:
                values[name] = self._address(values[name])
            except UserError as error:
                self.add_error(name, str(error))
        if not self.errors and values["max_participants"] is None and (budget := self.budget()):
            values["max_participants"] = budget.cap

    def _address(self, typed: str) -> str:
        recruiter = self.cleaned_data.get("recruiter", "")
        address = checked_address(typed, recruiter)
        if "{id}" in address and recruiter == Recruiter.OTHER and not self.cleaned_data.get("id_parameter"):
            raise UserError("This address needs each person’s ID: give the name of the ID parameter too.")
        return address


class StudyStateForm(ActionForm):
    state = forms.ChoiceField(choices=Study.State.choices)


class PastedIdsForm(ActionForm):
    ids = forms.CharField(
        label="Participant or submission IDs",
        max_length=MAX_PASTED_LENGTH,
        widget=forms.Textarea({"rows": 4}),
        help_text="Paste those of people who returned the study, timed out or were rejected. You will see who they "
        "are before you exclude or erase them.",
    )

    def clean_ids(self) -> list[str]:
        return list(dict.fromkeys(re.findall(r"[^\s,;|\"'“”‘’\[\]()\ufeff\u200b]+", self.cleaned_data["ids"])))
