from django.http import HttpResponse
from django.shortcuts import redirect, render

from annotation.standing import Standing
from norms.access import Request, requires
from norms.models import Project, Role


@requires(Role.PARTICIPANT)
def overview(request: Request, project: Project) -> HttpResponse:
    if request.role == Role.PARTICIPANT:
        return redirect("verify", project.slug)
    return render(request, "annotation/overview.html", {"project": project, "standing": Standing(project)})
