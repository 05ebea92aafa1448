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
from modelling.language_model import batches
from modelling.language_model.endpoint import answer_in
from modelling.models import LanguageModel, Reply, Suggestion, SuggestionJob
from modelling.suggestions import asking
from modelling.suggestions.prompts import MOST_PHRASES, phrases_in
from norms import jobs
from norms.errors import UserError
from norms.labels import MAX_LABEL_LENGTH
from norms.people.accounts import ensure_site_admin
from norms.snapshot import project_matrix
from norms_site.backups.writing import write_backup
from tests.language_model.stand_in import KEY, STALL, completion, error
from tests.suggestions.suggested import asked
from workflows.suggestions import delete_phrases, remove_source

WORDS = 13  # ten listed concepts that are not held out, and three new words


def ask(project, samples=1):
    jobs.perform_now(asking.ask_language_model(project=project, samples=samples, by=None, queue=False))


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
    real_wait = batches.wait

    def wait(*arguments):
        if len(server.requests) == 2 and Reply.objects.exists():
            asking.stop_asking(project=lab, by=None)
        return real_wait(*arguments)

    monkeypatch.setattr(batches, "wait", wait)
    monkeypatch.setattr(batches, "GRACE_SECONDS", 0)
    monkeypatch.setattr(batches, "POLL_SECONDS", 0.02)
    with pytest.raises(UserError, match="cancelled"):
        ask(lab)
    assert len(server.requests) == 2 and Reply.objects.count() == 1


def test_asking_gives_way_to_other_work(lab, server, monkeypatch):
    monkeypatch.setattr(batches, "TURN_SECONDS", 0)
    lab.runs.create(number=1)
    jobs.perform(asking.ask_language_model(project=lab, samples=1, by=None, queue=False))
    assert list(SuggestionJob.objects.values_list("state", "attempts")) == [("queued", 0)] and len(server.requests) == 1


def test_a_model_that_gives_no_features_is_not_asked_on_and_on(lab, server):
    server.usual = completion("<think>Let me see", "length")
    with pytest.raises(UserError, match="10 replies in a row held nothing of use"):
        ask(lab, samples=5)
    assert len(server.requests) == 1 + 10  # the first is asked again, with room to reason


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


@pytest.mark.parametrize(
    ("reply", "is_cut_off"),
    [
        ("Here are some features:\n\n1. **has fur**\n2) Howls.\n- has fur", False),
        ("<think>a\nb</think>has fur, Howls", False),
        ("Wolves are canines.\nSo what else?\n</think>\n\nhas fur\nHowls", False),
        ("[THINK]a\nb[/THINK]has fur\nHowls", False),
        ("Sure!\nhas fur\nis a wolf\nHowls\nLet me know if you need more", False),
        ("has fur\nHowls\n\nWord: dog", False),
        ("```\n• has fur\n• Howls\n```", False),
        ("has fur\nHowls\nlives in the for", True),
        ('["has fur", "Howls"]', False),
        ('```json\n{"features": [\n  "has fur",\n  "Howls"\n]}\n```', False),
    ],
)
def test_a_reply_s_phrases_are_found_however_it_is_laid_out(reply, is_cut_off):
    assert phrases_in(answer_in(reply, is_cut_off=is_cut_off), "wolf", is_cut_off=is_cut_off) == ["has fur", "Howls"]


@pytest.mark.parametrize(
    ("reply", "is_cut_off"),
    [
        ("I'm sorry", False),
        ("I’m sorry, but that word is unclear, so no list follows.", False),
        ("Okay, the user wants features.\nWolves hunt.\nMaybe fur.\nAnd", True),
        ("<think>\nWolves hunt.\nMaybe fur.\nAnd", True),
    ],
)
def test_an_apology_and_unfinished_reasoning_give_no_phrases(reply, is_cut_off):
    assert phrases_in(answer_in(reply, is_cut_off=is_cut_off), "wolf", is_cut_off=is_cut_off) == []


def test_stored_replies_do_not_bring_a_deleted_phrase_back(lab, server):
    ask(lab)
    source = lab.suggestion_sources.get()
    delete_phrases(source=source, ids=[source.suggestions.get(concept__label="wolf", phrase="has fur").pk], by=None)
    remove_source(source=source, by=None)
    ask(lab, samples=2)
    assert list(source.suggestions.filter(concept__label="wolf").values_list("phrase", flat=True)) == ["has fangs"] * 2


@given(st.text(), st.booleans())
def test_any_reply_gives_phrases_that_can_be_stored(reply, is_cut_off):
    phrases = phrases_in(reply, "wolf", is_cut_off=is_cut_off)
    assert len(set(phrases)) == len(phrases) <= MOST_PHRASES
    assert all(0 < len(phrase) <= MAX_LABEL_LENGTH and "\n" not in phrase for phrase in phrases)
