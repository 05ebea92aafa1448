from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django_htmx.http import HttpResponseClientRefresh

from annotation.language_model import actions
from annotation.language_model.standing import active_job, standing_of
from annotation.language_model.trial import FEWEST_TEXTS
from modelling.coder.prompts import INSTRUCTIONS
from modelling.coder.revision import CodingWork
from modelling.language_model.site_settings import REASONING_TOKENS
from norms.access import Request, requires
from norms.forms import ActionForm
from norms.models import Project, Role

WORK_NAMES = {
    CodingWork.DOUBTFUL: "Doubtful codes",
    CodingWork.LIKELY: "Likely codes",
    CodingWork.SURE: "Sure codes",
    CodingWork.WORDING: "Wording new features",
    CodingWork.TYPING: "Typing new features",
}


class StepForm(ActionForm):
    step = forms.ChoiceField(choices=[(name, name) for name in ("try", "count", "code", "stop", "off")])
    most_requests = forms.IntegerField(min_value=0, required=False)


@requires(Role.RESEARCHER, to_change=Role.ADMIN)
def coder(request: Request, project: Project) -> HttpResponse:
    if request.method == "POST":
        _take_step(request, project, **StepForm(request.POST).checked())
        return redirect("language-model-coder", project.slug)
    if request.htmx:
        job = active_job(project)
        return render(request, "language_model/coder_job.html", {"job": job}) if job else HttpResponseClientRefresh()
    standing = standing_of(project)
    context = {
        **standing._asdict(),
        "rows": [(WORK_NAMES[comparison.work], comparison) for comparison in standing.comparisons],
        "has_confirmed": any(
            each.blind < each.cases for each in standing.comparisons if each.work != CodingWork.TYPING
        ),
        "fewest_texts": FEWEST_TEXTS,
        "instructions": INSTRUCTIONS,
        "reasoning_tokens": REASONING_TOKENS,
    }
    return render(request, "language_model/coder.html", context)


def _take_step(request: Request, project: Project, step: str, most_requests: int | None) -> None:
    sending = {"try": actions.try_model, "code": actions.use_model}
    others = {"count": actions.count_texts, "stop": actions.stop_job, "off": actions.switch_off}
    if step in sending:
        sending[step](project=project, most_requests=most_requests or 0, by=request.user)
    else:
        others[step](project=project, by=request.user)
