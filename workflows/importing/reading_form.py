"""The read options as a form: a role for each of the file's columns, and the settings of its kind."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from django import forms

from norms.formats import ReadOptions, headers
from norms.formats.long.wide import IN_THE_HEADER
from norms.formats.report import Outline
from norms.formats.sheet import PREVIEW_COLUMNS
from norms.labels import MAX_LABEL_LENGTH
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
_DELIMITERS = {"": _AUTOMATIC, ",": "Commas", ";": "Semicolons", "tab": "Tabs", "|": "Bars", "space": "Spaces"}
_OPTIONAL = ("frequencies", "count_rows", "split", "separator", "min_frequency")


class ReadingForm(forms.Form):
    """The form opens on the reading shown. Only what the user changes becomes an option; the rest is found anew."""

    kind = forms.ChoiceField(label="The file holds", required=False)
    true = forms.MultipleChoiceField(label="Values that mean true", required=False, widget=forms.CheckboxSelectMultiple)
    false = forms.MultipleChoiceField(
        label="Values that mean false",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Any other abstains.",
    )
    header_row = forms.IntegerField(
        label="The header is on line", required=False, min_value=0, max_value=10**7, help_text="0 if there is none."
    )
    skip_row = forms.RegexField(
        r"^\d{1,9}([ ,;]+\d{1,9})*[,;]?$",
        label="Lines to skip",
        required=False,
        strip=True,
        max_length=5000,
        help_text="Their numbers, with commas.",
        error_messages={"invalid": "Give the lines’ numbers, with commas, as in 2, 15."},
    )
    word = forms.CharField(label="The whole file is about the word", required=False, max_length=MAX_LABEL_LENGTH)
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
    delimiter = forms.ChoiceField(label="Columns are parted by", required=False, choices=_DELIMITERS)
    words_in_header = forms.BooleanField(label="Each word has its own column of answers", required=False)
    count_rows = forms.BooleanField(label="Each row is one person’s, though no column names them", required=False)

    def __init__(self, upload: Upload, data: Any = None) -> None:
        self.upload, self.kind_of_file = upload, KINDS[upload.kind]
        self.stored, self.outline = ReadOptions(**upload.options), Outline(**upload.report.get("outline", {}))
        super().__init__(data, initial=self._as_shown())
        self._offer("kind", ((name, kind.description) for name, kind in KINDS.items()))
        self._offer("sheet", [("", _AUTOMATIC), *((name, name) for name in self.outline.sheets)])
        numbered = [(str(number), f"{number}. {name[:30]}") for number, name in enumerate(self.outline.columns, 1)]
        self._offer("where_column", [("", "Read every row"), *numbered])
        values = dict.fromkeys([*self.outline.values, *self.stored.true, *self.stored.false])
        for name in ("true", "false"):
            self._offer(name, ((value, value) for value in values))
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
    def rows_above(self) -> list[tuple[int, list[str]]]:
        """The rows that were skipped above the header, each with its line."""
        return [(line, cells) for line, cells in self._rows() if line < self.outline.header_line]

    @property
    def rows_below(self) -> list[tuple[int, list[str]]]:
        """The table's first and last rows, each with its line."""
        return [(line, cells) for line, cells in self._rows() if line > self.outline.header_line]

    def _rows(self) -> list[tuple[int, list[str]]]:
        outline, width = self.outline, len(self.outline.columns)
        rows = [*zip(outline.first_lines, outline.first_rows, strict=False), *outline.outer_rows]
        return sorted((line, (cells + [""] * width)[:width]) for line, cells in rows)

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
        if "split" in needless:
            needless.add("words_in_header")
        if self._is_matrix or "feature" not in self.kind_of_file.roles:
            needless.add("word")
        if not self.kind_of_file.roles:
            needless |= {"header_row", "skip_row", "delimiter"}
        if not (self.outline.values or self.stored.true or self.stored.false):
            needless |= {"true", "false"}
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
            "delimiter": options.delimiter,
            "header_row": self._header_shown(),
            "skip_row": ", ".join(map(str, options.skip_row)),
            "word": options.word,
            "words_in_header": options.concept == IN_THE_HEADER,
            "true": self._values_shown(True),
            "false": self._values_shown(False),
            **{f"column_{number}": role for number, role in self._roles_shown().items()},
        }

    def _header_shown(self) -> int | None:
        is_found = self.stored.header_row is None and self.outline.columns
        return self.outline.header_line if is_found else self.stored.header_row

    def _values_shown(self, meaning: bool) -> list[str]:
        if not self.outline.values:
            return list(self.stored.true if meaning else self.stored.false)
        return [value for value, means in self.outline.values.items() if means is meaning]

    def _is_shown(self, column: str | int) -> bool:
        return headers.is_number(column) and 0 < int(column) <= len(self.outline.columns)

    def _roles_shown(self) -> dict[int, str]:
        return {number: role for number, role in self._roles().items() if self._is_shown(number)}

    def _roles(self) -> dict[int, str]:
        """Return, by column number, what the reader found and, where it stopped early, what the user had said."""
        outline = self.outline
        roles = {index + 1: role for role, index in outline.roles.items() if role in self.kind_of_file.roles}
        roles |= {index + 1: "feature" for index in outline.feature_columns}
        roles |= {index + 1: "frequency" for index in outline.judgement_columns}
        for role in self.kind_of_file.roles:
            given = str(getattr(self.stored, role)).split(",")
            roles |= {int(number): role for number in given if self._is_shown(number)}
        roles |= {int(number): _IGNORE for number in self.stored.ignore if self._is_shown(number)}
        return dict(sorted(roles.items()))

    def _columns_given(self, role: str) -> list[int]:
        numbers = range(1, len(self.outline.columns) + 1)
        return [number for number in numbers if self.cleaned_data.get(f"column_{number}") == role]

    def clean(self) -> None:
        has_cells = self._is_matrix or self.upload.kind == Upload.Kind.JUDGEMENTS
        may_be_several = {"feature", "frequency"} if has_cells else {"feature"}
        for role, name in self.kind_of_file.roles.items():
            if role not in may_be_several and len(columns := self._columns_given(role)) > 1:
                self.add_error(f"column_{columns[1]}", f"Only one column can hold the {name.lower()}.")
        if "where_value" in self.changed_data and self.data.get("where_value") and not self.data.get("where_column"):
            self.add_error("where_column", "Choose the column that has this value.")

    def chosen_kind(self) -> str:
        return self.cleaned_data["kind"] or self.upload.kind

    def options(self) -> ReadOptions:
        given = self.cleaned_data
        sheet, encoding, delimiter = (given.get(name) or None for name in ("sheet", "encoding", "delimiter"))
        of_the_file = ReadOptions(sheet=sheet, encoding=encoding, delimiter=delimiter)
        if {"sheet", "delimiter"}.intersection(self.changed_data):  # the table now has other columns
            return of_the_file
        more = [name.strip() for name in given.get("ignore_more", "").split(",") if name.strip()]
        options = replace(
            of_the_file,
            **self._column_options() | self._word_options(),
            header_row=given["header_row"] if "header_row" in self.changed_data else self.stored.header_row,
            skip_row=tuple(map(int, re.findall(r"\d+", given.get("skip_row", "")))),
            ignore=(*map(str, self._columns_given(_IGNORE)), *more),
            where=(f"{given['where_column']}={given['where_value']}",) if given["where_column"] else (),
        )
        if self.chosen_kind() != self.upload.kind:  # its other settings mean nothing to the new kind
            return replace(options, frequency=None)
        split = given.get("split") or None
        # Where the reader asked what the values mean, leaving the ticks as they are is an answer too.
        was_asked = "refusal" in self.upload.report and self.outline.values
        has_new_values = was_asked or {"true", "false"}.intersection(self.changed_data)
        return replace(
            options,
            true=given["true"] if has_new_values else self.stored.true,
            false=given["false"] if has_new_values else self.stored.false,
            min_frequency=given.get("min_frequency"),
            count_rows=bool(given.get("count_rows")) or self._source_of_frequencies() == "rows",
            split=split if split == "none" else given.get("separator") or split,
        )

    def _word_options(self) -> dict[str, Any]:
        """Say where the words are, if no column holds them. What the user has just changed comes first."""
        word, in_header = self.cleaned_data.get("word"), self.cleaned_data.get("words_in_header")
        if self._columns_given("concept") and not {"word", "words_in_header"}.intersection(self.changed_data):
            return {}
        if word and not (in_header and "words_in_header" in self.changed_data):
            return {"word": word, "concept": None}
        if in_header:
            return {"concept": IN_THE_HEADER}
        return {"concept": None} if self.stored.concept == IN_THE_HEADER else {}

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
                continue
            # A wide table has more columns in this role than the preview shows.
            unseen = {number: its for number, its in self._roles().items() if number > PREVIEW_COLUMNS}
            columns += [number for number in unseen if unseen[number] == role and role in ("feature", "frequency")]
            no_column = "none" if role in ("frequency", "participant") else None
            options[role] = ",".join(map(str, columns)) or no_column
        if source := self._source_of_frequencies():
            return options | dict.fromkeys(("frequency", "participant"), "none" if source == "none" else None)
        if self.initial["frequencies"] == "none" and "frequencies" in self.changed_data:
            return {role: None if choice == "none" else choice for role, choice in options.items()}
        return options

    def _source_of_frequencies(self) -> str:
        """A column that has just been given the frequencies or the participants outranks the setting."""
        new_roles = {self.cleaned_data[name] for name in self.changed_data if name.startswith("column_")}
        return "" if new_roles & {"frequency", "participant"} else self.cleaned_data.get("frequencies", "")
