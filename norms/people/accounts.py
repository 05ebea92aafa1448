"""The site's admin, and one-time password links."""

from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.db import transaction
from django.urls import reverse
from django.utils.http import base36_to_int, int_to_base36, urlsafe_base64_encode

from norms.access import projects_of
from norms.models import Role


@transaction.atomic
def ensure_site_admin() -> User:
    """Return the first site admin, made without a password if there is none."""
    admin = User.objects.filter(is_superuser=True).order_by("pk").first()
    return admin or User.objects.create_superuser("admin", password=None)


def may_reset_password(admin: User, user: User) -> bool:
    """Say whether a password link, which opens the whole account, would give the admin nothing new."""
    if admin.is_superuser:
        return True
    administered = set(projects_of(admin).filter(role=Role.ADMIN).values_list("pk", flat=True))
    theirs = set(user.memberships.values_list("project", flat=True))
    return not user.is_superuser and bool(theirs) and theirs <= administered


class PasswordTokens(PasswordResetTokenGenerator):
    """Django's tokens. One that an admin made names them, and works only while they could still make it."""

    def make_token_by(self, admin: User, user: User) -> str:
        return f"{int_to_base36(admin.pk)}_{self._signed_for(admin).make_token(user)}"

    def check_token(self, user: User | None, token: str | None) -> bool:
        admin_code, names_admin, signed = (token or "").partition("_")
        if not names_admin:
            return super().check_token(user, token)
        try:
            admin = User.objects.get(pk=base36_to_int(admin_code))
        except (ValueError, User.DoesNotExist):
            return False
        return bool(user and self._signed_for(admin).check_token(user, signed) and may_reset_password(admin, user))

    def _signed_for(self, admin: User) -> PasswordResetTokenGenerator:
        generator = PasswordResetTokenGenerator()
        generator.key_salt += f".{admin.pk}"
        return generator


password_tokens = PasswordTokens()


def password_path(user: User, by: User | None = None) -> str:
    """Return the address where the user sets a password and is signed in. It works once, and for three days."""
    token = password_tokens.make_token_by(by, user) if by else password_tokens.make_token(user)
    return reverse("set-password", args=[urlsafe_base64_encode(str(user.pk).encode()), token])
