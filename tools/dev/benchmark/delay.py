"""A proxy on loopback that makes one server seem far away, and counts the round trips to it."""

import select
import socket
import threading
import time
from collections import deque
from contextlib import suppress

CHUNK_BYTES = 1 << 18


class DelayingProxy:
    """Holds back what clients send, and passes replies on at once.

    Not every kernel has netem, which would also delay the load unless it were given filters.
    """

    def __init__(self, target_port: int, seconds: float) -> None:
        self.round_trips = 0
        self.seconds = seconds
        self._target_port = target_port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port: int = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self) -> None:
        """Each open connection lasts until one of its ends closes it."""
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                threading.Thread(target=self._serve, args=[client], daemon=True).start()

    def _serve(self, client: socket.socket) -> None:
        target = ("127.0.0.1", self._target_port)
        with suppress(OSError), client, socket.create_connection(target) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._relay(client, server)

    def _relay(self, client: socket.socket, server: socket.socket) -> None:
        held: deque[tuple[float, bytes]] = deque()
        server_spoke_last = True
        while True:
            # Unlike poll and epoll, select takes a time-out finer than a millisecond.
            pause = max(held[0][0] - time.monotonic(), 0) if held else None
            for end in select.select([client, server], [], [], pause)[0]:
                if not (chunk := end.recv(CHUNK_BYTES)):
                    return
                if end is server:
                    client.sendall(chunk)
                else:
                    held.append((time.monotonic() + self.seconds, chunk))
                    self.round_trips += server_spoke_last
                server_spoke_last = end is server
            while held and held[0][0] <= time.monotonic():
                server.sendall(held.popleft()[1])
