"""Downloads, against local servers that work, fail or fall silent."""

import asyncio
import threading
import time

import pytest

from modelling.spaces import download, open_space, ready_space
from norms import mcrae
from norms.errors import UserError
from tests.local_servers import file_server, silent_server
from tests.servers import free_port
from tests.spaces.channel import make_channel

NAME = "xx_planted_md"


@pytest.fixture
def fetch(monkeypatch, tmp_path):
    monkeypatch.setenv("NORMSMITH_CACHE", str(tmp_path / "cache"))

    def from_channel(url, name=NAME, timeout=30, **options):
        monkeypatch.setenv("NORMSMITH_CONDA_CHANNEL", url)
        monkeypatch.setenv("NORMSMITH_DOWNLOAD_TIMEOUT", str(timeout))
        return open_space(name, **options)

    return from_channel


@pytest.fixture(scope="module")
def channel(tmp_path_factory):
    return make_channel(tmp_path_factory.mktemp("channel"), NAME, ["cat", "dog"])


def test_what_was_downloaded_once_opens_without_the_network(fetch, channel):
    with file_server(channel) as url:
        assert fetch(url).vocabulary.first(5) == ["cat", "dog"]
    with silent_server() as url:
        assert fetch(url, timeout=0.1).dimensions == 8


def test_a_server_that_never_replies_is_given_up(fetch):
    with silent_server() as url, pytest.raises(UserError, match=r"sent nothing for 0\.3 seconds: check the internet"):
        fetch(url, timeout=0.3)


def test_a_download_that_stalls_is_given_up_and_the_next_starts_afresh(fetch, channel):
    stages = []
    with file_server(channel, stalls_in=[".tar.bz2"]) as url, pytest.raises(UserError, match="sent nothing"):
        fetch(url, timeout=2, progress=lambda stage, *_: stages.append(stage))
    assert stages[-1].startswith("Downloading") and ready_space(NAME) is None
    with file_server(channel) as url:
        assert fetch(url).dimensions == 8


def test_a_slow_download_that_goes_on_is_not_cut_short(monkeypatch, tmp_path):
    async def trickle():
        for size in range(1, 7):
            (tmp_path / "new/file").write_bytes(b"x" * size)
            time.sleep(0.2)
        return "whole"

    monkeypatch.setenv("NORMSMITH_DOWNLOAD_TIMEOUT", "0.8")
    assert download._run_download(trickle, tmp_path / "new", lambda _: None) == "whole"


def test_being_offline_names_the_way_out(fetch):
    with pytest.raises(UserError, match="check the internet connection, or name an installed spaCy pipeline"):
        fetch(f"http://127.0.0.1:{free_port()}", timeout=0.5)


def test_a_pipeline_that_the_channel_lacks_is_named(fetch, channel):
    with file_server(channel) as url, pytest.raises(UserError, match="does not have it"):
        fetch(url, "xx_other_md")


def test_a_download_with_another_checksum_is_not_used(fetch, tmp_path):
    altered = make_channel(tmp_path / "altered", NAME, ["cat"], sha256="0" * 64)
    with file_server(altered) as url, pytest.raises(UserError, match="checksum"):
        fetch(url)


def test_a_download_reports_where_a_listener_may_use_the_database_and_can_be_stopped(fetch, channel):
    stages = []

    def listen(stage, *_):
        assert threading.current_thread() is threading.main_thread()
        assert asyncio._get_running_loop() is loop_before
        stages.append(stage.split()[0])
        if stages.count("Downloading") == 2:
            raise KeyboardInterrupt

    loop_before = asyncio._get_running_loop()  # Playwright may have left one
    with file_server(channel, stalls_in=[".tar.bz2"]) as url, pytest.raises(KeyboardInterrupt):
        fetch(url, progress=listen)
    assert ready_space(NAME) is None


def test_mcraes_norms_are_not_waited_for_for_ever(monkeypatch):
    monkeypatch.setenv("NORMSMITH_DOWNLOAD_TIMEOUT", "0.2")
    with silent_server() as url:
        monkeypatch.setenv("NORMSMITH_MCRAE_URL", url)
        with pytest.raises(UserError, match=r"timed out.*in a browser"):
            mcrae.download()
