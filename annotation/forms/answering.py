"""What raters send."""

from typing import Any

from django import forms
from django.core.validators import MaxLengthValidator

from annotation.models import Protocol
from annotation.rule import Answer, Tally
from annotation.wording import practice_items
from norms.forms.fields import ActionForm, Id, Ids
from norms.labels import MAX_LABEL_LENGTH

A_DAY_IN_MILLISECONDS = 86_400_000


class WishForm(ActionForm):
    have = Ids(required=False, validators=[MaxLengthValidator(1000)])
    by_feature = forms.BooleanField(required=False)
    feature = Id(required=False)


class AnswerForm(ActionForm):
    question = Id()
    answer = forms.ChoiceField(choices=Answer.choices)
    token = forms.UUIDField()
    milliseconds = forms.IntegerField(required=False, min_value=0)

    def clean_milliseconds(self) -> int | None:
        taken = self.cleaned_data["milliseconds"]
        return taken and min(taken, A_DAY_IN_MILLISECONDS)


class UnknownWordForm(ActionForm):
    lease = Id()
    unknown = forms.BooleanField(required=False)


class WriteInForm(ActionForm):
    lease = Id()
    text = forms.CharField(max_length=MAX_LABEL_LENGTH)


class ConsentForm(forms.Form):
    def __init__(self, protocol: Protocol, data: Any) -> None:
        super().__init__(data)
        questions = filter(None, map(str.strip, protocol.background_questions.splitlines()))
        self.questions = {f"background_{number}": question for number, question in enumerate(questions)}
        for name, question in self.questions.items():
            self.fields[name] = forms.CharField(label=question, max_length=500)
        self.fields["agree"] = forms.BooleanField(label="I have read this, and I agree to take part")

    @property
    def background(self) -> dict[str, str]:
        return {question: self.cleaned_data[name] for name, question in self.questions.items()}


class PracticeForm(forms.Form):
    def __init__(self, protocol: Protocol, data: Any) -> None:
        super().__init__(data)
        self.items = {f"item_{number}": item for number, item in enumerate(practice_items(protocol.practice))}
        choices = [(answer.value, answer.label) for answer in protocol.answers]
        for name, item in self.items.items():
            self.fields[name] = forms.ChoiceField(label=item.statement, choices=choices, widget=forms.RadioSelect)

    def feedback(self) -> list[dict[str, Any]]:
        tallies = {name: Tally.of([self.cleaned_data[name]]) for name in self.items}
        return [
            {"item": item, "is_right": tallies[name].yes if item.is_true else tallies[name].no}
            for name, item in self.items.items()
        ]
