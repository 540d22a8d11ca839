"""A service on loopback that takes any POST, at as little cost to the shared cores as may be."""

import asyncio
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

BODY = b'{"ok":true}'
REPLY = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%b" % (
    len(BODY),
    BODY,
)


class Receiver:
    def __init__(self) -> None:
        self.url = ""
        self.requests = 0
        self.bodies: list[bytearray] | None = None  # A list here gets the body of each request.

    @contextmanager
    def serving(self) -> Iterator["Receiver"]:
        loop = asyncio.new_event_loop()
        listen = loop.create_server(lambda: Connection(self), "127.0.0.1", 0, backlog=4096)
        server = loop.run_until_complete(listen)
        self.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        threading.Thread(target=loop.run_forever, daemon=True).start()
        try:
            yield self
        finally:
            loop.call_soon_threadsafe(server.close)


class Connection(asyncio.BufferedProtocol):
    """Each body is a flat JSON object, so its closing brace ends the request."""

    def __init__(self, receiver: Receiver) -> None:
        self._receiver = receiver
        self._buffer = bytearray(4096)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._write = cast(asyncio.Transport, transport).write

    def get_buffer(self, sizehint: int) -> bytearray:
        return self._buffer

    def buffer_updated(self, nbytes: int) -> None:
        if self._buffer[nbytes - 1] == ord("}"):
            self._receiver.requests += 1
            if self._receiver.bodies is not None:
                start = self._buffer.rfind(b"{", 0, nbytes)
                self._receiver.bodies.append(self._buffer[start:nbytes])
            self._write(REPLY)
