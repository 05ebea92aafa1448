import os
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

import pytest

from annotation.offline.jspsych import JSPSYCH_FILE, JSPSYCH_URL, JSPSYCH_VERSION
from annotation.work.designs import change_design
from modelling.spaces.cache import cache_folder
from tests.listers import ask
from tests.rating import propose, set_design


def required_program(name):
    if not (path := shutil.which(name)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"This test needs {name}: install it.")
    return path


@pytest.fixture(scope="session")
def jspsych():
    """The pinned release's script, from npm if the cache lacks it."""
    archive = cache_folder() / f"jspsych-{JSPSYCH_VERSION}.tgz"
    if not archive.exists():
        archive.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=archive.parent) as folder:
            command = [required_program("npm"), "pack", "--silent", "--ignore-scripts", f"jspsych@{JSPSYCH_VERSION}"]
            subprocess.run(command, cwd=folder, check=True, timeout=120)
            (Path(folder) / archive.name).replace(archive)
    with tarfile.open(archive) as package:
        return package.extractfile(f"package/{JSPSYCH_FILE}").read()


@pytest.fixture
def page(page, jspsych):
    """jsPsych comes from npm's package, and nothing from the network. The page checks its digest as it would there."""
    headers = {"Access-Control-Allow-Origin": "*", "Content-Type": "text/javascript"}
    page.context.route("https://**", lambda route: route.abort())
    page.context.route(JSPSYCH_URL, lambda route: route.fulfill(body=jspsych, headers=headers))
    errors = []
    page.context.on("weberror", lambda each: errors.append(each.error))
    yield page
    assert errors == []


@pytest.fixture
def php():
    return required_program("php")


@pytest.fixture
def verifying(project):
    """A blind study's link, with two words of four pairs waiting for three answers each."""
    set_design(project)
    propose(project, ["wolf", "mango"])
    return project.studies.create(name="Pool", words_each=2)


@pytest.fixture
def listing(project):
    change_design(project=project, by=None, task="list", background_questions="")
    ask(project, ["wolf", "mango"], 3)
    return project.studies.create(name="Pool", task="list", words_each=2)
