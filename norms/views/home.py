from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from norms.access import Request, may_create_projects, projects_of
from norms.models import Worker


def home(request: Request) -> HttpResponse:
    projects = projects_of(request.user).annotate(size=Count("concepts", filter=Q(concepts__withdrawn=False)))
    context = {"projects": projects.order_by("name"), "may_create": may_create_projects(request.user)}
    return render(request, "norms/home.html", context)


def landing(request: Request) -> HttpResponse:
    """Where a sign-in link ends: the newest project, which is the one that `serve --norms` has just made."""
    return redirect(projects_of(request.user).order_by("-pk").first() or "home")


@login_not_required
@never_cache
def health(request: HttpRequest) -> HttpResponse:
    try:
        parts = {"database": True, "worker": Worker.any_alive()}
    except DatabaseError:
        parts = {"database": False, "worker": False}
    return JsonResponse(parts, status=200 if all(parts.values()) else 503)
