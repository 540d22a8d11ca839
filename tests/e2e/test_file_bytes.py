"""Bytes arrive equal, or the step fails: by every way in and out of HTTP, and at any size."""

import base64
import gzip
import hashlib
import random
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from files import download, parts_of, send_file, upload
from support import Reply, expect, problem
from support.caps import highest_peak
from support.steps import failure_of, output_of
from triggers import Hook

MEGABYTE = 1024 * 1024
LABELS = [
    "application/pdf",
    "image/png",
    "application/octet-stream",
    "text/plain",
    "text/csv; charset=utf-8",
    "text/plain; charset=windows-1252",
    "text/plain; charset=utf-16le",
    "text/plain; charset=nobody-knows",
    "application/json",
    "application/x-www-form-urlencoded",
    "application/x-made-up",
]
NAMES = ["a.pdf", "Größe ✓.bin", "with space.csv", "no-extension", "100%.txt"]


def random_content(rng):
    """Mostly noise, with what trips up readers of text and of multipart bodies."""
    pieces = [b"\r\n", b"\n", b"--", b"\r\n--", b"\0", b"\xef\xbb\xbf", b"\xc3", b"text", b" "]
    size = rng.choice([1, 7, 300, 5000, 140_000, 2 * MEGABYTE, 2 * MEGABYTE + 1])
    edges = [b"".join(rng.choices(pieces, k=rng.randrange(4))) for _ in range(2)]
    return (edges[0] + rng.randbytes(size))[: max(1, size - len(edges[1]))] + edges[1]


def text_in(content, label):
    """None if it is not text in the charset that the label declares."""
    try:
        return content.decode(label.partition("charset=")[2] or "utf-8")
    except (UnicodeDecodeError, LookupError):
        return None


def save_forwarder(server, receiver):
    """Sends `stimulus.doc` on in each way."""
    doc = "{{ stimulus.doc }}"
    in_schema = {"doc": {"type": "string", "format": "binary"}}
    takes = {"input_schema": {"type": "object", "properties": in_schema}}
    tools = [
        {"name": "parts", "method": "POST", "path": "/tool", "encoding": "multipart", **takes},
        {"name": "json", "method": "POST", "path": "/json", **takes},
    ]
    server.save("drive", "connectors", base_url=receiver.url, tools=tools)
    fields = {"note": "before", "doc": doc, "again": [doc], "end": "after"}
    steps = [
        send_file(receiver, doc, "body"),
        {"id": "parts", "http": {"url": f"{receiver.url}/parts", "multipart": fields}},
        {"id": "tool", "action": {"connector": "drive", "tool": "parts", "with": {"doc": doc}}},
        {"id": "json", "action": {"connector": "drive", "tool": "json", "with": {"doc": doc}}},
    ]
    server.save("forward", steps=steps)


def check_every_way_out(server, receiver, file, content):
    assert download(server, file) == content
    output_of(server.run("forward", {"doc": file}))
    body, parts, tool, in_json = receiver.calls()[-4:]
    assert body.body == content and body.headers["Content-Type"] == file["content_type"]
    part = (file["filename"], content)
    assert parts_of(parts) == [
        ("note", None, b"before"),
        ("doc", *part),
        ("again", *part),
        ("end", None, b"after"),
    ]
    assert parts_of(tool) == [("doc", *part)]
    assert base64.b64decode(in_json.json["doc"], validate=True) == content


@pytest.mark.parametrize("seed", range(2))
def test_random_bytes_under_random_labels_are_never_altered(server, receiver, seed):
    rng = random.Random(seed)
    hook = Hook(server, body_dedupe_window="0s")
    save_forwarder(server, receiver)
    for name, more in {"fetch": {}, "force": {"response": "file"}}.items():
        get = {"id": "get", "http": {"url": f"{receiver.url}/source", **more}}
        server.save(name, steps=[get], output="{{ steps.get.output.body }}")

    def by_upload(content, label, name):
        file = upload(server, content, name, label)
        return server.run("hook", {"doc": file})["stimulus"]["doc"]

    def by_part(content, label, name):
        files = {"doc": (name, content, label)}
        expect(server.post(hook.url, key=None, data={"a": "1"}, files=files), 200)
        file = server.get_run(hook.newest()["run_id"])["stimulus"]["doc"]
        assert file["filename"] == name
        return file

    def by_body(content, label, _name):
        is_packed = rng.random() < 0.3
        headers = {"Content-Type": label, **({"Content-Encoding": "gzip"} if is_packed else {})}
        reply = hook.post(gzip.compress(content, 1) if is_packed else content, headers)
        if reply.status_code == 400 and ("json" in label or "form" in label):
            return None
        expect(reply, 200)
        stimulus = server.get_run(hook.newest()["run_id"])["stimulus"]
        return stimulus if "file_id" in stimulus else stimulus.get("text", "")

    def by_reply(content, label, _name, automation="fetch"):
        receiver.on("/source", Reply(body=content, headers={"Content-Type": label}))
        return output_of(server.run(automation))

    def by_forced_reply(*given):
        return by_reply(*given, "force")

    for label in LABELS:
        content, name = random_content(rng), rng.choice(NAMES)
        ways = [by_upload, by_part, by_body, by_reply, by_forced_reply]
        found = [way(content, label, name) for way in ways]
        files = [one for one in found if isinstance(one, dict)]
        assert len(files) >= 3
        for text in (one for one in found if isinstance(one, str)):
            assert text.removeprefix("\ufeff") == text_in(content, label).removeprefix("\ufeff")
        for file in files:
            assert download(server, file) == content, (label, file)
        check_every_way_out(server, receiver, rng.choice(files), content)


