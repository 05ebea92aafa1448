"""Exports, and the result files of simulated participants."""

import csv
import io
import json
import subprocess
import zipfile
from contextlib import contextmanager
from uuid import uuid4

import requests
from requests.adapters import HTTPAdapter, Retry

from annotation.offline.contents import screens_of
from annotation.offline.exporting import make_export
from annotation.offline.matching import match_results
from annotation.offline.packaging import write_package
from annotation.offline.result_files import parse_results
from tests.servers import free_port
from workflows.importing.results import import_results


def exported(study, people_each=3, words=100):
    return make_export(study=study, words=words, people_each=people_each, by=None)


def files_of(export, host, **details):
    with write_package(export, host, **details) as package, zipfile.ZipFile(package) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def trials(export, answer="yes", *, list_number=1, participant="", session=None, outcome="finished", words=None):
    """What the experiment records. `answer` is a vote, a function from a statement to one, or a list's lines."""
    responses = {"consent": {"agreed": True}}
    for screen in [each for each in screens_of(export) if each.list_number == list_number][:words]:
        if isinstance(answer, list):
            texts = dict(enumerate(answer, start=1))
        else:
            texts = {each.row: answer(each.wording) if callable(answer) else answer for each in screen.questions.all()}
        replies = [{"row": row, "text": text, "milliseconds": 1200} for row, text in texts.items()]
        responses[f"word {screen.number}"] = {"unknown": True} if answer is None else {"replies": replies}
    if outcome:
        responses["end"] = {"outcome": outcome, "seconds": 300}
    person = {"normsmith_export": export.code, "normsmith_session": session or uuid4().hex, "participant": participant}
    return [{"screen": screen, "response": json.dumps(response), **person} for screen, response in responses.items()]


def table(rows, separator=",", encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **dialect).writerows(rows)
    return text.getvalue().encode(encoding)


def as_csv(*sessions, **options):
    rows = [trial for session in sessions for trial in session]
    return table([list(rows[0]), *(row.values() for row in rows)], **options)


def read(project, data):
    return import_results(
        project=project, results=match_results(project, parse_results(data)), sha256="0" * 64, by=None
    )


def unpack(export, host, folder, **details):
    for name, data in files_of(export, host, **details).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(data)


@contextmanager
def php_host(php, folder):
    address = f"127.0.0.1:{free_port()}"
    with subprocess.Popen([php, "-S", address, "-t", folder], stderr=subprocess.DEVNULL) as server:
        try:
            session = requests.Session()
            session.mount("http://", HTTPAdapter(max_retries=Retry(8, backoff_factor=0.05)))
            session.get(f"http://{address}/", timeout=10)
            yield f"http://{address}/"
        finally:
            server.terminate()
