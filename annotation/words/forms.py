from typing import Any, cast

from django import forms

from annotation.wording import MAX_PHRASE_LENGTH
from norms.forms import EditForm
from norms.labels import MAX_LABEL_LENGTH
from norms.models.entries import KIND_CHOICES


class AddWordsForm(forms.Form):
    words = forms.CharField(
        label="New words",
        required=False,
        widget=forms.Textarea({"rows": 4, "placeholder": "wolf\nmango\nbat (animal): a small flying mammal"}),
        help_text="One on each line, or several with commas. A sense goes in brackets, and a definition after a colon.",
    )
    file = forms.FileField(
        label="Or a file",
        required=False,
        help_text="A list, or a table with a column “word” and perhaps “sense”, “definition”, “kind” and “phrase”.",
    )

    def clean(self) -> dict[str, Any] | None:
        if not self.errors and bool(self.cleaned_data["words"]) == bool(self.cleaned_data["file"]):
            raise forms.ValidationError("Either type some words or choose a file.")
        return self.cleaned_data


class WordForm(EditForm, forms.Form):
    word = forms.CharField(max_length=MAX_LABEL_LENGTH)
    sense = forms.CharField(
        max_length=MAX_LABEL_LENGTH,
        required=False,
        help_text="A word or two that tell homonyms apart, such as “animal”.",
    )
    definition = forms.CharField(
        max_length=5000,
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text="Raters see this with every question, unless the design hides definitions.",
    )
    kind = forms.ChoiceField(
        required=False,
        choices=[("", "not known"), *KIND_CHOICES],
        help_text="It sets the word’s heading and what listers are told. A kind that the norms lack gets no proposals.",
    )
    phrase = forms.CharField(
        label="Own phrase",
        max_length=MAX_PHRASE_LENGTH,
        required=False,
        widget=forms.TextInput({"dir": "auto"}),
        help_text="What people read in place of the word and its article, such as “a pair of boxer shorts”.",
    )
    stand_in = forms.CharField(
        label="Stand-in word",
        max_length=MAX_LABEL_LENGTH,
        required=False,
        help_text="The model looks this word up instead, such as “beetle” for “cockchafer”. Raters never see it.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.initial.get("kind"):
            cast(forms.ChoiceField, self.fields["kind"]).choices = KIND_CHOICES

    def fix_name(self) -> None:
        for name in ("word", "sense"):
            self.fields[name].disabled = True
