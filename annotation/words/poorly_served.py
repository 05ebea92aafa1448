"""The new words that are better listed than verified. The worker finds them, since that runs the model."""

from typing import NamedTuple

from django.db import transaction
from django.db.models import Count, Exists, Max, OuterRef, Q, QuerySet

from annotation.models import WordCheck
from annotation.tasks.verifying.rounds.goals import given_up_on
from annotation.word_kinds import guess_missing_kinds, words_of_other_kinds
from modelling.models import Setup
from modelling.predictors import create_predictor
from modelling.predictors.poorly_served import poorly_served
from modelling.project_spaces.opening import worker_space
from modelling.runs.actions import predictor_of
from modelling.runs.embedding import embed_project
from modelling.suggestions.sources import project_suggestions, suggestions_version
from norms import jobs
from norms.models import Concept, JobState, Project
from norms.models.jobs import ACTIVE_STATES

WORDS_A_STEP = 2000


class Checks(NamedTuple):
    done: WordCheck | None
    #: A later one that is under way, or has failed.
    later: WordCheck | None


def latest_checks(project: Project, *, renew: bool) -> Checks:
    """Return the checks. With `renew`, start one if the words, the suggestions or the model have changed."""
    checks = list(WordCheck.objects.filter(project=project).order_by("-pk"))
    done = next((check for check in checks if check.state == JobState.DONE), None)
    latest = checks[0] if checks else None
    if renew and not (latest and latest.is_active):
        inputs = _inputs(project)
        is_current = done is not None and done.inputs == inputs and done is latest
        if inputs and not is_current:
            latest = _start(project, inputs)
    return Checks(done, None if latest is done else latest)


def outdate_checks(project: Project) -> None:
    WordCheck.objects.filter(project=project).update(inputs=[])


def words_to_list(project: Project, check: WordCheck | None) -> QuerySet[Concept]:
    """Return the words that proposals would serve badly, until somebody is asked to list them."""
    is_poor = Q(pk__in=check.flagged if check else []) | Q(label__in=given_up_on(project))
    is_poor |= Q(pk__in=words_of_other_kinds(project))
    to_be_listed = project.listing_words.filter(concept=OuterRef("pk"), wanted__gt=0)
    return _unlisted(project).filter(is_poor, ~Exists(to_be_listed)).defer("extra").order_by("key")


def perform_check(attempt: jobs.Attempt[WordCheck]) -> None:
    project = attempt.job.project
    setup = Setup.of(project)
    # Before there is a model, an untrained one flags the words that lie far from every concept.
    predictor = predictor_of(setup.run) if setup.run else create_predictor("frequency")
    norms, vectors, _ = embed_project(project, worker_space((setup.run or setup).space, attempt.progress))
    guess_missing_kinds(project)
    words = _unlisted(project).values_list("label", "pk")
    id_of_row = {norms.row_of[label]: pk for label, pk in words if label in norms.row_of}
    rows, suggestions, flagged = list(id_of_row), project_suggestions(project), []
    for start in range(0, len(rows), WORDS_A_STEP):
        attempt.progress("Checking the new words", start, len(rows))
        some = rows[start : start + WORDS_A_STEP]
        flags = poorly_served(predictor, norms, vectors, some, suggestions)
        flagged += [id_of_row[row] for row, flag in zip(some, flags, strict=True) if flag]
    with attempt.finishing(flagged=flagged):
        WordCheck.objects.filter(project=project, pk__lt=attempt.job.pk).delete()


def _unlisted(project: Project) -> QuerySet[Concept]:
    return project.concepts.active().filter(added=True).exclude(in_sets__stands=True)


def _inputs(project: Project) -> list:
    """Return what a check depends on, or nothing if there is no word to check."""
    counts = {"new": _unlisted(project).count(), **project.concepts.active().aggregate(all=Count("pk"), last=Max("pk"))}
    if not counts["new"]:
        return []
    model = Setup.objects.filter(project=project).values_list("run", "space").first() or ()
    return [*counts.values(), *model, *suggestions_version(project)]


@transaction.atomic
def _start(project: Project, inputs: list) -> WordCheck:
    checks = WordCheck.objects.filter(project=project)
    check, is_new = checks.get_or_create(state__in=ACTIVE_STATES, defaults={"project": project, "inputs": inputs})
    if is_new:
        jobs.enqueue(check)
    return check
