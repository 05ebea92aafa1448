"""The first start's download of the default word vectors: a job, so that the site does not wait for it."""

import logging

from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import render

from modelling.models import VectorDownload
from modelling.spaces import DEFAULT_SPACE, open_space, ready_space
from norms import jobs
from norms.access import Request, may_create_projects
from norms.errors import UserError
from norms.models.jobs import ACTIVE_STATES, JobState

logger = logging.getLogger(__name__)

ONLY_ROW = 1


def start_download() -> bool:
    """Queue the download, unless it is under way. False if the vectors are here already."""
    if ready_space(DEFAULT_SPACE):
        return False
    download, is_new = VectorDownload.objects.get_or_create(pk=ONLY_ROW)
    ended = VectorDownload.objects.exclude(state__in=ACTIVE_STATES)
    if is_new or ended.update(state=JobState.QUEUED, error="", stage="", done=0, total=0, attempts=0, finished_at=None):
        jobs.enqueue(download)
    return True


def fetch_vectors(attempt: jobs.Attempt[VectorDownload]) -> None:
    try:
        open_space(DEFAULT_SPACE, attempt.progress)
    except UserError as error:
        logger.warning("%s", error)  # for whoever watches the terminal and not the site
        raise
    with attempt.finishing():
        pass


def unfinished_download() -> VectorDownload | None:
    """Return the download while it is under way, or has failed and the vectors have not come by another way."""
    if ready_space(DEFAULT_SPACE):
        return None
    return VectorDownload.objects.exclude(state=JobState.DONE).first()


def progress_notice(request: Request) -> HttpResponse:
    """Show the download's progress. Pages poll this. A POST tries a failed download again."""
    if not may_create_projects(request.user):
        raise PermissionDenied
    if request.method == "POST":
        start_download()
    return render(
        request, "project_spaces/vector_download.html", {"download": unfinished_download(), "is_update": True}
    )
