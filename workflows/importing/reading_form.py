"""The read options as a form: a role for each of the file's columns, and the settings of its kind."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from django import forms

from norms.formats import ReadOptions, headers
from norms.formats.report import Outline
from norms.formats.sheet import PREVIEW_COLUMNS
from norms.models.imports import Upload
from workflows.importing.kinds import KINDS

_IGNORE = "ignore"
_AUTOMATIC = "Find it by itself"
_ENCODINGS = {
    "": _AUTOMATIC,
    "utf-8": "UTF-8",
    "utf-16-le": "UTF-16",
    "cp1252": "Western European (Windows)",
    "mac-roman": "Western European (Mac)",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "gb18030": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
}
_ORIENTATIONS = {"matrix": "Down the side", "transposed": "Across the top"}
_FREQUENCIES = {"": "A column, or the participants", "rows": "Rows: each is one person’s", "none": "There are none"}
_SPLITS = {"": "Not said", "auto": "Split them", "none": "Keep each cell whole"}
_OPTIONAL = ("frequencies", "count_rows", "split", "separator", "min_frequency")


class ReadingForm(forms.Form):
    """It opens on the reading that is shown. Only what the user changes becomes an option; the rest is found anew."""

    kind = forms.ChoiceField(label="The file holds", required=False)
    where_column = forms.ChoiceField(label="Read only the rows where …", required=False)
    where_value = forms.CharField(label="… has the value", required=False, max_length=300)
    sheet = forms.ChoiceField(required=False)
    orientation = forms.ChoiceField(label="The concepts run", required=False, choices=_ORIENTATIONS)
    frequencies = forms.ChoiceField(label="Frequencies come from", required=False, choices=_FREQUENCIES)
    split = forms.ChoiceField(label="Several answers in a cell", required=False, choices=_SPLITS)
    separator = forms.CharField(label="Split only at (optional)", required=False, max_length=20)
    ignore_more = forms.CharField(
        label="Further columns to ignore", required=False, max_length=5000, help_text="Their names, with commas."
    )
    min_frequency = forms.FloatField(label="Minimum frequency", required=False, min_value=0)
    encoding = forms.ChoiceField(label="Text encoding", required=False, choices=_ENCODINGS)
    count_rows = forms.BooleanField(label="Each row is one person’s, though no column names them", required=False)

    def __init__(self, upload: Upload, data: Any = None) -> None:
        self.upload, self.kind_of_file = upload, KINDS[upload.kind]
        self.stored, self.outline = ReadOptions(**upload.options), Outline(**upload.report.get("outline", {}))
        super().__init__(data, initial=self._as_shown())
        self._offer("kind", ((name, kind.description) for name, kind in KINDS.items()))
        self._offer("sheet", [("", _AUTOMATIC), *((name, name) for name in self.outline.sheets)])
        numbered = [(str(number), f"{number}. {name[:30]}") for number, name in enumerate(self.outline.columns, 1)]
        self._offer("where_column", [("", "Read every row"), *numbered])
        for name in self._needless_fields():
            del self.fields[name]
        roles = {"": "As found", **self.kind_of_file.roles, _IGNORE: "Ignore"}
        for number, name in numbered:
            label = f"Role of column {name}"
            widget = forms.Select({"aria-label": label})
            self.fields[f"column_{number}"] = forms.ChoiceField(
                label=label, required=False, choices=roles, widget=widget
            )

    @property
    def role_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith("column_")]

    @property
    def setting_fields(self) -> list[forms.BoundField]:
        return [field for field in self if not field.name.startswith("column_")]

    @property
    def _is_matrix(self) -> bool:
        return self.outline.layout in _ORIENTATIONS

    def _offer(self, name: str, choices: Iterable[tuple[str, str]]) -> None:
        field = self.fields[name]
        assert isinstance(field, forms.ChoiceField)
        field.choices = list(choices)

    def _needless_fields(self) -> set[str]:
        needless = set(_OPTIONAL) - set(self.kind_of_file.settings)
        needless |= {"frequencies", "count_rows", "split", "separator"} if self._is_matrix else {"orientation"}
        if len(self.outline.sheets) < 2:
            needless.add("sheet")
        if len(self.outline.columns) < PREVIEW_COLUMNS:
            needless.add("ignore_more")
        return needless

    def _as_shown(self) -> dict[str, Any]:
        options = self.stored
        where_column, _, where_value = next(iter(options.where), "").partition("=")
        has_none = options.frequency == options.participant == "none"
        is_separator = (options.split or "") not in _SPLITS
        return {
            "kind": self.upload.kind,
            "sheet": options.sheet,
            "orientation": self.outline.layout,
            "frequencies": "rows" if options.count_rows else "none" if has_none else "",
            "split": "auto" if is_separator else options.split,
            "separator": options.split if is_separator else "",
            "where_column": where_column,
            "where_value": where_value,
            "ignore_more": ", ".join(str(each) for each in options.ignore if not self._is_shown(each)),
            "min_frequency": options.min_frequency,
            "encoding": options.encoding,
            "count_rows": options.count_rows,
            **{f"column_{number}": role for number, role in self._roles_shown().items()},
        }

    def _is_shown(self, column: str | int) -> bool:
        return headers.is_number(column) and 0 < int(column) <= len(self.outline.columns)

    def _roles_shown(self) -> dict[int, str]:
        """By column number: what the reader found and, where it stopped early, what the user had said."""
        outline = self.outline
        roles = {index + 1: role for role, index in outline.roles.items() if role in self.kind_of_file.roles}
        roles |= {index + 1: "feature" for index in outline.feature_columns}
        roles |= {index + 1: "frequency" for index in outline.judgement_columns}
        for role in self.kind_of_file.roles:
            given = str(getattr(self.stored, role)).split(",")
            roles |= {int(number): role for number in given if self._is_shown(number)}
        roles |= {int(number): _IGNORE for number in self.stored.ignore if self._is_shown(number)}
        return {number: role for number, role in sorted(roles.items()) if self._is_shown(number)}

    def _columns_given(self, role: str) -> list[int]:
        numbers = range(1, len(self.outline.columns) + 1)
        return [number for number in numbers if self.cleaned_data.get(f"column_{number}") == role]

    def clean(self) -> None:
        may_be_several = {"feature", "frequency"} if self.upload.kind == Upload.Kind.JUDGEMENTS else {"feature"}
        for role, name in self.kind_of_file.roles.items():
            if role not in may_be_several and len(columns := self._columns_given(role)) > 1:
                self.add_error(f"column_{columns[1]}", f"Only one column can hold the {name.lower()}.")
        if "where_value" in self.changed_data and self.data.get("where_value") and not self.data.get("where_column"):
            self.add_error("where_column", "Choose the column that has this value.")

    def chosen_kind(self) -> str:
        return self.cleaned_data["kind"] or self.upload.kind

    def options(self) -> ReadOptions:
        given = self.cleaned_data
        of_the_file = ReadOptions(sheet=given.get("sheet") or None, encoding=given["encoding"] or None)
        if "sheet" in self.changed_data:  # another sheet has other columns
            return of_the_file
        more = [name.strip() for name in given.get("ignore_more", "").split(",") if name.strip()]
        options = replace(
            of_the_file,
            **self._column_options(),
            ignore=(*map(str, self._columns_given(_IGNORE)), *more),
            where=(f"{given['where_column']}={given['where_value']}",) if given["where_column"] else (),
        )
        if self.chosen_kind() != self.upload.kind:  # its other settings mean nothing to the new kind
            return replace(options, frequency=None)
        split = given.get("split") or None
        return replace(
            options,
            min_frequency=given.get("min_frequency"),
            count_rows=bool(given.get("count_rows")) or self._source_of_frequencies() == "rows",
            split=split if split == "none" else given.get("separator") or split,
        )

    def _column_options(self) -> dict[str, Any]:
        shown = self._roles_shown()
        if self._is_matrix and "orientation" in self.changed_data and self.cleaned_data["orientation"]:
            labels = self._columns_given("concept") + self._columns_given("feature") or [1]
            return {"feature" if self.cleaned_data["orientation"] == "transposed" else "concept": str(labels[0])}
        options: dict[str, Any] = {}
        for role in self.kind_of_file.roles:
            columns = self._columns_given(role)
            if columns == [number for number in shown if shown[number] == role]:
                options[role] = getattr(self.stored, role)
            else:
                options[role] = ",".join(map(str, columns)) or (
                    "none" if role in ("frequency", "participant") else None
                )
        if source := self._source_of_frequencies():
            return options | dict.fromkeys(("frequency", "participant"), "none" if source == "none" else None)
        if self.initial["frequencies"] == "none" and "frequencies" in self.changed_data:
            return {role: None if choice == "none" else choice for role, choice in options.items()}
        return options

    def _source_of_frequencies(self) -> str:
        """A column that has just been given the frequencies or the participants outranks the setting."""
        new_roles = {self.cleaned_data[name] for name in self.changed_data if name.startswith("column_")}
        return "" if new_roles & {"frequency", "participant"} else self.cleaned_data.get("frequencies", "")
