from django import forms
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation.audits import actions, results
from annotation.models import Audit, AuditedCode
from norms.access import Request, requires
from norms.forms import ActionForm
from norms.labels import MAX_LABEL_LENGTH
from norms.models import Project, Role
from norms.pages import page_of


class DrawForm(ActionForm):
    percent = forms.IntegerField(min_value=1, max_value=100)


class JudgementForm(ActionForm):
    wording = forms.CharField(required=False, max_length=MAX_LABEL_LENGTH)


@requires(Role.RESEARCHER)
def audit(request: Request, project: Project) -> HttpResponse:
    accuracy = results.coding_accuracy(project)
    if request.method == "POST":
        if accuracy is None or accuracy.judged or accuracy.is_outgrown or not accuracy.waiting:
            actions.draw_audit(project=project, by=request.user)
        return redirect("judge-audit", project.slug)
    codes = results.audited_codes(project).filter(audit=accuracy.audit if accuracy else None)
    context = {
        "accuracy": accuracy,
        "has_codes": project.coding_words.filter(unchecked_codes__gt=0).exists(),
        "usual_size": results.judgements_needed(None),
        "page": page_of(request, _differing(codes)),
    }
    return render(request, "audits/audit.html", context)


@requires(Role.RESEARCHER)
def judge_audit(request: Request, project: Project) -> HttpResponse:
    accuracy = results.coding_accuracy(project)
    if accuracy is None or not accuracy.still_needed:
        return redirect("audit", project.slug)
    return _blind_page(request, actions.waiting_for(project, request.user, Audit.Kind.MACHINE), accuracy.still_needed)


@requires(Role.RESEARCHER)
def second_coder(request: Request, project: Project) -> HttpResponse:
    """Show the coder's next text while they have any, so that they see no code before they have given theirs."""
    if request.method == "POST":
        actions.draw_for_second_coder(project=project, coder=request.user, **DrawForm(request.POST).checked())
        return redirect("second-coder", project.slug)
    waiting = actions.waiting_for(project, request.user, Audit.Kind.SECOND_CODER)
    if left := waiting.count():
        return _blind_page(request, waiting, left)
    codes = results.audited_codes(project).filter(audit__kind=Audit.Kind.SECOND_CODER)
    context = {"agreements": results.coder_agreements(project), "page": page_of(request, _differing(codes))}
    return render(request, "audits/second_coder.html", context)


@requires(Role.RESEARCHER)
@require_POST
def judge(request: Request, project: Project, pk: int) -> HttpResponse:
    others = Audit.objects.filter(kind=Audit.Kind.SECOND_CODER).exclude(created_by=request.user)
    code = get_object_or_404(AuditedCode.objects.exclude(audit__in=others), audit__project=project, pk=pk)
    actions.judge(code=code, by=request.user, **JudgementForm(request.POST).checked())
    return redirect("judge-audit" if code.audit.kind == Audit.Kind.MACHINE else "second-coder", project.slug)


def _blind_page(request: Request, waiting: QuerySet[AuditedCode], left: int) -> HttpResponse:
    code = waiting.select_related("audit", "answer__feature_list__concept")[0]
    return render(request, "audits/blind.html", {"code": code, "left": left, "choices": actions.choices_for(code)})


def _differing(codes: QuerySet[AuditedCode]) -> QuerySet:
    differing = results.compared(codes).exclude(results.AGREES).order_by("pk")
    return differing.select_related("answer__feature_list__concept", "feature", "judgement")
