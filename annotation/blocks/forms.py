from typing import Any, cast

from django import forms

from annotation.blocks.defining import ANSWERS_EACH, USUAL_TARGET, FeatureChoice, feature_types
from annotation.models.blocks import MAX_NAME_LENGTH
from modelling.completion.block import MAX_CELLS, MAX_FEATURES, MAX_WORDS
from norms.formats import ReadError, WordList, parse_words
from norms.formats.report import without_flags
from norms.forms import ActionForm, EditForm, Id
from norms.labels import type_name
from norms.models import Project

LOWEST_TARGET, HIGHEST_TARGET = 50, 99


class WordsForm(forms.Form):
    words = forms.CharField(
        widget=forms.Textarea({"rows": 7, "placeholder": "dog\nwolf\nbat (animal): a small flying mammal"}),
        help_text="One on each line, or several with commas: the project’s own and new ones alike. A sense goes in "
        "brackets, and a definition after a colon.",
    )

    def clean_words(self) -> WordList:
        try:
            return parse_words(self.cleaned_data["words"])
        except ReadError as error:
            raise forms.ValidationError(without_flags(error.summary)) from None


class NewBlockForm(WordsForm):
    name = forms.CharField(label="Name (optional)", max_length=MAX_NAME_LENGTH, required=False)


class _Limits(forms.Form):
    budget = forms.IntegerField(
        label="Most questions", min_value=1, max_value=MAX_CELLS, help_text="The closing audit’s are among them."
    )
    target = forms.IntegerField(
        label="Target, in percent",
        required=False,
        min_value=LOWEST_TARGET,
        max_value=HIGHEST_TARGET,
        initial=USUAL_TARGET,
        help_text="Rounds end once the audit shows that the matrix has this precision and recall. Empty for none.",
    )
    stops_early = forms.BooleanField(
        label="End the rounds when more answers no longer pay", required=False, initial=True
    )


class LimitsForm(EditForm, _Limits):
    pass


class StartForm(_Limits):
    from_all_words = forms.TypedChoiceField(
        label="Features",
        choices=[(False, "Those that these words have"), (True, "Those of all the project’s words")],
        coerce=lambda text: text == "True",
    )
    most_features = forms.IntegerField(
        label="At most so many",
        required=False,
        min_value=1,
        max_value=MAX_FEATURES,
        help_text="The commonest. Empty for all.",
    )
    fewest_words = forms.IntegerField(
        label="Each true of at least so many words", min_value=1, max_value=MAX_WORDS, initial=1
    )
    types = forms.MultipleChoiceField(label="Only these types", required=False, widget=forms.CheckboxSelectMultiple)
    answers_each = forms.TypedChoiceField(
        label="Answers for each question",
        choices=[(count, str(count)) for count in ANSWERS_EACH],
        coerce=int,
        initial=ANSWERS_EACH[0],
        help_text="For the same money, one answer on many cells gives a better matrix than several on few. Choose "
        "more if each verdict must stand by itself in the norms.",
    )
    hourly_rate = forms.FloatField(label="Hourly pay (optional)", required=False, min_value=0, max_value=1_000_000)

    def __init__(self, project: Project, usual: FeatureChoice, data: Any = None) -> None:
        rates = project.studies.exclude(hourly_rate=None).order_by("pk").values_list("hourly_rate", flat=True)
        initial = {"from_all_words": usual.from_all_words, "most_features": usual.most_features}
        super().__init__(data, initial=initial | {"hourly_rate": rates.last()})
        self.fields["budget"].required = False
        self.fields["budget"].help_text = "Empty for a quarter of the cells, and the closing audit."
        types = cast(forms.MultipleChoiceField, self.fields["types"])
        types.choices = [(name, type_name(name).capitalize()) for name in feature_types(project)]

    def value(self, name: str) -> Any:
        """Return what was sent or, before anything is, what the form starts with."""
        return self.cleaned_data[name] if self.is_bound else self[name].initial

    def features(self) -> FeatureChoice:
        counts = {name: self.value(name) for name in ("from_all_words", "fewest_words", "most_features")}
        return FeatureChoice(types=self.value("types") or (), **counts)


class CellForm(ActionForm):
    concept = Id()
    feature = Id()
    take_back = forms.BooleanField(required=False)
