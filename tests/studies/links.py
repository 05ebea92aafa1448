"""Simulated participants who come by a study link, for either task."""

import html
import re

from django.test import Client

from annotation.work.designs import change_design
from tests.listers import SimulatedLister, ask
from tests.rating import SimulatedRater, propose, set_design, through

WORDS = ["wolf", "mango", "kayak", "tulip"]


def make_link(project, task="verify", people_a_word=3, design=None, **details):
    """With four words waiting, if the task has none yet."""
    texts = {"practice": "", "background_questions": "", **(design or {})}
    if task == "list":
        change_design(project=project, by=None, task=task, **texts)
        ask(project, WORDS, people_a_word)
    else:
        set_design(project, "Lab review", answers_needed=people_a_word, answers_at_most=people_a_word, **texts)
        if not project.proposals.exists():
            propose(project, WORDS)
    return project.studies.create(**{"name": "Pilot", "task": task, "words_each": 2, **details})


class Visitor:
    """One browser. `page` is the last page that it loaded."""

    def __init__(self, study, query="", client=None):
        self.study, self.client = study, client or Client()
        self.base, self.query = f"/s/{study.token}/", query
        kind = SimulatedLister if study.task == "list" else SimulatedRater
        self.task = kind(through(self.client), f"{self.base}{study.task}/")
        self.open(query)

    def open(self, path):
        self.page = html.unescape(self.client.get(self.base + path, follow=True).text)
        return self

    def send(self, path, **fields):
        self.page = html.unescape(self.client.post(self.base + path, fields, follow=True).text)
        return self

    def consent(self, **fields):
        self.send(self.query, agree="on", **fields)
        return self.send("list-practice/") if "What to do" in self.page else self

    def work(self):
        """Until the task sends them to another page. Returns the headings of their words."""
        headings = []
        while screen := self.task.next().get("screen"):
            headings.append(screen["heading"])
            if self.study.task == "list":
                self.task.hand_in(screen, [f"is thing {screen['assignment']}"])
            else:
                self.task.answer_screen("yes", screen)
        self.open(f"{self.study.task}/")
        return headings

    def finish(self, **fields):
        self.consent(**fields).work()
        return self

    @property
    def way_back(self):
        found = re.search(r'id="return" href="([^"]+)"', self.page)
        return found and found[1]

    @property
    def code(self):
        found = re.search(r'id="copy-code" value="([^"]+)"', self.page)
        return found and found[1]


def from_prolific(study, id):
    return Visitor(study, f"?PROLIFIC_PID={id}&STUDY_ID=study1&SESSION_ID=session-{id}")
