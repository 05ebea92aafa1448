"""The forms for a study's language, strings and headings."""

import re
from collections.abc import Iterable
from typing import Any

from django import forms
from django.conf.locale import LANG_INFO

from annotation.languages.catalogue import SHIPPED, with_braces
from annotation.models import Design
from annotation.presentation.strings import checked_string, field_name, overridable_strings, shipped_string
from annotation.wording import MAX_PHRASE_LENGTH, check_wording, phrase_of
from norms.errors import UserError
from norms.forms import EditForm
from norms.models import Concept
from norms.models.entries import KIND_CHOICES

_LANGUAGE_TAG = re.compile(r"[a-z]{2,3}(-[a-z0-9]{2,8})*")
_NAMED = {code: info for code, info in LANG_INFO.items() if "name" in info}
_CODE_OF = {str(info[name]).lower(): code for code, info in _NAMED.items() for name in ("name", "name_local")}


def language_choices() -> list[tuple[str, str]]:
    """Return the languages, with those that are ready to use first."""
    codes = dict.fromkeys(["en", *SHIPPED, *sorted(_NAMED)])
    return [(code, str(_NAMED[code]["name"])) for code in codes]


class LanguageForm(EditForm, forms.ModelForm):
    class Meta:
        model = Design
        fields = ["language", "direction"]
        labels = {"direction": "Direction of writing"}
        help_texts = {"language": "Its name or its code, such as German, he or pt-BR."}
        widgets = {"language": forms.TextInput({"list": "languages", "autocomplete": "off"})}

    def clean_language(self) -> str:
        typed = self.cleaned_data["language"].lower()
        code = _CODE_OF.get(typed, typed.replace("_", "-"))
        if not _LANGUAGE_TAG.fullmatch(code):
            raise forms.ValidationError("Give this language by its code of two or three letters, such as “yo”.")
        language, *rest = code.split("-")
        return "-".join([language, *(part.upper() if len(part) == 2 else part.title() for part in rest)])


class StringsForm(EditForm, forms.Form):
    def __init__(self, design: Design, data: Any = None) -> None:
        super().__init__(data)
        self.english_of = {field_name(english): english for english in overridable_strings()}
        self.design = design
        for name, english in self.english_of.items():
            self.fields[name] = forms.CharField(required=False, initial=design.texts.get(english, ""))

    def clean(self) -> dict[str, str]:
        """Return the strings that were sent, by their English."""
        strings = {}
        for name, own in list(self.cleaned_data.items()):
            try:
                if name in self.data:
                    strings[self.english_of[name]] = checked_string(self.english_of[name], own)
            except UserError as error:
                self.add_error(name, str(error))
        return strings

    def rows(self) -> list[dict[str, Any]]:
        return [
            {"field": self[name], "english": with_braces(english), "shipped": shipped_string(self.design, english)}
            for name, english in self.english_of.items()
        ]


class StringsFileForm(forms.Form):
    file = forms.FileField(label="The table, with the column “own” filled in")


class DisplayForm(EditForm, forms.ModelForm):
    class Meta:
        model = Design
        fields = ["stimulus", "wording", "show_definitions"]
        labels = {
            "stimulus": "People see",
            "wording": "Wording of a question",
            "show_definitions": "Show the words’ definitions",
        }
        help_texts = {"wording": "{word} and {feature} may stand anywhere. {A} becomes A or An, and {a} a or an."}
        widgets = {"wording": forms.TextInput({"dir": "auto"})}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        definitions = self.fields["show_definitions"]
        definitions.help_text = "A definition can give answers away."
        if not self.instance.its_task.choices(self.instance):
            del self.fields["wording"]
            definitions.label = "Show the definition of a homonym whose sense has no name"
            definitions.help_text = "Listers never see other definitions."

    def clean_wording(self) -> str:
        try:
            check_wording(self.cleaned_data["wording"])
        except UserError as error:
            raise forms.ValidationError(str(error)) from None
        return self.cleaned_data["wording"]


class PhrasesForm(EditForm, forms.Form):
    """Each word has a field for its own phrase, and one for its kind."""

    def __init__(self, concepts: Iterable[Concept], data: Any) -> None:
        super().__init__(data)
        self.concept_of = {}
        for concept in concepts:
            phrase = forms.CharField(required=False, max_length=MAX_PHRASE_LENGTH, initial=phrase_of(concept))
            kind = forms.ChoiceField(required=False, choices=KIND_CHOICES, initial=concept.kind)
            for name, field in {f"phrase-{concept.pk}": phrase, f"kind-{concept.pk}": kind}.items():
                self.fields[name], self.concept_of[name] = field, concept

    def changed(self, what: str) -> dict[int, str]:
        """Return the new values of "phrase" or of "kind", by the concept's id."""
        names = (name for name in self.changed_data if name.startswith(what))
        return {self.concept_of[name].pk: self.cleaned_data[name] for name in names}
