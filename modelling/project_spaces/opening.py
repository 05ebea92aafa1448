"""How Django code reaches a project's vector space."""

import hashlib

import numpy as np
from django.db.models import Q

from modelling.models import Setup
from modelling.models.spaces import Encoding, ProjectSpace
from modelling.project_spaces.storage import local_folder
from modelling.spaces import Space, open_space, ready_space
from modelling.spaces.cache import cache_identity
from modelling.spaces.catalogue import CATALOGUE
from modelling.spaces.contextual import ContextualSpace
from modelling.spaces.opening import load_folder
from norms import jobs
from norms.models import Project
from norms.models.jobs import JobState
from norms.progress import Progress, silent


def worker_space(name: str, progress: Progress = silent) -> Space:
    space = _ready_table(name, progress) or open_space(name, progress)
    return SharedContextualSpace(name, space.dimensions, progress) if space.contextual else space


def web_space(name: str) -> Space | None:
    """Return the space, if this process can use it without fetching or loading anything heavy.

    If it cannot, a worker is asked to get the space ready, so that a later request finds it.
    """
    space = _ready_table(name, silent) or SharedContextualSpace.for_web(name)
    if space is None:
        for setup in Setup.objects.filter(Q(space=name) | Q(run__space=name)).select_related("project")[:1]:
            listed_space(setup.project, name)
        for listed in ProjectSpace.objects.filter(name=name, kind=ProjectSpace.Kind.NAMED, state=JobState.DONE)[:1]:
            prepare_again(listed)
    return space


def listed_space(project: Project, name: str) -> ProjectSpace:
    """Return the project's row for a named space. A new row counts as done until someone finds that it is not."""
    defaults = {"title": CATALOGUE[name].title if name in CATALOGUE else name[-300:], "state": JobState.DONE}
    return ProjectSpace.objects.get_or_create(project=project, name=name, defaults=defaults)[0]


def prepare_again(listed: ProjectSpace, *, queue: bool = True) -> None:
    idle = ProjectSpace.objects.filter(pk=listed.pk, state=listed.state, finished_at=listed.finished_at)
    fresh = {"state": JobState.QUEUED, "error": "", "stage": "", "done": 0, "total": 0}
    if not listed.is_active and idle.update(asked_from_cache=cache_identity(), **fresh):
        listed.refresh_from_db()
        if queue:
            jobs.enqueue(listed)


def _ready_table(name: str, progress: Progress) -> Space | None:
    if (local := ready_space(name)) and not local.contextual:
        return local
    stored = ProjectSpace.objects.filter(name=name).exclude(folder="").values_list("folder", flat=True).first()
    return load_folder(name, local_folder(stored, progress)) if stored else None


_BATCH = 900  # SQLite's bound on a query's parameters


class SharedContextualSpace(ContextualSpace):
    """A contextual space whose vectors reach the web process through the database."""

    @classmethod
    def for_web(cls, name: str) -> "SharedContextualSpace | None":
        """Open the space at the revision that a worker last used, since this machine may not have the encoder."""
        latest = Encoding.objects.filter(space=name).order_by("pk").last()
        if latest is None:
            return None
        space = cls(name, len(latest.vector) // 4, None)
        space.revision = latest.revision
        return space

    def _encode(self, texts: list[str]) -> np.ndarray:
        if self._progress is None:
            return super()._encode(texts)
        vectors = self._kept(texts)
        if new := [text for text in dict.fromkeys(texts) if text not in vectors]:
            vectors |= dict(zip(new, super()._encode(new), strict=True))
            encoder = {"space": self.name, "revision": self.revision}
            rows = [
                Encoding(**encoder, text_sha256=_digest(text), vector=vectors[text].astype("<f4").tobytes())
                for text in new
            ]
            Encoding.objects.bulk_create(rows, batch_size=_BATCH // 4, ignore_conflicts=True)
        return np.stack([vectors[text] for text in texts])

    def _kept(self, texts: list[str]) -> dict[str, np.ndarray]:
        kept: dict[str, np.ndarray] = {}
        for start in range(0, len(texts), _BATCH):
            text_of = {_digest(text): text for text in texts[start : start + _BATCH]}
            rows = Encoding.objects.filter(space=self.name, revision=self.revision, text_sha256__in=text_of)
            pairs = rows.values_list("text_sha256", "vector")
            kept |= {text_of[digest]: np.frombuffer(vector, dtype="<f4") for digest, vector in pairs}
        return kept


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()
