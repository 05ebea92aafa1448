import tempfile
from pathlib import Path
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile

from modelling.evaluation.space_comparison.questions import WordTests
from modelling.models.spaces import ProjectSpace
from modelling.spaces.catalogue import CATALOGUE
from modelling.spaces.corpus import METHODS, BuildSettings
from modelling.spaces.corpus.settings import RANGES
from norms.errors import UserError
from norms.formats.limits import MAX_BYTES
from norms.models import Project
from norms.models.jobs import JobState

MAX_UPLOAD_BYTES = 8 * 10**9


def _upload(label: str, help_text: str, limit: int = MAX_UPLOAD_BYTES, required: bool = True) -> forms.FileField:
    def check_size(file: UploadedFile) -> None:
        if (file.size or 0) > limit:
            raise forms.ValidationError(f"The file is over the limit of {limit // 10**6:,} MB: give a smaller one.")

    messages = {"empty": "The file is empty: choose another."}
    return forms.FileField(
        label=label,
        help_text=help_text,
        required=required,
        max_length=200,
        validators=[check_size],
        error_messages=messages,
    )


def _setting(name: str, label: str, help_text: str) -> forms.IntegerField:
    least, most = RANGES[name]
    initial = getattr(BuildSettings, name)
    return forms.IntegerField(
        label=label, help_text=help_text, min_value=least, max_value=most, initial=initial, required=False
    )


class OfferForm(forms.Form):
    name = forms.ChoiceField(choices=[(name, offer.title) for name, offer in CATALOGUE.items()])


class ServerNameForm(forms.Form):
    name = forms.CharField(
        label="Name or path",
        max_length=500,
        help_text="A spaCy pipeline such as en_core_web_md, a Hugging Face model, or a file or folder on the server.",
    )


class VectorFileForm(forms.Form):
    file = _upload("Vector file", "word2vec (text or binary), GloVe, or fastText (.vec or .bin), plain or gzipped.")


class CorpusForm(forms.Form):
    corpus = _upload("Corpus", "Plain text: a .txt file, a gzipped one, or a zip of .txt files.", required=False)
    earlier: forms.ModelChoiceField = forms.ModelChoiceField(
        None, label="Or one that you uploaded before", required=False, empty_label="–"
    )
    documents = forms.ChoiceField(
        label="One document is",
        choices=[("lines", "each line"), ("paragraphs", "each paragraph, up to a blank line"), ("files", "each file")],
        help_text="A word’s context never reaches into the next document.",
    )
    methods = forms.MultipleChoiceField(
        choices=[(name, method.title) for name, method in METHODS.items()],
        initial=[BuildSettings.method],
        widget=forms.CheckboxSelectMultiple,
        help_text="Each makes a space of its own, so that you can compare them.",
    )
    dimensions = _setting("dimensions", "Dimensions", "Leave it empty for each method’s usual number.")
    window = _setting("window", "Window", "How many words on either side are a word’s context.")
    min_count = _setting("min_count", "Minimum count", "Rarer words get no vector.")
    max_words = _setting("max_words", "Most words", "Only this many of the commonest words get a vector.")
    epochs = _setting("epochs", "Epochs", "Passes over the corpus, for skip-gram, CBOW and fastText.")
    seed = _setting("seed", "Seed", "The same seed gives the same space.")
    encoding = forms.CharField(
        max_length=30, required=False, help_text="Only if the text is not in UTF-8, UTF-16 or Windows-1252."
    )

    FINE_POINTS = ("dimensions", "window", "min_count", "max_words", "epochs", "seed", "encoding")

    def __init__(self, project: Project, *args: Any) -> None:
        super().__init__(*args)
        built = ProjectSpace.objects.filter(project=project, kind=ProjectSpace.Kind.CORPUS)
        one_each = dict(built.values_list("upload", "pk")).values()
        earlier: Any = self.fields["earlier"]
        earlier.queryset = built.filter(pk__in=list(one_each))
        earlier.label_from_instance = lambda space: space.source
        if not one_each:
            del self.fields["earlier"]

    def clean(self) -> None:
        data = self.cleaned_data
        if self.errors:
            return
        if bool(data["corpus"]) == bool(data.get("earlier")):
            self.add_error("corpus", "Choose one corpus to build from.")
        given = {name: data[name] for name in ("documents", *self.FINE_POINTS) if data[name] not in (None, "")}
        try:
            data["settings"] = [BuildSettings(method, **given) for method in data["methods"]]
        except UserError as error:
            raise forms.ValidationError(str(error)) from None


class ComparisonForm(forms.Form):
    spaces: forms.ModelMultipleChoiceField = forms.ModelMultipleChoiceField(
        None, widget=forms.CheckboxSelectMultiple, error_messages={"required": "Tick at least one space."}
    )
    english = forms.BooleanField(
        label="Run the English word tests",
        required=False,
        initial=True,
        help_text="WordSim-353, SimLex-999 and word2vec’s analogies.",
    )
    similarity = _upload("Similarity ratings", "Rows of two words and a rating.", MAX_BYTES, False)
    synonyms = _upload(
        "Synonym questions", "Columns headed “word” and “answer”, and a column for each other choice.", MAX_BYTES, False
    )
    analogies = _upload("Analogies", "Rows of four words: man, king, woman, queen.", MAX_BYTES, False)

    OWN_TESTS = ("similarity", "synonyms", "analogies")

    def __init__(self, project: Project, *args: Any) -> None:
        super().__init__(*args)
        self.warnings: list[str] = []
        spaces: Any = self.fields["spaces"]
        spaces.queryset = spaces.initial = ProjectSpace.objects.filter(project=project, state=JobState.DONE)

    def clean(self) -> None:
        tests = self.cleaned_data["tests"] = WordTests()
        for kind in self.OWN_TESTS:
            if file := self.cleaned_data.get(kind):
                with tempfile.TemporaryDirectory() as scratch:
                    (path := Path(scratch) / file.name[-60:]).write_bytes(file.read())
                    try:
                        self.warnings += tests.read(kind, path)
                    except UserError as error:
                        self.add_error(kind, str(error))
