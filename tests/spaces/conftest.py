import pytest

from modelling.spaces import open_space
from tests.spaces import planted


@pytest.fixture(autouse=True)
def own_cache(request, monkeypatch, tmp_path_factory):
    """Tests of the real downloads share the user's cache. The others leave nothing in it."""
    if not request.node.get_closest_marker("reference"):
        monkeypatch.setenv("NORMSMITH_CACHE", str(tmp_path_factory.getbasetemp() / "spaces-cache"))


@pytest.fixture
def space_of(tmp_path):
    return lambda table: open_space(str(planted.saved(tmp_path / "words.vec", planted.vector_text(table))))
