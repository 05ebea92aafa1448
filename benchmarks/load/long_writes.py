"""How long a simulated rater waits for an answer to be saved while another project is written to in bulk."""

import threading
import time
from collections.abc import Callable
from functools import partial

from django.contrib.auth.models import User
from django.db import connection

from annotation.models import Round
from annotation.tasks.verifying.rounds import storing
from annotation.words.actions import add_words
from annotation.work.designs import change_design
from benchmarks.load.measuring import running_site
from benchmarks.load.raters import Browser
from benchmarks.load.seeding import member, seed_study
from norms.formats import ReadOptions, parse_words, read_norms
from norms.formats.answers import read_answers
from norms.jobs import Attempt
from norms.models import JobState, Project, Role
from norms.projects.actions import create_project, delete_project
from norms.sources import Provenance
from tests.reference import REFERENCE
from workflows.importing.answers import import_answers
from workflows.importing.norm_sets import import_table
from workflows.participants import set_excluded, withdraw_data

QUESTIONS_A_WORD = 12
SECONDS_BETWEEN_ANSWERS = 0.1
TO_DELETE = 50_000


def store_round(project: Project) -> Callable[[], None]:
    """Made-up questions about every word replace the open ones. No model runs: choosing holds no lock."""
    words, features = (list(rows.values_list("pk", flat=True)) for rows in (project.concepts, project.features))
    questions = [
        storing.NewQuestion(word, features[(word + 37 * rank) % len(features)], "likely", rank, 0.5, 0.5, ["word 1"])
        for word in words
        for rank in range(QUESTIONS_A_WORD)
    ]

    def store() -> None:
        attempt = Attempt(Round.objects.create(project=project, run=project.runs.get(), state=JobState.RUNNING))
        storing.write_batches(attempt, questions, words)
        storing.commit(attempt, {})
        storing.apply_batches(attempt)
        attempt.save(state=JobState.DONE)

    return store


def imports(by: User) -> dict[str, Callable[[], object]]:
    """Of the largest real files. They are read beforehand, since reading holds no lock."""
    options = ReadOptions(feature="translated", frequency="frequency_translated")
    norms = read_norms(REFERENCE / "buchanan" / "top words 2016.xlsx", options)
    answers = read_answers(REFERENCE / "listing" / "buchanan_raw_answers.csv")

    def into_a_new_project(store: Callable[..., object], name: str, table: object) -> Callable[[], object]:
        project = create_project(name=name, by=by)
        return partial(store, project=project, table=table, provenance=Provenance(name, ""), by=by)

    return {
        f"import {len(norms.pairs):,} pairs": into_a_new_project(import_table, "Norms", norms),
        f"import {len(answers.lists):,} lists": into_a_new_project(import_answers, "Answers", answers),
    }


def report(name: str, write: Callable[[], object], browser: Browser) -> None:
    ended = threading.Event()

    def answer() -> None:
        questions: list[dict] = []
        while not ended.wait(SECONDS_BETWEEN_ANSWERS):
            if questions := questions or browser.next_word():
                browser.answer(questions.pop())

    browser.timings.clear()
    rater, start = threading.Thread(target=answer), time.monotonic()
    rater.start()
    try:
        write()
    finally:
        ended.set()
        rater.join()
    waits = browser.timings["answer"] + browser.timings["next"]
    print(f"  {name:38} took {time.monotonic() - start:5.1f} s; longest of {len(waits):3} waits", end=" ")
    print(f"{max(waits, default=0):5.0f} ms, {len(browser.timings['errors'])} errors", flush=True)


def measure_long_writes(proposals: int) -> None:
    project, doomed, studied = seed_study(proposals), seed_study(TO_DELETE), seed_study(10_000)
    admin, rater = member(project, "admin", Role.ADMIN).user, project.raters.earliest("pk")
    words = project.concepts.count()
    new_words = parse_words("\n".join(f"new word {number}" for number in range(words)))
    writes: dict[str, Callable[[], object]] = {
        "nothing (the baseline)": partial(time.sleep, 2),
        f"store a round for {words:,} words": store_round(project),
        "change the rule": partial(change_design, project=project, by=admin, answers_needed=2),
        f"exclude a rater with {rater.votes.count():,} votes": partial(
            set_excluded, rater=rater, excluded=True, reason="Simulated.", by=admin
        ),
        "erase that rater": partial(withdraw_data, rater=rater, by=admin),
        **imports(admin),
        f"add {words:,} words": partial(add_words, project=project, words=new_words, by=admin),
        f"delete a project with {TO_DELETE:,} votes": partial(delete_project, project=doomed, typed_name=doomed.name),
    }
    print(f"On {connection.display_name}, with {proposals:,} proposals")
    with running_site() as site:
        [browser] = site.browsers([member(studied, "rater", Role.PARTICIPANT)])
        for _ in range(4):  # so that each web process has loaded its code
            browser.next_word()
        for name, write in writes.items():
            report(name, write, browser)
