"""Where a project stands with the language model as coder, for its page and the REST API alike."""

from typing import NamedTuple

from django.db.models import QuerySet

from annotation.coding.revising import better_at, comparisons, trial_in_use
from annotation.language_model.asking import CodingBatch
from annotation.language_model.trial import trial_size
from annotation.models import Code, Coder, CoderTrial, LanguageModelCoding
from modelling.coder.prompts import INSTRUCTIONS, INSTRUCTIONS_TEXT
from modelling.coder.trial import Comparison
from modelling.language_model.batches import PROMPTS_MEASURED
from modelling.language_model.endpoint import Message
from modelling.models import LanguageModel
from norms.models import Project
from norms.models.jobs import ACTIVE_STATES


class Unsent(NamedTuple):
    """What letting the model code would send."""

    requests: int
    tokens_sent: int
    most_tokens_received: int
    held_back: int
    first_prompt: list[Message]


class Standing(NamedTuple):
    settings: LanguageModel
    job: LanguageModelCoding | None
    trial_requests: int
    trial: CoderTrial | None  # the latest of the site's present model
    comparisons: list[Comparison]
    unsent: Unsent | None  # if that trial found the model better at anything
    in_use: CoderTrial | None
    codes: int  # by any language model, and not confirmed


def active_job(project: Project) -> LanguageModelCoding | None:
    return LanguageModelCoding.objects.filter(project=project, state__in=ACTIVE_STATES).first()


def latest_trial(project: Project, settings: LanguageModel) -> CoderTrial | None:
    """Return the latest trial of the site's model. One with other instructions says nothing about these."""
    trials = project.coder_trials.filter(coder__name=settings.model, coder__prompt=INSTRUCTIONS_TEXT)
    return trials.select_related("coder").order_by("pk").last() if settings.is_on else None


def unconfirmed_codes(project: Project) -> QuerySet[Code]:
    """Return the codes that a language model made, and that no person has confirmed or changed."""
    coders = list(project.coders.filter(kind=Coder.Kind.LANGUAGE_MODEL))
    return Code.objects.filter(coder__in=coders, chosen_by_model=True, confirmed_at=None, concept__withdrawn=False)


def standing_of(project: Project) -> Standing:
    settings = LanguageModel.of_site()
    trial = latest_trial(project, settings)
    return Standing(
        settings,
        job=LanguageModelCoding.objects.filter(project=project).first(),
        trial_requests=trial_size(project),
        trial=trial,
        comparisons=comparisons(trial) if trial else [],
        unsent=_unsent(trial, settings) if trial and better_at(trial) else None,
        in_use=trial_in_use(project.pk),
        codes=unconfirmed_codes(project).count(),
    )


def _unsent(trial: CoderTrial, settings: LanguageModel) -> Unsent:
    batch = CodingBatch(trial.coder, is_blind=False)
    requests, some = batch.unsent.count(), list(batch.unsent[:PROMPTS_MEASURED])
    _, *tokens = batch.cost(some, settings)
    sent, received = (count * requests // max(len(some), 1) for count in tokens)
    return Unsent(requests, sent, received, trial.held_back, batch.prompt(some[0]) if some else INSTRUCTIONS)
