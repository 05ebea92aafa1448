from django import forms

from norms.forms import ActionForm
from norms.models.imports import Upload
from norms.projects.actions import MAX_NAME_LENGTH
from workflows.importing.kinds import KINDS
from workflows.importing.norm_sets import Overlap


class UploadForm(forms.Form):
    file = forms.FileField()
    kind = forms.TypedChoiceField(
        required=False, choices=lambda: [(name, name) for name in KINDS], empty_value=Upload.Kind.NORMS
    )


class NewProjectForm(UploadForm):
    name = forms.CharField(label="Project name (optional)", max_length=MAX_NAME_LENGTH, required=False)


class ProjectNameForm(forms.Form):
    name = forms.CharField(max_length=MAX_NAME_LENGTH)


class JudgementsForm(forms.Form):
    prefix = "judgements"

    file = forms.FileField(
        label="File of judgements", help_text="True and false, or 1 and 0: a matrix, one row a pair, or one row a vote."
    )
    feature_map = forms.FileField(
        label="Feature table (optional)",
        required=False,
        help_text="Two columns: the file’s features, then this project’s.",
    )


class CreditForm(forms.Form):
    citation = forms.CharField(
        required=False,
        max_length=5000,
        widget=forms.Textarea({"rows": 3}),
        help_text="Whom to cite. It goes into every release.",
    )
    terms = forms.CharField(label="Terms of use", required=False, max_length=5000, widget=forms.Textarea({"rows": 3}))
    shareable = forms.NullBooleanField()
    model_written = forms.BooleanField(
        label="A language model wrote it", required=False, help_text="The methods text then says so."
    )


class OverlapForm(ActionForm):
    """Its one field says "earlier", "this", or "continues " and the name of a set."""

    overlap = forms.RegexField(r"\A(earlier|this|continues .+)\Z", required=False, max_length=300)

    def overlap_chosen(self) -> Overlap:
        choice, _, name = self.checked()["overlap"].partition(" ")
        return Overlap(stands=choice == "this", continues=name)
