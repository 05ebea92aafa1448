"""Access that was taken away stays away."""

from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection
from django.test import Client
from django.urls import reverse

from norms.errors import UserError
from norms.models import Invitation, Role
from norms.people.accounts import ensure_site_admin, password_path
from norms.people.members import accept_invitation, change_role, invite, make_password_link, remove_member
from norms_site.api.actions import make_token, use_token
from tests.cast import make_project, make_user
from tests.people.test_accounts import PASSWORD, join, set_password

pytestmark = pytest.mark.django_db
ROLES_AFTER = pytest.mark.parametrize("role", [None, Role.PARTICIPANT], ids=["removed", "demoted"])


def lower(user, role, by):
    if role:
        change_role(membership=user.memberships.get(), role=role, by=by)
    else:
        remove_member(membership=user.memberships.get(), by=by)


def role_of(user):
    return user.memberships.values_list("role", flat=True).first()


def works(link):
    return "no longer works" not in Client().get(link, follow=True).text


@ROLES_AFTER
def test_an_old_link_gives_no_role_back_but_works_for_others_and_a_new_one_does(project, cast, client, client_of, role):
    invitation = invite(project=project, role=Role.ADMIN, days=1, uses=5, by=cast.admin)
    browser = client_of(cast.stranger)
    browser.post(invitation.get_absolute_url())
    assert role_of(cast.stranger) == Role.ADMIN
    address = reverse("change-member", args=[project.slug, cast.stranger.memberships.get().pk])
    page = client_of(cast.admin).post(address, {"role": role} if role else {"remove": ""}, follow=True)
    assert "but would for a new account" in page.text
    assert browser.post(invitation.get_absolute_url()).status_code == 404
    with pytest.raises(UserError):
        accept_invitation(invitation=invitation, user=cast.stranger)
    assert role_of(cast.stranger) == role
    assert join(client, invitation).url == project.get_absolute_url()
    browser.post(invite(project=project, role=Role.RESEARCHER, days=1, uses=1, by=cast.admin).get_absolute_url())
    assert role_of(cast.stranger) == Role.RESEARCHER


@ROLES_AFTER
def test_a_former_admins_links_stop_working_and_other_admins_links_do_not(project, cast, role):
    leaving = make_user("leaving", project, Role.ADMIN)
    theirs, others = (
        [
            invite(project=project, role=Role.ADMIN, days=1, uses=5, by=admin).get_absolute_url(),
            make_password_link(membership=cast.researcher.memberships.get(), by=admin),
        ]
        for admin in (leaving, cast.admin)
    )
    assert all(map(works, theirs))
    lower(leaving, role, cast.admin)
    assert [works(link) for link in theirs + others] == [False, False, True, True]


def test_a_password_link_ends_when_the_account_comes_to_open_another_project(project, cast):
    link = make_password_link(membership=cast.researcher.memberships.get(), by=cast.admin)
    make_project("Other", {}).memberships.create(user=cast.researcher, role=Role.ADMIN)
    assert not works(link)


def test_a_password_link_does_not_work_without_its_makers_name(cast):
    link = make_password_link(membership=cast.researcher.memberships.get(), by=cast.admin)
    start, token = link.rstrip("/").rsplit("/", 1)
    assert [works(f"{start}/{name}{token.partition('_')[2]}/") for name in ("", "zzzz_", "_")] == [False] * 3


def test_api_tokens_end_with_the_password(cast, client):
    user, other = cast.researcher, make_token(user=cast.admin, name="other")
    token = make_token(user=user, name="before the reset")
    set_password(client, password_path(user))
    assert use_token(token=token) is None
    token = make_token(user=user, name="before the change")
    assert "also withdraws your 1 API token" in client.get(reverse("account")).text
    new = {"new_password1": "zebra has stripes", "new_password2": "zebra has stripes"}
    client.post(reverse("account"), {"old_password": "wrong", **new})
    assert use_token(token=token) == user
    client.post(reverse("account"), {"old_password": PASSWORD, **new})
    assert (use_token(token=token), use_token(token=other)) == (None, cast.admin)


def test_the_upgrade_closes_the_links_that_earlier_removals_left_open(project, cast):
    leaving = make_user("leaving", project, Role.ADMIN)
    kept, ended = (invite(project=project, role=Role.ADMIN, days=1, uses=5, by=by) for by in (cast.admin, leaving))
    lower(leaving, None, cast.admin)
    Invitation.objects.update(created_by=None, withdrawn=False)
    leaving.closed_invitations.clear()
    import_module("norms.migrations.0004_invitation_makers").close_old_links(apps, connection.schema_editor())
    assert list(Invitation.objects.usable()) == [kept]
    assert (list(kept.closed_to.all()), Invitation.objects.get(pk=ended.pk).created_by) == ([leaving], leaving)


@pytest.mark.parametrize("change", [{"remove": ""}, {"role": Role.PARTICIPANT}])
def test_the_site_s_admin_is_not_said_to_have_been_removed_or_demoted(project, cast, client_of, change):
    membership = project.memberships.create(user=ensure_site_admin(), role=Role.ADMIN)
    page = client_of(cast.admin).post(reverse("change-member", args=[project.slug, membership.pk]), change)
    assert "an admin of every project" in page.text
    assert role_of(membership.user) == Role.ADMIN
