from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from modelling.evaluation.space_comparison import plot
from modelling.evaluation.space_comparison.report import Report
from modelling.models import Setup
from modelling.models.spaces import SpaceComparison
from modelling.project_spaces.comparisons import start_comparison
from modelling.project_spaces.forms import ComparisonForm
from modelling.project_spaces.opening import listed_space
from norms import jobs
from norms.access import Request, requires
from norms.models import Project, Role
from norms.models.jobs import JobState


@requires(Role.RESEARCHER)
def compare_spaces(request: Request, project: Project) -> HttpResponse:
    listed_space(project, Setup.of(project).space)
    form = ComparisonForm(project, request.POST or None, request.FILES or None)
    if form.is_valid():
        spaces, english, tests = (form.cleaned_data[name] for name in ("spaces", "english", "tests"))
        for warning in form.warnings:
            messages.warning(request, warning)
        return redirect(
            start_comparison(project=project, by=request.user, spaces=spaces, english=english, own_tests=tests)
        )
    earlier = SpaceComparison.objects.filter(project=project).defer("own_tests", "report")[:20]
    return render(request, "project_spaces/compare.html", {"form": form, "earlier": earlier})


@requires(Role.RESEARCHER)
def comparison(request: Request, project: Project, pk: int) -> HttpResponse:
    job = get_object_or_404(SpaceComparison.objects.defer("own_tests"), project=project, pk=pk)
    shown = _table_and_bars(Report.from_json(job.report)) if job.report else {}
    return render(request, "project_spaces/comparison.html", {"comparison": job, **shown})


def _table_and_bars(report: Report) -> dict[str, Any]:
    panels = {measure: report.bars(measure) for measure in report.measures}
    return {"report": report, "panels": panels, "rows": zip(*panels.values(), strict=True)}


@require_POST
@requires(Role.RESEARCHER)
def cancel_comparison(request: Request, project: Project, pk: int) -> HttpResponse:
    jobs.cancel(job := get_object_or_404(SpaceComparison, project=project, pk=pk))
    return redirect(job)


@requires(Role.RESEARCHER)
def comparison_plot(request: Request, project: Project, pk: int, format: str) -> HttpResponse:
    job = get_object_or_404(SpaceComparison, project=project, pk=pk, state=JobState.DONE)
    if format not in plot.FORMATS:
        raise Http404
    headers = {"Content-Disposition": f'attachment; filename="vector-spaces.{format}"'}
    return HttpResponse(plot.plot_report(Report.from_json(job.report), format), plot.FORMATS[format], headers=headers)
