from django.db.models import F
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation.coding import second_coding
from annotation.coding.forms import BlindCodeForm, DrawForm
from norms.access import Request, requires
from norms.models import Project, Role
from norms.pages import page_of


@requires(Role.RESEARCHER)
def second_coder(request: Request, project: Project) -> HttpResponse:
    """The coder's next text while they have any, so that they see no code before they have given theirs."""
    if request.method == "POST":
        second_coding.draw_texts(project=project, coder=request.user, **DrawForm(request.POST).checked())
        return redirect("second-coder", project.slug)
    waiting = second_coding.waiting_for(project, request.user)
    if second := waiting.select_related("answer__feature_list__concept").first():
        context = {"second": second, "left": waiting.count(), "choices": second_coding.choices_for(second)}
        return render(request, "coding/blind.html", context)
    differing = second_coding.compared(project).exclude(first=F("second")).order_by("pk")
    page = page_of(request, differing.select_related("answer__feature_list__concept", "first_feature", "feature"))
    return render(
        request, "coding/agreement.html", {"agreements": second_coding.coder_agreements(project), "page": page}
    )


@requires(Role.RESEARCHER)
@require_POST
def code_blind(request: Request, project: Project, pk: int) -> HttpResponse:
    second = get_object_or_404(project.second_codes, pk=pk, coder=request.user)
    second_coding.code_blind(second=second, **BlindCodeForm(request.POST).checked())
    return redirect("second-coder", project.slug)
