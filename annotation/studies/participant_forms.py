"""What participants fill in before the task and between its words."""

import re
from typing import Any

from django import forms
from django.utils.translation import gettext as _

from annotation.models import Design, Recruiter, Study
from annotation.studies.attention import item_at
from annotation.studies.recruiters import conventions_of, usual_spelling
from annotation.work.background import BackgroundQuestion, Reply, background_questions, parse_number, screened_by


class ConsentForm(forms.Form):
    """Asks for consent and background and, with `ask_id_for`, the ID that this link's recruiter did not send."""

    def __init__(self, design: Design, data: Any, ask_id_for: Study | None = None) -> None:
        super().__init__(data)
        self.study = ask_id_for
        if ask_id_for:
            label = _("Your ID on %(site)s") % {"site": Recruiter(ask_id_for.recruiter).label}
            self.fields["participant_id"] = forms.CharField(label=label, max_length=100)
        questions = background_questions(design.background_questions)
        self.questions = {f"background_{number}": question for number, question in enumerate(questions)}
        self.fields |= {name: _field_for(question) for name, question in self.questions.items()}
        self.fields["agree"] = forms.BooleanField(label=_("I have read this, and I agree to take part"))
        for field in self.fields.values():
            field.error_messages["required"] = _("This field is required.")

    def clean_participant_id(self) -> str:
        assert self.study
        typed = self.cleaned_data["participant_id"]
        if not re.fullmatch(conventions_of(self.study).typed_id, typed):
            raise forms.ValidationError(_("This does not look like an ID. Copy it from the site that sent you."))
        return usual_spelling(typed, self.study)

    @property
    def background(self) -> dict[str, Reply]:
        replies = {question.text: self.cleaned_data[name] for name, question in self.questions.items()}
        return {question: reply for question, reply in replies.items() if reply not in ("", None)}

    @property
    def screened_by(self) -> str:
        return screened_by(self.questions.values(), self.background)


class AttentionForm(forms.Form):
    def __init__(self, position: int, data: Any) -> None:
        super().__init__(data)
        item = item_at(position)
        # Named by its position, so that a page left open in another tab cannot answer a later check.
        self.name = f"check_{position}"
        self.fields[self.name] = forms.TypedChoiceField(
            label=item.wording,
            choices=list(enumerate(item.options)),
            coerce=int,
            widget=forms.RadioSelect,
            error_messages={"required": _("This field is required.")},
        )


class _NumberField(forms.CharField):
    """A text box, since a browser's number box refuses a decimal comma in some languages. It hints at no limits."""

    def clean(self, value: Any) -> Any:
        if not (text := super().clean(value)):
            return None
        if (number := parse_number(text)) is None:
            raise forms.ValidationError(_("Please write a number, in digits."))
        return number


def _field_for(question: BackgroundQuestion) -> forms.Field:
    common: dict[str, Any] = {"label": question.text, "required": not question.is_optional}
    if question.is_optional:
        common["help_text"] = _("You may leave this out.")
    if question.choices:
        choices = [(choice, choice) for choice in question.choices]
        return forms.ChoiceField(choices=choices, widget=forms.RadioSelect, **common)
    if question.is_number:
        return _NumberField(max_length=20, widget=forms.TextInput({"inputmode": "decimal", "class": "short"}), **common)
    return forms.CharField(max_length=500, widget=forms.TextInput({"dir": "auto"}), **common)
