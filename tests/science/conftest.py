import pytest

from annotation.actions.rounds import start_round
from modelling.actions.training import change_setup
from modelling.predictors import ModelSettings
from norms.jobs import perform_now
from tests.cast import make_concept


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
