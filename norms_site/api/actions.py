"""The writes that only the API makes."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from modelling.runs.predicting import predict_words
from norms import jobs
from norms.errors import UserError
from norms.models import Project
from norms.models.jobs import ACTIVE_STATES
from norms.models.projects import ApiToken
from norms_site.models import PredictionRequest
from publishing.exports.predictions import run_in_use

MOST_TOKENS = 50
MOST_WAITING = 20
RESULTS_KEPT = timedelta(days=1)
_USE_PRECISION = timedelta(minutes=1)


def make_token(*, user: User, name: str) -> str:
    if user.api_tokens.count() >= MOST_TOKENS:
        raise UserError(f"You have {MOST_TOKENS} tokens, which is the limit: withdraw one first.")
    token = f"ns_{secrets.token_urlsafe(32)}"
    user.api_tokens.create(name=name, sha256=_hashed(token))
    return token


def withdraw_token(*, token: ApiToken) -> None:
    token.delete()


def use_token(*, token: str) -> User | None:
    found = ApiToken.objects.select_related("user").filter(sha256=_hashed(token), user__is_active=True).first()
    if found is None:
        return None
    if found.used_at is None or timezone.now() - found.used_at > _USE_PRECISION:
        ApiToken.objects.filter(pk=found.pk).update(used_at=timezone.now())
    return found.user


@transaction.atomic
def request_predictions(
    *, project: Project, words: list[str], top: int, by: User, new: bool = False
) -> PredictionRequest:
    earlier = PredictionRequest.objects.filter(project=project)
    if earlier.filter(state__in=ACTIVE_STATES).count() >= MOST_WAITING:
        raise UserError(f"{MOST_WAITING} requests are already waiting for the worker: try again when they are done.")
    earlier.filter(finished_at__lt=timezone.now() - RESULTS_KEPT).delete()
    new = earlier.create(project=project, run=run_in_use(project), words=words, top=top, new=new, created_by=by)
    jobs.enqueue(new)
    return new


def predict(attempt: jobs.Attempt[PredictionRequest]) -> None:
    job = attempt.job
    found = predict_words(job.run, job.words, job.top, attempt.progress, new=job.new)
    with attempt.finishing(result={word: [one._asdict() for one in ranked] for word, ranked in found.items()}):
        pass


def _hashed(token: str) -> str:
    """Hash a token. A fast hash will do, since the token is far too long to guess."""
    return hashlib.sha256(token.encode()).hexdigest()
