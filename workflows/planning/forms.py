from django import forms

from modelling.planning.routes import MOST_HOURLY_RATE, MOST_WORDS_EACH, Method
from norms.formats.limits import MAX_WORDS
from publishing.fitness.calibration import MOST_DRAWN
from workflows.planning.plans import Wishes


class PlanForm(forms.Form):
    words = forms.IntegerField(label="New words", min_value=1, max_value=MAX_WORDS)
    budget = forms.FloatField(label="Budget", min_value=0, required=False, help_text="Optional.")
    target = forms.FloatField(
        label="Features to find, %", min_value=1, max_value=100, required=False, help_text="Optional."
    )
    rate = forms.FloatField(
        label="Pay for an hour", min_value=0, max_value=MOST_HOURLY_RATE, required=False, help_text="In your currency."
    )
    words_each = forms.IntegerField(
        label="Words for each person", min_value=1, max_value=MOST_WORDS_EACH, required=False
    )
    bridge_words = forms.IntegerField(
        label="Bridge words",
        min_value=0,
        max_value=MOST_DRAWN,
        required=False,
        help_text="Imported concepts that are collected again, to show how the two sets compare. Usually one for "
        "every ten new words, from 10 to 30.",
    )

    def wishes(self) -> Wishes:
        given = {name: self.cleaned_data[name] for name in Wishes._fields}
        return Wishes(**given | {"target": given["target"] and given["target"] / 100})


class ChoiceForm(PlanForm):
    method = forms.ChoiceField(choices={method.value: method.value for method in Method})
    size = forms.IntegerField(min_value=1)
