"""A small project with its people, for the state machine to act on. The raters are simulated."""

from uuid import uuid4

from django.test import Client
from django.urls import reverse

from annotation.studies.enrolment import enrol
from annotation.studies.recruiters import RecruiterIds
from annotation.work.access import record_practice
from modelling.predictors import ModelSettings
from modelling.runs.actions import change_setup
from norms.models import Role
from tests.api.conftest import ApiClient
from tests.cast import make_project, make_user
from tests.listers import lister_in
from tests.rating import rater_in, through

NORMS = {
    "dog": "an_animal has_fur a_pet",
    "cat": "an_animal is_furry a_pet",
    "fox": "an_animal has_fur is_furry is_wild",
    "apple": "a_fruit is_red",
    "pear": "a_fruit is_sweet",
}


class Person:
    """Answers through the verify page's own calls. A refusal changes nothing, so it is passed over."""

    def __init__(self, record, client, base, traces=()):
        self.record, self.base, self.traces = record, base, list(traces)
        self._post = through(client)
        self.screens = []  # all that they were ever shown, so that they can answer late

    def send(self, path, **fields):
        status, reply = self._post(self.base + path, fields)
        assert status < 500
        return reply if status == 200 else {}

    def next_screen(self):
        screen = self.send("next/").get("screen")
        if screen:
            self.screens.append(screen)
        return screen

    def answer(self, screen, question, answer):
        self.send("answer/", question=question["id"], answer=answer, token=uuid4(), design=screen["design"])


class Lab:
    def __init__(self):
        self.project = make_project(norms=NORMS)
        self.admin = make_user("lead", self.project, Role.ADMIN)
        self.second_coder = make_user("second-coder", self.project, Role.RESEARCHER)
        change_setup(project=self.project, by=None, model="frequency", settings=ModelSettings(text_encoder=""))
        self.study = self.project.studies.create(name="Pilot", words_each=1000)
        self.api = ApiClient(self.admin, self.project)
        member = rater_in(self.project, self.admin)
        self.browser = member.client
        self.people = [Person(member.record, member.client, member.base)]
        self.listers = []
        self.erased = []
        self.last_pairs = {}

    def enrol(self):
        number = len(self.people)
        prolific_id, language = f"PROLIFIC-{number}-", f"language-{number}-"
        details = {"ids": RecruiterIds(prolific_id), "background": {"Language": language}}
        record = enrol(study=self.study, design=self.study.design, **details).rater
        record_practice(rater=record, task="verify")
        client = Client()
        session = client.session
        session[f"rater-{self.study.pk}"] = record.pk
        session.save()
        base = reverse("study-verify", args=[self.study.token])
        self.people.append(Person(record, client, base, [prolific_id, language]))

    def add_lister(self):
        member = lister_in(self.project, f"simulated-lister-{len(self.listers)}")
        self.listers.append(Person(member.record, member.client, member.base))
