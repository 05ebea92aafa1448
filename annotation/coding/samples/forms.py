"""What the pages of the sample send."""

from typing import Any

from django import forms
from django.core.validators import MaxLengthValidator

from annotation.coding.samples.readiness import Choices
from annotation.models.coding import Rule
from annotation.tasks.listing.words import MAX_LISTERS
from norms.forms import ActionForm, Ids
from norms.measures.threshold import MCRAE_LISTERS

ANSWERS_A_PAGE = 100


class PublishForm(ActionForm):
    rule = forms.ChoiceField(
        label="Which features enter the norms",
        choices=Rule,
        help_text="Estimates give a word the same number of features however many people listed it.",
    )
    equate = forms.TypedChoiceField(
        label="Words that an imported set has too",
        choices=[(True, "Equate the threshold on them"), (False, "Only compare them")],
        coerce=lambda sent: sent == "True",
        help_text="For estimates. It needs five such words, and a clear difference.",
    )
    listers_in_30 = forms.IntegerField(
        label="Threshold, of every 30 people",
        min_value=0,
        max_value=MCRAE_LISTERS,
        help_text="McRae’s norms kept what 5 of 30 people listed.",
    )
    least_listers = forms.IntegerField(label="And never fewer than", min_value=2, max_value=MAX_LISTERS)
    min_listers = forms.IntegerField(
        label="Lists that a word needs",
        min_value=2,
        max_value=MAX_LISTERS,
        help_text="Words with fewer wait for a later version.",
    )
    verify_from = forms.TypedChoiceField(
        label="Pairs that stay out",
        coerce=int,
        help_text="They are asked before any other question. A verdict gives them no frequency.",
    )

    def __init__(self, data: Any, usual: Choices) -> None:
        """Keep a field that is not sent as it was last time."""
        super().__init__(usual._asdict() | {name: data[name] for name in Choices._fields if name in data})
        from_two = sorted({2, 3, 4, usual.verify_from} - {0, 1})
        self.fields["verify_from"].choices = [  # type: ignore[attr-defined]
            (0, "Leave them out"),
            (1, "Verify them all"),
            *((listers, f"Verify if {listers} or more gave them") for listers in from_two),
        ]


class ReviewForm(ActionForm):
    read = Ids(validators=[MaxLengthValidator(ANSWERS_A_PAGE)])
    withheld = Ids(required=False)
