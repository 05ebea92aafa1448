"""Asking a language model, against a stand-in."""

import json
import logging
import zipfile

import pytest
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from annotation.words.actions import correct_word
from modelling.evaluation.splits import lasting_test_labels
from modelling.models import LanguageModel, Reply, Suggestion, SuggestionJob
from modelling.suggestions import asking, endpoint
from modelling.suggestions.prompts import MOST_PHRASES, phrases_in
from modelling.suggestions.site_settings import KEY_VARIABLE, set_language_model
from norms import jobs
from norms.errors import UserError
from norms.labels import MAX_LABEL_LENGTH
from norms.people.accounts import ensure_site_admin
from norms.snapshot import project_matrix
from norms_site.backups.writing import write_backup
from tests.suggestions.stand_in import STALL, completion, error, stand_in_endpoint
from tests.suggestions.suggested import asked
from workflows.suggestions import remove_source

KEY = "sk-a-key-for-the-stand-in"
WORDS = 13  # ten listed concepts that are not held out, and three new words


@pytest.fixture
def server(db, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, KEY)
    with stand_in_endpoint() as server:
        set_language_model(by=None, address=server.address, model="tiny", timeout=5)
        yield server


def ask(project, samples=1):
    jobs.perform_now(asking.ask_language_model(project=project, samples=samples, by=None, queue=False))


def complete(**settings):
    LanguageModel.objects.update(**settings)
    return endpoint.Endpoint(LanguageModel.of_site()).complete([{"role": "user", "content": "Word: wolf"}])


def test_only_the_site_s_admin_sets_the_address(lab, cast, client_of, cli):
    assert "No language model is set up" in cli("suggest", "--project", lab.name, status=1).output
    fields = {"address": "http://127.0.0.1:9/v1/", "model": "tiny", "max_tokens": 99, "timeout": 9, "at_once": 1}
    assert client_of(cast.admin).post(reverse("language-model"), fields).status_code == 403
    ensure_site_admin()
    client = client_of(type(cast.admin).objects.get(is_superuser=True))
    for address in ["localhost:11434", "file:///v1", "http://me:key@127.0.0.1/v1", "http://127.0.0.1:port/v1"]:
        assert client.post(reverse("language-model"), fields | {"address": address}).context["form"].errors
    assert not LanguageModel.of_site().is_on
    client.post(reverse("language-model"), fields)
    assert cli("language-model").output == "The language model is tiny at http://127.0.0.1:9/v1.\n"
    assert cli("language-model", "--off").output == "None is set up.\n"


def test_prompts_are_announced_and_hold_neither_the_word_nor_a_held_out_concept(lab, server, cli, cast, client_of):
    lab.concepts.filter(label="wolf").update(sense="animal", definition="A wild dog.")
    estimate = json.loads(cli("suggest", "--project", lab.name, "--samples", 2, "--dry-run", "--json").stdout)
    page = client_of(cast.admin).get(reverse("suggestions", args=[lab.slug])).text
    assert f"{3 * WORDS} requests" in page and not server.requests
    assert json.loads(cli("suggest", "--project", lab.name, "--samples", 2, "--json").stdout)["replies"] == 2 * WORDS
    assert estimate["requests"] == len(server.requests) == 2 * WORDS
    characters = sum(len(message["content"]) for request in server.requests for message in request["messages"])
    assert characters / 5 < estimate["tokens_sent"] < characters / 2
    held_out = {f"Word: {lab.concepts.get(label=label)}" for label in lasting_test_labels(project_matrix(lab))}
    questions = [[one["content"] for one in sent["messages"] if one["role"] == "user"] for sent in server.requests]
    assert len(held_out) == 2 and all(len(set(one) - held_out) == 4 for one in questions)
    assert [one[-1] for one in questions].count("Word: wolf (animal)\nDefinition: A wild dog.") == 2
    assert "“en”" in server.requests[0]["messages"][0]["content"]
    assert [(reply.prompt, reply.model) for reply in Reply.objects.order_by("pk")] == [
        (request["messages"], "tiny-2024") for request in server.requests
    ]


def test_nothing_is_paid_for_twice_and_training_goes_on_with_what_is_stored(lab, server, play):
    server.script, server.usual = [completion()] * (WORDS - 2), error(503)
    with pytest.raises(UserError, match="status 503: “It went wrong"):
        ask(lab)
    play(model="frequency")
    assert asked(lab, reason="new") == {("wolf", "has_fangs")}
    server.usual, server.requests = completion(), []
    LanguageModel.objects.update(at_once=4)
    ask(lab)
    remove_source(source=lab.suggestion_sources.get(), by=None)
    ask(lab)
    assert len(server.requests) == 2 and Suggestion.objects.count() == 2 * WORDS
    wolf = lab.concepts.get(label="wolf")
    correct_word(concept=wolf, by=None, word="wolf", sense="flirt", definition="", stand_in="")
    assert not wolf.suggestions.exists()
    ask(lab)
    assert len(server.requests) == 3 and wolf.suggestions.exists()


