from django.contrib import messages
from django.db.models import OuterRef, Subquery
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from annotation.models import Round
from annotation.tasks.verifying.question_counts import QuestionCounts
from annotation.tasks.verifying.rounds import actions
from annotation.tasks.verifying.rounds.confidence import ENOUGH_VERDICTS
from annotation.tasks.verifying.rounds.forms import MOST_WORDS_A_FEATURE, FeatureRoundForm, RoundForm
from annotation.tasks.verifying.rounds.workload import workload_of
from modelling.models import Run, Setup
from modelling.runs.plots import loss_lines
from norms.access import Request, requires
from norms.errors import UserError
from norms.models import Entry, JobState, Project, Role
from norms.pages import page_of

ROUNDS_A_PAGE = 20


@requires(Role.RESEARCHER)
def rounds(request: Request, project: Project) -> HttpResponse:
    return _rounds_page(request, project, RoundForm(project))


@requires(Role.RESEARCHER)
def round_progress(request: Request, project: Project) -> HttpResponse:
    if under_way := actions.active_round(project):
        return render(request, "verifying/rounds/progress.html", _progress(under_way))
    return HttpResponseClientRefresh() if request.htmx else redirect("rounds", project.slug)


@requires(Role.RESEARCHER)
def round_workload(request: Request, project: Project) -> HttpResponse:
    form = RoundForm(project, request.POST or request.GET)  # a list of words may be too long for an address
    workload = workload_of(Round(project=project, **form.choices()), Setup.of(project).run)
    return render(request, "verifying/rounds/workload.html", {"workload": workload, "form": form})


@require_POST
@requires(Role.ADMIN)
def start_round(request: Request, project: Project) -> HttpResponse:
    return _start(request, project, retrain=True)


@require_POST
@requires(Role.RESEARCHER)
def propose_again(request: Request, project: Project) -> HttpResponse:
    return _start(request, project, retrain=False)


@require_POST
@requires(Role.ADMIN)
def cancel_round(request: Request, project: Project) -> HttpResponse:
    actions.cancel_round(project=project, by=request.user)
    return redirect("rounds", project.slug)


@require_POST
@requires(Role.RESEARCHER)
def stop_going_on(request: Request, project: Project) -> HttpResponse:
    actions.stop_going_on(project=project, by=request.user)
    messages.success(request, "No further round will start by itself. The open questions stay.")
    return redirect("rounds", project.slug)


@require_POST
@requires(Role.RESEARCHER)
def ask_feature(request: Request, project: Project, pk: int) -> HttpResponse:
    form = FeatureRoundForm(request.POST)
    if not form.is_valid():
        raise UserError(f"Choose from 1 to {MOST_WORDS_A_FEATURE:,} words to ask about.")
    feature = get_object_or_404(project.features, pk=pk)
    words = form.cleaned_data["words"] or actions.WORDS_A_FEATURE
    actions.ask_about_feature(feature=feature, by=request.user, words=words)
    return redirect("rounds", project.slug)


@require_POST
@requires(Role.ADMIN)
def use_run(request: Request, project: Project, number: int) -> HttpResponse:
    run = get_object_or_404(Run, project=project, number=number)
    actions.use_earlier_run(run=run, by=request.user)
    messages.success(request, f"The project is back with {run.title}.")
    return redirect("rounds", project.slug)


def _start(request: Request, project: Project, *, retrain: bool) -> HttpResponse:
    form = RoundForm(project, request.POST)
    if not form.is_valid():
        return _rounds_page(request, project, form)
    actions.start_round(project=project, by=request.user, retrain=retrain, **form.choices())
    return redirect("rounds", project.slug)


def _rounds_page(request: Request, project: Project, form: RoundForm) -> HttpResponse:
    setup = Setup.of(project)
    all_rounds = Round.objects.filter(project=project).select_related("run", "feature")
    trained_for = Round.objects.filter(run=OuterRef("run"), number__isnull=False).order_by("number").values("number")
    rows = all_rounds.defer("run__confidence_sample").annotate(trained_for=Subquery(trained_for[:1]))
    page = page_of(request, rows, ROUNDS_A_PAGE)
    latest = all_rounds.first()
    context = {
        "setup": setup,
        "enough_verdicts": ENOUGH_VERDICTS,
        "form": form,
        "latest": latest,
        "going_on": all_rounds.filter(goes_on=True, state=JobState.DONE).first(),
        "page": page,
        "rows": _with_verdicts(project, list(page)),
        "has_norms": Entry.objects.filter(concept__project=project).exists(),
        "workload": workload_of(Round(project=project, **form.choices()), setup.run),
        "confidence_name": all_rounds.filter(number__isnull=False)
        .values_list("report__confidence_name", flat=True)
        .first(),
    }
    return render(
        request, "verifying/rounds/rounds.html", context | (_progress(latest) if latest and latest.is_active else {})
    )


def _progress(round: Round) -> dict[str, object]:
    is_training = round.run.is_active
    losses = loss_lines(round.run) if is_training else []
    return {"under_way": round, "job": round.run if is_training else round, "losses": losses}


def _with_verdicts(project: Project, rounds: list[Round]) -> list[tuple[Round, int, float | None]]:
    """Each round with how many of the model's likely proposals are decided, and the share of them accepted."""
    counts = QuestionCounts(project)
    return [(round, counts.of_round(round.pk).decided, counts.of_round(round.pk).share_accepted) for round in rounds]
