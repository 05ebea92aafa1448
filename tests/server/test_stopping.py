"""However `normsmith serve` ends, it leaves nothing behind."""

import signal
import subprocess

from annotation.tasks.verifying.rounds.actions import start_round
from modelling.models import Run
from modelling.predictors import ModelSettings
from modelling.runs.actions import change_setup
from tests.server.services import descendants, family, is_gone
from tests.servers import is_healthy, serving, shared_environment, wait_for


def test_ctrl_c_stops_everything_in_the_middle_of_training(transactional_db, lab):
    change_setup(project=lab, by=None, model="feature2vec", settings=ModelSettings(epochs=10**8))
    start_round(project=lab, by=None)
    with serving(shared_environment()) as (_, process):
        wait_for(Run.objects.filter(state="running", done__gt=0).exists)
        processes = family(process.pid)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 0
    wait_for(lambda: all(map(is_gone, processes)), seconds=10)
    assert Run.objects.get().is_active


def test_spawned_workers_as_on_macos_do_their_job_and_go_when_the_launcher_is_killed(transactional_db, lab):
    round = start_round(project=lab, by=None, model="frequency")
    env = {**shared_environment(), "NORMSMITH_WORKER_START_METHOD": "spawn"}
    with serving(env, stdout=subprocess.DEVNULL) as (url, process):
        wait_for(lambda: round.refresh_from_db() or not round.is_active)
        assert round.state == "done", round.error
        [worker] = descendants(process, "celery")  # forked children would have the same command line
        assert sum("spawn_main" in " ".join(child.cmdline()) for child in worker.children()) == 2
        processes = family(process.pid)
        process.kill()
        wait_for(lambda: all(map(is_gone, processes)), seconds=10)
        assert not is_healthy(url)
