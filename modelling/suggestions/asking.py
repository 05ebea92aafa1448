"""The job that asks the site's language model. Each reply is stored as it comes, so the job can stop at any point."""

import threading
import time
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing
from typing import TYPE_CHECKING

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F

from modelling.models import Reply, Suggestion, SuggestionJob, SuggestionSource
from modelling.suggestions.actions import open_source
from modelling.suggestions.planning import Plan, Wanted, usable_replies
from modelling.suggestions.prompts import Message, phrases_in, subject_of
from modelling.suggestions.site_settings import language_model_in_use
from norms import jobs
from norms.errors import UserError
from norms.formats.report import counted
from norms.history import record
from norms.models import Concept, JobState, Project
from norms.models.jobs import ACTIVE_STATES
from norms.projects.actions import lock_project

if TYPE_CHECKING:
    from modelling.suggestions.endpoint import Completion, Endpoint

STAGE = "Asking the language model"
#: Asking may take hours, so after this long it lets other waiting work, such as a training, have the worker.
TURN_SECONDS = 30
#: So many replies in a row without a phrase mean a wrong setting, and not a difficult word.
MOST_USELESS = 10
#: After a stop, replies that are on their way are waited for so long, since they are being paid for.
GRACE_SECONDS = 10
POLL_SECONDS = 0.5


def active_job(project: Project) -> SuggestionJob | None:
    return SuggestionJob.objects.filter(project=project, state__in=ACTIVE_STATES).first()


@transaction.atomic
def ask_language_model(*, project: Project, samples: int, by: User | None, queue: bool = True) -> SuggestionJob:
    """For `samples` lists a word, those that are stored included. While a job is under way, that one is returned."""
    settings = language_model_in_use()
    lock_project(project)
    if under_way := active_job(project):
        return under_way
    Plan(project, samples)  # refuses a project without norms
    source = open_source(project, SuggestionSource.Kind.LANGUAGE_MODEL, settings.model, by)
    job = SuggestionJob.objects.create(project=project, source=source, samples=samples, created_by=by)
    record(project, by, f"asked {source} for {counted(samples, 'list')} of suggestions a word")
    if queue:
        jobs.enqueue(job)
    return job


@transaction.atomic
def stop_asking(*, project: Project, by: User | None) -> None:
    if (job := active_job(project)) and jobs.cancel(job):
        record(project, by, f"stopped {job}")


def perform_job(attempt: jobs.Attempt[SuggestionJob]) -> None:
    from modelling.suggestions.endpoint import Endpoint

    job, settings = attempt.job, language_model_in_use()
    plan, usable = Plan(job.project, job.samples), usable_replies(job.project, job.source.name)
    _restore_suggestions(job.source, plan.words)
    own = job.source.replies.filter(at__gte=job.created_at)
    wanted, earlier = plan.lacking(usable | own), own.count()
    useless, turn_began = 0, time.monotonic()
    with closing(Endpoint(settings)) as endpoint:
        for start in range(0, len(wanted), settings.at_once):
            attempt.save(stage=STAGE)  # nothing more is sent after a cancel
            attempt.progress(STAGE, earlier + start, earlier + len(wanted))
            now = language_model_in_use()
            if (now.address, now.model) != (settings.address, job.source.name):
                raise UserError("The site’s language model was changed meanwhile: ask again.")
            prompts = {one: plan.prompt(one) for one in wanted[start : start + settings.at_once]}
            useless = 0 if _ask(attempt, endpoint, prompts) else useless + len(prompts)
            if useless >= MOST_USELESS:
                raise UserError(
                    f"{useless} replies in a row held no feature. A model that reasons first needs a higher limit on "
                    "the length of a reply, which the site’s admin can set."
                )
            if time.monotonic() - turn_began > TURN_SECONDS:
                if _other_work_waits():
                    attempt.save(state=JobState.QUEUED, attempts=F("attempts") - 1)  # the worker sends it again
                    return
                turn_began = time.monotonic()
    with attempt.finishing(done=earlier + len(wanted), total=earlier + len(wanted)):
        pass


def _ask(attempt: jobs.Attempt[SuggestionJob], endpoint: "Endpoint", prompts: dict[Wanted, list[Message]]) -> int:
    """Returns the number of phrases. If one request fails, the others' replies are still stored."""
    requests = {_send(endpoint, prompt): wanted for wanted, prompt in prompts.items()}
    pending, phrases, deadline = set(requests), 0, time.monotonic() + endpoint.longest_wait
    while pending and time.monotonic() < deadline:
        done, pending = wait(pending, POLL_SECONDS, FIRST_COMPLETED)
        for request in done:
            if not request.exception():
                wanted = requests[request]
                phrases += _store(attempt.job.source, wanted, prompts[wanted], request.result())
        if pending and not attempt.row().exists():
            deadline = min(deadline, time.monotonic() + GRACE_SECONDS)
    if pending:
        raise UserError("The language model began a reply and never finished it.")
    for request in requests:
        request.result()
    return phrases


def _send(endpoint: "Endpoint", prompt: list[Message]) -> "Future[Completion]":
    """Not through an executor, whose threads would keep the process from ending while a request stalls."""
    future: Future[Completion] = Future()

    def request() -> None:
        try:
            future.set_result(endpoint.complete(prompt))
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=request, daemon=True).start()
    return future


@transaction.atomic
def _store(source: SuggestionSource, wanted: Wanted, prompt: list[Message], completion: "Completion") -> int:
    concept = wanted.concept
    reply = Reply(source=source, subject=subject_of(concept.info), word=str(concept), sample=wanted.sample)
    reply.prompt, reply.text, reply.model, reply.tokens = prompt, completion.text, completion.model, completion.tokens
    reply.outcome = completion.outcome
    if not _phrases_of(reply) and reply.outcome != Reply.Outcome.REFUSED:
        reply.outcome = Reply.Outcome.EMPTY
    reply.save()
    return _store_phrases(reply, concept)


@transaction.atomic
def _store_phrases(reply: Reply, concept: Concept) -> int:
    """They replace those of a reply for the word's earlier definition."""
    phrases = _phrases_of(reply)
    is_in_use = SuggestionSource.objects.select_for_update(no_key=True).filter(pk=reply.source_id, removed=False)
    if phrases and is_in_use and Concept.objects.filter(pk=concept.pk).exists():
        place = {"source_id": reply.source_id, "concept": concept, "sample": reply.sample}
        Suggestion.objects.filter(**place).delete()
        Suggestion.objects.bulk_create(Suggestion(**place, phrase=phrase) for phrase in phrases)
    return len(phrases)


def _phrases_of(reply: Reply) -> list[str]:
    if reply.outcome == Reply.Outcome.REFUSED:
        return []
    return phrases_in(reply.text, is_cut_off=reply.outcome == Reply.Outcome.CUT_OFF)


def _restore_suggestions(source: SuggestionSource, words: Sequence[Concept]) -> None:
    """From the stored replies, after the source was removed or a word was changed back."""
    concept_of = {subject_of(concept.info): concept for concept in words}
    have = set(source.suggestions.values_list("concept", "sample").distinct())
    for reply in list(source.replies.defer("prompt").order_by("pk")):
        concept = concept_of.get(reply.subject)
        if concept and (concept.pk, reply.sample) not in have and _phrases_of(reply):
            _store_phrases(reply, concept)


def _other_work_waits() -> bool:
    return any(model.objects.filter(state=JobState.QUEUED).exists() for model in jobs.job_models())