def test_an_empty_file_and_one_of_text_stay_as_they_are(server, receiver):
    save_forwarder(server, receiver)
    for content in (b"", b"\xef\xbb\xbfa;b\r\n1;2\r\n", b'{"a":  1.0}\n'):
        file = upload(server, content, "a.csv", "text/csv")
        server.run_steps([{"id": "hold", "set": 1}], file)
        check_every_way_out(server, receiver, file, content)


class Noise:
    """A body of that many megabytes, each different, which is never in memory at once."""

    BLOCK = random.Random(0).randbytes(MEGABYTE - 8)

    def __init__(self, megabytes, before=b"", after=b""):
        self.megabytes, self.before, self.after = megabytes, before, after

    def __len__(self):
        return len(self.before) + self.megabytes * MEGABYTE + len(self.after)

    def __iter__(self):
        yield self.before
        for number in range(self.megabytes):
            yield number.to_bytes(8) + self.BLOCK
        yield self.after


def digest_of(pieces):
    digest = hashlib.sha256()
    for piece in pieces:
        digest.update(piece)
    return digest.hexdigest()


@pytest.fixture
def storehouse():
    """Gives `/N` as N megabytes of noise, and answers a PUT with its body's digest."""

    class Handler(BaseHTTPRequestHandler):
        def log_message(self, *_):
            pass

        def begin(self, kind, length):
            self.send_response(200)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(length))
            self.end_headers()

        def do_GET(self):
            body = Noise(int(self.path.split("/")[1]))
            self.begin(self.headers.get("Accept-Label", "application/zip"), len(body))
            try:
                self.wfile.writelines(body)
            except ConnectionError:
                self.close_connection = True

        def do_PUT(self):
            length = int(self.headers["Content-Length"])
            sizes = [min(MEGABYTE, length - done) for done in range(0, length, MEGABYTE)]
            digest = digest_of(map(self.rfile.read, sizes)).encode()
            self.begin("text/plain", len(digest))
            self.wfile.write(digest)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{http.server_port}"
        http.shutdown()


def put_step(url, source):
    return {"id": "put", "http": {"method": "PUT", "url": url, "body": source}}


def as_multipart(megabytes):
    head = (
        b'--edge\r\nContent-Disposition: form-data; name="title"\r\n\r\nBig\r\n'
        b'--edge\r\nContent-Disposition: form-data; name="doc"; filename="a.zip"\r\n\r\n'
    )
    return Noise(megabytes, head, b"\r\n--edge--\r\n")


MULTIPART = {"Content-Type": "multipart/form-data; boundary=edge"}


def test_a_gigabyte_passes_through_in_little_memory(server, storehouse, request):
    # Three nodes and their database would take minutes over it, and hold no more at a time.
    megabytes = 100 if request.config.getoption("--cluster") else 1024
    steps = [
        put_step(storehouse, "{{ stimulus.doc }}"),
        {"id": "get", "http": {"url": f"{storehouse}/{megabytes}/b.zip"}},
    ]
    output = ["{{ steps.put.output.body }}", "{{ steps.get.output.body }}"]
    hook = Hook(server, beside={"steps": steps, "output": output})
    digest = digest_of(Noise(megabytes))

    started = hook.run(as_multipart(megabytes), MULTIPART)
    run = expect(server.get(f"/v1/runs/{started['id']}?wait=5m", timeout=300), 200)

    received, fetched = output_of(run)
    assert received == fetched["sha256"] == run["stimulus"]["doc"]["sha256"] == digest
    assert (fetched["filename"], run["stimulus"]["title"]) == ("b.zip", "Big")
    with server.get(f"/v1/files/{fetched['file_id']}", stream=True) as reply:
        assert digest_of(reply.iter_content(MEGABYTE)) == digest
    assert highest_peak(server) < 150 * MEGABYTE


def test_a_large_body_may_come_in_chunks_and_is_recognised_when_it_comes_again(server, storehouse):
    hook = Hook(server, beside={"steps": [put_step(storehouse, "{{ stimulus }}")]})
    label = {"Content-Type": "application/octet-stream"}

    run = hook.run(iter(Noise(33)), label)

    assert output_of(server.finished(run))["body"] == digest_of(Noise(33))
    assert hook.outcome(Noise(33), label) == "duplicate"
    assert upload(server, Noise(27), "a.csv", "text/csv")["sha256"] == digest_of(Noise(27))


def test_what_is_too_large_or_cut_short_is_refused_by_name(server, storehouse):
    hook = Hook(server)
    cut = as_multipart(27)
    cut.after = b""
    assert "closing boundary" in problem(hook.post(cut, MULTIPART), 400)["detail"]
    lines = ["Content-Type: application/zip", f"Content-Length: {1100 * MEGABYTE}"]
    with hook.connect(*lines) as connection:
        assert b"413" in connection.recv(100)
    lines[1] = f"Content-Length: {40 * MEGABYTE}"
    with hook.connect(*lines) as connection:
        connection.sendall(b"".join(Noise(9)))
    assert hook.runs() == []

    def fetch(megabytes, label, **more):
        get = {"url": f"{storehouse}/{megabytes}", "headers": {"Accept-Label": label}, **more}
        return server.run_steps([{"id": "get", "http": get}])

    assert "1024 MB" in failure_of(fetch(1025, "application/zip"))
    assert "response: file" in failure_of(fetch(27, "text/csv"))
    assert output_of(fetch(27, "text/csv", response="file"))["body"]["size"] == 27 * MEGABYTE
