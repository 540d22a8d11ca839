"""Reading a run's server-sent events."""

import json


def open_stream(server, run, last_event_id=None):
    """Yields the entries of a run's stream as they come, until the server closes it."""
    headers = {} if last_event_id is None else {"Last-Event-ID": str(last_event_id)}
    with server.get(f"/v1/runs/{run['id']}/stream", headers=headers, stream=True) as response:
        assert response.status_code == 200
        assert response.headers["Content-Type"].startswith("text/event-stream")
        fields = {}
        for line in response.iter_lines(chunk_size=1):
            if line:
                name, _, value = line.decode().partition(":")
                fields[name] = value.removeprefix(" ")
            elif "data" in fields:
                entry = json.loads(fields["data"])
                assert fields["event"] == entry["type"]
                assert fields.get("id") == (None if entry["type"] == "text" else str(entry["seq"]))
                fields = {}
                yield entry


def read_until(stream, entry_type):
    entries = [next(stream)]
    while entries[-1]["type"] != entry_type:
        entries.append(next(stream))
    return entries
