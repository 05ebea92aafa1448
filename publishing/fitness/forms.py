from django import forms

from annotation.tasks.listing.words import MAX_LISTERS
from norms.formats.limits import MAX_WORDS
from norms.forms import ActionForm, Id
from publishing.fitness.calibration import MOST_DRAWN


class WordsForm(ActionForm):
    """The ids come in one field, since there may be more of them than a request may have fields."""

    words = forms.CharField()

    def clean_words(self) -> list[int]:
        return [Id().clean(text) for text in self.cleaned_data["words"].split(maxsplit=MAX_WORDS)]


class DrawForm(ActionForm):
    size = forms.IntegerField(
        label="Concepts in the sample",
        min_value=1,
        max_value=MOST_DRAWN,
        help_text="With 30, a correlation of .80 has an interval from .62 to .90.",
    )
    listers = forms.IntegerField(
        label="People to list each",
        min_value=0,
        max_value=MAX_LISTERS,
        required=False,
        help_text="Give them what your new words get. With 0 they are only verified.",
    )


class RatingsForm(ActionForm):
    file = forms.FileField(
        label="A file of ratings",
        help_text="Two words and a rating in each row, as CSV, text or Excel. A higher rating means more alike.",
    )
