import pytest

from tests.cast import Cast, make_project


def pytest_itemcollected(item):
    item.add_marker(pytest.mark.study)


@pytest.fixture
def live_project(site):
    """A project that the real server sees."""
    return make_project()


@pytest.fixture
def live_cast(live_project):
    return Cast(live_project)
