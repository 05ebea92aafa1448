"""A stand-in for an OpenAI-compatible endpoint, on loopback."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from modelling.language_model import endpoint
from modelling.language_model.site_settings import KEY_VARIABLE, set_language_model

STALL = "stall"
KEY = "sk-a-key-for-the-stand-in"


def completion(text="has fangs\nhas fur", finish_reason="stop", **message):
    choice = {"index": 0, "finish_reason": finish_reason, "message": {"role": "assistant", "content": text, **message}}
    return 200, {"object": "chat.completion", "model": "tiny-2024", "choices": [choice], "usage": {"total_tokens": 9}}


def error(status, **details):
    return status, {"error": {"message": "It went wrong.", **details}}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        server.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        server.keys.add(self.headers["Authorization"])
        server.headers.update(name.lower() for name in self.headers)
        reply = server.script.pop(0) if server.script else server.usual
        if callable(reply):
            reply = reply(server.requests[-1])
        if reply == STALL:
            server.closing.wait()
            return
        status, body = reply
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/html" if data.startswith(b"<") else "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.send_header("Retry-After", "0")
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


@contextmanager
def stand_in_endpoint():
    """It gives the replies in `script` in turn, and then `usual`. Either may be a function of the request."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.address = f"http://127.0.0.1:{server.server_port}/v1"
        server.script, server.usual, server.requests, server.keys = [], completion(), [], set()
        server.headers = set()
        server.closing = threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()


@pytest.fixture
def server(db, monkeypatch):
    """A stand-in that is the site's language model."""
    monkeypatch.setenv(KEY_VARIABLE, KEY)
    monkeypatch.setattr(endpoint, "FIRST_PAUSE_SECONDS", 0)
    with stand_in_endpoint() as server:
        set_language_model(by=None, address=server.address, model="tiny", timeout=5)
        yield server
