from django import forms
from django.core.validators import MaxLengthValidator

from annotation.models import FeatureList
from annotation.studies.link_forms import PastedIdsForm
from norms.forms import ActionForm, EditForm, Id, Ids
from norms.labels import MAX_LABEL_LENGTH
from norms.pages import PER_PAGE

MOST_LISTERS_OF_A_FILE = 100_000


class SetChoiceForm(ActionForm):
    concept = Id(required=False)  # none: every concept that the set lists
    blended = forms.BooleanField(required=False)  # only those that hold a blend


class SourceForm(ActionForm):
    concept = Id(required=False)  # none: every published word that a file lists too
    use_sample = forms.BooleanField(required=False)


class FileForm(EditForm, ActionForm):
    listers = forms.IntegerField(required=False, min_value=1, max_value=MOST_LISTERS_OF_A_FILE)
    continues = Id(required=False)


class TermsForm(EditForm, ActionForm):
    shareable = forms.BooleanField(required=False)
    model_written = forms.BooleanField(required=False)


class MergeForm(ActionForm):
    into = forms.CharField(max_length=2 * MAX_LABEL_LENGTH)
    conflicts_seen = forms.IntegerField(required=False, min_value=0)


class PhrasesForm(ActionForm):
    suggestions = Ids(error_messages={"required": "Tick the phrases to delete."})


class ExclusionForm(ActionForm):
    excluded = forms.BooleanField(required=False)
    reason = forms.CharField(required=False, max_length=500)


class LeftOutForm(ActionForm):
    reason = forms.ChoiceField(choices=FeatureList.Reason.choices, required=False)  # none: it counts again


class ReturnedForm(PastedIdsForm):
    action = forms.ChoiceField(choices={"exclude": "exclude", "erase": "erase"}, required=False)
    reason = forms.CharField(required=False, max_length=500)


class DuplicatesForm(ActionForm):
    """Each of the pairs shown has a choice of its own, named after its id."""

    pair = Ids(validators=[MaxLengthValidator(PER_PAGE)])

    def choices(self) -> dict[int, str]:
        sent = {pk: self.data.get(f"pair-{pk}") for pk in self.checked()["pair"]}
        return {pk: choice for pk, choice in sent.items() if choice in ("first", "second", "distinct")}
