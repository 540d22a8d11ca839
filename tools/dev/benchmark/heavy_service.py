"""The service that heavy runs call. It has its own process, so that the benchmark's other work
cannot delay its replies.
"""

import json
import multiprocessing
import random
import resource
import selectors
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import cast

PORTION = 64 * 1024


def rows_of(size: int) -> bytes:
    """A JSON list of orders, which compresses about as well as real ones do."""
    noise = random.Random(0)

    def order(number: int) -> object:
        return {
            "id": 1_000_000 + number,
            "customer": f"{noise.randbytes(6).hex()}@example.com",
            "total": noise.randrange(10_000, 99_999),
            "status": "paid",
            "note": noise.randbytes(50).hex(),
        }

    row_bytes = len(json.dumps(order(0), separators=(",", ":"))) + 1
    rows = [order(number) for number in range(max(1, size // row_bytes))]
    return json.dumps(rows, separators=(",", ":")).encode()


def text_of(size: int) -> bytes:
    return random.Random(0).randbytes(size // 2).hex(" ", 4).encode()[:size]


@contextmanager
def serving(files: dict[str, bytes]) -> Iterator[str]:
    """Gives the URL under which a GET finds each file. It never responds for another name."""
    with socket.create_server(("127.0.0.1", 0), backlog=4096) as listener:
        process = multiprocessing.get_context("spawn").Process(
            target=serve, args=(listener, files), daemon=True
        )
        process.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            process.kill()
            process.join()


def serve(listener: socket.socket, files: dict[str, bytes]) -> None:
    """A plain loop, since asyncio's cost for each connection would show in the tiny runs' times."""
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    replies = {name.encode(): reply_with(name, content) for name, content in files.items()}
    sockets = selectors.DefaultSelector()
    sockets.register(listener, selectors.EVENT_READ)
    while True:
        for key, _ in sockets.select():
            if key.fileobj is listener:
                accept(listener, sockets)
                continue
            connection = cast(socket.socket, key.fileobj)
            try:
                unsent = take_turn(connection, key.data, replies)
            except OSError:
                sockets.unregister(connection)
                connection.close()
                continue
            wanted = selectors.EVENT_WRITE if unsent else selectors.EVENT_READ
            sockets.modify(connection, wanted, unsent)


def reply_with(name: str, content: bytes) -> memoryview:
    kind = "application/json" if name.endswith(".json") else "text/plain"
    head = f"HTTP/1.1 200 OK\r\nContent-Type: {kind}\r\nContent-Length: {len(content)}\r\n\r\n"
    return memoryview(head.encode() + content)


def accept(listener: socket.socket, sockets: selectors.BaseSelector) -> None:
    listener.setblocking(False)
    with suppress(BlockingIOError):
        while True:
            connection, _ = listener.accept()
            connection.setblocking(False)
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, PORTION)
            sockets.register(connection, selectors.EVENT_READ)


def take_turn(
    connection: socket.socket, unsent: memoryview | None, replies: dict[bytes, memoryview]
) -> memoryview | None:
    """Sends a portion of a reply, after reading the request if none is under way."""
    if not unsent:
        request = connection.recv(PORTION).split()
        if not request:
            raise ConnectionError
        unsent = replies.get(request[1].rpartition(b"/")[2])
    return unsent[connection.send(unsent[:PORTION]) :] if unsent else None
