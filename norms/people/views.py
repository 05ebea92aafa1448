"""The page of a project's members."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from norms.access import Request, requires
from norms.models import Project, Role
from norms.pages import full_url
from norms.people import members
from norms.people.forms import ChangeRoleForm, InvitationForm


@requires(Role.RESEARCHER, to_change=Role.ADMIN)
def people(request: Request, project: Project) -> HttpResponse:
    form = InvitationForm(request.POST or None)
    if form.is_valid():
        members.invite(project=project, by=request.user, **form.cleaned_data)
        messages.success(request, "Copy the link below, and send it to the people you want to invite.")
        return redirect("people", project.slug)
    invitations = (
        project.invitations.usable().select_related("created_by").order_by("-pk") if request.role == Role.ADMIN else []
    )
    context = {
        "form": form,
        "roles": Role.choices,
        "memberships": project.memberships.select_related("user").order_by("-role", "user__username"),
        "invitations": [(invitation, full_url(request, invitation.get_absolute_url())) for invitation in invitations],
    }
    return render(request, "people/people.html", context)


@requires(Role.ADMIN)
@require_POST
def withdraw_invitation(request: Request, project: Project, pk: int) -> HttpResponse:
    members.withdraw_invitation(invitation=get_object_or_404(project.invitations, pk=pk), by=request.user)
    return redirect("people", project.slug)


@requires(Role.ADMIN)
@require_POST
def change_member(request: Request, project: Project, pk: int) -> HttpResponse:
    membership = get_object_or_404(project.memberships, pk=pk)
    form = ChangeRoleForm(request.POST, initial={"role": membership.role})
    role = None if "remove" in request.POST else form.checked()["role"]
    if role is None:
        members.remove_member(membership=membership, by=request.user)
        messages.success(request, f"{membership.user} is no longer in this project. Their answers still count.")
    else:
        members.change_role(membership=membership, role=role, by=request.user)
        messages.success(request, f"The role of {membership.user} is saved.")
    if (role or 0) < membership.role and project.invitations.usable().filter(role__gt=role or 0).exists():
        warning = f"The links below no longer work for {membership.user}, but would for a new account of theirs."
        messages.warning(request, f"{warning} Withdraw any that they may have kept.")
    return redirect("people", project.slug)


@requires(Role.ADMIN)
@require_POST
@never_cache
def password_link(request: Request, project: Project, pk: int) -> HttpResponse:
    membership = get_object_or_404(project.memberships, pk=pk)
    link = full_url(request, members.make_password_link(membership=membership, by=request.user))
    return render(request, "people/password_link.html", {"member": membership.user, "link": link})
