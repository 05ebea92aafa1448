"""Text encoders: what is cached needs no network, no download waits for ever, and encodings are kept by revision."""

import json

import numpy as np
import pytest
from huggingface_hub import constants

from modelling.models import Encoding
from modelling.predictors import ModelSettings, create_predictor, load_predictor
from modelling.project_spaces.opening import SharedContextualSpace
from modelling.spaces import encoder, encoder_files
from modelling.spaces.encoder_files import hub_folder
from norms.errors import UserError
from norms.matrix import ConceptInfo
from norms.progress import silent
from tests.local_servers import file_server, silent_server
from tests.predictors.planted import TRAIN, planted_norms

SMALL = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NORMSMITH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("NORMSMITH_DOWNLOAD_TIMEOUT", "1")
    monkeypatch.setenv("HF_HUB_ETAG_TIMEOUT", "1500000000")


@pytest.fixture
def loads(empty_cache, monkeypatch):
    """Puts a stand-in in place of every encoder, and lists the revision and device that each is loaded with."""

    class StandIn:
        class tokenizer:
            encode = staticmethod(str.split)

        def encode(self, texts, **_):
            return np.array([np.random.default_rng(list(text.encode())).normal(size=8) for text in texts])

    loaded = []
    monkeypatch.setattr(encoder, "hub_folder", lambda name, *_: name)
    monkeypatch.setattr(encoder, "load_model", lambda _, *details: loaded.append(details[:2]) or StandIn())
    return loaded


def test_a_downloaded_encoder_loads_while_the_hub_is_silent(request, monkeypatch):
    hub_folder(SMALL, encoder.encoder_revision(SMALL), silent)
    request.getfixturevalue("empty_cache")
    encoder.load_model.cache_clear()
    with silent_server() as address:
        monkeypatch.setenv("HF_ENDPOINT", address)
        monkeypatch.setattr("socket.socket.connect", lambda *_: pytest.fail("the network was used"))
        assert encoder.encode_texts(SMALL, ["an owl"]).shape == (1, 384)


@pytest.mark.parametrize("name", [SMALL, "someone/unpinned"])
def test_a_download_from_a_silent_hub_is_given_up(empty_cache, tmp_path, monkeypatch, name):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    with silent_server() as address:
        monkeypatch.setenv("HF_ENDPOINT", address)
        with pytest.raises(UserError, match="received nothing for 1 seconds: check the internet connection"):
            encoder.encode_texts(name, ["an owl"])


def test_a_model_that_the_hub_lacks_is_named(empty_cache, tmp_path, monkeypatch):
    monkeypatch.setenv("NORMSMITH_DOWNLOAD_TIMEOUT", "60")
    with file_server(tmp_path) as address:
        monkeypatch.setenv("HF_ENDPOINT", address)
        with pytest.raises(UserError, match="someone/missing could not be loaded"):
            encoder.encode_texts("someone/missing", ["an owl"])


@pytest.mark.parametrize("lacking", ["model-2-of-2.safetensors", "2_Dense/model.safetensors"])
def test_a_download_that_stopped_between_two_files_of_weights_goes_on(tmp_path, monkeypatch, lacking):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    commit, shards = "a" * 40, ["model-1-of-2.safetensors", "model-2-of-2.safetensors"]
    folder = tmp_path / "models--someone--large" / "snapshots" / commit
    (folder / "2_Dense").mkdir(parents=True)
    (folder / "modules.json").write_text(
        json.dumps([{"path": "2_Dense", "type": "sentence_transformers.models.Dense"}])
    )
    (folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": dict(enumerate(shards))}))
    for name in {*shards, "2_Dense/model.safetensors"} - {lacking}:
        (folder / name).touch()
    monkeypatch.setattr(encoder_files, "_download", lambda *_: (folder / lacking).touch(exist_ok=False))
    assert [hub_folder("someone/large", commit, silent) for _ in range(2)] == [folder] * 2
    assert (folder / lacking).exists()


def test_a_text_is_encoded_again_for_another_revision(loads):
    for revision in ("old", "new", "old"):
        encoder.encode_texts(SMALL, ["an owl"], revision=revision)
    assert [revision for revision, _ in loads] == ["old", "new"]


def test_a_model_scores_with_the_revision_and_device_that_it_was_trained_with(loads, monkeypatch):
    norms, vectors = planted_norms()
    pinned = encoder.PINNED_REVISIONS[SMALL]
    settings = ModelSettings(epochs=1, text_encoder=SMALL, device="cpu:0")
    stored = create_predictor("ensemble", settings).fit(norms.take(TRAIN), vectors[TRAIN]).to_bytes()
    assert set(loads) == {(pinned, "cpu:0")}
    monkeypatch.setitem(encoder.PINNED_REVISIONS, SMALL, "later")
    loads.clear()
    load_predictor(stored).score(norms.concepts[-1:], vectors[-1:])
    assert [revision for revision, _ in loads] == [pinned]


@pytest.mark.django_db
def test_the_web_process_reads_only_the_encodings_of_the_workers_revision(loads, monkeypatch):
    owl, bat = ConceptInfo.from_label("owl"), ConceptInfo.from_label("bat")
    SharedContextualSpace(SMALL, 8, silent).embed([owl, bat])
    monkeypatch.setitem(encoder.PINNED_REVISIONS, SMALL, "later")
    SharedContextualSpace(SMALL, 8, silent).embed([owl])
    web = SharedContextualSpace.for_web(SMALL)
    assert (web.can_embed([owl]), web.can_embed([bat]), Encoding.objects.count()) == (True, False, 3)
