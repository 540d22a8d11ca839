"""A scripted HTTP service on loopback that records what it is sent."""

import json
import select
import socket
import threading
import time
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from .waiting import eventually


@dataclass
class Reply:
    """What to do with one call. A `body` that is not text or bytes is sent as JSON."""

    status: int = 200
    body: object = field(default_factory=lambda: {"ok": True})
    headers: dict = field(default_factory=dict)
    dropped: bool = False
    released: threading.Event | None = None

    def release(self):
        """Lets a reply made by `hold` go out."""
        self.released.set()


def drop():
    """Reads the call, then closes the connection without a word."""
    return Reply(dropped=True)


def hold(reply=None):
    """Keeps the caller waiting until `release()` is called, or until it hangs up."""
    reply = reply or Reply()
    reply.released = threading.Event()
    return reply


@dataclass
class Call:
    method: str
    target: str  # The path and query, as sent.
    headers: Message  # Names match in any case.
    body: bytes
    time: float = field(default_factory=time.time)
    hung_up: bool = False  # The caller closed the connection while its reply was held.

    @property
    def path(self):
        return urlsplit(self.target).path

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query, keep_blank_values=True))

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def key(self):
        return self.headers["Idempotency-Key"]


class Receiver:
    """Returns 200 `{"ok": true}` unless scripted. Until `start`, it refuses connections."""

    def __init__(self, host="127.0.0.1", port=0):
        self._lock = threading.Lock()
        self._calls = []
        self._scripts = {}
        self._thread = None
        self._http = _Listener((host, port), _Handler, bind_and_activate=False)
        self._http.receiver = self
        self._http.server_bind()
        self.port = self._http.server_address[1]
        self.url = f"http://{host}:{self.port}"

    def start(self):
        self._http.server_activate()
        self._thread = threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True)
        self._thread.start()
        return self

    def close(self):
        if self._thread:
            self._http.shutdown()
        self._http.server_close()

    def on(self, path, *replies):
        """Scripts a path, and returns its URL. The replies come in turn, and the last repeats.

        Each is a Reply, a status, or a function from the Call to either.
        """
        with self._lock:
            self._scripts[path] = list(replies)
        return self.url + path

    def calls(self, path=None):
        """The calls so far, oldest first."""
        with self._lock:
            return [call for call in self._calls if path in (None, call.path)]

    def wait_for(self, count=1, path=None):
        """The calls so far, once there are at least `count`."""
        eventually(lambda: len(self.calls(path)) >= count, what=f"{count} call(s)")
        return self.calls(path)

    def take(self, call):
        """Records a call and picks its reply."""
        with self._lock:
            self._calls.append(call)
            script = self._scripts.get(call.path) or [Reply()]
            reply = script.pop(0) if len(script) > 1 else script[0]
        if callable(reply):
            reply = reply(call)
        return Reply(reply) if isinstance(reply, int) else reply


class _Listener(ThreadingHTTPServer):
    request_queue_size = 256
    allow_reuse_address = False

    def server_bind(self):
        # The inherited one also looks the host's name up, which can stall without a network.
        self.socket.bind(self.server_address)
        self.server_address = self.socket.getsockname()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        try:
            super().handle()
        except ConnectionError:
            self.close_connection = True  # Tests kill the caller on purpose.

    def log_message(self, *_):
        """Calls are recorded, not printed."""

    def serve(self):
        length = int(self.headers.get("Content-Length", 0))
        call = Call(self.command, self.path, self.headers, self.rfile.read(length))
        self.close_connection = True
        if len(call.body) < length or not self.headers.get("Host") or self.head_is_cut():
            return  # The caller died in the middle of its request.
        reply = self.server.receiver.take(call)
        if reply.released:
            call.hung_up = self.caller_leaves_before(reply.released)
        if not reply.dropped and not call.hung_up:
            self.send(reply)
            self.close_connection = False

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = serve

    def head_is_cut(self):
        # The parser also finds fault with a multipart type, since it never sees the body.
        return self.headers.defects and self.headers.get_content_maintype() != "multipart"

    def caller_leaves_before(self, released):
        while not released.is_set():
            if select.select([self.connection], [], [], 0.02)[0]:
                try:
                    return not self.connection.recv(1, socket.MSG_PEEK)
                except ConnectionError:
                    return True
        return False

    def send(self, reply):
        body, kind = reply.body, "text/plain; charset=utf-8"
        if not isinstance(body, str | bytes):
            body, kind = json.dumps(body), "application/json"
        body = body.encode() if isinstance(body, str) else body
        # The first adds a `Date` of its own.
        begin = self.send_response if "Date" not in reply.headers else self.send_response_only
        begin(reply.status)
        for name, value in {"Content-Type": kind, **reply.headers}.items():
            self.send_header(name, value)
        if reply.status != 204:
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if reply.status != 204 and self.command != "HEAD":
            self.wfile.write(body)
