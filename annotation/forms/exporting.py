from django import forms

from annotation.exporting.options import DEFAULT_TOP, MAX_TOP
from annotation.models.releases import MAX_NAME_LENGTH, MAX_NOTES_LENGTH

_ADDITIONS = "The verified pairs without the imported listed ones, whose terms may not let you pass them on."
_RAW = "No apostrophe before text that a spreadsheet would run as a formula, and no byte-order mark."


class OptionsForm(forms.Form):
    include_false = forms.BooleanField(
        label="Include rejected pairs", required=False, help_text="With a verdict that tells them from the true ones."
    )
    additions_only = forms.BooleanField(label="Additions only", required=False, help_text=_ADDITIONS)
    imported_columns = forms.BooleanField(
        label="Include imported columns", required=False, help_text="The other columns that your files came with."
    )
    raw = forms.BooleanField(label="Raw text, for R and pandas", required=False, help_text=_RAW)


class PredictionsForm(forms.Form):
    top = forms.IntegerField(label="Features for each word", min_value=1, max_value=MAX_TOP, initial=DEFAULT_TOP)
    raw = forms.BooleanField(required=False)


class ReleaseForm(forms.Form):
    name = forms.CharField(max_length=MAX_NAME_LENGTH, help_text="Such as 1.0, or “as submitted”.")
    notes = forms.CharField(
        label="Notes (optional)",
        required=False,
        max_length=MAX_NOTES_LENGTH,
        widget=forms.Textarea({"rows": 2}),
        help_text="They go into the release’s README.",
    )
    additions_only = forms.BooleanField(label="Additions only", required=False, help_text=_ADDITIONS)
