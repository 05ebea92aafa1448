"""The forms for roles, invitations and passwords."""

from django import forms
from django.contrib.auth import forms as auth_forms
from django.contrib.auth.models import User
from django.db import transaction

from norms.forms import ActionForm, EditForm
from norms.models import Role


class RoleForm(ActionForm):
    role = forms.TypedChoiceField(choices=Role.choices, coerce=int, initial=Role.RESEARCHER)


class ChangeRoleForm(EditForm, RoleForm):
    pass


class InvitationForm(RoleForm):
    uses = forms.IntegerField(label="Number of people", min_value=1, max_value=1000, initial=1)
    days = forms.IntegerField(label="Days until it expires", min_value=1, max_value=365, initial=7)


class SetPasswordForm(auth_forms.SetPasswordForm):
    @transaction.atomic
    def save(self, commit: bool = True) -> User:
        user = super().save(commit)
        user.api_tokens.all().delete()  # whoever knew the old password could have made one
        return user


class PasswordChangeForm(SetPasswordForm, auth_forms.PasswordChangeForm):
    pass
