"""The service that heavy runs call. It has its own process, so that the benchmark's other work
cannot delay its replies.
"""

import asyncio
import json
import multiprocessing
import random
import resource
import socket
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path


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
    with (
        tempfile.TemporaryDirectory() as folder,
        socket.create_server(("127.0.0.1", 0), backlog=4096) as listener,
    ):
        for name, content in files.items():
            (Path(folder) / name).write_bytes(content)
        process = multiprocessing.get_context("spawn").Process(
            target=serve, args=(listener, Path(folder)), daemon=True
        )
        process.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            process.kill()
            process.join()


def serve(listener: socket.socket, folder: Path) -> None:
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    loop = asyncio.new_event_loop()
    listen = asyncio.start_server(partial(respond, folder), sock=listener, backlog=4096)
    loop.run_until_complete(loop.run_until_complete(listen).serve_forever())


async def respond(folder: Path, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    # The head and the body are sent apart, and the body must not wait for the head's ACK.
    writer.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    try:
        while True:
            target = (await reader.readuntil(b"\r\n\r\n")).split()[1].decode()
            file = folder / Path(target).name
            if not file.is_file():
                continue
            kind = "application/json" if file.suffix == ".json" else "text/plain"
            head = f"Content-Type: {kind}\r\nContent-Length: {file.stat().st_size}"
            writer.write(f"HTTP/1.1 200 OK\r\n{head}\r\n\r\n".encode())
            with file.open("rb") as content:
                await asyncio.get_running_loop().sendfile(writer.transport, content)
    except (asyncio.IncompleteReadError, ConnectionError):
        writer.close()
