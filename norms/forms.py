from typing import Any

from django import forms
from django.forms.renderers import TemplatesSetting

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


class Ids(Many):
    def __init__(self, *, required: bool = True, **kwargs: Any) -> None:
        super().__init__(Id(), required=required, **kwargs)


class ActionForm(forms.Form):
    """Sent by a script or a row's button, so there is no form to show again: a fault is a UserError."""

    def checked(self) -> dict[str, Any]:
        for name, errors in self.errors.items():
            raise UserError(f"{name.capitalize()}: {errors[0]}")
        return self.cleaned_data


def valid(form: forms.Form) -> dict:
    for name, errors in form.errors.items():
        raise UserError(f"{form[name].label}: {errors[0]}")
    return form.cleaned_data


class FormRenderer(TemplatesSetting):
    form_template_name = "parts/form.html"
    field_template_name = "parts/field.html"
