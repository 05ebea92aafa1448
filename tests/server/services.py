"""PostgreSQL, Redis and nginx of a test's own, on loopback."""

import os
import pwd
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import psycopg2
import pytest

from tests.reference import ROOT
from tests.servers import free_port, wait_for

IS_ROOT = os.geteuid() == 0


def lacking(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"this test needs {what}")


def program(name):
    """Debian keeps PostgreSQL's programs, and nginx for anyone but root, off the path."""
    folders = [*sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True), "/usr/sbin", os.environ["PATH"]]
    return shutil.which(name, path=os.pathsep.join(map(str, folders))) or lacking(name)


def listens(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=1):
        return True
    return False


def family(pid):
    process = psutil.Process(pid)
    return [process, *process.children(recursive=True)]


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def kill(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    wait_for(lambda: all(map(is_gone, processes)))


def descendants(parent, module):
    """The processes under `parent` that run `python -m module`."""
    found = []
    for process in family(parent.pid):
        with suppress(psutil.Error):
            found += [process] * (process.cmdline()[1:3] == ["-m", module])
    return found


class Service:
    def __init__(self, command, port, **popen):
        self.command, self.port, self.popen = command, port, popen

    def start(self):
        self.process = subprocess.Popen(self.command, stdout=subprocess.DEVNULL, **self.popen)
        wait_for(lambda: self.process.poll() is not None or self.is_ready(), seconds=300)
        assert self.process.poll() is None, f"{self.command} did not start"

    def is_ready(self):
        return listens(self.port)

    def kill(self):
        if self.process.poll() is None:
            # Stopped first, so that it starts no new child between the counting and the killing.
            psutil.Process(self.process.pid).suspend()
            kill(family(self.process.pid))
        self.process.wait()

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *_):
        self.kill()


class Postgres(Service):
    @property
    def url(self):
        return f"postgres://normsmith@127.0.0.1:{self.port}/postgres"

    def is_ready(self):
        with suppress(psycopg2.OperationalError):
            psycopg2.connect(self.url).close()
            return True
        return False


@contextmanager
def postgres():
    # It refuses to run as root, and nobody else may enter pytest's folders.
    nobody = pwd.getpwnam("nobody")
    owner = {"user": nobody.pw_uid, "group": nobody.pw_gid} if IS_ROOT else {}
    with tempfile.TemporaryDirectory() as folder:
        if owner:
            shutil.chown(folder, **owner)
        popen, port = {"cwd": folder, "stderr": subprocess.DEVNULL, **owner}, free_port()
        options = ["--username=normsmith", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"]
        subprocess.run([program("initdb"), *options, "data"], check=True, stdout=subprocess.DEVNULL, **popen)
        command = [program("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", str(port), "-k", ""]
        with Postgres(command, port, **popen) as service:
            yield service
            service.process.send_signal(3)  # SIGQUIT lets it hand back its shared memory
            service.process.wait()


def redis(folder):
    port = free_port()
    return Service(
        [program("redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--save", ""], port, cwd=folder
    )


def nginx(folder, *, port, plain_port, web_port, path):
    """The file that the project ships, with only its names, ports and places changed. Its certificate is cert.pem."""
    subject = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost", "-nodes", "-days", "1"]
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-keyout", "privkey.pem", "-out", "cert.pem"]
    subprocess.run([program("openssl"), "req", "-x509", *subject, *key], cwd=folder, check=True, capture_output=True)
    site = (ROOT / "deploy/nginx.conf").read_text()
    for old, new in {
        "/etc/letsencrypt/live/norms.example.org/fullchain.pem": f"{folder}/cert.pem",
        "/etc/letsencrypt/live/norms.example.org": folder,
        "/var/log/nginx": folder,
        "norms.example.org": "localhost",
        "listen [::]": "# listen [::]",
        "listen 80": f"listen 127.0.0.1:{plain_port}",
        "listen 443": f"listen 127.0.0.1:{port}",
        "127.0.0.1:8000": f"127.0.0.1:{web_port}",
        "location / ": f"location {path}/ ",
    }.items():
        assert old in site, old
        site = site.replace(old, str(new))
    temporary = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    main = f"{'user root;' * IS_ROOT} daemon off; pid nginx.pid; events {{}} http {{ access_log all.log; {temporary}\n"
    (folder / "nginx.conf").write_text(f"{main}{site}}}")
    return Service([program("nginx"), "-p", f"{folder}/", "-c", "nginx.conf", "-e", "main.log"], port)
