"""The Celery app, and its transport for a site without Redis."""

import os
import shutil
import sys
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from celery import Celery, signals
from django.conf import settings
from kombu.transport import filesystem

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "norms_site.settings")
# Celery puts the working folder first on the path, where a lab's own norms.py would be taken for our package.
_path = list(sys.path)
app = Celery("normsmith")
sys.path[:] = _path
app.config_from_object("django.conf:settings", namespace="CELERY")
# macOS spawns the pool's processes whatever this says. Elsewhere it lets a test do the same.
app.add_defaults({"worker_pool_start_method": os.environ.get("NORMSMITH_WORKER_START_METHOD") or "fork"})
# A spawned process loads Django before it reports, which takes longer than the usual four seconds on a busy machine.
app.add_defaults({"worker_proc_alive_timeout": 60})
app.autodiscover_tasks(["norms"])
# Web threads look the app up, and without this would find Celery's unconfigured one.
app.set_default()
# Celery fears pickled messages when it runs as root, and this app accepts only JSON.
warnings.filterwarnings("ignore", "You're running the worker with superuser privileges")


@signals.setup_logging.connect
def keep_djangos_logging(**_: Any) -> None:
    """Keep Django's logging.

    Celery sets up no handlers of its own once this signal has a listener. Its own would not hide secrets.
    """


@signals.worker_init.connect
def forget_routing_table(**_: Any) -> None:
    """Delete the routing table.

    The filesystem transport makes this anew, and would never get over one that a full disk had cut short.
    """
    shutil.rmtree(settings.BROKER_FOLDER / "control", ignore_errors=True)


class WholeMessageChannel(filesystem.Channel):
    """Writes a message elsewhere first, so that a worker never reads half of one and dies of it."""

    def _put(self, queue: str, payload: Any, **kwargs: Any) -> None:  # type: ignore[override]
        with TemporaryDirectory(dir=self.data_folder_in) as self.data_folder_out:
            super()._put(queue, payload, **kwargs)
            for message in Path(self.data_folder_out).iterdir():
                message.rename(Path(self.data_folder_in, message.name))


class Transport(filesystem.Transport):
    Channel = WholeMessageChannel
