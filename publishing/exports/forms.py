from collections.abc import Mapping
from typing import Any

from django import forms

from norms.forms import valid
from publishing.exports.options import DEFAULT_TOP, MAX_TOP, ExportOptions, refuse_unknown

ADDITIONS_HELP = "What was listed or verified here, without the imported listed pairs. Imported judgements stay in."
COLLECTED_LABEL = "Only what was collected here"
COLLECTED_HELP = "No row of any imported file, since its terms may not let you pass it on."
_OFF = ("", "0", "false", "no", "off")
_RAW = "No apostrophe before text that a spreadsheet would run as a formula, and no byte-order mark."


class OptionsForm(forms.Form):
    include_false = forms.BooleanField(
        label="Include rejected pairs", required=False, help_text="With a verdict that tells them from the true ones."
    )
    additions_only = forms.BooleanField(label="Additions only", required=False, help_text=ADDITIONS_HELP)
    collected_only = forms.BooleanField(label=COLLECTED_LABEL, required=False, help_text=COLLECTED_HELP)
    imported_columns = forms.BooleanField(
        label="Include imported columns", required=False, help_text="The other columns that your files came with."
    )
    raw = forms.BooleanField(label="Raw text, for R and pandas", required=False, help_text=_RAW)


class ValuesForm(forms.Form):
    """The options that are not switches. Each format checks its own."""

    set = forms.CharField(required=False)
    values = forms.CharField(required=False)
    listers = forms.IntegerField(required=False)
    min_cosine = forms.FloatField(required=False)
    max_cosine = forms.FloatField(required=False)


def options_in(query: Mapping[str, str]) -> ExportOptions:
    """From a download's address. As with a checkbox, any value turns an option on, unless it plainly says off."""
    refuse_unknown(query, [*OptionsForm.base_fields, *ValuesForm.base_fields])
    chosen: dict[str, Any] = {
        name: query[name].lower() not in _OFF for name in query if name in OptionsForm.base_fields
    }
    given = {name: value for name, value in valid(ValuesForm(query)).items() if value not in (None, "")}
    return ExportOptions(**chosen, **given)


class PredictionsForm(forms.Form):
    top = forms.IntegerField(label="Features for each word", min_value=1, max_value=MAX_TOP, initial=DEFAULT_TOP)
    raw = forms.BooleanField(required=False)
