"""A scripted model server that streams all three APIs, and is as strict as their providers."""

import socket
import time
from dataclasses import dataclass

from .model_requests import PATHS, Rejected, read_request
from .model_streams import MIDDLE, WRITERS, Writer
from .model_turns import Refusal, Turn, Usage, answer, out_of_money, overflow, refuse, tool, use
from .receiver import Receiver, Reply, _Handler

__all__ = ["APIS", "Model", "Usage", "answer", "out_of_money", "overflow", "refuse", "tool", "use"]

APIS = list(WRITERS)


class Model(Receiver):
    """Says "Done." unless scripted. With the default usage and prices a call costs $0.0006.

    It speaks whichever API it is called in. A request that a provider would refuse gets 400, uses
    up no reply, and adds its reason to `rejections`.
    """

    def __init__(self, api="openai_chat", port=0):
        super().__init__(port=port)
        self._http.RequestHandlerClass = _StreamingHandler
        self._http.request_queue_size = 2048
        self._requests = []
        self.api = api  # What `save_to` saves.
        self.base_url = self.url + "/v1"
        self.max_request_bytes = None  # The window: a longer request gets `overflow()`.
        self.rejections = []
        self.says("Done.")

    def says(self, *replies):
        """Scripts the replies. They come in turn, and the last repeats.

        Each is a text, an `answer` or `use`, a refusal, a status, a raw `Reply`, or a function from
        the `Request` to any of those.
        """
        with self._lock:
            self._script = list(replies)

    def save_to(self, server, name="default", **changes):
        """Saves this model on a server, and returns its view."""
        definition = {
            "api": self.api,
            "base_url": self.base_url,
            "model": "scripted",
            "price": {"input": 3, "output": 15},
        }
        return server.save(name, "models", **{**definition, **changes})

    def requests(self):
        """The requests that were not rejected, oldest first, in a form that suits every API."""
        with self._lock:
            return list(self._requests)

    def prompts(self):
        """For each of `requests`, the text of all its messages."""
        return [request.text for request in self.requests()]

    def take(self, call):
        api = PATHS.get(call.path)
        request, reply = self._admit(call) if api else (None, Reply(404))
        with self._lock:
            self._calls.append(call)
            if request:
                self._requests.append(request)
                reply = self._script.pop(0) if len(self._script) > 1 else self._script[0]
        return _written(reply(request) if callable(reply) else reply, api, request)

    def _admit(self, call):
        """The request, or else the refusal of it."""
        if self.max_request_bytes and len(call.body) > self.max_request_bytes:
            self.rejections.append(f"{len(call.body)} bytes overflow the window")
            return None, overflow()
        try:
            return read_request(call), None
        except Rejected as reason:
            self.rejections.append(str(reason))
            return None, refuse(400, str(reason))


@dataclass
class _Stream(Reply):
    writer: Writer | None = None


def _written(reply, api, request):
    if isinstance(reply, str):
        reply = answer(reply)
    elif isinstance(reply, int):
        reply = refuse(reply)
    common = {"headers": reply.headers, "released": reply.released}
    if isinstance(reply, Refusal):
        return Reply(reply.status, WRITERS[api].error(reply), **common)
    if not isinstance(reply, Turn):
        return reply
    writer = WRITERS[api](reply, request)
    if reply.streamed and request.json.get("stream"):
        return _Stream(writer=writer, **common)
    return Reply(body=writer.body(), **common)


class _StreamingHandler(_Handler):
    def send(self, reply):
        if not isinstance(reply, _Stream):
            super().send(reply)
            return
        try:
            self.send_response(200)
            headers = {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"}
            for name, value in {**headers, **reply.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.send_events(reply.writer)
        except ConnectionError:
            reply.writer.request.call.hung_up = True
            raise

    def send_events(self, writer):
        turn = writer.turn
        for event in writer.events():
            if event is not MIDDLE:
                self.send_chunk(writer.frame(event))
                time.sleep(turn.gap)
            elif turn.resumed and self.caller_leaves_before(turn.resumed):
                raise ConnectionResetError
            elif turn.cut:
                self.connection.shutdown(socket.SHUT_RDWR)
                return
            elif turn.fails_with:
                self.send_chunk(writer.frame(writer.error_event(turn.fails_with)))
                break
        self.send_chunk("")

    def send_chunk(self, text):
        data = text.encode()
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
