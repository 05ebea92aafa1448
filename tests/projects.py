"""Fixtures for the small project at each stage of the work."""

from uuid import uuid4

import pytest

from annotation.models import Proposal
from annotation.tasks.verifying.rounds.actions import start_round
from annotation.tasks.verifying.verdicts import recount
from modelling.predictors import ModelSettings
from modelling.runs.actions import change_setup
from norms.jobs import perform_now
from tests.cast import Cast, make_concept, make_feature, make_project, make_user
from tests.rating import take_part

# What three simulated raters answer. The last three pairs are of a listed concept, which lists two of them.
ANSWERS = {
    ("wolf", "has_fur"): "yes yes yes",
    ("wolf", "is_wild"): "yes yes no",
    ("wolf", "floats"): "no no unsure",
    ("wolf", "is_red"): "yes no unsure",
    ("dog", "has_whiskers"): "yes yes yes",
    ("dog", "has_fur"): "yes yes yes",
    ("dog", "a_pet"): "no no yes",
}


@pytest.fixture
def studied(project):
    """The small project after a study, whose raters are two participants and a member."""
    make_concept(project, "wolf", added=True, definition="A wild dog.")
    study = project.studies.create(name="Pilot")
    raters = [take_part(study, f"PROLIFIC{n}") for n in (1, 2)]
    raters.append(project.raters.create(user=make_user("named-member")))
    for (word, label), answers in ANSWERS.items():
        pair = {"concept": project.concepts.get(label=word), "feature": make_feature(project, label)}
        proposal = Proposal.objects.create(project=project, answers_needed=3, answers_at_most=3, score=0.5, **pair)
        for rater, answer in zip(raters, answers.split(), strict=True):
            wording = f"A {word} … {proposal.feature}"
            proposal.votes.create(rater=rater, answer=answer, wording=wording, token=uuid4(), milliseconds=900)
    recount(project.proposals.all())
    return project


@pytest.fixture
def lab(project):
    """The small project with three new words, set to train Feature2Vec."""
    change_setup(project=project, by=None, model="feature2vec", settings=ModelSettings(epochs=60, text_encoder=""))
    for word in ("wolf", "mango", "kayak"):
        make_concept(project, word, added=True)
    return project


@pytest.fixture
def play(lab):
    """Start a round and see it through in this process."""

    def played(**choices):
        round = start_round(project=lab, by=None, queue=False, **choices)
        perform_now(round)
        round.refresh_from_db()
        return round

    return played


@pytest.fixture
def live_project(site):
    """A project that the real server sees."""
    return make_project()


@pytest.fixture
def live_cast(live_project):
    return Cast(live_project)
