from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from annotation.tasks.listing.flags import lists_with_answers
from annotation.tasks.verifying.quality.raters import rater_rows
from norms.access import Request, requires
from norms.models import Project, Role
from norms.pages import page_of

LISTS_SHOWN = 200


@requires(Role.RESEARCHER)
def rater(request: Request, project: Project, pk: int) -> HttpResponse:
    rater = get_object_or_404(project.raters, pk=pk)
    context = {
        "rater": rater,
        "participations": rater.participations.select_related("study").prefetch_related("attention_checks"),
        "row": next(iter(rater_rows(project, pk=pk)), None),
        "unknown_words": rater.assignments.filter(word_unknown=True).count(),
        "lists": lists_with_answers(rater.lists.all())[:LISTS_SHOWN],
        "page": page_of(request, rater.votes.in_force().select_related("proposal").order_by("-pk")),
    }
    return render(request, "studies/quality/rater.html", context)
