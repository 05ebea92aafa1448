"""The real site, with the baseline as one more route: the same server and middleware, no sign-in, one insert."""

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import get_resolver, path

from norms_site.wsgi import application

__all__ = ["application"]


@login_not_required
def bare(request: HttpRequest, project: int) -> HttpResponse:
    from norms.models import Event

    Event.objects.create(project_id=project, text=request.POST["text"])
    return JsonResponse({"saved": True})


get_resolver().url_patterns.append(path("bare/<int:project>/", bare))
