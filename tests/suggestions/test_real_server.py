"""A real compatible server (`transformers serve`) with a small real model."""

import subprocess
import sys
from contextlib import suppress

import pytest
import requests
from django.urls import reverse

from annotation.language_model import actions
from annotation.language_model.asking import CodingBatch
from annotation.language_model.standing import standing_of
from modelling.coder.revision import BANDS
from modelling.language_model.site_settings import set_language_model
from modelling.models import SuggestionJob
from norms.jobs import perform_now
from norms.people.accounts import ensure_site_admin
from tests.cast import NORMS, make_concept, make_project
from tests.exports.exported import by_pair, exported, released, rows_of, trained
from tests.listers import code_by_text, collect
from tests.rating import rater_in
from tests.servers import free_port, wait_for

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="module")
def address():
    port = free_port()
    options = ["--host", "127.0.0.1", "--port", str(port), "--device", "cpu", "--dtype", "float32"]
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", MODEL, *options, "--default-seed", "0"]

    def is_up():
        assert server.poll() is None, "the model's server did not start"
        with suppress(requests.ConnectionError):
            return requests.get(f"http://127.0.0.1:{port}/health", timeout=60).ok

    with subprocess.Popen(command) as server:
        try:
            wait_for(is_up, seconds=300)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def test_a_real_model_s_phrase_goes_from_the_settings_page_to_an_accepted_new_feature(address, db, client_of):
    project = make_project(norms={word: NORMS[word] for word in ("dog", "pear")})
    for word in ("wolf", "violin"):
        make_concept(project, word, added=True)
    admin = ensure_site_admin()
    client = client_of(admin)
    settings = {"address": address, "model": MODEL, "max_tokens": 24, "timeout": 120, "at_once": 1}
    client.post(reverse("language-model"), settings)
    client.post(reverse("ask-language-model", args=[project.slug]), {"samples": 1})
    perform_now(SuggestionJob.objects.get())
    trained(project)
    rater_in(project, admin).answer_all("yes")

    new = {row["feature"] for row in rows_of(exported(project, "features")) if row["feature_origin"] == "suggested"}
    pairs = {pair: row["origin"] for pair, row in by_pair(exported(project)).items() if pair[1] in new}
    assert set(pairs.values()) == {"verified"}
    assert {word for word, _ in pairs} <= {"wolf", "violin"}
    assert "SmolLM2-135M-Instruct" in released(project, "1.0").summary["methods"]


def test_a_real_model_is_tried_as_a_coder_and_is_not_used_where_it_shows_no_lead(address, project, monkeypatch):
    monkeypatch.setattr(actions, "FEWEST_TEXTS", 1)
    monkeypatch.setattr(CodingBatch, "max_tokens", 32)
    set_language_model(by=None, address=address, model=MODEL, max_tokens=32)
    collect(project, {"wolf": [["furry", "howls"]]})
    code_by_text(project.concepts.get(label="wolf"), {"furry": "has fur"})
    perform_now(actions.try_model(project=project, most_requests=2, by=None))

    standing = standing_of(project)
    bands = [each for each in standing.comparisons if each.work in BANDS]
    assert sum(each.cases for each in bands) == project.replies.count() == 2
    assert sum(each.unusable for each in bands) < 2
    assert standing.unsent is None
