"""Who may see what. A stranger to a project gets 404, and a member whose role is too low gets 403."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import F, QuerySet, Value
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django_htmx.middleware import HtmxDetails

from norms.models import Project, Role

View = Callable[..., HttpResponseBase]


class Request(HttpRequest):
    """A request as views see it, once the middleware and `requires` are done."""

    user: User
    htmx: HtmxDetails
    project: Project
    role: Role


def projects_of(user: User) -> QuerySet:
    """The user's projects, each with their `role` in it. A site admin is an admin of all."""
    if user.is_superuser:
        return Project.objects.annotate(role=Value(Role.ADMIN.value))
    return Project.objects.filter(memberships__user=user).annotate(role=F("memberships__role"))


def may_create_projects(user: User) -> bool:
    return user.is_superuser or user.memberships.filter(role__gte=Role.RESEARCHER).exists()


def check_role(role: int, needed: Role) -> None:
    if role < needed:
        who = "an admin" if needed == Role.ADMIN else "a researcher or an admin"
        raise PermissionDenied(f"Only {who} of this project can do that.")


def project_for(user: User, slug: str, needed: Role) -> tuple[Project, Role]:
    project = get_object_or_404(projects_of(user), slug=slug)
    check_role(project.role, needed)
    return project, Role(project.role)


def requires(needed: Role, to_change: Role | None = None) -> Callable[[View], View]:
    """Gives the view the project that the address names, if the user has at least this role in it.

    `to_change` is the role that a POST needs, where that is higher.
    """

    def decorate(view: View) -> View:
        @wraps(view)
        def checked(request: Request, slug: str, **kwargs: Any) -> HttpResponseBase:
            role = to_change if to_change and request.method == "POST" else needed
            request.project, request.role = project_for(request.user, slug, role)
            return view(request, request.project, **kwargs)

        return checked

    return decorate


def check_may_create(request: Request) -> None:
    if not may_create_projects(request.user):
        raise PermissionDenied("Only researchers and admins can start a project.")
