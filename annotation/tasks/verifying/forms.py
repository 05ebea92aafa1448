"""What raters send, and what researchers set up and rule."""

from typing import Any

from django import forms

from annotation.models import Design
from annotation.rule import Answer, Tally
from annotation.wording import answer_label, check_wording, practice_items
from annotation.work.designs import DesignForm
from annotation.work.forms import Milliseconds, TypedText
from norms.forms import ActionForm, EditForm, Id, Ids
from norms.labels import MAX_LABEL_LENGTH


class AnswerForm(ActionForm):
    question = Id()
    answer = forms.ChoiceField(choices=Answer.choices)
    token = forms.UUIDField()
    milliseconds = Milliseconds()


class WriteInForm(ActionForm):
    assignment = Id()
    text = TypedText(max_length=MAX_LABEL_LENGTH)
    token = forms.UUIDField()
    undo = forms.BooleanField(required=False)

    def clean_text(self) -> str:
        return " ".join(self.cleaned_data["text"].split())


class RulingForm(ActionForm):
    verdict = forms.NullBooleanField()
    note = forms.CharField(required=False, max_length=500)


class VerifyingDesignForm(DesignForm):
    class Meta(DesignForm.Meta):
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
            "debriefing",
        ]
        labels = {
            **DesignForm.Meta.labels,
            "answers_needed": "Answers for each pair",
            "answers_at_most": "At most, when raters disagree",
            "show_scores": "Show raters the model’s confidence and reasons",
            "shuffle": "Shuffle the order for each person",
            "unlikely_percent": "Low-scoring pairs (% of questions)",
            "check_every": "One word of check questions in every",
            "retrain_after": "Retrain by itself after this many verdicts",
            "scale": "Answers",
            "wording": "Wording of a question",
            "practice": "Practice items",
        }
        help_texts = {
            **DesignForm.Meta.help_texts,
            "answers_needed": "From different people. A change holds for every pair that is still undecided. "
            "A block has a number of its own.",
            "unlikely_percent": "So that “yes” is not always right. It holds from the next round.",
            "check_every": "5 makes every fifth word a check; 0 turns checks off.",
            "retrain_after": "0 leaves retraining to you.",
            "scale": "All and most count as yes. Unsure is always offered, and abstains.",
            "wording": "{A} becomes A or An. For norms in another language, try “{word} … {feature}”.",
            "practice": "One a line: statement | yes or no | an optional explanation.",
        }

    def clean_wording(self) -> str:
        return self.checked_with("wording", check_wording)

    def clean_practice(self) -> str:
        return self.checked_with("practice", practice_items)

    def clean_check_every(self) -> int:
        if self.cleaned_data["check_every"] == 1:
            raise forms.ValidationError("With 1, every word would be a check: give 2 or more, or 0 for none.")
        return self.cleaned_data["check_every"]


class AgreedForm(ActionForm):
    """How many pairs the admin was told that a change of design decides."""

    decides = forms.IntegerField(required=False, min_value=0)


class ChecksForm(EditForm, ActionForm):
    approved = Ids(required=False)


class PracticeForm(forms.Form):
    def __init__(self, design: Design, data: Any) -> None:
        super().__init__(data)
        self.items = {f"item_{number}": item for number, item in enumerate(practice_items(design.practice))}
        choices = [(answer.value, answer_label(design, answer)) for answer in design.answers]
        for name, item in self.items.items():
            self.fields[name] = forms.ChoiceField(label=item.statement, choices=choices, widget=forms.RadioSelect)

    def feedback(self) -> list[dict[str, Any]]:
        tallies = {name: Tally.of([self.cleaned_data[name]]) for name in self.items}
        return [
            {"item": item, "is_right": tallies[name].yes if item.is_true else tallies[name].no}
            for name, item in self.items.items()
        ]
