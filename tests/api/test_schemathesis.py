"""Requests generated from the OpenAPI document, against a project that has something behind every route."""

import os
from pathlib import Path

import schemathesis
from django.core.handlers.wsgi import WSGIHandler
from django.core.signals import request_finished, request_started
from django.db import close_old_connections, transaction
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from annotation.models import FeatureList, Round
from modelling.language_model.site_settings import set_language_model
from modelling.project_spaces.opening import listed_space
from modelling.spaces import DEFAULT_SPACE
from norms.jobs import perform_now
from norms.models import Role
from norms_site.models import PredictionRequest
from publishing.models import Release
from tests.blocks.asking import started
from tests.cast import make_project
from tests.language_model.trials import passed_trial
from tests.listers import code_by_text, collect
from tests.samples.published import publish
from tests.servers import free_port

EXAMPLES = int(os.environ.get("NORMSMITH_FUZZ_EXAMPLES", 8))
CHECKS = [not_a_server_error, status_code_conformance, response_schema_conformance]
NORMS = b"concept,feature,frequency\notter,has_fur,12\nseal,swims,14\n"
RATINGS = [
    {"first": "dog", "second": word, "rating": rating} for rating, word in enumerate(["cat", "pear", "canoe"], start=1)
]


def test_schemathesis_finds_no_server_error_and_no_undocumented_reply(api, project, cast, request, monkeypatch):
    monkeypatch.setattr("annotation.language_model.actions.FEWEST_TEXTS", 1)
    ids, bodies = fill(api, project, cast)
    # As in Django's own test client: the test's transaction has to outlast each request.
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
        request.addfinalizer(lambda signal=signal: signal.connect(close_old_connections))
    headers = {"Authorization": f"Bearer {api.token}"}
    schema = schemathesis.openapi.from_wsgi("/api/v1/openapi.json", WSGIHandler(), headers=headers)
    refused = {}
    previewed = Path(project.uploads.get(pk=ids["imports"]).file.path)

    def send(case):
        with transaction.atomic():
            response = case.call(headers=headers)
            transaction.set_rollback(True)
        previewed.write_bytes(NORMS)  # no rollback brings a deleted file back
        case.validate_response(response, checks=CHECKS)
        return response

    def try_out(operation):
        """Once with a request that makes sense, and then with generated ones."""
        path = operation.path.partition("{slug}/")[2]
        real = {"slug": project.slug, "number": 1, "format": "long", "id": ids.get(path.partition("/{id}")[0])}
        real["id"] = ids.get(path, real["id"])
        real = {parameter.name: real[parameter.name] for parameter in operation.path_parameters}
        body = {"body": bodies.get(path, {}), "media_type": operation.body[0].media_type} if operation.body else {}
        query = {parameter.name: 5 for parameter in operation.query if parameter.is_required}
        if (response := send(operation.Case(path_parameters=real, query=query, **body))).status_code >= 300:
            refused[operation.label] = response.text
        invalid = operation.as_strategy(generation_mode=GenerationMode.NEGATIVE)

        @given(case=operation.as_strategy() | invalid, is_real=st.sampled_from([True, True, True, False]))
        @settings(max_examples=EXAMPLES, suppress_health_check=list(HealthCheck), phases=[Phase.generate])
        def check(case, is_real):
            if is_real:
                case.path_parameters = real
            send(case)

        check()

    for result in schema.get_all_operations():
        try_out(result.ok())
    # With a run under way to cancel, no request could start one.
    del refused["POST /api/v1/projects/{slug}/runs/{number}/cancel"]
    assert not refused, "give these an id or a body in `fill`"


def fill(api, project, cast):
    """Returns the id of a record, and a body that makes sense, by the path inside the project."""
    wolf, badger = (
        word["id"] for word in api.json("POST", "words", {"words": [{"word": "wolf"}, {"word": "badger"}]})["added"]
    )
    collect(project, {"badger": [["is sly", "has fur"], ["is sly"]]})
    code_by_text(project.concepts.get(pk=badger))
    publish(project)
    api.json("POST", "coding", status=202)
    suggestions = {"source": "Mine", "suggestions": [{"concept": "wolf", "feature": "howls"}]}
    source = api.json("POST", "suggestions", suggestions)["source"]
    api.json("POST", "runs", {"model": "frequency"}, 202)
    perform_now(Round.objects.get())
    predictions = api.json("POST", "predictions", {"words": ["wolf"]}, 202)
    perform_now(PredictionRequest.objects.get())
    release = api.json("POST", "releases", {"name": "first"}, 202)
    perform_now(Release.objects.get())
    set_language_model(by=None, address=f"http://127.0.0.1:{free_port()}/v1", model="tiny")  # no job is performed
    passed_trial(project)
    api.json("POST", "imports", {"file": b"concept,feature\nmole,digs\n"}, 202)
    other = make_project("Other lab", {"wolf": "has_fangs"})
    other.memberships.create(user=cast.admin, role=Role.RESEARCHER)
    ids = {
        "imports": api.json("POST", "imports", {"file": NORMS, "preview": True}, 202)["id"],
        "sources": project.sources.files().latest("pk").pk,
        "sets": project.sources.earliest("pk").pk,
        "words": wolf,
        "listing/words": badger,
        "listing/lists": FeatureList.objects.earliest("pk").pk,
        "spaces": listed_space(project, DEFAULT_SPACE).pk,
        "suggestions": api.json("GET", "suggestions")["items"][0]["id"],
        "suggestion-sources": source,
        "suggestion-jobs": api.json("POST", "suggestion-jobs", {}, 202)["id"],
        "predictions": predictions["id"],
        "verdicts": project.proposals.first().pk,
        "fitness/ratings": api.json("POST", "fitness/ratings", {"name": "Ours", "pairs": RATINGS}, 201)["id"],
        "releases": release["id"],
        "blocks": started(project, ["pear", "canoe"], budget=9).pk,
        "blocks/{id}/start": api.json("POST", "blocks", {"words": [{"word": "dog"}, {"word": "pear"}]}, 201)["id"],
    }
    bodies = {
        "": {"name": "Another"},
        "imports": {"file": NORMS},
        "words": {"words": [{"word": "mango"}]},
        "words/file": {"file": b"mango\nkayak\n"},
        "variables/language": {"language": "de"},
        "spaces/file": {"file": b"dog 1 0\ncat 0 1\n"},
        "spaces/corpus": {"file": b"the cat sat on the mat\n"},
        "listing/words": {"words": [wolf]},
        "listing/lists/{id}/left-out": {"reason": "other"},
        "plan": {"words": 5, "method": "full lists", "size": 30, "bridge_words": 0},
        "coding/language-model": {"most_requests": 300},
        "coding/language-model/trial": {"most_requests": 300},
        "samples/source": {"words": [badger], "use_sample": True},
        "suggestions": suggestions,
        "suggestions/from-project": {"project": other.slug},
        "predictions": {"words": ["mango"]},
        "verdicts/{id}/ruling": {"verdict": True},
        "fitness/calibration": {"size": 2},
        "fitness/ratings": {"name": "Theirs", "pairs": RATINGS},
        "rdm": {"words": ["dog", "cat", "pear"]},
        "word-pairs": {"file": b"prime,target\ndog,cat\n"},
        "releases": {"name": "second"},
        "blocks": {"words": [{"word": "mango"}]},
        "blocks/{id}/questions": {"concept": "pear", "feature": "floats"},
    }
    return ids, bodies
