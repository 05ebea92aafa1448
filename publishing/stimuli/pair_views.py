"""The page of word pairs, with their cosines and shared features."""

from itertools import islice
from typing import Any

from django import forms
from django.http import HttpResponseBase
from django.shortcuts import render

from norms.access import Request, requires
from norms.consistency import snapshot_read
from norms.errors import UserError
from norms.formats import limits
from norms.formats.report import without_flags
from norms.formats.word_pairs import WordPairs, parse_word_pairs
from norms.models import Entry, Project, Role
from norms.stimuli.concept_pairs import CosineRange
from publishing.exports import ExportOptions
from publishing.exports.forms import OptionsForm
from publishing.exports.measures import BINARY_WARNING
from publishing.exports.stimuli import concept_pairs, cosine_range, has_frequencies, values_of
from publishing.exports.views import download_of

SHOWN = 50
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

    def __init__(self, project: Project, *args: Any) -> None:
        super().__init__(*args)
        if not has_frequencies(project):
            field: Any = self.fields["values"]
            field.choices = {"binary": _COSINES["binary"]}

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


@requires(Role.RESEARCHER)
def word_pairs(request: Request, project: Project) -> HttpResponseBase:
    if request.method != "POST":
        form = PairsForm(project, {"values": values_of(project, ExportOptions())})
    else:
        form = PairsForm(project, request.POST, request.FILES)
    if form.is_valid() and "download" in request.POST:
        return download_of(project, "pairs", form.options)
    context = {"form": form, "has_norms": Entry.objects.filter(concept__project=project).exists()}
    return render(
        request, "exports/word_pairs.html", context | (_found(project, form.options) if form.is_valid() else {})
    )


def _found(project: Project, options: ExportOptions) -> dict[str, Any]:
    with snapshot_read():
        pairs = concept_pairs(project, options)
    if options.pairs:
        rows = (pair for pair, _ in pairs.of_list(options.pairs, cosine_range(options)))
        shown = list(islice(rows, SHOWN))
        total = len(shown) + sum(1 for _ in rows)
    else:
        total, shown = pairs.closest(cosine_range(options), SHOWN)
    return {
        "options": options,
        "total": total,
        "pairs": shown,
        "warnings": pairs.warnings(options.pairs),
        "binary_warning": BINARY_WARNING * (options.values == "binary"),
    }
