"""What researchers set up and decide."""

from collections.abc import Callable
from typing import Any

from django import forms

from annotation.models import Protocol, Study
from annotation.wording import check_wording, practice_items
from norms.errors import UserError
from norms.forms.fields import ActionForm, Ids
from norms.labels import MAX_LABEL_LENGTH


class ProtocolForm(forms.ModelForm):
    class Meta:
        model = Protocol
        fields = [
            "answers_needed",
            "answers_at_most",
            "show_scores",
            "shuffle",
            "unlikely_percent",
            "check_every",
            "lease_minutes",
            "retrain_after",
            "scale",
            "wording",
            "instructions",
            "practice",
            "background_questions",
            "consent",
        ]
        labels = {
            "answers_needed": "Answers for each pair",
            "answers_at_most": "At most, when raters disagree",
            "show_scores": "Show raters the model’s confidence and reasons",
            "shuffle": "Shuffle the order for each person",
            "unlikely_percent": "Low-scoring pairs (% of questions)",
            "check_every": "One word of check questions in every",
            "lease_minutes": "Minutes before an idle rater’s word goes to others",
            "retrain_after": "Retrain by itself after this many verdicts",
            "scale": "Answers",
            "wording": "Wording of a question",
            "practice": "Practice items",
            "consent": "Consent text",
        }
        help_texts = {
            "answers_needed": "From different people. A change holds for every pair that is still undecided.",
            "unlikely_percent": "So that “yes” is not always right. It holds from the next round.",
            "check_every": "5 makes every fifth word a check; 0 turns checks off.",
            "retrain_after": "0 leaves retraining to you.",
            "scale": "All and most count as yes. Unsure is always offered, and abstains.",
            "wording": "{A} becomes A or An. For norms in another language, try “{word} … {feature}”.",
            "practice": "One a line: statement | yes or no | an optional explanation.",
            "background_questions": "One a line. Participants answer them in their own words.",
            "consent": "Replace this with the text that your ethics board approved.",
        }
        widgets = {
            name: forms.Textarea({"rows": rows})
            for name, rows in {"instructions": 4, "practice": 5, "background_questions": 2, "consent": 6}.items()
        }

    def clean_wording(self) -> str:
        return self._checked("wording", check_wording)

    def clean_practice(self) -> str:
        return self._checked("practice", practice_items)

    def clean_check_every(self) -> int:
        if self.cleaned_data["check_every"] == 1:
            raise forms.ValidationError("With 1, every word would be a check: give 2 or more, or 0 for none.")
        return self.cleaned_data["check_every"]

    def _checked(self, name: str, check: Callable[[str], Any]) -> str:
        try:
            check(self.cleaned_data[name])
        except UserError as error:
            raise forms.ValidationError(str(error)) from None
        return self.cleaned_data[name]


class StudyForm(forms.ModelForm):
    class Meta:
        model = Study
        fields = ["name", "words_each", "max_participants", "completion_code"]
        labels = {"words_each": "Words for each participant", "max_participants": "Most participants"}
        help_texts = {
            "name": "Participants do not see it.",
            "max_participants": "People who start and then leave count too.",
            "completion_code": "For Prolific, paste the code that it gives your study.",
        }


class StudyStateForm(ActionForm):
    state = forms.ChoiceField(choices=Study.State.choices)


class ChecksForm(ActionForm):
    approved = Ids(required=False)


class RulingForm(ActionForm):
    verdict = forms.NullBooleanField()
    note = forms.CharField(required=False, max_length=500)


class ExclusionForm(ActionForm):
    excluded = forms.BooleanField(required=False)
    reason = forms.CharField(required=False, max_length=500)


class FeatureForm(ActionForm):
    wording = forms.CharField(max_length=2 * MAX_LABEL_LENGTH)
    type = forms.CharField(required=False, max_length=MAX_LABEL_LENGTH)


class MergeForm(ActionForm):
    into = forms.CharField(max_length=2 * MAX_LABEL_LENGTH)
