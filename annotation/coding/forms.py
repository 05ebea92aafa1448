"""What the coding pages send."""

from typing import Any

from django import forms
from django.core.validators import MaxLengthValidator

from annotation.coding.decisions import Item
from annotation.coding.groups import UNCODED
from annotation.models import CodingSettings
from modelling.coder import get_language
from norms.errors import UserError
from norms.forms import ActionForm, EditForm, Id, Ids, Many
from norms.labels import MAX_LABEL_LENGTH


class FeatureForm(EditForm, ActionForm):
    wording = forms.CharField(max_length=2 * MAX_LABEL_LENGTH)
    type = forms.CharField(required=False, max_length=MAX_LABEL_LENGTH)


ACTIONS = ("accept", "move", "also", "discard", "rename", "resplit", "undo")


class DecisionForm(ActionForm):
    action = forms.ChoiceField(choices=[(name, name) for name in ACTIONS])
    group = Many(forms.IntegerField(min_value=UNCODED, max_value=2**63 - 1))
    text = Many(forms.CharField(required=False, strip=False))
    feature = Id(required=False)
    wording = forms.CharField(required=False, max_length=MAX_LABEL_LENGTH)
    type = forms.CharField(required=False, max_length=MAX_LABEL_LENGTH)
    step = Id(required=False)
    answer = Id(required=False)
    parts = forms.CharField(required=False)

    def items(self) -> list[Item]:
        sent = self.checked()
        return list(dict.fromkeys(map(Item, sent["group"], sent["text"])))


class RenameForm(EditForm, ActionForm):
    wording = forms.CharField(max_length=MAX_LABEL_LENGTH)
    type = forms.CharField(required=False, max_length=MAX_LABEL_LENGTH)


class SettingsForm(EditForm, forms.ModelForm):
    class Meta:
        model = CodingSettings
        fields = ["listers_in_30", "least_listers", "language"]
        labels = {
            "listers_in_30": "Threshold: people who must list a feature, of every 30",
            "least_listers": "And never fewer than",
            "language": "Language of the answers",
        }
        help_texts = {
            "listers_in_30": "McRae’s norms kept the features that 5 of 30 people listed. The share is rounded up.",
            "language": "A code such as en, de or it. Left empty, it is chosen from the answers.",
        }

    def clean_language(self) -> Any:
        try:
            return self.cleaned_data["language"] and get_language(self.cleaned_data["language"]).code
        except UserError as error:
            raise forms.ValidationError(str(error)) from None


class QueueForm(ActionForm):
    """Where a coder is in the queue: the group in view, and those that they have passed over."""

    focus = Id(required=False)
    skipped = Ids(required=False, validators=[MaxLengthValidator(500)])


class OptionsForm(ActionForm):
    q = forms.CharField(required=False)
    word = Id(required=False)
    shown = Ids(required=False, validators=[MaxLengthValidator(20)])
