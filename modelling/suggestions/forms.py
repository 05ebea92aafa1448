from django import forms

from modelling.suggestions.model_lists import DEFAULT_SAMPLES, MOST_SAMPLES
from norms.forms import ActionForm, EditForm, Id


class SamplesForm(ActionForm):
    samples = forms.IntegerField(
        label="Lists to ask for per word",
        min_value=1,
        max_value=MOST_SAMPLES,
        initial=DEFAULT_SAMPLES,
        help_text="A feature that comes up in several lists is likelier to be true. Stored lists count.",
    )


class OtherProjectForm(ActionForm):
    project = Id()


class NewShareForm(EditForm, ActionForm):
    percent = forms.IntegerField(label="Share of each word’s questions, in percent", min_value=0, max_value=100)
