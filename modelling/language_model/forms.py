from typing import Any
from urllib.parse import urlsplit

from django import forms

from modelling.language_model.site_settings import KEY_VARIABLE
from norms.forms import EditForm


class LanguageModelForm(EditForm, forms.Form):
    address = forms.CharField(
        required=False,
        max_length=500,
        help_text="For Ollama on this machine, http://localhost:11434/v1. Leave it empty to switch the model off.",
    )
    model = forms.CharField(required=False, max_length=255, help_text="As the endpoint names it, such as llama3.2.")
    max_tokens = forms.IntegerField(
        label="Longest reply, in tokens",
        min_value=8,
        max_value=32_000,
        help_text="A list takes about 100. A model that reasons before it answers is given more by itself.",
    )
    timeout = forms.IntegerField(label="Seconds to wait for a reply", min_value=1, max_value=600)
    at_once = forms.IntegerField(
        label="Requests at once",
        min_value=1,
        max_value=16,
        help_text="1 suits a model on your own machine. A hosted one is quicker with 4 to 8.",
    )

    def clean_address(self) -> str:
        address = self.cleaned_data["address"].rstrip("/").removesuffix("/chat/completions")
        try:
            parts = urlsplit(address)
            is_address = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_address = False
        if address and (not is_address or len(address.split()) > 1):
            raise forms.ValidationError("Give an address that starts with http:// or https://.")
        if any(mark in address for mark in "@?#"):
            raise forms.ValidationError(f"An address is stored, so it may hold no key: put that in {KEY_VARIABLE}.")
        return address

    def clean(self) -> dict[str, Any]:
        if self.cleaned_data.get("address") and self.cleaned_data.get("model") == "":
            self.add_error("model", "Name the model to ask.")
        return self.cleaned_data
