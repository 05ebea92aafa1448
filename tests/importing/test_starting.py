import json
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from django.db.models import Count
from django.urls import reverse

from norms import mcrae
from norms.models import Entry, Project
from tests.formats.saved import CLEAN
from tests.reference import MCRAE_ZIP
from tests.servers import home_environment, normsmith


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """The file that a local server offers as McRae's archive."""
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("NORMSMITH_MCRAE_URL", f"http://127.0.0.1:{server.server_port}/mcrae.zip")
        yield tmp_path / "mcrae.zip"
        server.shutdown()


def test_the_sample_says_what_it_is_and_has_no_frequencies(cli):
    assert "model-written" in cli("fetch", "sample").stderr
    sample = Project.objects.get(is_demo=True)
    sizes = sample.concepts.annotate(size=Count("entries")).values_list("size", flat=True)
    assert 55 <= len(sizes) <= 65 and min(sizes) >= 3
    assert not Entry.objects.filter(concept__project=sample, frequency__isnull=False).exists()


@pytest.mark.reference
def test_mcrae_is_fetched_after_its_terms_are_shown(mirror, cast, client_of):
    mirror.symlink_to(MCRAE_ZIP)
    client = client_of(cast.researcher)
    assert "non-commercial" in client.get(reverse("start-from-mcrae")).text
    client.post(reverse("start-from-mcrae"))
    project = Project.objects.get(name="McRae", citation="", terms="", sources__citation=mcrae.CITATION)
    assert Entry.objects.filter(concept__project=project).count() == 7257
    assert project.features.get(label="beh_-_flies").type == "visual-motion"


@pytest.mark.parametrize(("served", "cause"), [(None, "could not be fetched"), (b"something else", "checksum")])
def test_a_failed_fetch_makes_no_project_and_says_where_the_file_is(mirror, cast, client_of, served, cause):
    if served:
        mirror.write_bytes(served)
    page = client_of(cast.researcher).post(reverse("start-from-mcrae")).text
    assert cause in page and mcrae.FILE_NAME in page
    assert Project.objects.count() == 1


def test_a_participant_cannot_start_a_project(cast, client_of):
    assert client_of(cast.participant).post(reverse("start-demo")).status_code == 403


def test_the_commands_work_on_a_home_that_was_never_served(tmp_path, glove):
    (tmp_path / "norms.csv").write_text(CLEAN, encoding="utf-8")
    (tmp_path / "words.txt").write_text("wolf\ndog\naligatorr\ncat: a small pet\n")
    run = partial(normsmith, env=home_environment(tmp_path / "home"))
    assert "added 4 pairs to “Lab”" in run("import", tmp_path / "norms.csv", "--project", "Lab").stdout
    found = json.loads(run("add-words", tmp_path / "words.txt", "--project", "lab", "--json").stdout)
    assert (found["added"], found["already_there"], found["to_confirm"]) == (2, 1, 1)
    assert "alligator" in found["warnings"][1]
