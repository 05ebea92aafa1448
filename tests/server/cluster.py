"""A lab server under load: PostgreSQL, Redis, `serve`, a second worker with its own home, and simulated raters."""

import subprocess
import threading
from contextlib import ExitStack, closing, contextmanager, suppress
from uuid import uuid4

import psycopg2
import requests

from tests.listers import SimulatedLister
from tests.rating import SimulatedRater
from tests.server import services
from tests.server.seeding import seed
from tests.servers import NORMSMITH, home_environment, serving, wait_for

CSRF = "a" * 32
LISTED = ["has fur", "howls", "hunts in packs"]


def browser(session_key):
    session = requests.Session()
    session.trust_env = False
    session.cookies.update({"sessionid": session_key, "csrftoken": CSRF})
    session.headers.update({"X-CSRFToken": CSRF, "Accept": "application/json"})
    return session


class Crowd:
    """Raters and a lister who, as their pages do, send an answer again until the site says that it is saved."""

    def __init__(self, url, session_keys, lister_key):
        self.acknowledged, self.failures, self._url = {}, [], url
        self.acknowledged_lists = []
        self._ended = threading.Event()
        self._threads = [threading.Thread(target=self._rate, args=(browser(key),), daemon=True) for key in session_keys]
        self._threads.append(threading.Thread(target=self._list, args=(browser(lister_key),), daemon=True))

    def __enter__(self):
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_):
        self._ended.set()
        for thread in self._threads:
            thread.join(10)

    def goes_on(self):
        wanted = len(self.acknowledged) + 2 * len(self._threads)
        wait_for(lambda: len(self.acknowledged) >= wanted)
        assert all(thread.is_alive() for thread in self._threads)

    def _rate(self, session):
        rater = SimulatedRater(lambda path, fields: self._post(session, path, fields), "/p/crowd/verify/")
        with suppress(InterruptedError):
            while True:
                for question in rater.screen()["questions"]:
                    token, answer = uuid4(), ("yes", "no")[question["id"] % 2]
                    rater.answer(question, answer, token)
                    self.acknowledged[str(token)] = answer

    def _list(self, session):
        lister = SimulatedLister(lambda path, fields: self._post(session, path, fields), "/p/crowd/list/")
        with suppress(InterruptedError):
            while not self._ended.wait(2):
                if screen := lister.next().get("screen"):
                    lister.hand_in(screen, LISTED)
                    self.acknowledged_lists.append(screen["assignment"])

    def _post(self, session, path, fields):
        while not self._ended.wait(0.5):
            try:
                response = session.post(self._url + path, fields, timeout=60)
                if response.status_code < 500:
                    return response.status_code, response.json()
                self.failures.append(response.status_code)
            except requests.RequestException as error:
                self.failures.append(error)
        raise InterruptedError


class Cluster(ExitStack):
    def start(self, folder):
        self.postgres = self.enter_context(services.postgres())
        self.redis = self.enter_context(services.redis(folder))
        shared = {
            "DATABASE_URL": self.postgres.url,
            "REDIS_URL": f"redis://127.0.0.1:{self.redis.port}/0",
            "NORMSMITH_FILES": str(folder / "files"),
            "NORMSMITH_JOB_SILENCE": "8",
            "OMP_NUM_THREADS": "1",
        }
        self.env = home_environment(folder / "first", **shared)
        seeded = seed(self.env, words=200)
        log = self.enter_context((folder / "log").open("w"))
        other = home_environment(folder / "second", **shared)
        worker = subprocess.Popen([*NORMSMITH, "worker"], env=other, stderr=log, start_new_session=True)
        self.worker = self.enter_context(worker)
        self.callback(self.worker.terminate)
        self.url, self.serve = self.enter_context(serving(self.env, stdout=log, stderr=log))
        self.admin = browser(seeded.admin_session)
        self.admin.headers.update({"Authorization": f"Bearer {seeded.token}", "Connection": "close"})
        self.crowd = self.enter_context(Crowd(self.url, seeded.rater_sessions, seeded.lister_session))
        self.crowd.goes_on()

    def restart_services(self):
        """So that a test which fails with one of them down does not fail the next."""
        for service in (self.postgres, self.redis):
            if service.process.poll() is not None:
                service.start()

    def api(self, path, body=None):
        response = self.admin.request("GET" if body is None else "POST", self.api_url(path), json=body, timeout=60)
        assert response.ok, response.text
        return response.json()

    def api_url(self, path):
        return f"{self.url}/api/v1/projects/lab/{path}"

    def finished(self, path):
        return wait_for(lambda: (job := self.api(path))["state"] not in ("queued", "running") and job, seconds=180)

    def rows(self, query, *values):
        with closing(psycopg2.connect(self.postgres.url)) as connection, connection, connection.cursor() as cursor:
            cursor.execute(query, values)
            return cursor.fetchall()

    def value(self, query, *values):
        return self.rows(query, *values)[0][0]

    @contextmanager
    def holding_writes_to(self, table):
        """Stops whoever writes to the table at that very point. Gives a function that waits for so many to arrive."""
        waiting = "SELECT count(*) FROM pg_locks WHERE relation = %s::regclass AND NOT granted"
        with closing(psycopg2.connect(self.postgres.url)) as connection, connection.cursor() as cursor:
            cursor.execute(f"LOCK TABLE {table} IN SHARE MODE")
            yield lambda count: wait_for(lambda: self.value(waiting, table) >= count)

    def assert_no_answer_is_lost_or_doubled(self):
        self.crowd.goes_on()
        acknowledged = dict(self.crowd.acknowledged)
        stored = dict(self.rows("SELECT token::text, answer FROM annotation_vote"))
        assert acknowledged.items() <= stored.items()
        assert not self.rows("SELECT 1 FROM annotation_vote GROUP BY proposal_id, rater_id HAVING count(*) > 1")
        votes = "SELECT count(*) FROM annotation_vote WHERE proposal_id = p.id"
        assert not self.rows(f"SELECT id FROM annotation_proposal p WHERE yes + no + unsure <> ({votes})")
        self._assert_each_list_is_whole_and_stored_once()

    def _assert_each_list_is_whole_and_stored_once(self):
        acknowledged = set(self.crowd.acknowledged_lists)
        answers = """SELECT assignment_id, array_agg(text ORDER BY position) FROM annotation_rawanswer
            JOIN annotation_featurelist list ON list.id = feature_list_id GROUP BY 1"""
        stored = dict(self.rows(answers))
        assert acknowledged <= stored.keys()
        assert all(texts == LISTED for texts in stored.values())
        lists = "SELECT count(*) FROM annotation_featurelist WHERE concept_id = w.concept_id AND state = 'listed'"
        assert not self.rows(f"SELECT id FROM annotation_listingword w WHERE listers <> ({lists})")
