import os
import random
import shutil

import pytest
from click.testing import CliRunner
from django.db import connection
from django.test import Client
from hypothesis import settings
from playwright.sync_api import expect

from modelling.spaces import DEFAULT_SPACE, open_space
from norms.people.accounts import ensure_site_admin
from norms_site.cli import main
from tests.cast import Cast, make_project
from tests.reference import REFERENCE
from tests.servers import SharedSite, shared_environment

pytest_plugins = ["tests.databases", "tests.ordering", "tests.projects", "tests.whitespace"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")
expect.set_options(timeout=30_000)

# Here, the tests with a database and no browser count as marked `postgresql`. Any other test may carry the mark itself.
ON_POSTGRESQL = (
    "api/test_rest.py",
    "api/test_schemathesis.py",
    "backups/",
    "blocks/test_changes.py",
    "blocks/test_rounds.py",
    "browsing/",
    "consistency/",
    "exports/test_formats.py",
    "importing/",
    "releases/",
    "sets/",
    "server/test_jobs.py",
    "site/test_routes.py::test_no_page_makes_more_queries",
    "studies/",
    "suggestions/test_rounds.py",
    "suggestions/test_sources.py",
    "tasks/",
    "verifying/",
    "words/",
)
SHARED_SITE = SharedSite()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"db", "transactional_db"} & set(item.fixturenames) or item.get_closest_marker("django_db"):
            item.add_marker("database")
            if item.nodeid.removeprefix("tests/").startswith(ON_POSTGRESQL) and "page" not in item.fixturenames:
                item.add_marker("postgresql")
        if item.path.parent.name in ("studies", "verifying"):
            item.add_marker("study")
        if "page" in item.fixturenames:
            item.add_marker("browser")


def pytest_xdist_auto_num_workers():
    """One more than there are cores, since a test often waits for a server or a browser."""
    return min((os.cpu_count() or 1) + 1, 4)


def pytest_make_parametrize_id(val):
    """A file's contents make no name: gzip and zip hold the time, and parallel test processes must agree on names."""
    return "file" if isinstance(val, bytes) or (isinstance(val, str) and "\n" in val) else None


def pytest_runtest_setup(item):
    if item.get_closest_marker("reference") and not REFERENCE.is_dir():
        reason = f"{item.name} needs the reference data: set NORMSMITH_REFERENCE_DATA"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    # The site stays up from test to test, until one comes that expects no worker on its database.
    if item.get_closest_marker("database") and "site" not in item.fixturenames:
        SHARED_SITE.stop()


@pytest.fixture(autouse=True)
def _seeded():
    """The product shuffles and draws with `random`. A test gets the same draws each time."""
    random.seed(0)


@pytest.fixture(scope="session")
def glove():
    """The default space, downloaded if the cache lacks it."""
    return open_space(DEFAULT_SPACE)


@pytest.fixture
def project(db):
    return make_project()


@pytest.fixture
def cast(project):
    return Cast(project)


@pytest.fixture
def client_of(db):
    def signed_in(user):
        client = Client()
        client.force_login(user, "django.contrib.auth.backends.ModelBackend")
        return client

    return signed_in


@pytest.fixture
def cli(db, monkeypatch):
    """Runs `normsmith ARGUMENTS` in this process, on the test's database, and gives click's result."""
    monkeypatch.setattr("norms_site.commands.home.prepare_home", ensure_site_admin)  # the database is migrated

    def run(*arguments, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture(scope="session")
def _site_environment(django_db_setup):
    """Taken once, so that what one test sets in the environment does not stay with the server."""
    yield shared_environment()
    SHARED_SITE.stop()


@pytest.fixture
def site(_site_environment, transactional_db):
    """The address of a real web server and worker, on the test's own database."""
    yield SHARED_SITE.start(_site_environment)
    if connection.vendor == "postgresql":
        # Emptying the tables can deadlock with the worker. Whoever notices that first is stopped.
        with connection.cursor() as cursor:
            cursor.execute("SET deadlock_timeout = '60s'")


@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args):
    # The headless shell takes a third of the time of the whole browser.
    names = (os.environ.get("CHROMIUM", "chromium-headless-shell"), "chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    return {**browser_type_launch_args, "executable_path": program, "args": ["--disable-gpu"]}
