"""The fitness report for 5,000 concepts, beside an empty page."""

import gc
import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from benchmarks.scratch import scratch_site

if TYPE_CHECKING:
    from norms.models import Project

IMPORTED, NEW, FEATURES = 2500, 2500, 12_000


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    taken = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        taken.append(time.perf_counter() - started)
    return statistics.median(taken)


def time_page(name: str, expected: str, project: "Project", *ids: int, query: str = "") -> None:
    from django.conf import settings
    from django.test import Client
    from django.urls import reverse

    from norms.people.accounts import ensure_site_admin

    settings.ALLOWED_HOSTS.append("testserver")
    client = Client()
    client.force_login(ensure_site_admin(), "django.contrib.auth.backends.ModelBackend")
    address, empty = reverse(name, args=[project.slug, *ids]) + query, reverse("history", args=[project.slug])
    gc.freeze()  # what the worker's job has loaded here would slow collections, and no web process has it
    assert expected in client.get(address).text
    page, baseline = (seconds(partial(client.get, each), 5) for each in (address, empty))
    print(f"  {name}: {1000 * page:.0f} ms, {page / baseline:.0f} times an empty page")


def fitness_report() -> None:
    from norms.jobs import perform_now
    from norms.models import Concept, Feature, NormSet, Observation, Origin
    from norms.projects.actions import create_project
    from publishing.fitness.reports import latest_figures
    from tests.cast import observe

    random, project = np.random.default_rng(0), create_project(name="Large", by=None)
    words = (Concept(project=project, label=f"w{n}", key=f"w{n}", added=n >= IMPORTED) for n in range(IMPORTED + NEW))
    concepts = Concept.objects.bulk_create(words)
    labels = [f"f{n}" for n in range(FEATURES)]
    features = Feature.objects.bulk_create(Feature(project=project, label=f, key=f, type=f[-1]) for f in labels)
    commonness = 1 / np.arange(10, FEATURES + 10)
    pairs = [
        {"concept": concept, "feature": features[column]}
        for concept in concepts
        for column in set(random.choice(FEATURES, 5 if concept.added else 15, p=commonness / commonness.sum()))
    ]
    observe([Observation(**pair, origin=Origin.VERIFIED) for pair in pairs if pair["concept"].added])
    listed = [Observation(**pair, origin=Origin.LISTED, frequency=9) for pair in pairs if not pair["concept"].added]
    observe(listed, NormSet.objects.create(project=project, name="norms.csv", sha256="0" * 64))
    print(f"The fitness report for {len(concepts):,} concepts")
    print(f"  the worker's figures: {seconds(partial(perform_now, latest_figures(project).job)):.1f} s")
    time_page("fitness", "Side by side", project)


if __name__ == "__main__":
    with scratch_site():
        fitness_report()
