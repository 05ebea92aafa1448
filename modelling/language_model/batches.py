"""Runs a batch of prompts inside a job. Each reply is stored as it comes, so none is paid for twice.

A job's handler subclasses `Batch`, calls `run_batch`, and then finishes its attempt. It may be run again from the
start at any time, since it then asks only what has no reply yet.
"""

import hashlib
import json
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing
from typing import ClassVar, Generic, NamedTuple, TypeVar

from django.db import transaction
from django.db.models import F, QuerySet

from modelling.language_model.endpoint import Completion, Endpoint, Message, answer_in
from modelling.language_model.site_settings import language_model_in_use
from modelling.models import LanguageModel, Reply
from norms import jobs
from norms.errors import UserError
from norms.models import JobState, Project

STAGE = "Asking the language model"
#: Asking may take hours, so after this long it lets other waiting work, such as a training, have the worker.
TURN_SECONDS = 30
#: So many useless replies in a row mean a wrong setting, and not a difficult prompt.
MOST_USELESS = 10
#: After a stop, replies that are on their way are waited for so long, since they are being paid for.
GRACE_SECONDS = 10
POLL_SECONDS = 0.5
#: A rule of thumb for English. Only the endpoint knows its tokenizer.
CHARACTERS_A_TOKEN, TOKENS_A_MESSAGE = 4, 4
PROMPTS_MEASURED = 20

Item = TypeVar("Item")


class Key(NamedTuple):
    """Two prompts with the same key, purpose and model share one reply."""

    subject: str
    #: The reply's number, where the same thing is asked several times.
    sample: int = 1


class Cost(NamedTuple):
    requests: int
    tokens_sent: int
    most_tokens_received: int


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()


def answer_of(reply: Reply) -> str:
    """Return what the model answered, without its reasoning. A refusal has no answer."""
    if reply.outcome == Reply.Outcome.REFUSED:
        return ""
    return answer_in(reply.text, is_cut_off=reply.is_cut_off)


