"""Inviting people to a project, and changing their roles."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.db.models import F
from django.utils import timezone

from norms.errors import UserError
from norms.history import record
from norms.models import Invitation, Membership, Project, Role
from norms.people.accounts import may_reset_password, password_path


@transaction.atomic
def invite(*, project: Project, role: int, days: int, uses: int, by: User) -> Invitation:
    expires_at = timezone.now() + timedelta(days=days)
    invitation = project.invitations.create(role=role, uses_left=uses, expires_at=expires_at, created_by=by)
    record(project, by, f"made an invitation for the role {invitation.get_role_display().lower()}")
    return invitation


@transaction.atomic
def withdraw_invitation(*, invitation: Invitation, by: User) -> None:
    if Invitation.objects.filter(pk=invitation.pk, withdrawn=False).update(withdrawn=True):
        record(invitation.project, by, f"withdrew an invitation for the role {invitation.get_role_display().lower()}")


@transaction.atomic
def accept_invitation(*, invitation: Invitation, user: User) -> None:
    """Add the member. Save a new user too, so that no account is left over when the last place has just gone."""
    if user.pk is None:
        try:
            user.save()
        except IntegrityError:
            raise UserError(f"Someone has just taken the name “{user}”: sign in, or choose another.") from None
    membership, is_new = Membership.objects.get_or_create(
        project=invitation.project, user=user, defaults={"role": invitation.role}
    )
    if not is_new and membership.role >= invitation.role:
        return
    open_to_user = Invitation.objects.usable().filter(pk=invitation.pk).exclude(closed_to=user)
    if not open_to_user.update(uses_left=F("uses_left") - 1):
        raise UserError("This invitation is no longer valid. Ask for a new one.")
    Membership.objects.filter(pk=membership.pk).update(role=invitation.role)
    record(invitation.project, user, f"joined as {invitation.get_role_display().lower()}")


@transaction.atomic
def change_role(*, membership: Membership, role: int, by: User) -> None:
    _check_changeable(membership, by)
    if role == membership.role:
        return
    if role < membership.role:
        _close_invitations(membership, by)
    Membership.objects.filter(pk=membership.pk).update(role=role)
    record(membership.project, by, f"gave {membership.user} the role {Role(role).label.lower()}")


@transaction.atomic
def remove_member(*, membership: Membership, by: User) -> None:
    """Remove the member. Their answers stay, and still count."""
    _check_changeable(membership, by)
    _close_invitations(membership, by)
    membership.delete()
    record(membership.project, by, f"removed {membership.user} from the project")


@transaction.atomic
def make_password_link(*, membership: Membership, by: User) -> str:
    user = membership.user
    if not may_reset_password(by, user):
        raise UserError(f"{user} also works in other projects, so only the site’s admin can reset their password.")
    record(membership.project, by, f"made a password link for {user}")
    return password_path(user, by)


def _close_invitations(membership: Membership, by: User) -> None:
    """Withdraw the links that the member made, and close the project's other links to them."""
    invitations = membership.project.invitations.usable()
    for invitation in invitations.filter(created_by=membership.user):
        withdraw_invitation(invitation=invitation, by=by)
    membership.user.closed_invitations.add(*invitations)


def _check_changeable(membership: Membership, by: User) -> None:
    if membership.user == by:
        raise UserError("You cannot change your own role. Ask another admin, so that the project always has one.")
    if membership.user.is_superuser:
        raise UserError(f"{membership.user} is the site’s admin, and so an admin of every project.")
