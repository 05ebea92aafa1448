import subprocess
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import psutil
from django.db import connection

from annotation.models import Assessment, Rater
from annotation.tasks.verifying.rounds.actions import cancel_round, start_round
from annotation.work.access import rater_url
from benchmarks.load.raters import Browser, Timings, run_crowd
from benchmarks.load.seeding import member, participants, seed_study, session_of
from modelling.models import Setup
from norms.formats import ReadOptions
from norms.models import Project, Role
from norms_site.commands.importing import import_file
from norms_site.launcher import web_command
from tests.reference import MCRAE
from tests.servers import NORMSMITH, free_port, is_healthy, shared_environment, wait_for

CROWD = {"postgresql": 200, "sqlite": 30}
WORDS_ALONE = 45


class Site:
    def __init__(self, port: int, web: subprocess.Popen) -> None:
        self.port, self.web = port, web

    def browsers(self, raters: list[Rater]) -> list[Browser]:
        timings: Timings = defaultdict(list)
        return [Browser(self.port, rater_url(rater, "verify"), session_of(rater), timings) for rater in raters]

    def megabytes(self) -> float:
        master = psutil.Process(self.web.pid)
        return sum(process.memory_full_info().pss for process in [master, *master.children()]) / 2**20


@contextmanager
def running_site() -> Iterator[Site]:
    port, env = free_port(), shared_environment()
    web = subprocess.Popen(web_command("127.0.0.1", port, 2, "benchmarks.load.bare_site"), env=env)
    worker = subprocess.Popen([*NORMSMITH, "worker"], env=env)
    try:
        wait_for(lambda: is_healthy(f"http://127.0.0.1:{port}"))
        yield Site(port, web)
    finally:
        for process in (web, worker):
            process.terminate()
            process.wait()


def summary(times: list[float]) -> str:
    return f"median {np.median(times):6.1f} ms, 95th {np.percentile(times, 95):6.1f} ms"


def one_at_a_time(site: Site, project: Project) -> None:
    browsers = site.browsers([member(project, f"alone-{number}", Role.PARTICIPANT) for number in range(3)])
    for turn in range(WORDS_ALONE):
        browser = browsers[turn % len(browsers)]
        for question in browser.next_word():
            browser.answer(question)
            browser.request("bare", f"/bare/{project.pk}/", {"text": "one insert"})
    timings = browsers[0].timings
    for kind in ("bare", "answer", "next"):
        print(
            f"  {kind:7} {summary(timings[kind])}, {np.median(timings[kind]) / np.median(timings['bare']):4.1f} x bare"
        )
    assert not timings["errors"]


def crowd(site: Site, project: Project, name: str, raters: int, seconds: int) -> None:
    browsers = site.browsers(participants(project, raters))
    psutil.cpu_times_percent()
    rate, timings = run_crowd(browsers, seconds), browsers[0].timings
    stolen = getattr(psutil.cpu_times_percent(), "steal", 0)
    print(f"  {len(browsers)} raters, {name}: {rate:.0f} answers a second, {len(timings['errors'])} errors", end="")
    print(f", web server {site.megabytes():.0f} MB\n    answer {summary(timings['answer'])}", end="")
    print(f"; next {summary(timings['next'])}; {stolen:.0f}% of processor time went to other virtual machines")


def pages(site: Site, project: Project) -> None:
    [browser] = site.browsers([member(project, "admin", Role.ADMIN)])
    concept, feature = project.concepts.earliest("pk").pk, project.features.earliest("pk").pk
    paths = [
        "",
        "quality/",
        "concepts/",
        "features/",
        f"concepts/{concept}/",
        f"features/{feature}/",
        "model/",
        "words/",
    ]
    browser.request("first", f"/p/{project.slug}/quality/")
    start = time.monotonic()
    wait_for(lambda: not any(job.is_active for job in Assessment.objects.all()), 300)
    print(f"  the worker counted the quality figures in {time.monotonic() - start:.1f} s")
    for path in paths * 5:
        browser.request(path, f"/p/{project.slug}/{path}")
    print("  pages, median ms:", ", ".join(f"/{path} {np.median(browser.timings[path]):.0f}" for path in paths))
    assert not browser.timings["errors"]


@contextmanager
def a_model_training() -> Iterator[None]:
    project = import_file(MCRAE, "mcrae", ReadOptions())
    Setup.objects.update_or_create(project=project, defaults={"model": "feature2vec", "settings": {"epochs": 10**5}})
    run = start_round(project=project, by=None).run
    wait_for(lambda: run.refresh_from_db() or run.losses)
    yield
    run.refresh_from_db()
    assert run.state == "running"
    cancel_round(project=project, by=None)


def measure(sizes: list[int], raters: int | None, seconds: int) -> None:
    raters = raters or CROWD[connection.vendor]
    print(f"On {connection.display_name}")
    with running_site() as site:
        for size in sizes:
            project = seed_study(size)
            print(f"{size:,} proposals")
            one_at_a_time(site, project)
            if seconds:
                crowd(site, project, "idle", raters, seconds)
        pages(site, project)
        if seconds:
            with a_model_training():
                crowd(site, project, "training", raters, seconds)
