from typing import Any

from django import forms

from annotation.models import Round
from annotation.tasks.verifying.rounds.actions import last_choices
from norms.errors import UserError
from norms.models import Project
from norms.typed_concepts import typed_concept_ids

MOST_QUESTIONS_A_WORD = 50
MOST_WORDS_A_FEATURE = 5000
MOST_TRUE_FEATURES, MOST_FAILURES = 100, 1000


class RoundForm(forms.Form):
    """Every field may be left out, and then stays as in the last round."""

    per_word = forms.IntegerField(
        label="Features to ask per word", min_value=1, max_value=MOST_QUESTIONS_A_WORD, required=False
    )
    least_confidence = forms.IntegerField(
        label="Minimum confidence, in percent",
        min_value=0,
        max_value=99,
        required=False,
        help_text="Skip proposals that are less likely than this. With 0, every word gets its full number.",
    )
    scope = forms.ChoiceField(label="Ask about", choices=Round.Scope, required=False)
    order = forms.ChoiceField(
        choices=Round.Order,
        required=False,
        help_text="Confident questions get the most accepted. Informative ones are those nearest to even odds.",
    )
    words = forms.CharField(
        label="Words of this project, one on each line", required=False, widget=forms.Textarea({"rows": 3})
    )
    until_true = forms.IntegerField(
        label="Go on until each word has this many true features",
        min_value=0,
        max_value=MOST_TRUE_FEATURES,
        required=False,
        help_text="Further rounds then start by themselves as people answer. With 0, there is one round.",
    )
    give_up_after = forms.IntegerField(
        label="Give up on a word after this many rejections in a row",
        min_value=0,
        max_value=MOST_FAILURES,
        required=False,
        help_text="Such a word is better sent to a listing study. With 0, no word is given up.",
    )

    def __init__(self, project: Project, data: Any = None) -> None:
        self.project = project
        last = Round(**last_choices(project))
        initial = {name: getattr(last, name) for name in ("per_word", "scope", "order", "until_true", "give_up_after")}
        self._last_words = last.words
        chosen = project.concepts.active().filter(pk__in=last.words).defer("extra").order_by("key")
        initial["words"] = "\n".join(map(str, chosen))
        super().__init__(data, initial={**initial, "least_confidence": round(100 * last.min_confidence)})

    def clean(self) -> None:
        typed, self.cleaned_data["words"] = self.cleaned_data.get("words"), None
        if (self.cleaned_data.get("scope") or self.initial["scope"]) != Round.Scope.CHOSEN:
            return
        try:
            if typed:
                self.cleaned_data["words"] = typed_concept_ids(self.project, typed)
            elif "words" in self.data or not self._last_words:
                raise UserError("Name the words to ask about.")
        except UserError as error:
            self.add_error("words", str(error))

    def choices(self) -> dict[str, Any]:
        given = self.cleaned_data if self.is_bound and self.is_valid() else {}
        values = {**self.initial, "words": self._last_words}
        values |= {name: value for name, value in given.items() if value not in (None, "")}
        return {"min_confidence": values.pop("least_confidence") / 100, **values}


class FeatureRoundForm(forms.Form):
    words = forms.IntegerField(min_value=1, max_value=MOST_WORDS_A_FEATURE, required=False)
