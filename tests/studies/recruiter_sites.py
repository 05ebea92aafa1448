"""A local stand-in for the recruiters' sites. It sends people out and takes them back as each one's docs describe."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

SONA_TOKEN = "4e48f9b638a"


def link_as_sent(recruiter, pasted_link, id):
    """The address that the recruiter opens for this person, from the link that the lab pasted into it."""
    if recruiter == "prolific":
        for name, value in {"PROLIFIC_PID": id, "STUDY_ID": "study1", "SESSION_ID": "session1"}.items():
            pasted_link = pasted_link.replace(f"{{{{%{name}%}}}}", value)
        return pasted_link
    if recruiter == "sona":
        return pasted_link.replace("%SURVEY_CODE%", id)
    if recruiter == "connect":
        return f"{pasted_link}?participantId={id}&assignmentId=session1&projectId=study1"
    return pasted_link + id


class _Completions(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        query = dict(parse_qsl(address.query))
        is_our_experiment = (query.get("experiment_id"), query.get("credit_token")) == ("123", SONA_TOKEN)
        proof = {
            "/submissions/complete": query.get("cc"),
            "/webstudy_credit.aspx": is_our_experiment and query.get("survey_code"),
            "/participant/project/ABC123/complete": "ABC123",
            "/panel/done": query.get("who"),
        }.get(address.path)
        if proof:
            self.server.completed.append(proof)
        self.send_response(200 if proof else 404)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(b"<h1>Completed</h1>" if proof else b"")

    def log_message(self, *_):
        pass


@contextmanager
def recruiter_site():
    """A server with its `url`, and `completed`: the code or ID that each return brought."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Completions) as server:
        server.url, server.completed = f"http://127.0.0.1:{server.server_port}", []
        server.sona_url = (
            f"{server.url}/webstudy_credit.aspx?experiment_id=123&credit_token={SONA_TOKEN}&survey_code=XXXX"
        )
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
