import pytest
from django.urls import reverse

from tests.explorer.models import use_model


@pytest.fixture
def run(project):
    return use_model(project)


@pytest.fixture
def visit(project, cast, client_of):
    """Opens one of the explorer's routes as a researcher."""
    client = client_of(cast.researcher)

    def get(route, *args, **query):
        response = client.get(reverse(route, args=[project.slug, *args]), query)
        assert response.status_code < 300
        return response

    return get
