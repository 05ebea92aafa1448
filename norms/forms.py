"""The fields and kinds of form that every app uses."""

import json
from collections.abc import Mapping
from typing import Any

from django import forms
from django.core.serializers.json import DjangoJSONEncoder
from django.forms.renderers import TemplatesSetting
from django.http import QueryDict
from django.utils.html import format_html
from django.utils.text import Truncator

from norms.errors import UserError


class Id(forms.IntegerField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(min_value=1, max_value=2**63 - 1, **kwargs)


class Many(forms.Field):
    """A name that is sent any number of times, each time with a value for the field `each`."""

    widget = forms.MultipleHiddenInput

    def __init__(self, each: forms.Field, *, required: bool = False, **kwargs: Any) -> None:
        super().__init__(required=required, **kwargs)
        self.each = each

    def to_python(self, value: Any) -> list[Any]:
        return [self.each.clean(item) for item in value or []]

    def has_changed(self, initial: Any, data: Any) -> bool:
        return set(map(str, initial or [])) != set(map(str, data or []))


class Ids(Many):
    def __init__(self, *, required: bool = True, **kwargs: Any) -> None:
        super().__init__(Id(), required=required, **kwargs)


class ActionForm(forms.Form):
    """Sent by a script or a row's button, so there is no form to show again: a fault is a UserError."""

    def checked(self) -> dict[str, Any]:
        for name, errors in self.errors.items():
            raise UserError(f"{name.capitalize()}: {errors[0]}")
        return self.cleaned_data


AS_SHOWN = "as_shown"


def as_shown_input(values: Mapping[str, Any]) -> str:
    return format_html('<input type="hidden" name="{}" value="{}">', AS_SHOWN, _as_json(values))


class EditForm(forms.BaseForm):
    """Keeps an older tab from undoing a change. Mix it into a form that edits stored values, given as `initial`.

    The page sends back the values that it was drawn with. A field that was not touched there takes the value that is
    stored now. One that was changed both there and elsewhere is refused once, with what was typed left in it.
    """

    def as_shown(self) -> str:
        """Return the hidden input. `{{ form }}` has it; a form without a `form` uses the tag `as_shown`."""
        return as_shown_input(self._stored_values())

    def full_clean(self) -> None:
        conflicts = self._take_newer_values() if self.is_bound else {}
        super().full_clean()
        for name, stored in conflicts.items():
            now = f" to “{Truncator(stored).chars(200)}”" if type(stored) in (str, int, float) else ""
            self.add_error(name, f"This was changed{now} after you opened the page. To replace that, save yours again.")

    def _stored_values(self) -> dict[str, Any]:
        editable = (field for field in self if not (field.field.disabled or isinstance(field.field, forms.FileField)))
        return json.loads(_as_json({field.name: field.initial for field in editable}))

    def _take_newer_values(self) -> dict[str, Any]:
        """Put the stored value into each field that is merely out of date, and return the conflicting ones."""
        shown, conflicts = _shown_values(self.data.get(AS_SHOWN)), {}
        for name, stored in self._stored_values().items():
            if name not in shown or shown[name] == stored:
                continue
            field, sent = self.fields[name], self[name].data
            if sent is None or not field.has_changed(_as_typed(shown[name]), _as_typed(sent)):
                self.data = data = self.data.copy()  # type: ignore[attr-defined]
                if isinstance(data, QueryDict) and isinstance(stored, list):
                    data.setlist(name, stored)
                else:
                    data[name] = "" if stored is None else str(stored)
            elif field.has_changed(_as_typed(stored), _as_typed(sent)):
                conflicts[name] = stored
        return conflicts


def _as_json(values: Mapping[str, Any]) -> str:
    return json.dumps(values, cls=DjangoJSONEncoder, ensure_ascii=False)


def _shown_values(sent: str | None) -> dict[str, Any]:
    """Read what `as_shown` sent. A script sends nothing, and its values are taken as they are."""
    try:
        return dict(json.loads(sent or "{}"))
    except (ValueError, TypeError, RecursionError):
        raise UserError("This form was damaged on its way: load the page again.") from None


def _as_typed(value: Any) -> Any:
    """Return text as a field cleans it, since a browser sends other line ends than it was given."""
    return "\n".join(value.strip().splitlines()) if isinstance(value, str) else value


def valid(form: forms.Form) -> dict:
    for name, errors in form.errors.items():
        raise UserError(f"{form[name].label}: {errors[0]}")
    return form.cleaned_data


class FormRenderer(TemplatesSetting):
    form_template_name = "parts/form.html"
    field_template_name = "parts/field.html"
