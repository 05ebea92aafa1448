from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from annotation.models import DemoFilling
from norms.access import Request, requires
from norms.forms import valid
from norms.models import Goal, Project, Role
from norms.projects.actions import update_project
from norms_site.overview.path import PATHS
from norms_site.overview.project_status import ProjectStatus


@requires(Role.PARTICIPANT)
def overview(request: Request, project: Project) -> HttpResponse:
    if request.role == Role.PARTICIPANT:
        return redirect("verify", project.slug)
    status = ProjectStatus(project)
    stages = PATHS[Goal(project.goal)].stages if project.goal else []
    context = {
        "project": project,
        "status": status,
        "paths": PATHS,
        "stages": [(stage, stage.summary(status)) for stage in stages],
        "demo": DemoFilling.objects.filter(project=project).first() if project.is_demo else None,
    }
    return render(request, "overview/overview.html", context)


class GoalForm(forms.Form):
    goal = forms.ChoiceField(choices=Goal)


@require_POST
@requires(Role.ADMIN)
def choose_goal(request: Request, project: Project) -> HttpResponse:
    goal = valid(GoalForm(request.POST))["goal"]
    if goal != project.goal:
        update_project(project=project, by=request.user, goal=goal)
    return redirect(project)
