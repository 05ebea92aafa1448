"""The list of projects, and a project's settings."""

from django import forms
from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from norms.access import Request, may_create_projects, projects_of, requires
from norms.forms import EditForm
from norms.models import Project, Role
from norms.projects.actions import delete_project, update_project


def home(request: Request) -> HttpResponse:
    projects = projects_of(request.user).annotate(size=Count("concepts", filter=Q(concepts__withdrawn=False)))
    context = {"projects": projects.order_by("name"), "may_create": may_create_projects(request.user)}
    return render(request, "projects/home.html", context)


def landing(request: Request) -> HttpResponse:
    """End a sign-in link at the newest project, which is the one that `serve --norms` has just made."""
    return redirect(projects_of(request.user).order_by("-pk").first() or "home")


class ProjectForm(EditForm, forms.ModelForm):
    class Meta:
        model = Project
        fields = ["name", "description", "citation", "terms"]
        widgets = {name: forms.Textarea({"rows": 3}) for name in fields[1:]}


@requires(Role.RESEARCHER, to_change=Role.ADMIN)
def project_settings(request: Request, project: Project) -> HttpResponse:
    # A copy, so that a name which is refused does not show in the page's header.
    form = ProjectForm(request.POST or None, instance=Project.objects.get(pk=project.pk))
    if form.is_valid():
        update_project(
            project=project, by=request.user, **{name: form.cleaned_data[name] for name in form.changed_data}
        )
        messages.success(request, "The settings are saved.")
        return redirect("project-settings", project.slug)
    return render(request, "projects/settings.html", {"form": form})


@requires(Role.ADMIN)
@require_POST
def delete(request: Request, project: Project) -> HttpResponse:
    delete_project(project=project, typed_name=request.POST.get("name", ""))
    messages.success(request, f"“{project}” is deleted.")
    return redirect("home")
