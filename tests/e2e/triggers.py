"""What the tests of triggers share."""

import http.client
import json
import socket

from support import PATIENCE, ROOT, eventually, expect, parse_time

DONE = [{"id": "done", "set": "done"}]
WAIT_FOR_GO = [{"id": "hold", "wait": {"event": "go"}}]
JSON = {"Content-Type": "application/json"}
FORM = {"Content-Type": "application/x-www-form-urlencoded"}


class Hook:
    """A saved webhook automation. `stimulus` holds its settings, and `beside` its other keys."""

    def __init__(self, server, name="hook", beside=None, **stimulus):
        self.server = server
        self.name = name
        self.path = f"/v1/automations/{name}"
        self.view = self.edit(beside, **stimulus)
        doors = server.webhook(name)
        self.token, self.url = doors["token"], doors["url"]

    def edit(self, beside=None, **stimulus):
        definition = {"steps": DONE, **(beside or {})}
        return self.server.save(self.name, stimulus={"type": "webhook", **stimulus}, **definition)

    def post(self, body, headers=None, bearer=False):
        """The raw reply. A dict or a list goes as JSON; text, bytes and iterators as they are."""
        if isinstance(body, dict | list):
            body, headers = json.dumps(body), {**JSON, **(headers or {})}
        data = body.encode() if isinstance(body, str) else body
        door, key = ("/hooks", self.token) if bearer else (self.url, None)
        return self.server.post(door, key=key, data=data, headers=headers)

    def send(self, body, headers=None):
        """Posts to the secret URL, which must accept it, and returns the entry in the log."""
        reply = expect(self.post(body, headers), 200)
        assert reply == {"accepted": True}, reply
        return self.newest()

    def outcome(self, body, headers=None):
        return self.send(body, headers)["outcome"]

    def run(self, body, headers=None):
        """The run that this delivery must start."""
        entry = self.send(body, headers)
        assert entry["outcome"] == "started", entry
        return self.server.get_run(entry["run_id"])

    def newest(self):
        return self.server.read(f"{self.path}/deliveries", limit=1)["items"][0]

    def outcomes(self):
        """Oldest first."""
        return [entry["outcome"] for entry in reversed(self.server.deliveries(self.name))]

    def runs(self):
        return self.server.runs(self.name)

    def command(self, verb):
        return expect(self.server.post(f"{self.path}/{verb}"), 200)

    def connect(self, *header_lines):
        """A socket on which the head of a delivery has been sent, and nothing more."""
        connection = socket.create_connection(("127.0.0.1", self.server.port), PATIENCE)
        lines = ["POST /hooks HTTP/1.1", "Host: 127.0.0.1", f"Authorization: Bearer {self.token}"]
        connection.sendall("\r\n".join([*lines, *header_lines, "", ""]).encode())
        return connection


def status_on(connection):
    """Reads one reply from a socket."""
    with http.client.HTTPResponse(connection) as reply:
        reply.begin()
        reply.read()
        return reply.status


def milliseconds(text):
    return round(parse_time(text) * 1000)


def slot_of(run):
    return milliseconds(run["trigger"]["time"])


def ticks(server, name, at_least=0):
    """An automation's runs in the order of their slots, once there are enough."""
    eventually(lambda: len(server.runs(name)) >= at_least, what=f"{at_least} runs of {name}")
    return sorted(server.runs(name), key=slot_of)


def case_file(name):
    """The text of a file of cases that the unit tests read too."""
    folders = (path for path in (ROOT / "tests").iterdir() if path.name != "e2e")
    (found,) = (file for folder in folders for file in folder.rglob(name))
    return found.read_text()
