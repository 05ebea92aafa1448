from typing import Any

from django import forms

from norms.errors import UserError
from norms.formats import limits
from norms.formats.report import without_flags
from norms.formats.word_pairs import WordPairs, parse_word_pairs
from norms.stimuli.concept_pairs import CosineRange
from publishing.exports import ExportOptions
from publishing.exports.forms import OptionsForm

_COSINES = {"frequency": "Feature cosine", "binary": "Binary feature cosine"}


def _end(label: str) -> forms.FloatField:
    return forms.FloatField(label=label, required=False, min_value=0, max_value=1)


class PairsForm(forms.Form):
    values = forms.ChoiceField(
        label="Cosine",
        choices=_COSINES,
        help_text="The first is over production frequencies. The binary one counts every true feature as 1, so it "
        "covers words that were only verified.",
    )
    min_cosine = _end("From")
    max_cosine = _end("To")
    typed = forms.CharField(
        label="Primes and targets",
        required=False,
        widget=forms.Textarea({"rows": 3, "placeholder": "dog, cat\napple, pear"}),
        help_text="Two words on each line.",
    )
    file = forms.FileField(
        label="Or a file", required=False, help_text="With columns “prime” and “target”. Its other columns are kept."
    )
    raw = OptionsForm.base_fields["raw"]

    def clean(self) -> None:
        if self.errors:
            return
        given = self.cleaned_data
        try:
            CosineRange(given["min_cosine"], given["max_cosine"])
            given["pairs"] = self._pairs(given.pop("typed"), given.pop("file"))
        except UserError as error:
            raise forms.ValidationError(without_flags(error.args[0])) from None

    def _pairs(self, typed: str, file: Any) -> WordPairs | None:
        if typed and file:
            raise UserError("Either type the pairs or choose a file.")
        if file:
            limits.check_size(file.size, limits.MAX_BYTES)
        return parse_word_pairs(file.read() if file else typed.encode()) if file or typed else None

    @property
    def options(self) -> ExportOptions:
        return ExportOptions(**self.cleaned_data)
