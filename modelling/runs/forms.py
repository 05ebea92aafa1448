from dataclasses import asdict
from typing import Any

from django import forms

from modelling.models import Setup
from modelling.predictors import ModelSettings
from modelling.predictors.settings import DEFAULT_TEXT_ENCODER
from modelling.spaces.catalogue import MULTILINGUAL
from norms.forms import EditForm

MODELS = {
    "ensemble": "Ensemble, the most accurate",
    "feature2vec": "Feature2Vec, as in the paper",
    "mlp": "Feed-forward net",
    "plsr-120": "Partial least squares, 120 components",
    "plsr-50": "Partial least squares, 50 components",
    "frequency": "The commonest features for every word",
}
TEXT_ENCODERS = {
    DEFAULT_TEXT_ENCODER: "English, most accurate (440 MB)",
    "sentence-transformers/all-MiniLM-L6-v2": "English, small and quick (90 MB)",
    MULTILINGUAL: "Some fifty languages (480 MB)",
    "": "Off",
}
DEVICES = {"cpu": "Processor", "cuda": "NVIDIA graphics card (CUDA)"}


class SetupForm(EditForm, forms.Form):
    model = forms.ChoiceField(choices=MODELS, widget=forms.RadioSelect)
    text_encoder = forms.ChoiceField(
        required=False,
        help_text="Lets the ensemble read senses, definitions and the features’ wordings. It is downloaded once.",
    )
    other_encoder = forms.CharField(
        label="Another text encoder",
        required=False,
        max_length=500,
        help_text="A sentence-transformers model on the Hugging Face hub, or a folder on the server.",
    )
    verified_weight = forms.FloatField(
        label="Weight of a verdict",
        min_value=0.01,
        max_value=100,
        help_text="In Feature2Vec and partial least squares. At 1, an accepted pair counts as much as a listed one.",
    )
    weight_by_frequency = forms.BooleanField(
        label="Weight listed pairs by production frequency", required=False, help_text="The paper does not."
    )
    epochs = forms.IntegerField(min_value=1, max_value=2000, help_text="Passes over the norms. The paper makes 120.")
    seed = forms.IntegerField(
        min_value=0, max_value=2**31 - 1, help_text="The same norms and seed give the same model."
    )
    device = forms.ChoiceField(label="Train on")

    def __init__(self, setup: Setup, data: Any = None, *, is_site_admin: bool) -> None:
        current = ModelSettings(**setup.settings)
        super().__init__(data, initial={"model": setup.model, **asdict(current)})
        for name, offered in (("text_encoder", TEXT_ENCODERS), ("device", DEVICES)):
            field, value = self.fields[name], getattr(current, name)
            assert isinstance(field, forms.ChoiceField)
            field.choices = {**offered, value: offered.get(value, value)}
        if not is_site_admin:  # it would read the server's disk, or download anything to it
            del self.fields["other_encoder"]

    def settings(self) -> ModelSettings:
        values = {name: value for name, value in self.cleaned_data.items() if name != "model"}
        if other := values.pop("other_encoder", ""):
            values["text_encoder"] = other
        return ModelSettings(**values)
