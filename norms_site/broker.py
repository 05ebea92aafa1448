"""Celery's filesystem transport, mended so that a worker never reads half a message and dies of it."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from kombu.transport import filesystem


class WholeMessageChannel(filesystem.Channel):
    def _put(self, queue: str, payload: Any, **kwargs: Any) -> None:  # type: ignore[override]
        with TemporaryDirectory(dir=self.data_folder_in) as self.data_folder_out:
            super()._put(queue, payload, **kwargs)
            for message in Path(self.data_folder_out).iterdir():
                message.rename(Path(self.data_folder_in, message.name))


class Transport(filesystem.Transport):
    Channel = WholeMessageChannel
