"""Proposals to answer, and simulated raters who answer them through the HTTP routes."""

from uuid import uuid4

import requests
from django.test import Client

from annotation.models import Design, Proposal
from annotation.models.designs import PRESETS
from annotation.work.designs import change_design
from norms.labels import label_key
from norms.models import Role
from tests.cast import make_concept, make_feature, make_user

FEATURES = ["an_animal", "has_fur", "a_fruit", "floats"]


def propose(project, words=("wolf",), features=FEATURES):
    features = [make_feature(project, label) for label in features]
    details = {"project": project, "because": ["dog", "fox"], **Design.of(project).rule}
    proposals = []
    for word in words:
        concept = project.concepts.filter(key=label_key(word)).first() or make_concept(project, word, added=True)
        proposals += [
            Proposal(concept=concept, feature=feature, rank=rank, score=0.8765 / rank, **details)
            for rank, feature in enumerate(features, start=1)
        ]
    return Proposal.objects.bulk_create(proposals)


def set_design(project, preset="Blind study", **changes):
    values = {**PRESETS[preset], "practice": "", "background_questions": "", **changes}
    change_design(project=project, by=None, **values)


def take_part(study, participant_id="", **details):
    """The record of someone who has consented on this link."""
    rater = study.project.raters.create(study=study, **{"consent_text": "Agreed.", **details})
    study.participations.create(rater=rater, recruiter=study.recruiter, participant_id=participant_id)
    return rater


class SimulatedRater:
    """`post(path, fields)` gives the reply's status and JSON; `base` is the address of the verify page."""

    def __init__(self, post, base):
        self.post, self.base = post, base
        self.design, self.design_of = None, {}

    def call(self, path, **fields):
        if path == "write-in/":
            fields = {"design": self.design, "token": uuid4(), **fields}
        status, reply = self.post(self.base + path, fields)
        assert status == 200, (status, reply)
        return reply

    def next(self, **lease_request):
        reply = self.call("next/", **lease_request)
        if screen := reply.get("screen"):
            self.design = screen["design"]
            self.design_of |= {question["id"]: screen["design"] for question in screen.get("questions", [])}
        return reply

    def screen(self, **lease_request):
        return self.next(**lease_request)["screen"]

    def answer(self, question, answer, token=None, milliseconds=1500):
        fields = {"answer": answer, "token": token or uuid4(), "milliseconds": milliseconds}
        return self.call(
            "answer/", question=question["id"], design=self.design_of.get(question["id"], self.design), **fields
        )

    def answer_screen(self, judge, screen=None):
        """`judge` is an answer, or a function from the heading and a question's text to one."""
        screen = screen or self.screen()
        for question in screen["questions"]:
            self.answer(question, judge(screen["heading"], question["text"]) if callable(judge) else judge)
        return screen

    def answer_all(self, judge):
        while (reply := self.next())["status"] == "ok":
            self.answer_screen(judge, reply["screen"])
        return reply["status"]


def through(client):
    def post(path, fields):
        response = client.post(path, fields, headers={"Accept": "application/json"})
        return response.status_code, response.json() if "json" in response["Content-Type"] else None

    return post


def rater_in(project, user):
    """A member who answers through Django's test client. `user` is a user, or the name for a new participant."""
    user = make_user(user, project, Role.PARTICIPANT) if isinstance(user, str) else user
    project.raters.get_or_create(user=user, defaults={"consent_text": "Agreed.", "practised": ["verify"]})
    client = Client()
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    rater = SimulatedRater(through(client), f"/p/{project.slug}/verify/")
    rater.client, rater.record = client, project.raters.get(user=user)
    return rater


def over_http(site, project, user):
    """The same, against a real server."""
    cookies = {"sessionid": rater_in(project, user).client.cookies["sessionid"].value, "csrftoken": "a" * 32}

    def post(path, fields):
        headers = {"Accept": "application/json", "X-CSRFToken": cookies["csrftoken"]}
        response = requests.post(site + path, fields, cookies=cookies, headers=headers, timeout=60)
        return response.status_code, response.json() if response.ok else response.text

    return SimulatedRater(post, f"/p/{project.slug}/verify/")
