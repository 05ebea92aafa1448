import random

import pytest

from tests.api.conftest import api_of  # noqa: F401
from tests.blocks.asking import see_through, simulated, started
from tests.language_model.stand_in import server  # noqa: F401


@pytest.fixture(autouse=True)
def _seeded():
    random.seed(0)  # the rounds' seeds come from it


@pytest.fixture
def block(project):
    return started(project)


@pytest.fixture
def raters(project):
    return [simulated(project) for _ in range(2)]


@pytest.fixture
def closed(block, raters):
    """A block that has used up its budget, and whose closing audit is answered."""
    return see_through(block, *raters)
