"""What an admin can do with the language model as coder, and the job that does it."""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from annotation.coding.proposing import code_words, run_coder
from annotation.coding.revising import better_at, trial_in_use
from annotation.coding.words import coding_words
from annotation.language_model.asking import CodingBatch, WordPrompts, delete_unsent, public_labels, send_prompts
from annotation.language_model.standing import active_job, latest_trial, unconfirmed_codes
from annotation.language_model.trial import FEWEST_TEXTS, run_trial, trial_size
from annotation.models import Coder, CoderTrial, CodingPrompt, LanguageModelCoding
from modelling.coder.prompts import INSTRUCTIONS_TEXT
from modelling.language_model.site_settings import language_model_in_use
from norms import bulk, jobs
from norms.errors import UserError
from norms.formats.report import counted
from norms.history import record
from norms.models import Project
from norms.progress import Progress
from norms.projects.actions import lock_project
from norms.version import VERSION

Step = LanguageModelCoding.Step


@transaction.atomic
def try_model(*, project: Project, most_requests: int, by: User | None) -> LanguageModelCoding:
    """Start a trial, which changes no code. Like the next two, it returns a job that is under way instead."""
    settings = language_model_in_use()
    lock_project(project)
    if under_way := active_job(project):
        return under_way
    if (size := trial_size(project)) < FEWEST_TEXTS:
        raise UserError(
            f"A trial needs {FEWEST_TEXTS} texts that people have decided, and there are {size}: "
            "judge an audit, or check more groups."
        )
    _check_cost(size, most_requests)
    identity = {"kind": Coder.Kind.LANGUAGE_MODEL, "name": settings.model, "prompt": INSTRUCTIONS_TEXT}
    coder, _ = project.coders.get_or_create(**identity, defaults={"version": VERSION})
    record(project, by, f"tried {coder.name} as a coder, on up to {counted(size, 'text')}")
    return _start(project, by, Step.TRY, coder=coder, address=settings.address, most_requests=size)


@transaction.atomic
def count_texts(*, project: Project, by: User | None) -> LanguageModelCoding:
    """Find the texts that the model has not been asked about. Nothing is sent."""
    lock_project(project)
    return active_job(project) or _start(project, by, Step.COUNT, coder=_passed_trial(project).coder)


@transaction.atomic
def use_model(*, project: Project, most_requests: int, by: User | None) -> LanguageModelCoding:
    """Let the model code where its latest trial found it better, and send the texts that were last counted."""
    lock_project(project)
    if under_way := active_job(project):
        return under_way
    trial = _passed_trial(project)
    requests = CodingBatch(trial.coder, is_blind=False).unsent.count()
    _check_cost(requests, most_requests)
    _put_in_use(trial)
    record(project, by, f"let {trial.coder.name} code, with {counted(requests, 'request')}")
    address = language_model_in_use().address
    return _start(project, by, Step.CODE, coder=trial.coder, address=address, most_requests=requests)


@transaction.atomic
def switch_off(*, project: Project, by: User | None) -> LanguageModelCoding:
    """Have the built-in coder replace the model's unconfirmed codes. The replies are kept."""
    lock_project(project)
    if (under_way := active_job(project)) and under_way.step == Step.RESTORE:
        return under_way
    stop_job(project=project, by=by)
    if project.coder_trials.filter(is_in_use=True).update(is_in_use=False):
        record(project, by, "switched the language model off as a coder")
    return _start(project, by, Step.RESTORE)


@transaction.atomic
def stop_job(*, project: Project, by: User | None) -> None:
    if (job := active_job(project)) and jobs.cancel(job):
        record(project, by, "stopped the language model’s coding")


def perform_job(attempt: jobs.Attempt[LanguageModelCoding]) -> None:
    job, project = attempt.job, attempt.job.project
    if job.step == Step.TRY and job.coder:
        results = [comparison._asdict() for comparison in run_trial(attempt, job.coder)]
        with transaction.atomic():
            lock_project(project)
            attempt.save(step=Step.COUNT)
            trial = project.coder_trials.create(coder=job.coder, results=results)
            if job.coder.trials.filter(is_in_use=True).exists():
                _put_in_use(trial)
    if job.step in (Step.TRY, Step.COUNT) and job.coder:
        _store_prompts(job.coder.trials.latest("pk"), attempt.progress)
    if job.step == Step.CODE and job.coder:
        send_prompts(attempt, job.coder, is_blind=False)
    _code_again(project, attempt.progress)
    with attempt.finishing():
        LanguageModelCoding.objects.filter(project=project, pk__lt=job.pk).delete()


def _start(project: Project, by: User | None, step: str, **details: Any) -> LanguageModelCoding:
    job = LanguageModelCoding.objects.create(project=project, created_by=by, step=step, **details)
    jobs.enqueue(job)
    return job


def _check_cost(requests: int, agreed: int) -> None:
    if requests > agreed:
        raise UserError(f"That now takes {counted(requests, 'request')}, so nothing was sent: look at it again.")


def _passed_trial(project: Project) -> CoderTrial:
    trial = latest_trial(project, language_model_in_use())
    if trial is None:
        raise UserError("This language model has not been tried as a coder here: start with a trial.")
    if not better_at(trial):
        raise UserError("In its trial, this language model was not better than the built-in coder, so it is not used.")
    return trial


def _put_in_use(trial: CoderTrial) -> None:
    if not trial.is_in_use:
        trial.project.coder_trials.update(is_in_use=False)
        CoderTrial.objects.filter(pk=trial.pk).update(is_in_use=True, used_at=trial.used_at or timezone.now())
        trial.coder.prompts.filter(is_applied=True).update(is_applied=False)


def _store_prompts(trial: CoderTrial, progress: Progress) -> None:
    """Store a prompt for each undecided text of the kinds that the model does better."""
    project, works, held_back = trial.project, better_at(trial), 0
    delete_unsent(trial.coder, is_blind=False)
    open_words = coding_words(project).filter(Q(unchecked_codes__gt=0) | Q(awaits_coding=True)).values("concept")
    concepts = list(project.concepts.filter(pk__in=open_words).defer("extra").order_by("key"))
    if not works or not concepts:
        return
    proposed, public = run_coder(project, concepts, progress), public_labels(project)
    for done, concept in enumerate(concepts):
        progress("Counting the texts to send", done, len(concepts))
        prompts = WordPrompts(concept, proposed.words[concept.label], proposed.inventory)
        texts = [text for text in prompts.word.open_texts if prompts.word.is_for(text, works)]
        prompts.store(trial.coder, texts, public, is_blind=False)
        held_back += len(prompts.held_back.intersection(texts))
        if done % 10 == 9:
            bulk.let_others_write()
    CoderTrial.objects.filter(pk=trial.pk).update(held_back=held_back)


def _code_again(project: Project, progress: Progress) -> None:
    """Code the words that have new replies, or codes by a language model that is no longer in use."""
    trial = trial_in_use(project.pk)
    outdated = unconfirmed_codes(project).exclude(coder=trial.coder_id if trial else 0)
    replied = CodingPrompt.objects.with_reply(trial.coder) if trial else CodingPrompt.objects.none()
    replied = replied.filter(is_blind=False, is_applied=False)
    wanted = Q(pk__in=outdated.values("concept")) | Q(pk__in=replied.values("concept"))
    if concepts := list(project.concepts.active().filter(wanted).defer("extra").order_by("key")):
        code_words(project, concepts, progress)
        replied.update(is_applied=True)