def test_a_stalled_request_is_left_soon_after_a_stop(lab, server, monkeypatch):
    server.script = [completion(), STALL]
    real_wait = asking.wait

    def wait(*arguments):
        if len(server.requests) == 2 and Reply.objects.exists():
            asking.stop_asking(project=lab, by=None)
        return real_wait(*arguments)

    monkeypatch.setattr(asking, "wait", wait)
    monkeypatch.setattr(asking, "GRACE_SECONDS", 0)
    monkeypatch.setattr(asking, "POLL_SECONDS", 0.02)
    with pytest.raises(UserError, match="cancelled"):
        ask(lab)
    assert len(server.requests) == 2 and Reply.objects.count() == 1


def test_asking_gives_way_to_other_work(lab, server, monkeypatch):
    monkeypatch.setattr(asking, "TURN_SECONDS", 0)
    lab.runs.create(number=1)
    jobs.perform(asking.ask_language_model(project=lab, samples=1, by=None, queue=False))
    assert list(SuggestionJob.objects.values_list("state", "attempts")) == [("queued", 0)] and len(server.requests) == 1


def test_a_model_that_gives_no_features_is_not_asked_on_and_on(lab, server):
    server.usual = completion("<think>Let me see", "length")
    with pytest.raises(UserError, match="10 replies in a row held no feature"):
        ask(lab, samples=5)
    assert len(server.requests) == 10


def test_a_reply_is_only_text_and_the_key_is_kept_nowhere(lab, server, cast, client_of, caplog, tmp_path):
    caplog.set_level(logging.DEBUG)
    server.script = [completion(f"<script>alert(1)</script>\n{{{{ 7|add:1 }}}} a\nknows {KEY}\0\ud800")]
    server.usual = error(400, message=f"Bad key {KEY}")
    with pytest.raises(UserError):
        ask(lab)
    client, source = client_of(cast.admin), lab.suggestion_sources.get()
    pages = client.get(source.get_absolute_url()).text + client.get(reverse("suggestions", args=[lab.slug])).text
    assert "&lt;script&gt;alert" in pages and "<script>alert" not in pages and "{{ 7|add:1 }}" in pages
    write_backup(tmp_path / "backup.zip")
    with zipfile.ZipFile(tmp_path / "backup.zip") as backup:
        stored = b"".join(map(backup.read, backup.namelist())).decode(errors="replace")
    assert server.keys == {f"Bearer {KEY}"} and "knows [hidden]" in stored
    assert KEY not in pages + stored + caplog.text


def test_another_host_s_key_is_not_sent(server, monkeypatch):
    monkeypatch.delenv(KEY_VARIABLE)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    complete()
    assert server.keys == {"Bearer none"}


def test_passing_errors_are_tried_again_and_odd_replies_are_told_apart(server):
    newer_name = error(400, param="max_tokens", code="unsupported_parameter")
    for script, outcome in [
        ([error(429), error(500), completion()], "complete"),
        ([newer_name, completion()], "complete"),
        ([completion("has f", "length")], "cut off"),
        ([completion(None, refusal="I cannot help.")], "refused"),
        ([completion("", "content_filter")], "refused"),
        ([error(400, code="content_filter")], "refused"),
        ([completion(None, "tool_calls", tool_calls=[{"id": "1"}])], "empty"),
        ([(200, {"choices": []})], "empty"),
        ([(200, {"choices": [{"message": {"content": 7}}], "usage": "much"})], "empty"),
    ]:
        server.script = list(script)
        assert (complete().outcome, server.script) == (outcome, []), script
    assert ["max_completion_tokens" in request for request in server.requests[3:5]] == [False, True]


def test_a_lasting_error_names_its_cause(server, monkeypatch):
    for reply, message in [
        (error(401), f"set {KEY_VARIABLE}"),
        (error(404), "no model “tiny”"),
        (error(429), "rate limit"),
        (error(429, code="insufficient_quota"), "no credit"),
        (error(307), "status 307"),
        ((200, b"<html>Welcome</html>"), "no chat completion"),
        ((200, b'{"choices": ['), "no chat completion"),
        ((200, [1]), "no chat completion"),
    ]:
        server.usual = reply
        with pytest.raises(UserError, match=message):
            complete()
    monkeypatch.setattr(endpoint, "RETRIES", 0)
    server.usual = STALL
    with pytest.raises(UserError, match="did not answer within 1 second"):
        complete(timeout=1)
    with stand_in_endpoint() as closed:
        pass
    with pytest.raises(UserError, match="could not be reached"):
        complete(address=closed.address)


@pytest.mark.parametrize(
    ("reply", "is_cut_off"),
    [
        ("Here are some features:\n\n1. **has fur**\n2) Howls.\n- has fur", False),
        ("<think>a\nb</think>has fur, Howls", False),
        ("```\n• has fur\n• Howls\n```", False),
        ("has fur\nHowls\nlives in the for", True),
        ('["has fur", "Howls"]', False),
        ('```json\n{"features": [\n  "has fur",\n  "Howls"\n]}\n```', False),
    ],
)
def test_a_reply_s_phrases_are_found_however_it_is_laid_out(reply, is_cut_off):
    assert phrases_in(reply, is_cut_off=is_cut_off) == ["has fur", "Howls"]


@given(st.text(), st.booleans())
def test_any_reply_gives_phrases_that_can_be_stored(reply, is_cut_off):
    phrases = phrases_in(reply, is_cut_off=is_cut_off)
    assert len(set(phrases)) == len(phrases) <= MOST_PHRASES
    assert all(0 < len(phrase) <= MAX_LABEL_LENGTH and "\n" not in phrase for phrase in phrases)
