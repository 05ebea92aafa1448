from uuid import uuid4

import pytest

from annotation.actions.verdicts import recount
from annotation.models import Proposal
from tests.cast import make_concept, make_feature, make_user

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
    raters = [project.raters.create(study=study, prolific_pid=f"PROLIFIC{n}") for n in (1, 2)]
    raters.append(project.raters.create(user=make_user("named-member")))
    for (word, label), answers in ANSWERS.items():
        pair = {"concept": project.concepts.get(label=word), "feature": make_feature(project, label)}
        proposal = Proposal.objects.create(project=project, answers_needed=3, answers_at_most=3, score=0.5, **pair)
        for rater, answer in zip(raters, answers.split(), strict=True):
            wording = f"A {word} … {proposal.feature}"
            proposal.votes.create(rater=rater, answer=answer, wording=wording, token=uuid4(), milliseconds=900)
    recount(project.proposals.all())
    return project
