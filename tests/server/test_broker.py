from kombu import Connection
from kombu.transport import filesystem

from norms_site.celery import Transport


def test_a_message_is_out_of_the_workers_sight_until_it_is_whole(tmp_path, monkeypatch):
    seen_while_writing = []
    # The transport takes its lock between making the file and filling it.
    monkeypatch.setattr(filesystem, "lock", lambda *_: seen_while_writing.extend(tmp_path.glob("*.msg")))
    options = {"data_folder_in": tmp_path, "data_folder_out": tmp_path, "control_folder": tmp_path / "control"}
    with Connection(transport=Transport, transport_options=options) as broker, broker.SimpleQueue("jobs") as queue:
        queue.put({"job": 1})
        assert not seen_while_writing
        assert queue.get(timeout=30).payload == {"job": 1}
