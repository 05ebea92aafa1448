"""The forms of listing's pages."""

from typing import Any

from django import forms
from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.tasks.listing.instructions import parse_examples
from annotation.tasks.listing.words import DEFAULT_LISTERS, MAX_LISTERS
from annotation.work.designs import DesignForm
from norms.errors import UserError
from norms.forms import ActionForm, EditForm
from norms.models import Concept, Entry, Origin, Project
from norms.sets.calibration import collected_again
from norms.typed_concepts import typed_concept_ids


class ListersForm(EditForm, ActionForm):
    listers = forms.IntegerField(min_value=0, max_value=MAX_LISTERS)


class ChooseWordsForm(forms.Form):
    which = forms.ChoiceField(
        label="Words",
        choices={"new": "Every new word that has no listed features", "typed": "These words:"},
        initial="new",
        widget=forms.RadioSelect,
    )
    words = forms.CharField(
        label="Words of this project, one on each line", required=False, widget=forms.Textarea({"rows": 3})
    )
    listers = forms.IntegerField(
        label="People for each word",
        min_value=1,
        max_value=MAX_LISTERS,
        initial=DEFAULT_LISTERS,
        help_text=f"From {DEFAULT_LISTERS}, Normsmith estimates what McRae’s 30 would list. Those who have "
        "already listed a word count, and you can ask for more later.",
    )

    def __init__(self, project: Project, data: Any = None) -> None:
        super().__init__(data)
        self.project = project

    def clean(self) -> None:
        if self.errors:
            return
        concepts = self.project.concepts.active()
        if self.cleaned_data["which"] == "typed" or self.cleaned_data["words"]:
            self.cleaned_data["concepts"] = self._typed(concepts)
        else:
            is_listed = Exists(Entry.objects.filter(concept=OuterRef("pk"), origin=Origin.LISTED))
            listed_again = Exists(collected_again(concepts).filter(concept=OuterRef("pk"), origin=Origin.LISTED))
            unlisted_calibration = Q(~listed_again, calibrating=True)
            self.cleaned_data["concepts"] = concepts.filter(Q(~is_listed, added=True) | unlisted_calibration)

    def _typed(self, concepts: QuerySet[Concept]) -> QuerySet[Concept]:
        try:
            return concepts.filter(pk__in=typed_concept_ids(self.project, self.cleaned_data["words"]))
        except UserError as error:
            raise forms.ValidationError({"words": str(error)}) from None


class ListingDesignForm(DesignForm):
    class Meta(DesignForm.Meta):
        fields = [
            "instructions",
            "fewest_phrases",
            "offers_starters",
            "instructs_by_kind",
            "examples",
            "practice",
            "background_questions",
            "counts_typing",
            "consent",
            "debriefing",
            "lease_minutes",
        ]
        labels = {
            **DesignForm.Meta.labels,
            "fewest_phrases": "Phrases to ask for",
            "offers_starters": "Offer neutral ways to begin a phrase",
            "instructs_by_kind": "Give each kind of word its own hint",
            "practice": "Practice words",
            "counts_typing": "Count answers that were not typed, and times that people left the tab",
        }
        help_texts = {
            **DesignForm.Meta.help_texts,
            "fewest_phrases": "A list with fewer, or of mostly single words, gets one reminder and can then be handed "
            "in. With 0, no number is asked for and nobody is reminded.",
            "offers_starters": "Such as “is”, “has” and “used for”. They never name a feature.",
            "instructs_by_kind": "Verbs, adjectives and abstract nouns need other features than things do.",
            "counts_typing": "Only the counts are stored, never keystrokes. The default consent text says so while "
            "this is on. If you use your own, say it there.",
            "examples": "One a line: word | feature; feature; feature. The first two that are not among the words to "
            "list are shown.",
            "practice": "Like the examples. People try the first that is not among the words to list.",
        }
        widgets = {**DesignForm.Meta.widgets, "examples": forms.Textarea({"rows": 6})}

    def clean_examples(self) -> str:
        return self.checked_with("examples", parse_examples)

    def clean_practice(self) -> str:
        return self.checked_with("practice", parse_examples)
