"""An export's options, as a page offers them and as a download's address gives them."""

from django import forms
from django.http import QueryDict

from norms.formats import parse_words
from norms.formats.writers.table import Table
from norms.forms import Many, valid
from norms.labels import type_name
from norms.models import Entry, Project
from norms.project_measures import OWN_TYPE
from norms.sets.listers import files_without_listers
from norms.sets.summary import named_sets
from norms.stimuli.concepts import measure_title
from norms.stimuli.matching import DEFAULT_SETS, DEFAULT_SIZE, MOST_IN_A_SET, MOST_SETS, is_numeric
from publishing.exports.formats import FORMATS
from publishing.exports.measures import concept_table
from publishing.exports.options import DEFAULT_TOP, MAX_TOP, NO_OPTIONS, ExportOptions, refuse_unknown
from publishing.exports.stimuli import has_frequencies, matrix_values

_VALUES = {"frequency": "Production frequencies", "share": "Shares of the listers", "binary": "1 for each true pair"}
_NOT_OPTIONS = {"csrfmiddlewaretoken"}
_OFF = ("", "0", "false", "no", "off")


def _switch(label: str, help_text: str) -> forms.BooleanField:
    return forms.BooleanField(label=label, help_text=help_text, required=False)


class OptionsForm(forms.Form):
    """It only reads the options. Whether they make sense is for their format to say."""

    set = forms.CharField(label="Rows", required=False, widget=forms.Select)
    include_false = _switch("Include rejected pairs", "With a verdict that tells them from the true ones.")
    collected_only = _switch("Only what was collected here", "Your additions, without a row of any imported file.")
    imported_columns = _switch("Include imported columns", "The other columns that your files came with.")
    values = forms.CharField(label="Values", required=False, widget=forms.Select)
    listers = forms.IntegerField(
        label="Listers of each concept", required=False, help_text="For shares, since a file does not say."
    )
    min_cosine = forms.FloatField(label="Lowest cosine", required=False)
    max_cosine = forms.FloatField(label="Highest cosine", required=False)
    words = forms.CharField(
        label="Your words",
        required=False,
        widget=forms.Textarea({"rows": 5}),
        help_text="One on each line, with any sense in brackets. Leave it empty for every concept.",
    )
    feature_type = Many(forms.CharField(), label="Only features of these types", widget=forms.CheckboxSelectMultiple)
    block = forms.CharField(label="Block", required=False, widget=forms.Select)
    differ = forms.CharField(label="The sets differ on", required=False, widget=forms.Select)
    match = Many(forms.CharField(), label="They match on", widget=forms.CheckboxSelectMultiple)
    sets = forms.IntegerField(label="Sets", required=False, initial=DEFAULT_SETS, min_value=2, max_value=MOST_SETS)
    size = forms.IntegerField(
        label="Words in each", required=False, initial=DEFAULT_SIZE, min_value=2, max_value=MOST_IN_A_SET
    )
    seed = forms.IntegerField(
        label="Seed", required=False, initial=0, min_value=0, help_text="Another number gives other words."
    )
    raw = _switch(
        "Raw text, for R and pandas", "No byte-order mark, and no apostrophe before what looks like a formula."
    )


def options_in(sent: QueryDict) -> ExportOptions:
    """Read a form or an address. As with a checkbox, any value turns a switch on, unless it plainly says off."""
    refuse_unknown(sent.keys() - _NOT_OPTIONS, [*OptionsForm.base_fields, "additions_only"])
    given = {name: value for name, value in valid(OptionsForm(sent)).items() if value not in (None, "")}
    switches = {name for name, value in given.items() if isinstance(value, bool)} | {"additions_only"}
    given |= {name: sent.get(name, "").lower() not in _OFF for name in switches}
    given["collected_only"] |= given.pop("additions_only")
    given["words"] = parse_words(given["words"]) if "words" in given else None
    given |= {name: tuple(value) for name, value in given.items() if isinstance(value, list)}
    return ExportOptions(**given)


def form_for(project: Project, format: str) -> OptionsForm:
    """Offer the format's own options, as far as this project gives a choice."""
    form, chosen = OptionsForm(auto_id=f"{format}-%s"), FORMATS[format]
    names = [*chosen.options, *["raw"] * (chosen.write is None)]
    form.fields = {name: form.fields[name] for name in names if name in form.fields}
    for name, choices in _choices(project, format, form).items():
        if len(choices) > 1:
            form.fields[name].widget.choices = list(choices.items())
        else:
            del form.fields[name]
    if "listers" in form.fields and not files_without_listers(project).exists():
        del form.fields["listers"]
    return form


def _choices(project: Project, format: str, form: OptionsForm) -> dict[str, dict[str, str]]:
    choices = {}
    if "set" in form.fields:
        sets = named_sets(project)
        choices["set"] = {"": "The norms as they stand"} | {name: f"Only {name}" for name in sets if len(sets) > 1}
    if "values" in form.fields:
        values = {name: title for name, title in _VALUES.items() if name != "share" or "listers" in form.fields}
        if format == "rdm":
            values = {"": "As the words allow"} | values
        elif format == "numeric-matrix" and matrix_values(project, NO_OPTIONS) == "estimate":
            values = {"estimate": "Estimated frequencies"} | values
        choices["values"] = values if has_frequencies(project) else {}
    if "block" in form.fields:
        names = project.blocks.started().values_list("name", flat=True)
        if format == "rdm":
            form.fields["block"].label = "Worked out from"
            choices["block"] = {"": "The norms"} | {name: f"The completed block “{name}”" for name in names}
        else:
            choices["block"] = {name: name for name in names}
    if "feature_type" in form.fields:
        types = Entry.objects.current(project).filter(is_true=True).values_list(OWN_TYPE, flat=True).distinct()
        choices["feature_type"] = {name: type_name(name).capitalize() for name in sorted(types) if name}
    if "differ" in form.fields:
        table = concept_table(project, NO_OPTIONS)
        table = Table(table.columns, list(table.rows))
        choices["match"] = measure_choices(table)
        choices["differ"] = choices["match"] | _categories(table)
        prefix = "" if "intercorrelational_density" in choices["match"] else "binary_"
        usual = [f"{prefix}feature_count", "length", "zipf"]
        form.initial.update(differ=f"{prefix}intercorrelational_density", match=usual)
    return choices


def measure_choices(table: Table) -> dict[str, str]:
    """Return the titles of a table's measures, by name, without those that are empty or only repeat another."""
    columns = dict(zip(table.columns, zip(*table.rows, strict=True), strict=False))
    values = {column.name: cells for column, cells in columns.items() if is_numeric(column)}
    names = [
        name
        for name, cells in values.items()
        if set(cells) != {None} and not (name.startswith("binary_") and cells == values[name.removeprefix("binary_")])
    ]
    return {name: measure_title(name) for name in sorted(names, key=lambda name: "type_" in name)}


def _categories(table: Table) -> dict[str, str]:
    """Return the columns of text that sort the concepts into kinds, such as a word list's categories."""
    columns = dict(zip(table.columns, zip(*table.rows, strict=True), strict=False))
    kinds = (
        column.name
        for column, cells in columns.items()
        if not is_numeric(column) and column.name != "sense" and 1 < len(set(cells) - {None, ""}) <= len(cells) / 4
    )
    return {name: measure_title(name) for name in kinds}


class PredictionsForm(forms.Form):
    top = forms.IntegerField(label="Features for each word", min_value=1, max_value=MAX_TOP, initial=DEFAULT_TOP)
    raw = OptionsForm.base_fields["raw"]
