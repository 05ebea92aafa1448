"""What a task's page sends."""

from itertools import zip_longest
from typing import Any

from django import forms
from django.core.validators import MaxLengthValidator

from annotation.models import Design
from norms.formats.answers import TypingCounts
from norms.forms import ActionForm, Id, Ids, Many

MAX_LINES, MAX_TYPED_LENGTH = 100, 1000
_A_DAY_IN_MILLISECONDS = 86_400_000


def typing_rules(design: Design, first_lines: int) -> dict[str, Any]:
    """Return what a script needs to know of the lines on which people type, live or exported."""
    return {
        "lines": {"first": first_lines, "most": MAX_LINES, "length": MAX_TYPED_LENGTH},
        "fewestPhrases": design.fewest_phrases,
        "countsTyping": design.counts_typing,
    }


class Milliseconds(forms.IntegerField):
    def __init__(self) -> None:
        super().__init__(required=False, min_value=0)

    def clean(self, value: Any) -> int | None:
        taken = super().clean(value)
        return taken and min(taken, _A_DAY_IN_MILLISECONDS)


class TypedText(forms.CharField):
    """Pasted text can hold a NUL, which the database cannot store and which must not cost the person their answer."""

    def to_python(self, value: Any) -> str | None:
        return super().to_python(value.replace("\0", "") if isinstance(value, str) else value)


class WishForm(ActionForm):
    have = Ids(required=False, validators=[MaxLengthValidator(1000)])
    by_feature = forms.BooleanField(required=False)
    feature = Id(required=False)


class DesignShownForm(ActionForm):
    design = Id()


class UnknownWordForm(ActionForm):
    assignment = Id()
    unknown = forms.BooleanField(required=False)


class LinesForm(ActionForm):
    assignment = Id()
    text = Many(
        TypedText(required=False, strip=False, max_length=MAX_TYPED_LENGTH), validators=[MaxLengthValidator(MAX_LINES)]
    )
    milliseconds = Many(Milliseconds())
    pasted = Many(forms.BooleanField(required=False))
    list_milliseconds = Milliseconds()
    untyped_answers = forms.IntegerField(required=False, min_value=0)
    tab_leaves = forms.IntegerField(required=False, min_value=0)

    def typing(self) -> TypingCounts:
        sent = self.checked()
        return TypingCounts.of(sent["list_milliseconds"], sent["untyped_answers"], sent["tab_leaves"])

    def lines(self) -> list[tuple[str, int | None, bool]]:
        sent = self.checked()
        lines = zip_longest(sent["text"], sent["milliseconds"], sent["pasted"])
        return [(text, taken, bool(pasted)) for text, taken, pasted in lines if text and text.strip()]
