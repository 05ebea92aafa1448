"""The raters' pace, for pages of the apps that may not import `annotation`."""

from typing import Any

from django import template
from django.template import RequestContext

from annotation.models import Proposal
from annotation.tasks.verifying.question_counts import QuestionCounts
from annotation.tasks.verifying.rounds.workload import Pace, pace_of
from annotation.tasks.verifying.suggested.questions import waiting_suggestions
from modelling.models import Run
from modelling.suggestions.sources import source_names
from norms.models import Concept

register = template.Library()
register.simple_tag(pace_of)


@register.filter
def time_for(pace: Pace, questions: float) -> str:
    return pace.time_for(questions)


@register.inclusion_tag("verifying/rounds/of_run.html")
def rounds_of(run: Run) -> dict[str, Any]:
    counts = QuestionCounts(run.project)
    rounds = run.rounds.filter(number__isnull=False).order_by("number")
    return {"rounds": [(round, counts.of_round(round.pk)) for round in rounds]}


WAITING_SHOWN = 30


@register.inclusion_tag("suggestions/add_feature.html", takes_context=True)
def add_feature_form(context: RequestContext, concept: Concept) -> dict[str, Any]:
    waiting = list(waiting_suggestions(concept)[: WAITING_SHOWN + 1])
    shown = {"waiting": waiting[:WAITING_SHOWN], "has_more": len(waiting) > WAITING_SHOWN}
    return {"request": context["request"], "concept": concept, **shown}


@register.filter
def suggesters(proposal: Proposal) -> str:
    names = source_names(proposal.project)
    return ", ".join(names[key] for key in proposal.suggested_by.split())