class Batch(ABC, Generic[Item]):
    """One prompt for each of some items, and what becomes of the replies."""

    #: Stored with each reply, so it must not change.
    purpose: ClassVar[str]
    temperature: ClassVar[float] = 0
    #: What a reply needs, if that may be more than the site's limit.
    max_tokens: ClassVar[int] = 0

    def __init__(self, project: Project, model: str) -> None:
        self.project, self.model = project, model

    @abstractmethod
    def items(self) -> Sequence[Item]:
        """Return all that needs a reply, stored or not, in the order in which to ask."""

    @abstractmethod
    def prompt(self, item: Item) -> list[Message]: ...

    @abstractmethod
    def use(self, item: Item, reply: Reply) -> bool:
        """Take a new reply, in the transaction that stores it, and return whether it held anything of use."""

    def key(self, item: Item) -> Key:
        """Override this if a prompt may change, as in its examples, without the need for a new reply."""
        return Key(digest(self.prompt(item)))

    def title(self, item: Item) -> str:
        """Return what pages call the prompt."""
        return str(item)

    def is_wanted(self, item: Item) -> bool:
        """Say whether an item may still be sent. It is asked again in the transaction that would store the reply."""
        return True

    @property
    def replies(self) -> QuerySet[Reply]:
        return Reply.objects.filter(project=self.project, purpose=self.purpose, asked_model=self.model)

    def answered(self) -> list[tuple[Item, Reply]]:
        """Return the items that have a stored reply, each with that reply."""
        kept = self.replies.exclude(outcome=Reply.Outcome.EMPTY).defer("prompt").order_by("pk")
        reply_of = {Key(reply.subject, reply.sample): reply for reply in kept}
        return [(item, reply_of[key]) for item in self.items() if (key := self.key(item)) in reply_of]

    def unanswered(self, also_answered: QuerySet[Reply] | None = None) -> list[Item]:
        """Return one item for each key that has no reply. An empty reply is none: a setting may since be mended."""
        replies = self.replies.exclude(outcome=Reply.Outcome.EMPTY)
        if also_answered is not None:
            replies |= also_answered
        have = set(replies.values_list("subject", "sample"))
        item_of: dict[Key, Item] = {}
        for item in self.items():
            item_of.setdefault(self.key(item), item)
        return [item for key, item in item_of.items() if key not in have]

    def cost(self, items: Sequence[Item], settings: LanguageModel) -> Cost:
        """Estimate what asking for these items would send and receive."""
        some = items[:: max(1, len(items) // PROMPTS_MEASURED)]
        messages = [message for item in some for message in self.prompt(item)]
        tokens = sum(len(message["content"]) // CHARACTERS_A_TOKEN + TOKENS_A_MESSAGE for message in messages)
        longest_reply = max(self.max_tokens, settings.max_tokens)
        return Cost(len(items), tokens * len(items) // max(len(some), 1), len(items) * longest_reply)


def run_batch(attempt: jobs.Attempt, batch: Batch[Item], stage: str = STAGE) -> None:
    """Ask until every item has a reply. To give way to other work, this queues the job again and raises `Stopped`."""
    settings = language_model_in_use()
    own = batch.replies.filter(at__gte=attempt.job.created_at)
    wanted, earlier = batch.unanswered(also_answered=own), own.count()
    total = earlier + len(wanted)
    useless, turn_began = 0, time.monotonic()
    with closing(Endpoint(settings, temperature=batch.temperature, max_tokens=batch.max_tokens)) as endpoint:
        for start in range(0, len(wanted), settings.at_once):
            if start and time.monotonic() - turn_began > TURN_SECONDS:
                _give_way(attempt)
                turn_began = time.monotonic()
            attempt.save(stage=stage)  # nothing more is sent after a cancel
            attempt.progress(stage, earlier + start, total)
            now = language_model_in_use()
            if (now.address, now.model) != (settings.address, batch.model):
                raise UserError("The site’s language model was changed meanwhile: ask again.")
            items = list(filter(batch.is_wanted, wanted[start : start + settings.at_once]))
            useless = 0 if _ask(attempt, endpoint, batch, items) else useless + len(items)
            if useless >= MOST_USELESS:
                raise UserError(
                    f"{useless} replies in a row held nothing of use. The site’s admin can name another model, "
                    "or allow longer replies."
                )
    attempt.save(done=total, total=total)


def _ask(attempt: jobs.Attempt, endpoint: Endpoint, batch: Batch[Item], items: Sequence[Item]) -> int:
    """Return the number of useful replies. If one request fails, the others' replies are still stored."""
    requests = {}
    for item in items:
        prompt = batch.prompt(item)
        requests[_send(endpoint, prompt)] = item, prompt
    pending, useful, deadline = set(requests), 0, time.monotonic() + endpoint.longest_wait
    while pending and time.monotonic() < deadline:
        done, pending = wait(pending, POLL_SECONDS, FIRST_COMPLETED)
        for request in done:
            if not request.exception():
                useful += _store(batch, *requests[request], request.result())
        if pending and not attempt.row().exists():
            deadline = min(deadline, time.monotonic() + GRACE_SECONDS)
    if pending:
        raise UserError("The language model began a reply and never finished it.")
    for request in requests:
        request.result()
    return useful


def _send(endpoint: Endpoint, prompt: list[Message]) -> Future[Completion]:
    """Start a request in a daemon thread. An executor's would keep the process from ending while a request stalls."""
    future: Future[Completion] = Future()

    def request() -> None:
        try:
            future.set_result(endpoint.complete(prompt))
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=request, daemon=True).start()
    return future


@transaction.atomic
def _store(batch: Batch[Item], item: Item, prompt: list[Message], completion: Completion) -> bool:
    if not batch.is_wanted(item):
        return False
    reply = Reply.objects.create(
        project=batch.project,
        purpose=batch.purpose,
        asked_model=batch.model,
        **batch.key(item)._asdict(),
        title=batch.title(item),
        prompt=prompt,
        model=completion.model,
        text=completion.text,
        outcome=completion.outcome,
        tokens=completion.tokens,
    )
    if batch.use(item, reply):
        return True
    if reply.outcome != Reply.Outcome.REFUSED:
        is_whole = reply.outcome == Reply.Outcome.COMPLETE and answer_of(reply).strip()
        reply.outcome = Reply.Outcome.UNUSABLE if is_whole else Reply.Outcome.EMPTY
        reply.save(update_fields=["outcome"])
    return False


def _give_way(attempt: jobs.Attempt) -> None:
    if any(model.objects.filter(state=JobState.QUEUED).exists() for model in jobs.job_models()):
        attempt.save(state=JobState.QUEUED, attempts=F("attempts") - 1)  # the worker sends it again
        raise jobs.Stopped
